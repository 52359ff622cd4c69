#include "array/view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/parse.h"

struct tfev_view tfev_view_of(const struct tfev_shape *shape, bool fortran_order)
{
	struct tfev_view view = {.shape = *shape};
	int64_t stride = 1;

	for (size_t i = 0; i < shape->rank; i++) {
		size_t axis = fortran_order ? i : shape->rank - 1 - i;

		view.strides[axis] = stride;
		stride *= (int64_t)shape->sizes[axis];
	}
	return view;
}

uint64_t tfev_view_count(const struct tfev_view *view)
{
	uint64_t count = 1;

	for (size_t axis = 0; axis < view->shape.rank; axis++)
		count *= view->shape.sizes[axis];
	return count;
}

struct tfev_shape tfev_view_index(const struct tfev_view *view, uint64_t offset)
{
	struct tfev_shape index = {.rank = view->shape.rank};

	for (size_t axis = 0; axis < index.rank; axis++)
		if (view->shape.sizes[axis] > 1)
			index.sizes[axis] = offset / (uint64_t)view->strides[axis] % view->shape.sizes[axis];
	return index;
}

void tfev_view_sort(struct tfev_view *view)
{
	for (size_t axis = 0; axis < view->shape.rank; axis++) {
		uint64_t size = view->shape.sizes[axis];
		int64_t stride = view->strides[axis];
		size_t to = axis;

		if (stride < 0) {
			view->offset += stride * ((int64_t)size - 1);
			stride = -stride;
		}
		for (; to > 0 && view->strides[to - 1] < stride; to--) {
			view->strides[to] = view->strides[to - 1];
			view->shape.sizes[to] = view->shape.sizes[to - 1];
		}
		view->strides[to] = stride;
		view->shape.sizes[to] = size;
	}
}

struct tfev_view tfev_view_sorted_as(const struct tfev_view *view, const struct tfev_view *model)
{
	struct tfev_view sorted = *view;

	for (size_t axis = 0; axis < view->shape.rank; axis++) {
		size_t to = 0;

		for (size_t rival = 0; rival < view->shape.rank; rival++)
			to += model->strides[rival] > model->strides[axis] ||
			      (model->strides[rival] == model->strides[axis] && rival < axis);
		sorted.shape.sizes[to] = view->shape.sizes[axis];
		sorted.strides[to] = view->strides[axis];
	}
	return sorted;
}

bool tfev_view_is_dense(const struct tfev_view *view)
{
	struct tfev_view flat = tfev_view_sorted_as(view, view);

	tfev_view_flatten(&flat);
	return flat.shape.rank == 1 && flat.strides[0] == 1;
}

void tfev_view_flatten(struct tfev_view *view)
{
	struct tfev_view flat = {.shape = {1, {1}}, .strides = {1}, .offset = view->offset};

	for (size_t axis = 0; axis < view->shape.rank; axis++) {
		uint64_t size = view->shape.sizes[axis];
		size_t last = flat.shape.rank - 1;

		if (size == 1)
			continue;
		if (flat.shape.sizes[last] == 1 || flat.strides[last] == view->strides[axis] * (int64_t)size)
			flat.shape.sizes[last] *= size;
		else
			flat.shape.sizes[flat.shape.rank++] = size;
		flat.strides[flat.shape.rank - 1] = view->strides[axis];
	}
	*view = flat;
}

uint64_t tfev_view_lookback(const struct tfev_view *view)
{
	int64_t span = 0; /* Of the inner axes. */
	int64_t lookback = 0;

	for (size_t axis = view->shape.rank; axis-- > 0;) {
		bool steps_past_inner = view->strides[axis] > span;

		span += llabs(view->strides[axis]) * ((int64_t)view->shape.sizes[axis] - 1);
		lookback = steps_past_inner ? lookback : span;
	}
	return (uint64_t)TFEV_MAX(lookback, 0);
}

bool tfev_range_parse(struct tfev_str text, struct tfev_range *range)
{
	struct tfev_optional_integer *parts[] = {&range->start, &range->stop, &range->step};
	struct tfev_str word;

	*range = (struct tfev_range){.type = tfev_str_has(text, ':') ? TFEV_RANGE : TFEV_INDEX};
	if (tfev_str_is(tfev_str_trim(text), "...")) {
		range->type = TFEV_ELLIPSIS;
		return true;
	}
	for (size_t i = 0; i < TFEV_COUNT(parts) && tfev_str_split(&text, ':', &word); i++) {
		word = tfev_str_trim(word);
		parts[i]->given = word.size > 0;
		if (word.size && (!tfev_parse_integer(word, &parts[i]->value) || parts[i]->value == INT64_MIN))
			return false;
	}
	return !text.data &&
	       (range->type == TFEV_INDEX ? range->start.given : !range->step.given || range->step.value);
}

bool tfev_slice_parse(struct tfev_str text, struct tfev_slice *slice)
{
	struct tfev_str word;
	size_t ellipses = 0;

	if (tfev_str_ends(text, "]") && tfev_str_take(&text, "["))
		text.size--;
	for (slice->count = 0; tfev_str_split(&text, ',', &word); slice->count++) {
		if (slice->count == TFEV_COUNT(slice->ranges) ||
		    !tfev_range_parse(word, &slice->ranges[slice->count]))
			return false;
		ellipses += slice->ranges[slice->count].type == TFEV_ELLIPSIS;
	}
	return ellipses <= 1;
}

/* Python's rule for an end of a range: it counts from the back if negative, and stays within [low, high]. */
static int64_t resolve(struct tfev_optional_integer end, int64_t usual, int64_t size, int64_t low,
                       int64_t high)
{
	int64_t position = end.value < 0 ? end.value + size : end.value;

	return end.given ? TFEV_MIN(TFEV_MAX(position, low), high) : usual;
}

enum tfev_status tfev_view_narrow(struct tfev_view *view, size_t axis, const struct tfev_range *range,
                                  struct tfev_error *err)
{
	int64_t size = (int64_t)view->shape.sizes[axis];
	int64_t step = range->step.given ? range->step.value : 1;
	int64_t low = step > 0 ? 0 : -1;
	int64_t high = size + low;
	int64_t start = resolve(range->start, step > 0 ? low : high, size, low, high);
	int64_t stop =
		range->type == TFEV_INDEX ? start + 1 : resolve(range->stop, step > 0 ? high : low, size, low, high);
	int64_t distance = step > 0 ? stop - start : start - stop;
	int64_t count = distance > 0 ? (distance - 1) / llabs(step) + 1 : 0;

	if (range->type == TFEV_INDEX && (range->start.value >= size || range->start.value < -size))
		return tfev_fail(err, TFEV_INVALID, "index %" PRId64 " is beyond axis %zu, which has size %" PRId64,
		                 range->start.value, axis, size);

	view->offset += count ? start * view->strides[axis] : 0;
	view->strides[axis] *= count > 1 ? step : 1;
	view->shape.sizes[axis] = (uint64_t)count;
	return TFEV_OK;
}

enum tfev_status tfev_view_slice(struct tfev_view *view, const struct tfev_slice *slice, uint32_t *dropped,
                                 struct tfev_error *err)
{
	size_t rank = view->shape.rank;
	size_t named = 0;

	for (size_t i = 0; i < slice->count; i++)
		named += slice->ranges[i].type != TFEV_ELLIPSIS;
	if (named > rank)
		return tfev_fail(err, TFEV_INVALID, "the slice has %zu axes, but the shape is %s", named,
		                 tfev_show_shape(&view->shape).text);

	*dropped = 0;
	for (size_t i = 0, axis = 0; i < slice->count; i++) {
		if (slice->ranges[i].type == TFEV_ELLIPSIS) {
			axis += rank - named;
			continue;
		}
		TFEV_TRY(tfev_view_narrow(view, axis, &slice->ranges[i], err));
		*dropped |= (uint32_t)(slice->ranges[i].type == TFEV_INDEX) << axis++;
	}

	view->shape.rank = 0;
	for (size_t axis = 0; axis < rank; axis++) {
		if (!(*dropped >> axis & 1)) {
			view->strides[view->shape.rank] = view->strides[axis];
			view->shape.sizes[view->shape.rank++] = view->shape.sizes[axis];
		}
	}
	return TFEV_OK;
}
