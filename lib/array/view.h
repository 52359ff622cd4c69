/* A part of an array, in some order, described without touching its elements. */
#ifndef TFEV_ARRAY_VIEW_H
#define TFEV_ARRAY_VIEW_H

#include "array/array.h"
#include "base/optional.h"

struct tfev_view {
	struct tfev_shape shape;
	int64_t strides[TFEV_MAX_RANK]; /* Strides and the offset count elements, not bytes. */
	int64_t offset;
};

/* A whole array. tfev_shape_count must accept the shape. */
struct tfev_view tfev_view_of(const struct tfev_shape *shape, bool fortran_order);

uint64_t tfev_view_count(const struct tfev_view *view);

/* The index of the element at an offset, in a dense view. */
struct tfev_shape tfev_view_index(const struct tfev_view *view, uint64_t offset);

/* The same elements in the order in which they are stored, for work that does not mind their order. */
void tfev_view_sort(struct tfev_view *view);

/* The view with its axes in the order in which those of `model` are stored. The model has no negative stride.
 */
struct tfev_view tfev_view_sorted_as(const struct tfev_view *view, const struct tfev_view *model);

/* Whether the elements fill a stretch of the file, each once, and no stride is negative. */
bool tfev_view_is_dense(const struct tfev_view *view);

/* The same elements in the same order, in as few axes as possible, but at least one. */
void tfev_view_flatten(struct tfev_view *view);

/* How far below the highest element so far a walk through the view may come. */
uint64_t tfev_view_lookback(const struct tfev_view *view);

/* NumPy's notation for one axis. */
struct tfev_range {
	enum {
		TFEV_RANGE,
		TFEV_INDEX,
		TFEV_ELLIPSIS
	} type;
	struct tfev_optional_integer start, stop, step;
};

struct tfev_slice {
	size_t count;
	struct tfev_range ranges[TFEV_MAX_RANK + 1];
};

/* "2", "1:", "::-1" or "..."; and a list of those, such as "0,...,:3". */
TFEV_MUST_USE bool tfev_range_parse(struct tfev_str text, struct tfev_range *range);
TFEV_MUST_USE bool tfev_slice_parse(struct tfev_str text, struct tfev_slice *slice);

/* Applies a range to one axis, which stays even for an index. An index beyond the axis gives TFEV_INVALID. */
TFEV_MUST_USE enum tfev_status tfev_view_narrow(struct tfev_view *view, size_t axis,
                                                const struct tfev_range *range, struct tfev_error *err);

/* Slices as NumPy does. Sets a bit in *dropped for each axis that an index removed. */
TFEV_MUST_USE enum tfev_status tfev_view_slice(struct tfev_view *view, const struct tfev_slice *slice,
                                               uint32_t *dropped, struct tfev_error *err);

#endif
