/* One function of the expression language, such as mean(loss, last=100), computed over a series that arrives
 * in batches. Only median and quantile hold their values. */
#ifndef TFEV_EXPR_AGGREGATE_H
#define TFEV_EXPR_AGGREGATE_H

#include "expr/expr.h"
#include "read/curve.h"

/* Set the first three members; the rest start zeroed. */
struct tfev_aggregate {
	const struct tfev_node *node;
	bool steps_rise;

	/* The series is a condition's: only the points with a value count, and a NaN leaves the result undecided.
	 * The window is taken first. */
	bool filters;

	/* The result, once is_done is set. The value is TFEV_NO_NUMBER if the window is empty. For `age` it is
	 * the wall time. */
	bool is_done;
	struct tfev_number value;
	int64_t step; /* Of the point that decided the value: the last, the largest, the first NaN. */
	enum {
		TFEV_PLAIN_OUTCOME,
		TFEV_NEVER_HOLDS, /* The window has points, but the condition keeps none. */
		TFEV_MET_NAN,     /* The condition met a NaN at `step`. */
	} outcome;

	/* A window with last= begins at a place that is known only once the series has ended. */
	bool knows_end;
	uint64_t offered,
		offered_in_all; /* Points that pass from=, to= and first=: so far, and in a whole pass. */
	double end_time;
	struct tfev_curve tail; /* The newest points, if the window is short enough to hold. */

	/* Of the points in the window so far. */
	uint64_t count, nonfinite;
	double start_time;
	bool is_decided;              /* No later point can change the step, as after a NaN. */
	struct tfev_value_sums *sums; /* For the functions that use every value. */
};

/* Whether the function uses every value of the series, so that tfev_batch_widen saves it work. */
bool tfev_aggregate_uses_all_values(const struct tfev_aggregate *aggregate);

static inline bool tfev_window_counts_from_end(const struct tfev_window *window)
{
	return window->last || window->seconds.given;
}

/* Whether one pass over the series is always enough. */
bool tfev_window_takes_one_pass(const struct tfev_window *window);

/* For a window with a count in last=. Tells how many points will pass the rest of the window, which spares a
 * pass. */
static inline void tfev_aggregate_expect(struct tfev_aggregate *aggregate, uint64_t count)
{
	aggregate->knows_end = true;
	aggregate->offered_in_all = count;
}

/* `extremes` are those of the batch, or NULL. */
TFEV_MUST_USE enum tfev_status tfev_aggregate_add(struct tfev_aggregate *aggregate,
                                                  const struct tfev_batch *points,
                                                  const struct tfev_extremes *extremes,
                                                  struct tfev_error *err);

/* After the series' last batch. If is_done is still not set, add the whole series a second time. */
TFEV_MUST_USE enum tfev_status tfev_aggregate_end_pass(struct tfev_aggregate *aggregate,
                                                       struct tfev_error *err);

/* Makes `copy`, which must have been reset, go on from where `original` is. */
TFEV_MUST_USE enum tfev_status tfev_aggregate_copy(struct tfev_aggregate *copy,
                                                   const struct tfev_aggregate *original,
                                                   struct tfev_error *err);

/* Frees what it holds, and makes it ready to start again. */
void tfev_aggregate_reset(struct tfev_aggregate *aggregate);

#endif
