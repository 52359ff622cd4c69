/* Numbers as people and spreadsheets write them: 1,234.5 or 1.234,5, with a unit, or missing. */
#ifndef TFEV_TABLE_NUMERAL_H
#define TFEV_TABLE_NUMERAL_H

#include "base/str.h"

struct tfev_unit {
	const char *name;
	char family; /* Units of one family convert into each other; 0 stands alone. */
	double factor;
};

extern const struct tfev_unit tfev_kelvin; /* A numeral never has this unit by itself; see may_be_kelvin. */

enum tfev_decimal {
	TFEV_DECIMAL_UNKNOWN,
	TFEV_DECIMAL_POINT,
	TFEV_DECIMAL_COMMA,
};

struct tfev_numeral {
	bool is_missing;             /* Empty, NA and their like. */
	bool fits_point, fits_comma; /* The decimal marks with which it is a number. 12 and 1,234 fit both. */
	bool negative;
	struct tfev_str digits;       /* The digits with their marks and exponent. */
	const struct tfev_unit *unit; /* NULL if there is no unit. */
	bool may_be_kelvin; /* The unit is K after a space: "300 K" of heat, or "1.2 K" of parameters. */
};

struct tfev_numeral tfev_numeral_read(struct tfev_str text);

static inline bool tfev_numeral_is_number(const struct tfev_numeral *numeral)
{
	return numeral->fits_point || numeral->fits_comma;
}

/* Whether the text starts as Python's repr of a tensor or a NumPy scalar does. That ends up in logs when
 * .item() is forgotten. */
bool tfev_starts_wrapped_number(struct tfev_str text);

/* NULL if there is no such unit. */
const struct tfev_unit *tfev_unit_named(struct tfev_str name);

/* Whether the text is a known unit, or anything in brackets. */
bool tfev_is_unit(struct tfev_str text);

/* Whether a column's name has a word such as temp, Temperature or kelvin. */
bool tfev_names_temperature(struct tfev_str name);

#define TFEV_NUMERAL_ROOM 128

/* The numeral as a plain number, made in `room`. Empty if it does not fit that decimal mark. */
struct tfev_str tfev_numeral_plain(const struct tfev_numeral *numeral, enum tfev_decimal decimal,
                                   char room[TFEV_NUMERAL_ROOM]);

#endif
