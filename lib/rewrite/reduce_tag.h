/* The statistics of one tag across the runs of a group, step by step. Private to lib/rewrite. */
#ifndef TFEV_REWRITE_REDUCE_TAG_H
#define TFEV_REWRITE_REDUCE_TAG_H

#include "read/step_walk.h"
#include "rewrite/reduce.h"

/* One sort of thing that is wrong with a run. Only its first occurrence is spelled out. */
struct tfev_shortfall {
	uint64_t count;
	struct tfev_str tag;
	int64_t step, other_step;
};

static inline void tfev_shortfall_add(struct tfev_shortfall *total, struct tfev_shortfall part)
{
	if (total->count == 0)
		*total = part;
	else
		total->count += part.count;
}

struct tfev_group_member {
	struct tfev_str name;
	struct tfev_map curves;
	struct tfev_shortfall missing, early, nonfinite;
};

struct tfev_curve_group {
	struct tfev_str name;
	TFEV_VEC(struct tfev_group_member) members;
	struct tfev_map tags; /* A set. */
};

/* Zeroed at first. It can be started again and again, and only reads the group until it is finished. */
struct tfev_tag_reduction {
	const struct tfev_reduce_options *options;
	struct tfev_curve_group *group;
	struct tfev_str tag;

	struct tfev_step_walk walk;       /* With a cursor for each member. */
	double *values;                   /* Of the members at the walk's step. */
	struct tfev_shortfall *nonfinite; /* For each member. */
	size_t members_with_tag;

	TFEV_VEC(struct tfev_reduced) rows;
	uint64_t dropped; /* Steps that too few members have. */
};

/* Set the first three members before. `most_members` is the size of the largest group that will come. */
TFEV_MUST_USE enum tfev_status tfev_tag_reduction_start(struct tfev_tag_reduction *reduction,
                                                        size_t most_members, struct tfev_error *err);

/* Replaces `rows` by the next ones, some thousands at most. There are none at the end. */
TFEV_MUST_USE enum tfev_status tfev_tag_reduction_next(struct tfev_tag_reduction *reduction,
                                                       struct tfev_error *err);

/* Adds to the members' shortfalls. */
void tfev_tag_reduction_finish(const struct tfev_tag_reduction *reduction);

void tfev_tag_reduction_free(struct tfev_tag_reduction *reduction);

#endif
