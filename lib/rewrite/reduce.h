/* Statistics of each scalar across runs, such as the seeds of an experiment. Holds the selected scalars in
 * memory. */
#ifndef TFEV_REWRITE_REDUCE_H
#define TFEV_REWRITE_REDUCE_H

#include "array/reduction.h"
#include "read/x_series.h"
#include "rewrite/output.h"

enum tfev_alignment {
	TFEV_ALIGN_UNSET,
	TFEV_ALIGN_EXACT,  /* The steps that every run with the tag has. */
	TFEV_ALIGN_UNION,  /* Every step, over the runs that have it. */
	TFEV_ALIGN_INTERP, /* Every step, over the runs that reach across it. */
};

struct tfev_reduce_options {
	struct tfev_query query;
	struct tfev_reductions reductions;
	enum tfev_alignment alignment;
	const char *x_tag; /* May be NULL. */
	size_t min_runs;
	bool wants_times;
};

struct tfev_reduced {
	struct tfev_str group, tag;
	int64_t step;     /* Under --x a key: see tfev_reduced_place. */
	double wall_time; /* The mean of the runs' times if wants_times is set, and otherwise NaN. */
	double values[TFEV_REDUCTION_COUNT]; /* In the order of the options' reductions. */
};

/* What a step of the reduction stands for: itself, or the value of --x. */
static inline struct tfev_number tfev_reduced_place(const struct tfev_reduce_options *options, int64_t step)
{
	return options->x_tag ? tfev_double(tfev_x_from_key(step)) : tfev_integer(step);
}

static inline const char *tfev_reduced_axis(const struct tfev_reduce_options *options)
{
	return options->x_tag ? options->x_tag : "step";
}

struct tfev_reduce_totals {
	uint64_t runs, rows, dropped;
};

/* Calls a function for each group, tag and step, in that order. Warns of runs that have NaN or lack points.
 */
typedef enum tfev_status tfev_reduced_fn(void *context, const struct tfev_reduced *row,
                                         struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_reduce(const struct tfev_reduce_options *options, tfev_reduced_fn *each,
                                           void *context, struct tfev_reduce_totals *totals,
                                           struct tfev_env *env, struct tfev_error *err);

/* The closing note, for when the results are in place. */
void tfev_reduce_remark(const struct tfev_reduce_options *options, const struct tfev_reduce_totals *totals,
                        bool dry_run, struct tfev_env *env);

/* Writes each reduction as the run [GROUP/]NAME. */
TFEV_MUST_USE enum tfev_status tfev_reduce_to_log(const struct tfev_reduce_options *options,
                                                  const struct tfev_output_options *output,
                                                  struct tfev_env *env, struct tfev_error *err);

#endif
