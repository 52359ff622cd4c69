/* A number in the middle of a printed line: 0.5, 1e-4, nan, 5,000, 0,53, 12 ms, 01m 05s or tensor(0.5). */
#ifndef TFEV_CONSOLE_NUMBER_H
#define TFEV_CONSOLE_NUMBER_H

#include <stdint.h>

#include "table/numeral.h"

struct tfev_printed_number {
	double value;
	const struct tfev_unit *unit; /* NULL if there is no unit that converts into others. */
	const char *digits_end;
	const char *end; /* After the unit, or after any letters that touch the digits. */
	bool has_decimal_comma;
};

static inline bool tfev_may_start_unit(char c)
{
	return tfev_is_letter(c) || c == '%' || c == '\xC2';
}

/* Reads the number that [at, end) starts with. The mark decides only what 1,234 is. */
TFEV_MUST_USE bool tfev_scan_printed_number(const char *at, const char *end, enum tfev_decimal decimal,
                                            struct tfev_printed_number *number);

/* A quick way for the commonest numbers: at most 15 digits, perhaps with a point and a small exponent, and
 * with nothing after them that could be a unit or more of the number. Gives where the number stops, with the
 * value that tfev_scan_printed_number would give; or NULL if that function must decide. */
static TFEV_INLINE const char *tfev_scan_short_number(const char *at, const char *end, double *value)
{
	static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
	                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
	const char *start = at;
	uint64_t digits = 0;
	ptrdiff_t places = 0;

	for (; at < end && tfev_is_digit(*at); at++)
		digits = 10 * digits + (uint64_t)(*at - '0');
	if (at > start && end - at > 1 && *at == '.' && tfev_is_digit(at[1]))
		for (at++; at < end && tfev_is_digit(*at); at++, places++)
			digits = 10 * digits + (uint64_t)(*at - '0');
	if (at == start || at - start > 15)
		return NULL;
	if (end - at > 3 && at[0] == 'e' && at[1] == '-' && at[2] == '0' && at[3] >= '0' && at[3] <= '8') {
		places += at[3] - '0';
		at += 4;
	}

	/* Both numbers are exact, so the quotient is rounded rightly. */
	*value = (double)digits / powers[places];
	if (at == end)
		return at;

	bool has_space = *at == ' ' && end - at > 1;
	bool is_closed = has_space ? !tfev_may_start_unit(at[1])
	                           : *at == '/' || *at == ']' || *at == ')' || *at == '\t' || *at == ':' ||
	                                 (*at == ',' && end - at > 1 && at[1] == ' ');

	return is_closed ? at : NULL;
}

#endif
