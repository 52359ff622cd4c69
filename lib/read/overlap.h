/* What becomes of a tag's repeated or backward steps.
 *
 * Whether a point survives depends on the points after it. To decide that without holding a series in memory,
 * go over it twice: tell a plan every step, then rewind it and ask about each step in the same order. */
#ifndef TFEV_READ_OVERLAP_H
#define TFEV_READ_OVERLAP_H

#include <stdint.h>

#include "base/vec.h"

enum tfev_overlap {
	TFEV_OVERLAP_UNSET,
	TFEV_OVERLAP_ALL,    /* Keep every point. */
	TFEV_OVERLAP_RESUME, /* A point at step s displaces the earlier points at steps >= s. */
	TFEV_OVERLAP_PURGE,  /* The same, and so does a START marker at s > 0, for every tag. */
	TFEV_OVERLAP_LAST,   /* Keep each step's last write. */
	TFEV_OVERLAP_ERROR,  /* Fail at the first overlap. */
};

/* From TFEV_OVERLAP_ALL on, with a NULL at the end. */
extern const char *const tfev_overlap_names[];

static inline const char *tfev_overlap_name(enum tfev_overlap rule)
{
	return tfev_overlap_names[rule - TFEV_OVERLAP_ALL];
}

static inline bool tfev_overlap_needs_plan(enum tfev_overlap rule)
{
	return rule == TFEV_OVERLAP_RESUME || rule == TFEV_OVERLAP_PURGE || rule == TFEV_OVERLAP_LAST;
}

/* The points before `position` survive only at steps below `step`. */
struct tfev_cut {
	uint64_t position;
	int64_t step;
};

/* For one series. It grows with the number of jumps back, and by a bit a point if steps are written twice in
 * a row, as when two copies of a log are merged. Only TFEV_OVERLAP_LAST needs every step. */
struct tfev_overlap_plan {
	uint64_t position; /* Points so far, in this pass. */
	int64_t last_step;
	TFEV_VEC(struct tfev_cut) cuts;
	size_t next_cut;
	TFEV_VEC(uint8_t) repeated; /* A bit for each point: whether the next has the same step. */
	TFEV_VEC(int64_t) steps;    /* Of the other points. */
	bool *overwritten;          /* For each of those. */
	size_t next_step;
};

static inline bool tfev_overlap_was_found(const struct tfev_overlap_plan *plan)
{
	return plan->cuts.count || plan->repeated.count;
}

/* Under TFEV_OVERLAP_ERROR an overlap gives TFEV_INVALID; the caller adds the place to the message. */
TFEV_MUST_USE enum tfev_status tfev_overlap_add(struct tfev_overlap_plan *plan, enum tfev_overlap rule,
                                                int64_t step, struct tfev_error *err);

/* Displaces the points so far at steps >= step, as a START marker does. */
TFEV_MUST_USE enum tfev_status tfev_overlap_cut(struct tfev_overlap_plan *plan, int64_t step,
                                                struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_overlap_rewind(struct tfev_overlap_plan *plan, struct tfev_error *err);

bool tfev_overlap_keeps(struct tfev_overlap_plan *plan, int64_t step);

/* Just after that call: whether a later point has this step or a lower one. */
bool tfev_overlap_is_early(const struct tfev_overlap_plan *plan, int64_t step);

/* The failure for TFEV_OVERLAP_ERROR. */
TFEV_MUST_USE enum tfev_status tfev_overlap_refuse(int64_t step, int64_t previous, struct tfev_error *err);

void tfev_overlap_free(struct tfev_overlap_plan *plan);

#endif
