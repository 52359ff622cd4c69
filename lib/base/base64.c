#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void tfev_base64_encode(struct tfev_buf *out, struct tfev_str bytes)
{
	char *room = tfev_buf_room(out, bytes.size / 3 * 4 + 4);

	for (size_t at = 0; room && at < bytes.size; at += 3) {
		size_t count = TFEV_MIN(bytes.size - at, 3);
		uint32_t group = 0;

		for (size_t i = 0; i < count; i++)
			group |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			*room++ = (char)(i <= count ? alphabet[group >> (18 - 6 * i) & 63] : '=');
		out->size += 4;
	}
}

static int value_of(char c)
{
	if (tfev_is_letter(c))
		return c >= 'a' ? c - 'a' + 26 : c - 'A';
	if (tfev_is_digit(c))
		return c - '0' + 52;
	return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool tfev_base64_decode(struct tfev_buf *out, struct tfev_str text)
{
	uint32_t group = 0;
	unsigned bits = 0;

	if (text.size % 4 != 0)
		return false;
	text.size -= tfev_str_ends(text, "==") ? 2 : tfev_str_ends(text, "=");
	for (size_t i = 0; i < text.size; i++) {
		int value = value_of(text.data[i]);

		if (value < 0)
			return false;
		group = group << 6 | (uint32_t)value;
		bits += 6;
		if (bits >= 8) {
			bits -= 8;
			tfev_buf_byte(out, (char)(group >> bits));
		}
	}
	return true;
}
