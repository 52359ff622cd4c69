/* Slices and views, and the reading of elements through them. */
#include "support/check.h"
#include "tensor/elements.h"

static enum tfev_status slice(struct tfev_view *view, const char *text)
{
	struct tfev_slice parsed;
	uint32_t dropped;

	assert_for(text, tfev_slice_parse(tfev_str(text), &parsed));
	return tfev_view_slice(view, &parsed, &dropped, &failure);
}

/* Where the index-th element in row-major order is stored. */
static int64_t place_of(const struct tfev_view *view, uint64_t index)
{
	int64_t place = view->offset;

	for (size_t axis = view->shape.rank; axis-- > 0; index /= view->shape.sizes[axis])
		place += (int64_t)(index % view->shape.sizes[axis]) * view->strides[axis];
	return place;
}

/* The results are NumPy's for arange(24).reshape(2, 3, 4). */
TEST(slices_are_numpys)
{
	static const char *const cases[][2] = {
		{"1,2,3", "() 23"},
		{"[0, ..., -1]", "(3,) 3 7 11"},
		{"-1,::-2,1:3", "(2, 2) 21 22 13 14"},
		{"...,0,:-100:-3", "(2, 2) 3 0 15 12"},
		{"0,100:-100:-1,0", "(3,) 8 4 0"},
		{"0,0,1::9223372036854775807", "(1,) 1"},
		{"2:,1", "(0, 4)"},
	};
	static const char *const refused[] = {"", "1,", "1:2:3:4", "::0", "...,...", "1.5", "a"};
	const struct tfev_shape shape = {3, {2, 3, 4}};
	struct tfev_view view;
	struct tfev_slice parsed;

	EACH (i, cases) {
		view = tfev_view_of(&shape, false);
		assert_ok(slice(&view, cases[i][0]));
		tfev_buf_text(&built, tfev_show_shape(&view.shape).text);
		for (uint64_t j = 0; j < tfev_view_count(&view); j++)
			tfev_buf_printf(&built, " %d", (int)place_of(&view, j));
		assert_built(cases[i][1]);
	}
	EACH (i, refused)
		assert_for(refused[i], !tfev_slice_parse(tfev_str(refused[i]), &parsed));
	view = tfev_view_of(&shape, false);
	assert_fails(slice(&view, "-3"), TFEV_INVALID, "index -3 is beyond axis 0");
	assert_fails(slice(&view, ":,:,:,:"), TFEV_INVALID, "has 4 axes");
}

/* An npy file whose elements are their own places, as far as their size allows. */
static void open_counting_array(struct tfev_archive *archive, const struct tfev_shape *shape, uint64_t count)
{
	bool big_endian = one_in(3);
	size_t size = (size_t)1 << random_below(4);
	struct tfev_stream source;

	tfev_buf_add(&built, TFEV_STR(TFEV_NPY_MAGIC "\1\0\x76\0"));
	tfev_buf_printf(&built, "{'descr': '%cu%zu', 'fortran_order': %-5s, 'shape': %-66s}\n",
	                big_endian ? '>' : '<', size, one_in(2) ? "True" : "False", tfev_show_shape(shape).text);
	assert_int_equal(built.size, 128);
	for (uint64_t i = 0; i < count; i++)
		tfev_buf_little_endian(&built, big_endian ? __builtin_bswap64(i) >> (64 - 8 * size) : i, size);
	open_bytes(&source, take_built(), false);
	assert_ok(tfev_archive_open(archive, &source, &failure));
}

/* Reads in blocks of random sizes, and returns a sum that depends on the elements but not on their order. */
static uint64_t check_elements(const struct tfev_subarray *subarray, const struct tfev_view *view)
{
	static double block[3 * TFEV_ELEMENT_BLOCK];
	struct tfev_elements elements = {0};
	double modulus = ldexp(1, 8 * (int)tfev_dtype_size(subarray->dtype));
	uint64_t index = 0;
	uint64_t sum = 0;

	assert_ok(tfev_elements_open(&elements, subarray, view, &failure));
	while (elements.left) {
		size_t count = 1 + random_below((size_t)TFEV_MIN(elements.left, TFEV_COUNT(block)));

		assert_ok(tfev_elements_read(&elements, block, count, &failure));
		for (size_t i = 0; i < count; i++) {
			assert_exactly(block[i], fmod((double)place_of(view, index++), modulus));
			sum += (uint64_t)(block[i] * block[i]);
		}
	}
	assert_int_equal(index, tfev_view_count(view));
	tfev_elements_close(&elements);
	return sum;
}

/* Some arrays are larger than the window of the file that is kept. */
TEST(elements_come_in_the_order_of_any_view)
{
	static const char *const ranges[] = {":", ":", "::-1", "::2", "-1", "::-3", "-2:", ":5"};

	for (int round = 0; round < 1000; round++) {
		struct tfev_shape shape = {.rank = 1 + random_below(4)};
		struct tfev_archive archive = {0};
		uint64_t count;

		for (size_t axis = 0; axis < shape.rank; axis++)
			shape.sizes[axis] = 1 + random_below(6);
		if (one_in(20))
			shape.sizes[random_below(shape.rank)] = (uint64_t)(400000 / pow(4, (double)shape.rank - 1));
		assert_true(tfev_shape_count(&shape, &count));
		open_counting_array(&archive, &shape, count);

		struct tfev_subarray subarray = tfev_subarray_of(&archive.members.items[0]);
		struct tfev_view view = *subarray.view;

		subarray.view = &view;
		for (size_t axis = 0; axis < shape.rank; axis++)
			tfev_buf_printf(&built, "%s%s", axis ? "," : "", RANDOM_OF(ranges));
		assert_ok(slice(&view, tfev_buf_cstr(&built)));
		take_built();

		struct tfev_view sorted = view;

		tfev_view_sort(&sorted);
		assert_int_equal(check_elements(&subarray, &sorted), check_elements(&subarray, subarray.view));
		tfev_archive_close(&archive);
	}
}

RUN_TESTS(CASE(slices_are_numpys), CASE(elements_come_in_the_order_of_any_view))
