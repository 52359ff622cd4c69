/* Numbers as a log stores them, and their text. Nothing here depends on the locale. */
#ifndef TFEV_BASE_NUMBER_H
#define TFEV_BASE_NUMBER_H

#include <math.h>
#include <stdint.h>

#include "base/buf.h"

enum tfev_number_type {
	TFEV_NO_NUMBER,
	TFEV_FLOAT, /* Held as a double, but printed with the digits that a float32 needs. */
	TFEV_DOUBLE,
	TFEV_INTEGER,
	TFEV_UNSIGNED,
};

struct tfev_number {
	union {
		double real;
		int64_t integer;
		uint64_t natural;
	};
	enum tfev_number_type type;
};

static inline struct tfev_number tfev_float(float value)
{
	return (struct tfev_number){.real = value, .type = TFEV_FLOAT};
}

static inline struct tfev_number tfev_double(double value)
{
	return (struct tfev_number){.real = value, .type = TFEV_DOUBLE};
}

static inline struct tfev_number tfev_integer(int64_t value)
{
	return (struct tfev_number){.integer = value, .type = TFEV_INTEGER};
}

static inline struct tfev_number tfev_unsigned(uint64_t value)
{
	return (struct tfev_number){.natural = value, .type = TFEV_UNSIGNED};
}

/* The stored value: float32 0.1 gives 0.10000000149011612. NaN for TFEV_NO_NUMBER. */
static inline double tfev_number_real(struct tfev_number number)
{
	if (number.type == TFEV_FLOAT || number.type == TFEV_DOUBLE)
		return number.real;
	if (number.type == TFEV_NO_NUMBER)
		return NAN;
	return number.type == TFEV_INTEGER ? (double)number.integer : (double)number.natural;
}

/* -1, 0 or 1. Exact for two integers of one type, however large. Neither may be NaN. */
static inline int tfev_number_compare(struct tfev_number a, struct tfev_number b)
{
	if (a.type == TFEV_INTEGER && b.type == TFEV_INTEGER)
		return TFEV_ORDER(a.integer, b.integer);
	if (a.type == TFEV_UNSIGNED && b.type == TFEV_UNSIGNED)
		return TFEV_ORDER(a.natural, b.natural);
	return TFEV_ORDER(tfev_number_real(a), tfev_number_real(b));
}

/* The value that the number's text reads as: float32 0.1 gives 0.1. */
double tfev_number_shown(struct tfev_number number);

/* The printers may overwrite this many bytes, though their text is shorter. */
#define TFEV_NUMBER_ROOM 48

/* Write the shortest text that reads back to the value, in Python's notation less its ".0" (2, 0.1, 1e-05,
 * nan, -inf), and return its end. No NUL is added. TFEV_NO_NUMBER has no text. */
char *tfev_print_integer(char *out, int64_t value);
char *tfev_print_number(char *out, struct tfev_number number);

void tfev_buf_number(struct tfev_buf *buf, struct tfev_number number);

/* For messages: tfev_show(number).text lives until the end of the full expression. */
struct tfev_shown {
	char text[TFEV_NUMBER_ROOM];
};
struct tfev_shown tfev_show(struct tfev_number number);

/* A size for people, such as "912 B" or "1.5 MB". */
struct tfev_shown tfev_show_bytes(uint64_t bytes);

#endif
