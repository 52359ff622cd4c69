/* A series held in memory, as a batch that can grow. */
#ifndef TFEV_READ_CURVE_H
#define TFEV_READ_CURVE_H

#include "array/batch.h"
#include "read/selection.h"

/* A zeroed curve is empty. */
struct tfev_curve {
	struct tfev_batch points;
	size_t capacity;
};

TFEV_MUST_USE enum tfev_status tfev_curve_append(struct tfev_curve *curve, const struct tfev_batch *points,
                                                 struct tfev_error *err);

/* Removes the first `count` points. */
void tfev_curve_consume(struct tfev_curve *curve, size_t count);

void tfev_curve_free(struct tfev_curve *curve); /* Leaves it empty. */

/* For a curve that keeps growing. Applies a selection to the points that were appended, unselected, from
 * index *first on. That can displace earlier points too, so *first is lowered to where the curve has changed.
 */
TFEV_MUST_USE enum tfev_status tfev_curve_select(struct tfev_curve *curve, size_t *first,
                                                 struct tfev_selection_options options,
                                                 struct tfev_error *err);

#endif
