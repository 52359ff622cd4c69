#include "base/utf8.h"

struct range {
	uint32_t first, last;
};

static const struct range zero_width[] = {
	{0x0300, 0x036F}, {0x0483, 0x0489}, {0x0591, 0x05BD}, {0x064B, 0x065F}, {0x1160, 0x11FF},
	{0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0x3099, 0x309A},
	{0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF},
};

static const struct range double_width[] = {
	{0x1100, 0x115F},   {0x231A, 0x231B},   {0x23E9, 0x23EC},   {0x2614, 0x2615},   {0x26A1, 0x26A1},
	{0x2705, 0x2705},   {0x2728, 0x2728},   {0x274C, 0x274C},   {0x2753, 0x2755},   {0x2B50, 0x2B50},
	{0x2E80, 0x303E},   {0x3041, 0xA4CF},   {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},
	{0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},   {0x1F300, 0x1F64F}, {0x1F680, 0x1F6FF}, {0x1F7E0, 0x1F7F0},
	{0x1F90C, 0x1F9FF}, {0x1FA70, 0x1FAFF}, {0x20000, 0x3FFFD},
};

/* The code point of a multi-byte sequence of the given size. */
static uint32_t decode(struct tfev_str text, size_t size)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	uint32_t code = (uint8_t)text.data[0] & (0x7FU >> size);

	if (size < 2 || size > 4 || size > text.size)
		return TFEV_BAD_UTF8;
	for (size_t i = 1; i < size; i++) {
		if ((text.data[i] & 0xC0) != 0x80)
			return TFEV_BAD_UTF8;
		code = code << 6 | (text.data[i] & 0x3F);
	}
	if (code < smallest[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
		return TFEV_BAD_UTF8;
	return code;
}

uint32_t tfev_utf8_next(struct tfev_str *text)
{
	uint8_t lead = (uint8_t)text->data[0];
	size_t size = (size_t)__builtin_clz(~((uint32_t)lead << 24));
	uint32_t code = lead < 0x80 ? lead : decode(*text, size);

	*text = tfev_str_skip(*text, lead < 0x80 || code == TFEV_BAD_UTF8 ? 1 : size);
	return code;
}

size_t tfev_utf8_prefix(struct tfev_str text)
{
	struct tfev_str rest = text;

	while (rest.size) {
		const char *at = rest.data;

		if (rest.size >= 32 &&
		    !((tfev_load64(at) | tfev_load64(at + 8) | tfev_load64(at + 16) | tfev_load64(at + 24)) &
		      UINT64_C(0x8080808080808080)))
			rest = tfev_str_skip(rest, 32);
		else if (tfev_utf8_next(&rest) == TFEV_BAD_UTF8)
			return (size_t)(at - text.data);
	}
	return text.size;
}

void tfev_utf8_add(struct tfev_buf *buf, uint32_t code)
{
	static const uint8_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	tfev_buf_byte(buf, (char)(lead[more] | code >> (6 * more)));
	while (more-- > 0)
		tfev_buf_byte(buf, (char)(0x80 | (code >> (6 * more) & 0x3F)));
}

bool tfev_is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static bool is_in(uint32_t code, const struct range *ranges, size_t count)
{
	for (size_t i = 0; i < count && ranges[i].first <= code; i++)
		if (code <= ranges[i].last)
			return true;
	return false;
}

static size_t take_width(struct tfev_str *text)
{
	uint32_t code = tfev_utf8_next(text);

	if (is_in(code, zero_width, TFEV_COUNT(zero_width)))
		return 0;
	return is_in(code, double_width, TFEV_COUNT(double_width)) ? 2 : 1;
}

size_t tfev_utf8_width(struct tfev_str text)
{
	size_t width = 0;

	/* Nearly every cell of a table is all ASCII. */
	while (width < text.size && (uint8_t)text.data[width] < 0x80)
		width++;
	for (text = tfev_str_skip(text, width); text.size;)
		width += take_width(&text);
	return width;
}

struct tfev_str tfev_utf8_head(struct tfev_str text, size_t width)
{
	struct tfev_str rest = text;
	size_t size = 0;

	for (size_t used = 0; rest.size && (used += take_width(&rest)) <= width;)
		size = text.size - rest.size;
	return tfev_str_head(text, size);
}

struct tfev_str tfev_utf8_tail(struct tfev_str text, size_t width)
{
	for (size_t used = tfev_utf8_width(text); used > width;)
		used -= take_width(&text);
	return text;
}

size_t tfev_utf8_add_fitted(struct tfev_buf *out, struct tfev_str text, size_t width, const char *ellipsis)
{
	size_t used = 0;

	if (tfev_utf8_width(text) > width) {
		struct tfev_str head = tfev_utf8_head(text, (width - 1) / 2);

		tfev_buf_add(out, head);
		tfev_buf_text(out, ellipsis);
		used = tfev_utf8_width(head) + 1;
		text = tfev_utf8_tail(text, width - used);
	}
	tfev_buf_add(out, text);
	return used + tfev_utf8_width(text);
}
