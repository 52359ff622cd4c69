/* The operators and the functions of numbers, which are the same for a number and for each point of a series.
 * Private to lib/expr. */
#ifndef TFEV_EXPR_ARITHMETIC_H
#define TFEV_EXPR_ARITHMETIC_H

#include "expr/expr.h"

/* For an operation from TFEV_OP_ABS to TFEV_OP_DIVIDE. `b` is TFEV_NO_NUMBER if there is one operand.
 * Integers stay exact for as long as they can. */
struct tfev_number tfev_calculate(enum tfev_operation operation, struct tfev_number a, struct tfev_number b);

/* Whether a comparison holds for operands whose order is -1, 0 or 1. */
bool tfev_order_holds(enum tfev_operation operation, int order);

/* A number as it is printed, which is how expressions see it. */
static inline struct tfev_number tfev_as_seen(struct tfev_number number)
{
	return number.type == TFEV_FLOAT ? tfev_double(tfev_number_shown(number)) : number;
}

static inline bool tfev_is_nan(struct tfev_number number)
{
	return number.type && isnan(tfev_number_real(number));
}

#endif
