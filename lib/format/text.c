#include "format/text.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/utf8.h"

#define READ_SIZE (128 * TFEV_KIB)
#define SHORTEST_TELLING_LINE 8 /* Binary data may have a shorter one by chance. */

enum tfev_status tfev_text_adopt(struct tfev_text *text, struct tfev_stream *stream, struct tfev_error *err)
{
	*text = (struct tfev_text){.stream = *stream, .line = 1};
	*stream = (struct tfev_stream){0};
	return tfev_stream_inflate_if_compressed(&text->stream, err);
}

enum tfev_status tfev_text_open(struct tfev_text *text, const char *path, struct tfev_error *err)
{
	struct tfev_stream stream;
	enum tfev_status status = tfev_stream_open(&stream, path, err);

	*text = (struct tfev_text){.stream = stream};
	return status == TFEV_OK ? tfev_text_adopt(text, &stream, err) : status;
}

bool tfev_is_text_apart_from_nuls(struct tfev_str bytes)
{
	size_t since_nul = 0;
	size_t nuls = 0; /* Just before this byte. */
	bool has_line = false;

	for (size_t i = 0; i < bytes.size; i++) {
		char c = bytes.data[i];

		if (c && (uint8_t)c < ' ' && !strchr("\t\n\r\a\b\x1B", c))
			return false;

		/* A C string's end may close a line. Within one, it parts fields, as in a tar header. */
		if (c && c != '\n' && nuls && nuls < TFEV_STR(TFEV_TEXT_HOLE).size && i > nuls &&
		    bytes.data[i - nuls - 1] != '\n')
			return false;
		nuls = c ? 0 : nuls + 1;
		since_nul = c ? since_nul + 1 : 0;
		has_line |= since_nul >= SHORTEST_TELLING_LINE && (c == '\n' || c == '\r');
	}
	return has_line;
}

/* Gives false while all so far is a hole, of which only the start is kept. A pipe or a device may have no
 * end, so its hole has a limit. */
static bool pass_leading_hole(struct tfev_text *text)
{
	const struct tfev_str shortest = TFEV_STR(TFEV_TEXT_HOLE);
	struct tfev_str start = tfev_buf_str(&text->raw);
	size_t nuls = 0;

	while (nuls < start.size && start.data[nuls] == '\0')
		nuls++;
	if (nuls < shortest.size)
		return true;
	if (nuls < start.size) {
		if (tfev_is_text_apart_from_nuls(tfev_str_skip(start, nuls)))
			tfev_buf_consume(&text->raw, nuls);
		return true;
	}
	if (text->ended || (text->hole_size > TFEV_MAX_DOCUMENT && text->hole_size > text->stream.size))
		return true;
	text->hole_size += nuls - shortest.size;
	text->raw.size = shortest.size;
	return false;
}

static void sniff_encoding(struct tfev_text *text)
{
	struct tfev_str start = tfev_buf_str(&text->raw);
	bool zero_first = start.size >= 4 && !start.data[0] && start.data[1] && !start.data[2] && start.data[3];
	bool zero_second = start.size >= 4 && start.data[0] && !start.data[1] && start.data[2] && !start.data[3];

	if (tfev_str_take(&start, "\xFF\xFE") || zero_second)
		text->encoding = TFEV_UTF16_LITTLE;
	else if (tfev_str_take(&start, "\xFE\xFF") || zero_first)
		text->encoding = TFEV_UTF16_BIG;
	else
		text->encoding = TFEV_BYTES;
	(void)tfev_str_take(&start, TFEV_BYTE_ORDER_MARK);
	tfev_buf_consume(&text->raw, text->raw.size - start.size);
}

static uint32_t unit_at(const struct tfev_text *text, size_t offset)
{
	uint16_t unit = tfev_load16(text->raw.data + offset);

	return text->encoding == TFEV_UTF16_BIG ? __builtin_bswap16(unit) : unit;
}

/* Leaves half a character in `raw` for the next time. */
static void decode_utf16(struct tfev_text *text)
{
	size_t at = 0;

	for (; at + 2 <= text->raw.size; at += 2) {
		uint32_t code = unit_at(text, at);
		bool is_high = code >> 10 == 0xD800 >> 10;

		if (is_high && at + 4 > text->raw.size)
			break;
		if (is_high && unit_at(text, at + 2) >> 10 == 0xDC00 >> 10) {
			at += 2;
			code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(text, at) & 0x3FF));
		}
		tfev_utf8_add(&text->buf, code >> 11 == 0xD800 >> 11 ? 0xFFFD : code);
	}
	tfev_buf_consume(&text->raw, at);
}

/* A bare CR ends a line only in a file that seems to have no LF at all. */
static void settle_line_ends(struct tfev_text *text, size_t from)
{
	struct tfev_str fresh = tfev_str_skip(tfev_buf_str(&text->buf), from);

	if (text->line_ends == TFEV_ENDS_UNKNOWN && tfev_str_has(fresh, '\n'))
		text->line_ends = TFEV_ENDS_LF;
	if (text->line_ends == TFEV_ENDS_UNKNOWN && fresh.size &&
	    tfev_str_has(tfev_str_head(fresh, fresh.size - 1), '\r'))
		text->line_ends = TFEV_ENDS_CR;
	for (size_t i = from; text->line_ends == TFEV_ENDS_CR && i < text->buf.size; i++)
		if (text->buf.data[i] == '\r' && (i + 1 == text->buf.size || text->buf.data[i + 1] != '\n'))
			text->buf.data[i] = '\n';
}

static enum tfev_status read_and_decode(struct tfev_text *text, struct tfev_error *err)
{
	enum tfev_status status = tfev_stream_append(
		&text->stream, text->encoding == TFEV_BYTES ? &text->buf : &text->raw, READ_SIZE, err);

	text->ended = status == TFEV_END;
	TFEV_TRY(tfev_end_is_ok(status));
	if (text->encoding == TFEV_UNSNIFFED &&
	    (text->ended || text->raw.size >= 4 || tfev_str_has(tfev_buf_str(&text->raw), '\n')) &&
	    pass_leading_hole(text))
		sniff_encoding(text);

	if (text->encoding == TFEV_BYTES) {
		tfev_buf_join(&text->buf, &text->raw);
		text->raw.size = 0;
	} else if (text->encoding != TFEV_UNSNIFFED) {
		decode_utf16(text);
	}
	return tfev_buf_status(&text->buf, err);
}

enum tfev_status tfev_text_fill(struct tfev_text *text, struct tfev_error *err)
{
	if (!text->retains && text->used && text->used >= text->buf.size / 2) {
		tfev_buf_consume(&text->buf, text->used);
		text->used = 0;
		text->dropped_some = true;
	}

	size_t from = text->buf.size;

	if (text->before_read)
		TFEV_TRY(text->before_read(text->context, &text->stream, err));
	TFEV_TRY(read_and_decode(text, err));
	settle_line_ends(text, from);
	return TFEV_OK;
}

enum tfev_status tfev_text_double(struct tfev_text *text, struct tfev_error *err)
{
	size_t size = tfev_text_rest(text).size;
	size_t wanted = size + TFEV_MIN(size, size > TFEV_MAX_LINE ? SIZE_MAX : 2 * TFEV_MIB);

	do
		TFEV_TRY(tfev_text_fill(text, err));
	while (!text->ended && tfev_text_rest(text).size < wanted &&
	       tfev_stream_ready(&text->stream, size > READ_SIZE ? 0.05 : 0));
	return TFEV_OK;
}

enum tfev_status tfev_text_fill_all(struct tfev_text *text, struct tfev_error *err)
{
	while (!text->ended) {
		if (text->buf.size > TFEV_MAX_DOCUMENT)
			return tfev_fail(err, TFEV_INVALID,
			                 "%s: past the limit of %zu MiB for text that must be read whole",
			                 text->stream.name, TFEV_MAX_DOCUMENT / TFEV_MIB);
		TFEV_TRY(tfev_text_fill(text, err));
	}
	return TFEV_OK;
}

void tfev_text_use(struct tfev_text *text, size_t size)
{
	text->line += tfev_str_count(tfev_str_head(tfev_text_rest(text), size), '\n');
	text->used += size;
}

enum tfev_status tfev_text_refuse_long_line(const struct tfev_text *text, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: line %" PRIu64 ": past the limit of %zu MiB for a line, or a quote is never closed",
	                 text->stream.name, text->line, TFEV_MAX_LINE / TFEV_MIB);
}

enum tfev_status tfev_text_line(struct tfev_text *text, struct tfev_str *line, uint64_t *number,
                                struct tfev_error *err)
{
	struct tfev_str rest = tfev_text_rest(text);

	for (size_t searched = 0; !text->ended && !tfev_str_has(tfev_str_skip(rest, searched), '\n');) {
		if (rest.size > TFEV_MAX_LINE)
			return tfev_text_refuse_long_line(text, err);
		searched = rest.size;
		TFEV_TRY(tfev_text_fill(text, err));
		rest = tfev_text_rest(text);
	}
	if (rest.size == 0 || !tfev_str_split(&rest, '\n', line))
		return TFEV_END;

	*number = text->line;
	tfev_text_use(text, line->size + (rest.data != NULL));
	line->size -= tfev_str_ends(*line, "\r");
	return TFEV_OK;
}

enum tfev_status tfev_text_each_line(struct tfev_text *text, tfev_line_fn *each, void *context,
                                     struct tfev_error *err)
{
	struct tfev_buf clean = {0};
	struct tfev_str line;
	uint64_t number;
	enum tfev_status status;

	while ((status = tfev_text_line(text, &line, &number, err)) == TFEV_OK) {
		clean.size = 0;
		tfev_text_add_utf8(&clean, tfev_str_trim(line));
		status = tfev_buf_status(&clean, err);
		if (status == TFEV_OK && clean.size && clean.data[0] != '#')
			status = each(context, tfev_buf_str(&clean), err);
		if (status == TFEV_INVALID || status == TFEV_USAGE)
			tfev_error_locate(err, status, "%s: line %" PRIu64, text->stream.name, number);
		if (status != TFEV_OK)
			break;
	}
	tfev_buf_free(&clean);
	return tfev_end_is_ok(status);
}

enum tfev_status tfev_file_each_line(const char *path, tfev_line_fn *each, void *context,
                                     struct tfev_error *err)
{
	struct tfev_text text;
	enum tfev_status status = tfev_text_open(&text, path, err);

	if (status == TFEV_OK)
		status = tfev_text_each_line(&text, each, context, err);
	tfev_text_close(&text);
	return status;
}

void tfev_text_rewind(struct tfev_text *text)
{
	if (text->dropped_some) {
		tfev_stream_seek(&text->stream, 0);
		text->buf.size = text->raw.size = 0;
		text->hole_size = 0;
		text->encoding = TFEV_UNSNIFFED;
		text->ended = text->dropped_some = false;
	}

	text->used = 0;
	text->line = 1;
}

void tfev_text_close(struct tfev_text *text)
{
	tfev_stream_close(&text->stream);
	tfev_buf_free(&text->buf);
	tfev_buf_free(&text->raw);
}

void tfev_text_add_utf8(struct tfev_buf *out, struct tfev_str text)
{
	/* Where Windows-1252 differs from Latin-1: the bytes from 0x80 to 0x9F. */
	static const uint16_t windows[32] = {0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
	                                     0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
	                                     0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
	                                     0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

	while (text.size) {
		size_t valid = tfev_utf8_prefix(text);

		tfev_buf_add(out, tfev_str_head(text, valid));
		if (valid < text.size) {
			uint8_t byte = (uint8_t)text.data[valid++];

			tfev_utf8_add(out, byte < 0xA0 ? windows[byte - 0x80] : byte);
		}
		text = tfev_str_skip(text, valid);
	}
}
