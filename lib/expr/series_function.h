/* The functions that make a series of a series, from delta to elapsed, one point at a time. Private to
 * lib/expr. */
#ifndef TFEV_EXPR_SERIES_FUNCTION_H
#define TFEV_EXPR_SERIES_FUNCTION_H

#include "array/batch.h"
#include "array/smoother.h"
#include "expr/expr.h"

/* Set the first two members; the rest start zeroed. */
struct tfev_series_function {
	enum tfev_operation operation;
	struct tfev_number argument; /* The weight of `smooth`, or the length of `rolling`. */

	uint64_t count;             /* Of the points so far. */
	struct tfev_sample earlier; /* The point before; for `elapsed` the first, and for `cumsum` the result. */
	struct tfev_smoother smoother;

	/* `rolling` takes the points in rounds of its length. Up to the current place, the window has this
	 * round's values; after it, the sums of the last round from each place to its end. */
	TFEV_VEC(double) window;
	double round_sum;
};

/* Replaces the point's value by the function's. That is TFEV_NO_NUMBER where the function has no point: at
 * the first for `delta` and `rate`, and until the window is full for `rolling`. */
TFEV_MUST_USE enum tfev_status tfev_series_function_apply(struct tfev_series_function *function,
                                                          struct tfev_sample *point, struct tfev_error *err);

/* Frees what it holds, and makes it ready to start again. */
void tfev_series_function_reset(struct tfev_series_function *function);

#endif
