/* Slices, and the other options that describe arrays. The first four bytes give an array's shape. */
#include "array/histogram.h"
#include "support/fuzz.h"
#include "tensor/select.h"

static void require_within(const struct tfev_view *view, uint64_t count)
{
	int64_t lowest = view->offset;
	int64_t highest = view->offset;

	for (size_t axis = 0; axis < view->shape.rank; axis++)
		*(view->strides[axis] < 0 ? &lowest : &highest) +=
			view->strides[axis] * ((int64_t)view->shape.sizes[axis] - 1);
	REQUIRE(lowest >= 0 && (uint64_t)highest < count &&
	        tfev_view_lookback(view) <= (uint64_t)(highest - lowest));
}

static void slice_array(struct tfev_str sizes, struct tfev_str text)
{
	struct tfev_shape shape = {0};
	struct tfev_slice slice;
	struct tfev_error err;
	uint32_t dropped;

	for (size_t i = 0; i < sizes.size; i++)
		if (sizes.data[i] != ' ')
			shape.sizes[shape.rank++] = (uint8_t)sizes.data[i] % 16;

	struct tfev_view view = tfev_view_of(&shape, text.size % 2);
	uint64_t count = tfev_view_count(&view);

	if (!tfev_slice_parse(text, &slice) || !accepted(tfev_view_slice(&view, &slice, &dropped, &err), &err) ||
	    tfev_view_count(&view) == 0)
		return;
	REQUIRE(view.shape.rank + (size_t)__builtin_popcount(dropped) == shape.rank);
	require_within(&view, count);
	tfev_view_sort(&view);
	require_within(&view, count);
	tfev_view_flatten(&view);
	require_within(&view, count);
}

static void read_options(const char *text)
{
	const struct tfev_array_options choices[] = {{.split = text}, {.rescale = text}};
	struct tfev_selector selector;
	struct tfev_bucket_rule rule;
	struct tfev_env env = {0};
	struct tfev_error err;

	for (size_t i = 0; i < TFEV_COUNT(choices); i++)
		if (accepted(tfev_selector_start(&selector, &choices[i], &env, &err), &err))
			REQUIRE(selector.part_count <= TFEV_MAX_PARTS);
	if (accepted(tfev_bucket_rule_parse(text, &rule, &err), &err))
		REQUIRE(rule.equal <= TFEV_MAX_BUCKETS && rule.edges.count != 1);
	free(rule.edges.items);
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf text = {0};

	if (input.size < 4)
		return;
	slice_array(tfev_str_head(input, 4), tfev_str_skip(input, 4));
	tfev_buf_add(&text, tfev_str_skip(input, 4));
	read_options(tfev_buf_cstr(&text));
	tfev_buf_free(&text);
}
