/* Checkpoints that are cut or changed at each byte, and the counting of bit patterns. */
#include "support/check.h"
#include "tensor/measure.h"

#define FIXTURES "tests/data/checkpoints/"

/* Sets *total to the sum of the squares of all that can be read. */
static enum tfev_status read_whole(struct tfev_str content, double *total)
{
	struct tfev_archive archive;
	struct tfev_stream stream;

	open_bytes(&stream, content, false);
	stream.name = "model.pt";

	enum tfev_status status = tfev_archive_open(&archive, &stream, &failure);

	*total = 0;
	for (size_t i = 0; status == TFEV_OK && i < archive.members.count; i++) {
		struct tfev_subarray subarray = tfev_subarray_of(&archive.members.items[i]);
		struct tfev_moments moments = {0};

		if (!subarray.member->type.holds && tfev_view_count(subarray.view))
			status = tfev_elements_measure(&subarray, subarray.view, &moments, &failure);
		*total += moments.sum_squares;
	}
	tfev_archive_close(&archive);
	return status;
}

static void load(struct tfev_buf *content, const char *path)
{
	struct tfev_stream stream;

	content->size = 0;
	assert_ok(tfev_stream_open(&stream, path, &failure));
	assert_ok(tfev_stream_read_all(&stream, content, &failure));
	tfev_stream_close(&stream);
}

static const char *const files[] = {FIXTURES "bare.pt", FIXTURES "views-legacy.pt",
                                    FIXTURES "exported.safetensors"};

TEST(a_checkpoint_is_refused_if_cut_anywhere)
{
	struct tfev_buf content = {0};
	double total;

	EACH (i, files) {
		load(&content, files[i]);
		assert_ok(read_whole(tfev_buf_str(&content), &total));
		for (size_t size = 1; size < content.size; size++)
			assert_fails(read_whole(tfev_str_head(tfev_buf_str(&content), size), &total), TFEV_INVALID, "");
	}
	tfev_buf_free(&content);
}

/* The tar format ends in padding, which may be cut off. */
TEST(the_tar_format_is_refused_or_whole_if_cut_and_survives_a_flip)
{
	const size_t members_end = 4096;
	struct tfev_buf content = {0};
	double intact, total;

	load(&content, FIXTURES "tar.pt");
	assert_ok(read_whole(tfev_buf_str(&content), &intact));
	for (size_t at = 1; at < members_end; at++) {
		char byte = content.data[at];

		if (read_whole(tfev_str_head(tfev_buf_str(&content), at), &total) == TFEV_OK)
			assert_exactly(total, intact);
		content.data[at] = (char)(byte ^ 1 << random_below(8));

		enum tfev_status status = read_whole(tfev_buf_str(&content), &total);

		assert_true(status == TFEV_OK || status == TFEV_INVALID);
		content.data[at] = byte;
	}
	tfev_buf_free(&content);
}

/* Only the zip format has checksums, so a change to the others may go unnoticed. It must do no harm. */
TEST(a_flipped_bit_is_refused_or_harmless)
{
	struct tfev_buf content = {0};
	double intact;
	double total;

	EACH (i, files) {
		load(&content, files[i]);
		assert_ok(read_whole(tfev_buf_str(&content), &intact));
		for (size_t at = 0; at < content.size; at++) {
			char byte = content.data[at];

			content.data[at] = (char)(byte ^ 1 << random_below(8));

			enum tfev_status status = read_whole(tfev_buf_str(&content), &total);

			assert_true(status == TFEV_OK || status == TFEV_INVALID);
			if (status == TFEV_OK && tfev_is_zip(tfev_buf_str(&content)))
				assert_exactly(total, intact);
			content.data[at] = byte;
		}
	}
	tfev_buf_free(&content);
}

static void add_counted(void *moments, const double *values, const uint64_t *times, size_t count)
{
	tfev_moments_add_counted(moments, values, times, count);
}

TEST(counted_patterns_give_the_moments_of_the_values)
{
	enum {
		COUNT = 3001
	};
	struct tfev_bit_counts patterns = {0};
	char elements[2 * COUNT];
	double values[COUNT];

	for (enum tfev_dtype dtype = TFEV_BOOL; dtype <= TFEV_FLOAT8_E8M0FNU; dtype++) {
		struct tfev_moments plain = {0};
		struct tfev_moments counted = {0};

		if (!tfev_bit_counts_suit(dtype, TFEV_BIT_PATTERNS))
			continue;
		EACH (i, elements)
			elements[i] = (char)random_below(256);
		tfev_dtype_widen(dtype, elements, COUNT, values);
		tfev_moments_add(&plain, values, COUNT);
		assert_ok(tfev_bit_counts_start(&patterns, dtype, &failure));
		tfev_bit_counts_add(&patterns, elements, COUNT);
		tfev_bit_counts_each(&patterns, add_counted, &counted);

		assert_int_equal(counted.count, plain.count);
		assert_int_equal(counted.zeros, plain.zeros);
		assert_int_equal(counted.positives, plain.positives);
		assert_int_equal(counted.nans, plain.nans);
		assert_int_equal(counted.infinities, plain.infinities);
		assert_int_equal(counted.negative_infinities, plain.negative_infinities);
		assert_true(counted.min == plain.min && counted.max == plain.max);
		assert_near(counted.positive_sum / plain.positive_sum, 1, 1e-12);
		assert_near(counted.sum_squares / plain.sum_squares, 1, 1e-12);
		assert_near(counted.deviations / plain.deviations, 1, 1e-12);
	}
	free(patterns.counts);
}

RUN_TESTS(CASE(the_tar_format_is_refused_or_whole_if_cut_and_survives_a_flip),
          CASE(a_checkpoint_is_refused_if_cut_anywhere), CASE(a_flipped_bit_is_refused_or_harmless),
          CASE(counted_patterns_give_the_moments_of_the_values))
