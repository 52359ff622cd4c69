/* Decides what becomes of each point of a rewrite. Every pass applies the same settings in the same order, as
 * far as it can. */
#ifndef TFEV_REWRITE_DECIDE_H
#define TFEV_REWRITE_DECIDE_H

#include "rewrite/emit.h"

enum tfev_rewrite_pass {
	TFEV_FIND_EXTENTS, /* For concat. */
	TFEV_PREPARE_SELECTION,
	TFEV_PREPARE_THINNING,
	TFEV_WRITE,
	TFEV_COUNT_HIDDEN, /* Only if overlaps were kept. */
};

/* The steps of one input run, and what concat adds to them. */
struct tfev_extent {
	bool has_points;
	int64_t first, last, shift;
};

struct tfev_decider {
	const struct tfev_rewrite_options *options;
	struct tfev_env *env;
	struct tfev_rewrite_counts *counts;
	struct tfev_result_run *result; /* The run that is being made. */
	struct tfev_emitter *emitter;
	enum tfev_overlap rule;
	bool changes_steps;
	bool counts_hidden; /* The settings can make overlaps, so the points that those hide are counted. */

	enum tfev_rewrite_pass pass;
	enum tfev_thinning_pass thinning_pass;
	uint64_t ordinal;                /* The points so far in this pass. */
	struct tfev_extent *extents;     /* One extent for each input run, under concat. */
	struct tfev_sorter out_of_order; /* The points that wait for the end of the pass. */
	struct tfev_buf waiting_point;   /* The point that is being added to `out_of_order`. */
	bool warned_of_order;
};

/* The visitor of every pass. Its context is the decider, and a series' state a struct tfev_series_target. */
TFEV_MUST_USE enum tfev_status tfev_decide_point(void *context, const struct tfev_point *point,
                                                 struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_decide_waiting_points(struct tfev_decider *decider,
                                                          struct tfev_error *err);

void tfev_decider_free(struct tfev_decider *decider);

#endif
