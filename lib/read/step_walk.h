/* Goes through several curves side by side, from step to step. A step that a curve repeats comes up again.
 * The time follows the number of points, however few curves share a step. */
#ifndef TFEV_READ_STEP_WALK_H
#define TFEV_READ_STEP_WALK_H

#include "base/heap.h"
#include "read/packed_curve.h"

struct tfev_cursor {
	const struct tfev_packed_curve *curve; /* Sorted by step. Never NULL. */
	size_t next;                           /* The first point that is not before the walk's step. */
	int64_t next_step;                     /* The step of that point, if there is one. */
};

struct tfev_step_walk {
	struct tfev_cursor *cursors;
	size_t cursor_count;

	int64_t step;
	struct tfev_cursor **present; /* The cursors whose next point is at `step`, in their own order. */
	size_t present_count;
	struct tfev_heap ahead; /* The other cursors that have points left. */
};

/* Free the walk even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_step_walk_open(struct tfev_step_walk *walk, size_t cursor_count,
                                                   struct tfev_error *err);

/* Gives a cursor its curve, which may be NULL. Call it for each, and again once the walk has ended. */
void tfev_step_walk_set(struct tfev_step_walk *walk, size_t index, const struct tfev_packed_curve *curve);

/* Returns false when no point is left. */
bool tfev_step_walk_next(struct tfev_step_walk *walk);

void tfev_step_walk_free(struct tfev_step_walk *walk);

#endif
