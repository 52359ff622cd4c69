/* Which axes of an array are the batch (N), the height (H), the width (W) and the channels (C). */
#ifndef TFEV_ARRAY_LAYOUT_H
#define TFEV_ARRAY_LAYOUT_H

#include "array/view.h"

/* One letter for each axis; empty if unknown. */
struct tfev_layout {
	char letters[5];
};

/* What --layout accepts, with a NULL at the end. */
extern const char *const tfev_layout_names[];

/* A named layout, for an array that has `rank` axes after a slice dropped some. The name may describe it
 * before or after that, and may have an N that the array lacks. Empty if it does not fit. */
struct tfev_layout tfev_layout_fit(const char *name, size_t rank, uint32_t dropped);

/* Empty unless one reading is clearly the most sensible. Feature maps may have any number of channels. */
struct tfev_layout tfev_layout_guess(const struct tfev_shape *shape, bool feature_maps);

/* The axis that has this letter, or -1. */
int tfev_layout_axis(struct tfev_layout layout, char letter);

/* The view with its axes in the order of `letters`. A letter that the layout lacks gives an axis of size 1,
 * and of an axis that is not named only the first element remains. */
struct tfev_view tfev_layout_arrange(struct tfev_layout layout, const struct tfev_view *view,
                                     const char *letters);

#endif
