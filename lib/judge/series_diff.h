/* Compares one series, as it streams by, with the baseline's. Both must be sorted by step. */
#ifndef TFEV_JUDGE_SERIES_DIFF_H
#define TFEV_JUDGE_SERIES_DIFF_H

#include "judge/diff.h"
#include "judge/trend.h"
#include "read/stored_curve.h"

struct tfev_tolerance {
	double relative, absolute;
	enum tfev_worse worse;
};

/* Steps of one sort, and the first of them. */
struct tfev_step_count {
	uint64_t count;
	int64_t first;
};

struct tfev_series_diff {
	const struct tfev_diff_options *options;
	struct tfev_tolerance tolerance;
	const struct tfev_stored_curve *baseline;
	const struct tfev_scratch *scratch;
	struct tfev_stored_block block;
	uint64_t next; /* The baseline's first point that has not been compared. */

	uint64_t skipped;
	struct tfev_step_count common, diverging, only_in_log, only_in_baseline;
	struct tfev_number value, baseline_value; /* At the first diverging step. */
	double largest;                           /* Of the differences. */
	int64_t largest_step;
};

/* Fails with TFEV_USAGE if a tolerance is malformed. */
TFEV_MUST_USE enum tfev_status tfev_check_tolerances(const struct tfev_diff_options *options,
                                                     struct tfev_error *err);

/* The comparison must be zeroed, or else have been started before; it then starts again. Free block.bytes. */
void tfev_series_diff_start(struct tfev_series_diff *diff, const struct tfev_diff_options *options,
                            struct tfev_str tag, const struct tfev_stored_curve *baseline,
                            const struct tfev_scratch *scratch);

TFEV_MUST_USE enum tfev_status tfev_series_diff_add(struct tfev_series_diff *diff,
                                                    const struct tfev_batch *points, struct tfev_error *err);

/* After the last batch. `finding` has the run and the tag. */
TFEV_MUST_USE enum tfev_status tfev_series_diff_judge(struct tfev_series_diff *diff,
                                                      struct tfev_finding finding,
                                                      struct tfev_verdict *verdict, struct tfev_error *err);

#endif
