/* Compares one series, as it streams by, with the baseline's. Both must be sorted by step.
 *
 * A point's place is its step, or its x under --x. Wall times are not compared, so x takes their column. */
#ifndef TFEV_JUDGE_SERIES_DIFF_H
#define TFEV_JUDGE_SERIES_DIFF_H

#include "array/smoother.h"
#include "judge/tolerance.h"
#include "read/x_series.h"

/* Steps of one sort, and the first of them. */
struct tfev_step_count {
	uint64_t count;
	struct tfev_sample first;
};

/* What either side of a comparison goes through first. Zeroed, it is ready. */
struct tfev_diff_side {
	struct tfev_smoother smoother;
	uint64_t count;
	struct tfev_step_count without_x, nonfinite_without_x;
};

/* Leaves out the points without an x. It also smooths, except under --align interp, where that comes after
 * the pairing. */
void tfev_diff_side_prepare(struct tfev_diff_side *side, const struct tfev_diff_options *options,
                            struct tfev_series_batch *batch);

/* Fails if leaving out the points without an x could hide a fault. `name` is "log" or "baseline". */
TFEV_MUST_USE enum tfev_status tfev_diff_side_judge(const struct tfev_diff_side *side,
                                                    const struct tfev_diff_options *options, const char *name,
                                                    struct tfev_finding finding, struct tfev_verdict *verdict,
                                                    struct tfev_error *err);

/* The two points at one end of a curve. They have different places unless the curve has no others. */
struct tfev_curve_end {
	struct tfev_sample outer, inner;
};

struct tfev_series_diff {
	const struct tfev_diff_options *options;
	struct tfev_tolerance tolerance;
	struct tfev_curve_reader baseline;
	uint64_t next; /* The baseline's first point that has not been compared. */

	/* For --align interp. */
	struct tfev_curve_end log_start, log_end, baseline_start, baseline_end;
	uint64_t log_count;
	struct tfev_smoother log_smoother, baseline_smoother;
	struct tfev_sample passed; /* The baseline's point before `next`. */
	struct tfev_step_count
		just_beyond; /* Points of the log that are excused for lying beyond the baseline. */

	uint64_t skipped;
	struct tfev_step_count common, diverging, only_in_log, only_in_baseline;
	struct tfev_number value, baseline_value; /* At the first diverging step. */
	double largest;                           /* Of the differences. */
	int64_t largest_step;
	bool has_gaps; /* Steps fail for being on one side only, and a common step follows them. */
};

/* The comparison must be zeroed, or else have been started before; it then starts again. Free `baseline`. */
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
