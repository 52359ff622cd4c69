/* Reads numbers from text, to the same double as strtod but several times faster. */
#ifndef TFEV_BASE_PARSE_H
#define TFEV_BASE_PARSE_H

#include <stdint.h>

#include "base/str.h"

/* Reads the decimal number that [at, end) starts with: a sign, digits with an optional point, an optional
 * exponent. Returns where it stops, or NULL if there is no number. No hexadecimal, and no leading space. */
const char *tfev_scan_double(const char *at, const char *end, double *value);

/* The whole text as a decimal number, or as nan, inf or infinity in any case and with any sign. */
TFEV_MUST_USE bool tfev_parse_double(struct tfev_str text, double *value);

/* The whole text as an exact int64. "12.0" and "1e3" are integers; "1.5" and 2^63 are not. */
TFEV_MUST_USE bool tfev_parse_integer(struct tfev_str text, int64_t *value);

/* The double nearest to digits * 10^exponent. */
double tfev_decimal_to_double(uint64_t digits, int exponent);

#endif
