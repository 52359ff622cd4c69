#include "console/screen.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "format/text.h"

#define ESCAPE '\x1B'
#define BLOCK_SIZE 64

static bool ends_line(char c)
{
	return c == '\n' || c == '\r' || c == '\b';
}

/* A percent sign is not plain, since it may belong to a progress bar. */
static bool is_plain(char c)
{
	return c == '\t' || (c >= ' ' && c < 0x7F && c != '%');
}

static const char *skip_plain(const char *at, const char *end)
{
	while (at < end && is_plain(*at))
		at++;
	return at;
}

/* Passes over whole blocks that have only plain bytes and newlines. Compilers make this loop take a block at
 * once. */
static const char *skip_plain_blocks(const char *at, const char *end)
{
	for (; end - at >= BLOCK_SIZE; at += BLOCK_SIZE) {
		uint8_t others = 0;

		for (int i = 0; i < BLOCK_SIZE; i++) {
			uint8_t byte = (uint8_t)at[i];
			bool is_control = (uint8_t)(byte - ' ') > '~' - ' ';

			others += (uint8_t)(is_control - (byte == '\t') - (byte == '\n') + (byte == '%'));
		}
		if (others)
			break;
	}
	return at;
}

/* The first byte from `start` on that ends the line or is not plain. */
static const char *skip_plain_line(struct tfev_screen *screen, const char *start, const char *end)
{
	if (screen->plain_bytes == 0)
		screen->plain_bytes = (size_t)(skip_plain_blocks(start, end) - start);

	const char *newline = memchr(start, '\n', screen->plain_bytes);

	return newline ? newline : skip_plain(start + screen->plain_bytes, end);
}

/* A colour or a move of the cursor, such as ESC [ 1 ; 32 m; or a window title, which a bell ends. */
static void skip_escape(struct tfev_str *text)
{
	bool is_title = tfev_str_take(text, "]");
	bool has_parameters = is_title || tfev_str_take(text, "[") || tfev_str_take(text, "(");
	size_t size = 0;

	for (; has_parameters && size < text->size; size++) {
		char c = text->data[size];

		if (is_title ? c == '\a' || c == '\\' : c >= '@')
			break;
	}
	*text = tfev_str_skip(*text, TFEV_MIN(size + 1, text->size));
}

static void add_cleaned(struct tfev_buf *out, struct tfev_str text)
{
	while (text.size) {
		const char *start = text.data;
		size_t plain = (size_t)(skip_plain(start, start + text.size) - start);

		if (plain) {
			tfev_buf_add(out, tfev_str_head(text, plain));
			text = tfev_str_skip(text, plain);
			continue;
		}

		uint32_t code = tfev_utf8_next(&text);

		if (code == ESCAPE)
			skip_escape(&text);
		else if (code == TFEV_BAD_UTF8)
			tfev_text_add_utf8(out, (uint8_t)*start < 0xA0 ? TFEV_STR(" ") : (struct tfev_str){start, 1});
		else if (tfev_is_control(code) || code == 0xA0)
			tfev_buf_byte(out, ' ');
		else
			tfev_buf_add(out, (struct tfev_str){start, (size_t)(text.data - start)});
	}
}

/* A bar such as "5%|#   | 1/20 [00:01<00:19, 1.0it/s]" has no line end, so the next message follows it on the
 * same line. Gives the size of the bar, or of the whole line if it has none. */
static size_t size_with_bar(struct tfev_str line)
{
	const char *end = line.data + line.size;
	const char *bar = memmem(line.data, line.size, "%|", 2);
	const char *timing = bar ? memmem(bar, (size_t)(end - bar), " [", 2) : NULL;
	int depth = 0;

	for (const char *at = timing; at && at < end; at++) {
		depth += (*at == '[') - (*at == ']');
		if (*at == ']' && depth == 0)
			return (size_t)(at + 1 - line.data);
	}
	return line.size;
}

/* What stands before a hole may end in the middle of a number. */
static struct tfev_str after_holes(struct tfev_screen *screen, struct tfev_str line)
{
	const struct tfev_str shortest = TFEV_STR(TFEV_TEXT_HOLE);
	const char *end = line.data + line.size;
	const char *at;

	while (tfev_str_has(line, '\0') && (at = memmem(line.data, line.size, shortest.data, shortest.size))) {
		while (at < end && *at == '\0')
			at++;
		line = tfev_str_between(at, end);
		screen->holes++;
	}
	return line;
}

static struct tfev_str take_line(struct tfev_screen *screen)
{
	const char *start = screen->rest.data;
	const char *end = start + screen->rest.size;
	const char *at = skip_plain_line(screen, start, end);
	bool needs_cleaning = at < end && !ends_line(*at);

	while (at < end && !ends_line(*at))
		at++;

	struct tfev_str line = tfev_str_between(start, at);

	if (needs_cleaning)
		line = after_holes(screen, line);
	if (line.size > TFEV_MAX_PRINTED_LINE) {
		screen->long_lines++;
		line.size = 0;
	} else if (needs_cleaning) {
		line.size = size_with_bar(line);
		at = line.data + line.size;
		screen->clean.size = 0;
		add_cleaned(&screen->clean, line);
		line = tfev_buf_str(&screen->clean);
		screen->clean.failed |= line.size && !(line.data = tfev_arena_copy(&screen->cleaned_lines, line));
		line.size = screen->clean.failed ? 0 : line.size;
	}
	while (at < end && ends_line(*at))
		at++;
	screen->plain_bytes -= TFEV_MIN(screen->plain_bytes, (size_t)(at - start));
	screen->rest = tfev_str_between(at, end);
	return line;
}

bool tfev_screen_next(struct tfev_screen *screen, struct tfev_str *line)
{
	while (screen->rest.size && !screen->clean.failed) {
		*line = take_line(screen);
		if (line->size && (tfev_is_blank(line->data[0]) || tfev_is_blank(line->data[line->size - 1])))
			*line = tfev_str_trim(*line);
		if (line->size && !screen->clean.failed)
			return true;
	}
	return false;
}

struct tfev_str tfev_screen_whole_lines(struct tfev_str output)
{
	while (output.size && !ends_line(output.data[output.size - 1]))
		output.size--;
	return output;
}

bool tfev_screen_ends_in_redraw(struct tfev_str lines)
{
	if (lines.size == 0 || !ends_line(lines.data[--lines.size]) || lines.data[lines.size] == '\n')
		return false;

	/* A bar that is done may be wiped out with spaces. */
	bool is_padded = tfev_str_ends(lines, " ");

	while (tfev_str_ends(lines, " "))
		lines.size--;
	return !(is_padded && tfev_str_ends(lines, "\r"));
}

void tfev_screen_start(struct tfev_screen *screen, struct tfev_str output)
{
	screen->rest = output;
	screen->long_lines = screen->holes = screen->plain_bytes = 0;
	tfev_arena_free(&screen->cleaned_lines);
}

void tfev_screen_free(struct tfev_screen *screen)
{
	tfev_buf_free(&screen->clean);
	tfev_arena_free(&screen->cleaned_lines);
}
