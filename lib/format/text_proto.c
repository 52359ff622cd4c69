#include "format/text_proto.h"

static bool is_word_byte(char c)
{
	return tfev_is_letter(c) || tfev_is_digit(c) || c == '_';
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* Removes and returns a word, a string, a comment or one other byte. *rest is not empty. */
static struct tfev_str next_token(struct tfev_str *rest)
{
	const char *text = rest->data;
	size_t size = 1;

	if (is_quote(text[0])) {
		while (size < rest->size && text[size] != text[0])
			size += text[size] == '\\' ? 2 : 1;
		size = TFEV_MIN(size + 1, rest->size);
	} else if (text[0] == '#') {
		while (size < rest->size && text[size] != '\n')
			size++;
	} else if (is_word_byte(text[0])) {
		while (size < rest->size && is_word_byte(text[size]))
			size++;
	}
	*rest = tfev_str_skip(*rest, size);
	return (struct tfev_str){text, size};
}

bool tfev_text_proto_next_string(struct tfev_str *rest, struct tfev_text_field *field)
{
	struct tfev_str name = {0};

	while (rest->size) {
		struct tfev_str token = next_token(rest);

		if (is_word_byte(token.data[0]))
			name = token;
		if (is_quote(token.data[0]) && name.size) {
			*field = (struct tfev_text_field){name, token, tfev_str_between(name.data, rest->data)};
			return true;
		}
	}
	return false;
}

struct tfev_str tfev_text_proto_next_message(struct tfev_str *rest)
{
	const char *start = rest->data;

	for (size_t depth = 0; rest->size;) {
		char first = next_token(rest).data[0];

		if (first == '{' || first == '<')
			depth++;
		else if ((first == '}' || first == '>') && depth && --depth == 0)
			break;
	}
	return tfev_str_between(start, rest->data);
}

struct tfev_text_field tfev_text_proto_find(struct tfev_str text, const char *name)
{
	for (struct tfev_text_field field; tfev_text_proto_next_string(&text, &field);)
		if (tfev_str_is(field.name, name))
			return field;
	return (struct tfev_text_field){0};
}

static char take_digits(struct tfev_str *text, unsigned base, int most)
{
	static const char digits[] = "0123456789abcdef";
	unsigned value = 0;

	for (const char *digit;
	     most-- && text->size && (digit = memchr(digits, tfev_lower(text->data[0]), base));) {
		value = value * base + (unsigned)(digit - digits);
		*text = tfev_str_skip(*text, 1);
	}
	return (char)value;
}

/* For what follows a backslash, which is not empty. */
static char take_escape(struct tfev_str *text)
{
	static const char letters[] = "abfnrtv";
	char first = text->data[0];
	const char *letter = memchr(letters, first, sizeof letters - 1);

	if (first >= '0' && first <= '7')
		return take_digits(text, 8, 3);
	*text = tfev_str_skip(*text, 1);
	if (letter)
		return "\a\b\f\n\r\t\v"[letter - letters];
	if (first == 'x')
		return take_digits(text, 16, 2);
	return first;
}

void tfev_text_proto_unquote(struct tfev_buf *out, struct tfev_str quoted)
{
	if (quoted.size < 2)
		return;
	for (struct tfev_str text = {quoted.data + 1, quoted.size - 2}; text.size;) {
		char byte = text.data[0];

		text = tfev_str_skip(text, 1);
		if (byte == '\\' && text.size)
			byte = take_escape(&text);
		tfev_buf_byte(out, byte);
	}
}

void tfev_text_proto_quote(struct tfev_buf *out, struct tfev_str value)
{
	tfev_buf_byte(out, '"');
	for (size_t i = 0; i < value.size; i++) {
		uint8_t byte = (uint8_t)value.data[i];

		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			tfev_buf_printf(out, "\\%03o", byte);
		else
			tfev_buf_byte(out, (char)byte);
	}
	tfev_buf_byte(out, '"');
}
