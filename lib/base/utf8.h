/* UTF-8: validity, code points, and width on a terminal. */
#ifndef TFEV_BASE_UTF8_H
#define TFEV_BASE_UTF8_H

#include <stdint.h>

#include "base/buf.h"

#define TFEV_BAD_UTF8 UINT32_MAX
#define TFEV_REPLACEMENT "\xEF\xBF\xBD" /* U+FFFD */
#define TFEV_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Removes the first character from *text, which must not be empty. A byte that starts no valid character is
 * removed alone, and gives TFEV_BAD_UTF8. */
uint32_t tfev_utf8_next(struct tfev_str *text);

/* How many leading bytes are valid UTF-8. */
size_t tfev_utf8_prefix(struct tfev_str text);

static inline bool tfev_utf8_valid(struct tfev_str text)
{
	return tfev_utf8_prefix(text) == text.size;
}

void tfev_utf8_add(struct tfev_buf *buf, uint32_t code);

/* Whether a terminal would act on the character, or reorder the line for it, instead of showing it. */
bool tfev_is_control(uint32_t code);

/* The terminal columns that text takes, by the main ranges of wide and combining characters. */
size_t tfev_utf8_width(struct tfev_str text);

/* The longest start, or end, of text that fits in `width` columns. */
struct tfev_str tfev_utf8_head(struct tfev_str text, size_t width);
struct tfev_str tfev_utf8_tail(struct tfev_str text, size_t width);

/* Adds text in at most `width` columns, and returns how many it takes. Names tend to differ at both ends, so
 * if the text is too wide, the ellipsis, which must take one column, replaces its middle. */
size_t tfev_utf8_add_fitted(struct tfev_buf *out, struct tfev_str text, size_t width, const char *ellipsis);

#endif
