#include "array/layout.h"

const char *const tfev_layout_names[] = {"NHWC", "NCHW", "HWC", "CHW", "NHW", "HW", NULL};

struct tfev_layout tfev_layout_fit(const char *name, size_t rank, uint32_t dropped)
{
	struct tfev_layout layout = {""};
	size_t count = 0;
	size_t axes = rank + (size_t)__builtin_popcount(dropped);

	if (name[0] == 'N' && strlen(name) != axes && strlen(name) != rank)
		name++;
	if (strlen(name) != axes)
		dropped = 0;
	for (size_t i = 0; name[i]; i++)
		if (!(dropped >> i & 1))
			layout.letters[count++] = name[i];
	return count == rank ? layout : (struct tfev_layout){""};
}

/* Gray and RGB are usual on either side, and RGBA at the end. */
static int likelihood_as_channels(uint64_t size, bool is_last)
{
	if (size == 1 || size == 3 || (size == 4 && is_last))
		return 2;
	return size == 2 || size == 4;
}

struct tfev_layout tfev_layout_guess(const struct tfev_shape *shape, bool feature_maps)
{
	if (shape->rank == 2)
		return (struct tfev_layout){"HW"};
	if (shape->rank != 3 && shape->rank != 4)
		return (struct tfev_layout){""};

	const uint64_t *sizes = shape->sizes + shape->rank - 3;
	int first = likelihood_as_channels(sizes[0], false);
	int last = likelihood_as_channels(sizes[2], true);

	/* Feature maps are nearly always square. */
	if (feature_maps && (sizes[0] == sizes[1]) != (sizes[1] == sizes[2])) {
		first = sizes[1] == sizes[2];
		last = !first;
	}

	/* A short last axis may be the width of many narrow pictures, or many channels of one. */
	if (shape->rank == 3 && first < 2 && last == 0 && !feature_maps)
		return TFEV_MIN(sizes[0], sizes[1]) > 2 * sizes[2] ? (struct tfev_layout){""}
		                                                   : (struct tfev_layout){"NHW"};
	if (first == last)
		return (struct tfev_layout){""};
	return tfev_layout_fit(first > last ? "NCHW" : "NHWC", shape->rank, 0);
}

int tfev_layout_axis(struct tfev_layout layout, char letter)
{
	const char *found = strchr(layout.letters, letter);

	return found ? (int)(found - layout.letters) : -1;
}

struct tfev_view tfev_layout_arrange(struct tfev_layout layout, const struct tfev_view *view,
                                     const char *letters)
{
	struct tfev_view arranged = {.offset = view->offset};

	for (; *letters; letters++, arranged.shape.rank++) {
		int axis = tfev_layout_axis(layout, *letters);

		arranged.shape.sizes[arranged.shape.rank] = axis < 0 ? 1 : view->shape.sizes[axis];
		arranged.strides[arranged.shape.rank] = axis < 0 ? 1 : view->strides[axis];
	}
	return arranged;
}
