#include "base/escape.h"

#include "base/utf8.h"

/* Adds a replacement for the character and returns true, or returns false to have it copied. */
typedef bool replace_fn(struct tfev_buf *out, uint32_t code, char first_byte);

/* No format replaces a letter or a digit, so those are copied in stretches. */
static void escape(struct tfev_buf *out, struct tfev_str text, replace_fn *replace)
{
	while (text.size) {
		const char *start = text.data;

		while (text.size && (tfev_is_letter(text.data[0]) || tfev_is_digit(text.data[0])))
			text = tfev_str_skip(text, 1);
		if (text.data != start || !replace(out, tfev_utf8_next(&text), *start))
			tfev_buf_add(out, tfev_str_between(start, text.data));
	}
}

static bool is_one_of(uint32_t code, const char *characters)
{
	return code > 0 && code < 0x80 && strchr(characters, (int)code);
}

static bool replace_line_break_or_tab(struct tfev_buf *out, uint32_t code)
{
	if (!is_one_of(code, "\t\n\r"))
		return false;
	tfev_buf_text(out, code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r");
	return true;
}

static bool replace_with_backslash(struct tfev_buf *out, uint32_t code, const char *characters)
{
	if (!is_one_of(code, characters))
		return false;
	tfev_buf_byte(out, '\\');
	tfev_buf_byte(out, (char)code);
	return true;
}

static bool replace_for_terminal(struct tfev_buf *out, uint32_t code, char first_byte)
{
	if (code != TFEV_BAD_UTF8 && !tfev_is_control(code))
		return false;
	if (replace_line_break_or_tab(out, code))
		return true;
	if (code == TFEV_BAD_UTF8 || code < 0x80)
		tfev_buf_printf(out, "\\x%02x", (uint8_t)first_byte);
	else
		tfev_buf_printf(out, "\\u%04x", code);
	return true;
}

void tfev_escape_terminal(struct tfev_buf *out, struct tfev_str text)
{
	escape(out, text, replace_for_terminal);
}

static bool needs_guard(struct tfev_str text)
{
	return text.size && is_one_of((uint8_t)text.data[0], "=+-@'\t\r");
}

void tfev_escape_csv(struct tfev_buf *out, struct tfev_str text, bool guard)
{
	bool quoted = false;

	for (size_t i = 0; i < text.size && !quoted; i++)
		quoted = text.data[i] == ',' || text.data[i] == '"' || text.data[i] == '\n' || text.data[i] == '\r';

	if (quoted)
		tfev_buf_byte(out, '"');
	if (guard && needs_guard(text))
		tfev_buf_byte(out, '\'');
	if (!quoted) {
		tfev_buf_add(out, text);
		return;
	}
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '"')
			tfev_buf_byte(out, '"');
		tfev_buf_byte(out, text.data[i]);
	}
	tfev_buf_byte(out, '"');
}

struct tfev_str tfev_unguard_csv(struct tfev_str text)
{
	struct tfev_str rest = text;

	return tfev_str_take(&rest, "'") && needs_guard(rest) ? rest : text;
}

static bool replace_for_tsv(struct tfev_buf *out, uint32_t code, char first_byte)
{
	return replace_line_break_or_tab(out, code) || replace_with_backslash(out, code, "\\");
}

void tfev_escape_tsv(struct tfev_buf *out, struct tfev_str text)
{
	escape(out, text, replace_for_tsv);
}

void tfev_unescape_tsv(struct tfev_buf *out, struct tfev_str text)
{
	while (text.size) {
		if (tfev_str_take(&text, "\\t")) {
			tfev_buf_byte(out, '\t');
		} else if (tfev_str_take(&text, "\\n")) {
			tfev_buf_byte(out, '\n');
		} else if (tfev_str_take(&text, "\\r")) {
			tfev_buf_byte(out, '\r');
		} else {
			tfev_buf_byte(out, text.data[0]);
			text = tfev_str_skip(text, tfev_str_starts(text, "\\\\") ? 2 : 1);
		}
	}
}

static bool replace_for_json(struct tfev_buf *out, uint32_t code, char first_byte)
{
	if (replace_line_break_or_tab(out, code) || replace_with_backslash(out, code, "\\\""))
		return true;
	if (code != TFEV_BAD_UTF8 && !tfev_is_control(code))
		return false;
	tfev_buf_printf(out, "\\u%04x", code == TFEV_BAD_UTF8 ? 0xFFFD : code);
	return true;
}

void tfev_escape_json(struct tfev_buf *out, struct tfev_str text)
{
	tfev_buf_byte(out, '"');
	escape(out, text, replace_for_json);
	tfev_buf_byte(out, '"');
}

void tfev_escape_stray_bytes(struct tfev_buf *out, struct tfev_str text)
{
	for (size_t valid; (valid = tfev_utf8_prefix(text)) < text.size; text = tfev_str_skip(text, valid + 1)) {
		tfev_buf_add(out, tfev_str_head(text, valid));
		tfev_buf_printf(out, "\\x%02x", (uint8_t)text.data[valid]);
	}
	tfev_buf_add(out, text);
}

static bool replace_for_xml(struct tfev_buf *out, uint32_t code, char first_byte)
{
	if (is_one_of(code, "&<>\"'\t\n\r"))
		tfev_buf_printf(out, "&#%u;", code);
	else if (code == 0xFFFE || code == 0xFFFF)
		tfev_buf_text(out, TFEV_REPLACEMENT);
	else
		return replace_for_terminal(out, code, first_byte);
	return true;
}

void tfev_escape_xml(struct tfev_buf *out, struct tfev_str text)
{
	escape(out, text, replace_for_xml);
}

static bool replace_for_markdown(struct tfev_buf *out, uint32_t code, char first_byte)
{
	if (is_one_of(code, "&<>")) {
		tfev_buf_text(out, code == '&' ? "&amp;" : code == '<' ? "&lt;" : "&gt;");
		return true;
	}
	return replace_with_backslash(out, code, "\\`*_[]|~$") || replace_for_terminal(out, code, first_byte);
}

void tfev_escape_markdown(struct tfev_buf *out, struct tfev_str text)
{
	escape(out, text, replace_for_markdown);
}
