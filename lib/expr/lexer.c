#include "expr/lexer.h"

#include "base/clock.h"
#include "base/parse.h"
#include "base/utf8.h"

/* Columns on either side of an error, which even in four bytes each fit the excerpt. */
#define EXCERPT_WIDTH 28

const char *tfev_lexer_place(struct tfev_lexer *lexer)
{
	for (bool in_comment = false; lexer->rest.size; lexer->rest = tfev_str_skip(lexer->rest, 1)) {
		char next = lexer->rest.data[0];

		in_comment = next == '#' || (in_comment && next != '\n');
		if (!in_comment && !tfev_is_space(next))
			break;
	}
	return lexer->rest.data;
}

bool tfev_lexer_sign(struct tfev_lexer *lexer, const char *sign)
{
	struct tfev_str before = lexer->rest;

	(void)tfev_lexer_place(lexer);
	if (tfev_str_take(&lexer->rest, sign))
		return true;
	lexer->rest = before; /* So that a node's source has no space at its end. */
	return false;
}

enum tfev_status tfev_lexer_expect(struct tfev_lexer *lexer, const char *sign)
{
	return tfev_lexer_sign(lexer, sign)
	           ? TFEV_OK
	           : tfev_syntax_error(lexer, tfev_lexer_place(lexer), "expected \"%s\"", sign);
}

static size_t bare_size(struct tfev_str text, bool is_argument)
{
	struct tfev_str stops = is_argument ? TFEV_STR("(),\"'") : TFEV_STR("(),\"'<>=!+&|");
	size_t size = 0;

	while (size < text.size && !tfev_is_space(text.data[size]) && !tfev_str_has(stops, text.data[size]))
		size++;
	return size;
}

bool tfev_lexer_ends_argument(const struct tfev_lexer *lexer)
{
	struct tfev_lexer ahead = *lexer;

	(void)tfev_lexer_place(&ahead);
	return ahead.rest.size == 0 || ahead.rest.data[0] == ',' || ahead.rest.data[0] == ')';
}

bool tfev_lexer_ends_word(const struct tfev_lexer *lexer)
{
	return bare_size(lexer->rest, true) == 0;
}

bool tfev_lexer_keyword(struct tfev_lexer *lexer, const char *keyword)
{
	struct tfev_lexer ahead = *lexer;

	(void)tfev_lexer_place(&ahead);

	size_t size = bare_size(ahead.rest, false);

	if (!tfev_str_is_caseless(tfev_str_head(ahead.rest, size), keyword))
		return false;
	lexer->rest = tfev_str_skip(ahead.rest, size);
	return true;
}

static bool continues_word(const char *at, const char *end)
{
	return at < end &&
	       (tfev_is_letter(*at) || tfev_is_digit(*at) || *at == '_' || *at == '.' || (uint8_t)*at >= 0x80);
}

bool tfev_lexer_number(struct tfev_lexer *lexer, struct tfev_number *number, bool *is_duration)
{
	const char *at = tfev_lexer_place(lexer);
	const char *end = at + lexer->rest.size;
	double value;
	int64_t integer;

	if (at == end || !(tfev_is_digit(*at) || *at == '.'))
		return false;

	const char *stop = tfev_scan_double(at, end, &value);

	*is_duration = stop && continues_word(stop, end);
	if (*is_duration)
		stop = tfev_scan_duration(at, end, &value);
	if (!stop || continues_word(stop, end))
		return false;
	*number = !*is_duration && tfev_parse_integer(tfev_str_between(at, stop), &integer)
	              ? tfev_integer(integer)
	              : tfev_double(value);
	lexer->rest = tfev_str_between(stop, end);
	return true;
}

/* A backslash quotes only the closing quote, so that a glob's own backslashes stay. */
static enum tfev_status take_quoted(struct tfev_lexer *lexer, struct tfev_str *name)
{
	struct tfev_str rest = lexer->rest;
	char quote = rest.data[0];
	size_t end = 1;

	while (end < rest.size && rest.data[end] != quote)
		end += rest.data[end] == '\\' ? 2 : 1;
	if (end >= rest.size)
		return tfev_syntax_error(lexer, rest.data, "the quote is never closed");

	char *copy = tfev_arena_alloc(lexer->arena, end, 1);

	if (!copy)
		return tfev_no_memory(lexer->err);
	*name = (struct tfev_str){copy, 0};
	for (size_t i = 1; i < end; i++)
		if (rest.data[i] != '\\' || i + 1 == end || rest.data[i + 1] != quote)
			copy[name->size++] = rest.data[i];
	lexer->rest = tfev_str_skip(rest, end + 1);
	return TFEV_OK;
}

enum tfev_status tfev_lexer_name(struct tfev_lexer *lexer, bool is_argument, const char *what,
                                 struct tfev_str *name)
{
	const char *place = tfev_lexer_place(lexer);

	if (tfev_str_starts(lexer->rest, "\"") || tfev_str_starts(lexer->rest, "'"))
		return take_quoted(lexer, name);
	*name = tfev_str_head(lexer->rest, bare_size(lexer->rest, is_argument));
	if (name->size == 0)
		return tfev_syntax_error(lexer, place, "expected %s", what);
	lexer->rest = tfev_str_skip(lexer->rest, name->size);
	return tfev_arena_keep(lexer->arena, name, lexer->err);
}

/* Returns the end of what it copied. */
static char *copy_printable(char *out, struct tfev_str text)
{
	while (text.size) {
		const char *start = text.data;
		uint32_t code = tfev_utf8_next(&text);
		struct tfev_str shown = code == TFEV_BAD_UTF8 || tfev_is_control(code)
		                            ? TFEV_STR(" ")
		                            : tfev_str_between(start, text.data);

		memcpy(out, shown.data, shown.size);
		out += shown.size;
	}
	*out = '\0';
	return out;
}

enum tfev_status tfev_lexer_point_at(const struct tfev_lexer *lexer, const char *place)
{
	struct tfev_error *err = lexer->err;
	struct tfev_str before = tfev_str_between(lexer->source.data, place);
	struct tfev_str after = tfev_str_skip(lexer->source, before.size);
	size_t column = 1;

	for (struct tfev_str rest = before; rest.size; column++)
		(void)tfev_utf8_next(&rest);
	tfev_error_locate(err, TFEV_USAGE, "column %zu", column);

	/* Combining characters have no width, so the bytes are bounded as well. */
	before = tfev_utf8_tail(before, 2 * (size_t)EXCERPT_WIDTH);
	before = tfev_str_skip(before, before.size - TFEV_MIN(before.size, sizeof err->excerpt / 2 - 1));
	after = tfev_utf8_head(after, EXCERPT_WIDTH);
	after.size = TFEV_MIN(after.size, sizeof err->excerpt / 2 - 1);

	char *middle = copy_printable(err->excerpt, before);

	err->caret = (int)tfev_utf8_width(tfev_str_between(err->excerpt, middle));
	(void)copy_printable(middle, after);
	return TFEV_USAGE;
}
