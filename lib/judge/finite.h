/* Counts the points of a series that hold NaN or infinity. */
#ifndef TFEV_JUDGE_FINITE_H
#define TFEV_JUDGE_FINITE_H

#include "judge/verdict.h"

/* Start it zeroed. */
struct tfev_finite_count {
	uint64_t points, bad;
	uint64_t unread; /* Tensors of a type that could hold a NaN unseen, such as a variant. */
	int64_t first_step;
	struct tfev_number first_value;
};

/* For scalars. The batch's extremes must have been found. */
void tfev_finite_add_batch(struct tfev_finite_count *count, const struct tfev_series_batch *batch);

/* For a histogram, a PR curve or a tensor; other kinds are passed over. A value that contradicts itself gives
 * TFEV_INVALID. */
TFEV_MUST_USE enum tfev_status tfev_finite_add_value(struct tfev_finite_count *count,
                                                     const struct tfev_point *point, struct tfev_error *err);

/* A failure if any point was bad, and otherwise nothing. */
TFEV_MUST_USE enum tfev_status tfev_finite_judge(const struct tfev_finite_count *count,
                                                 const struct tfev_run *run, const struct tfev_series *series,
                                                 struct tfev_verdict *verdict, struct tfev_error *err);

#endif
