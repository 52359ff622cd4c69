#include "tracker/mlflow_text.h"

#include <ctype.h>

#include "base/parse.h"
#include "base/utf8.h"

/* As seconds this is after the year 5000, and as milliseconds it is in 1973. */
#define LEAST_MILLISECONDS 1e11

/* What follows "KEY:", up to the next line that is not indented. */
static struct tfev_str find_value(struct tfev_str yaml, const char *key)
{
	struct tfev_str line;

	while (tfev_str_split(&yaml, '\n', &line)) {
		if (!tfev_str_take(&line, key) || !tfev_str_take(&line, ":"))
			continue;

		struct tfev_str value = line;

		while (tfev_str_split(&yaml, '\n', &line) && (line.size == 0 || tfev_is_space(line.data[0])))
			value = tfev_str_between(value.data, line.data + line.size);
		return tfev_str_trim(value);
	}
	return TFEV_STR("");
}

static struct tfev_str take_blanks(struct tfev_str *text)
{
	size_t size = 0;

	while (size < text->size && tfev_is_space(text->data[size]))
		size++;

	struct tfev_str blanks = tfev_str_head(*text, size);

	*text = tfev_str_skip(*text, size);
	return blanks;
}

/* Blanks with one line end in them fold into a space. Each further line end stands for itself. */
static void add_blanks(struct tfev_buf *out, struct tfev_str blanks)
{
	size_t line_ends = tfev_str_count(blanks, '\n');

	if (line_ends == 0)
		tfev_buf_add(out, blanks);
	else if (line_ends == 1)
		tfev_buf_byte(out, ' ');
	else
		tfev_buf_repeat(out, '\n', line_ends - 1);
}

static uint32_t take_code(struct tfev_str *text, size_t digits)
{
	uint32_t code = 0;

	for (; digits && text->size && isxdigit((unsigned char)text->data[0]); digits--) {
		char digit = tfev_lower(text->data[0]);

		code = code * 16 + (uint32_t)(tfev_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
		*text = tfev_str_skip(*text, 1);
	}
	return digits || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0xFFFD : code;
}

/* Takes what follows a backslash, which is not empty. */
static void add_escape(struct tfev_buf *out, struct tfev_str *text)
{
	static const char letters[] = "0abtnvfreN_LP";
	static const uint32_t codes[] = {0, 7, 8, 9, 10, 11, 12, 13, 27, 0x85, 0xA0, 0x2028, 0x2029};
	char letter = text->data[0];
	const char *known = memchr(letters, letter, TFEV_COUNT(codes));

	*text = tfev_str_skip(*text, 1);
	if (letter == '\n' || letter == '\r')
		(void)take_blanks(text);
	else if (letter == 'x' || letter == 'u' || letter == 'U')
		tfev_utf8_add(out, take_code(text, letter == 'x' ? 2 : letter == 'u' ? 4 : 8));
	else if (known)
		tfev_utf8_add(out, codes[known - letters]);
	else
		tfev_buf_byte(out, letter);
}

void tfev_mlflow_meta_value(struct tfev_str yaml, const char *key, struct tfev_buf *value)
{
	struct tfev_str text = find_value(yaml, key);
	bool is_single = tfev_str_take(&text, "'");
	bool is_double = !is_single && tfev_str_take(&text, "\"");

	value->size = 0;
	if (!is_single && !is_double && (tfev_str_is(text, "null") || tfev_str_is(text, "~")))
		return;
	while (text.size) {
		if (tfev_is_space(text.data[0])) {
			add_blanks(value, take_blanks(&text));
		} else if (is_single && tfev_str_take(&text, "''")) {
			tfev_buf_byte(value, '\'');
		} else if (is_double && text.size > 1 && tfev_str_take(&text, "\\")) {
			add_escape(value, &text);
		} else if ((is_single && text.data[0] == '\'') || (is_double && text.data[0] == '"')) {
			return;
		} else {
			tfev_buf_byte(value, text.data[0]);
			text = tfev_str_skip(text, 1);
		}
	}
}

bool tfev_mlflow_parse_point(struct tfev_str line, struct tfev_sample *point)
{
	struct tfev_str field;
	double time, value;

	line = tfev_str_trim(line);
	if (!tfev_str_split(&line, ' ', &field) || !tfev_parse_double(field, &time) || !isfinite(time) ||
	    !tfev_str_split(&line, ' ', &field) || !tfev_parse_double(field, &value))
		return false;

	/* The first versions had no steps, and counted seconds. */
	bool has_step = tfev_str_split(&line, ' ', &field);

	*point = (struct tfev_sample){0, has_step || time >= LEAST_MILLISECONDS ? time / 1000 : time,
	                              tfev_double(value)};
	return !has_step || tfev_parse_integer(field, &point->step);
}
