/* A number in the middle of a printed line: 0.5, 1e-4, nan, 5,000, 0,53, 12 ms, 01m 05s or tensor(0.5). */
#ifndef TFEV_CONSOLE_NUMBER_H
#define TFEV_CONSOLE_NUMBER_H

#include "table/numeral.h"

struct tfev_printed_number {
	double value;
	const struct tfev_unit *unit; /* NULL if there is no unit that converts into others. */
	const char *digits_end;
	const char *end; /* After the unit, or after any letters that touch the digits. */
	bool has_decimal_comma;
};

/* Reads the number that [at, end) starts with. The mark decides only what 1,234 is. */
TFEV_MUST_USE bool tfev_scan_printed_number(const char *at, const char *end, enum tfev_decimal decimal,
                                            struct tfev_printed_number *number);

#endif
