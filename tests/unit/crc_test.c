#include <zlib.h>

#include "format/crc32.h"
#include "record/frame.h"
#include "support/check.h"

/* Checks with the processor's instruction, where there is one, and without. */
static void assert_crc(struct tfev_str bytes, uint32_t wanted)
{
	bool has_hardware = tfev_crc_in_hardware;

	assert_int_equal(tfev_crc32c(bytes), wanted);
	tfev_crc_in_hardware = false;
	assert_int_equal(tfev_crc32c(bytes), wanted);
	tfev_crc_in_hardware = has_hardware;
}

static struct tfev_str noise(size_t size)
{
	add_random_bytes(&built, size);
	return take_built();
}

/* The longer ones are from RFC 3720. */
TEST(the_vectors_hold)
{
	char block[32] = {0};

	print_message("CRC-32C in hardware: %s\n", tfev_crc_in_hardware ? "yes" : "no");
	assert_crc(TFEV_STR(""), 0);
	assert_crc(TFEV_STR("123456789"), 0xE3069283);
	assert_crc((struct tfev_str){block, sizeof block}, 0x8A9136AA);
	EACH (i, block)
		block[i] = (char)i;
	assert_crc((struct tfev_str){block, sizeof block}, 0x46DD794E);
	assert_int_equal(tfev_crc_mask(0xE3069283), 0xC78AB0E5);
	assert_int_equal(tfev_crc_mask(0), 0xA282EAD8);
}

TEST(every_short_size_and_alignment_matches_the_plain_crc)
{
	struct tfev_str bytes = noise(320);

	for (size_t start = 0; start < 16; start++) {
		for (size_t size = 0; size <= 300; size++) {
			struct tfev_str part = {bytes.data + start, size};

			assert_crc(part, plain_crc(part));
			assert_int_equal(tfev_crc32(7, part), crc32(7, (const Bytef *)part.data, (uInt)size));
		}
	}
}

/* Far enough from the end of a span, short records are checked by a loop of their own. */
TEST(a_span_is_checked_up_to_the_first_flipped_byte_whatever_the_size_of_its_records)
{
	struct tfev_buf span = {0};

	for (size_t size = 0; size <= 300; size++) {
		span.size = 0;
		add_record(&span, noise(random_below(40)));

		size_t begin = span.size;

		add_record(&span, noise(size));

		size_t end = span.size;

		add_record(&span, noise(400));
		assert_int_equal(tfev_frame_check(tfev_buf_str(&span), SIZE_MAX), span.size);
		assert_int_equal(tfev_frame_check(tfev_buf_str(&span), begin + 1), end);
		for (size_t at = begin; at < end; at++) {
			span.data[at] ^= 1;
			assert_int_equal(tfev_frame_check(tfev_buf_str(&span), SIZE_MAX), begin);
			span.data[at] ^= 1;
		}
	}
	tfev_buf_free(&span);
}

TEST(long_ones_match_the_plain_crc_at_the_sizes_where_streams_are_split)
{
	static const size_t sizes[] = {TFEV_CRC_LONG, 3 << 12, 3 << 13, (3 << 13) + TFEV_CRC_LONG,
	                               3 << 15,       190000};
	struct tfev_str bytes = noise(200000);

	EACH (i, sizes) {
		for (size_t size = sizes[i] - 2; size <= sizes[i] + 2; size++) {
			struct tfev_str part = {bytes.data + random_below(16), size};

			assert_crc(part, plain_crc(part));
			assert_int_equal(tfev_crc32(7, part), crc32(7, (const Bytef *)part.data, (uInt)size));
		}
	}
}

TEST(skipping_zeros_is_the_same_as_reading_them)
{
	static const char zeros[20000];

	for (int i = 0; i < 200; i++) {
		uint32_t start = (uint32_t)random_bits();
		struct tfev_str some = {zeros, i < 20 ? (size_t)i : random_below(sizeof zeros)};

		assert_int_equal(tfev_crc_skip_zeros(start, some.size), tfev_crc_portable(start, some));
	}
}

RUN_TESTS(CASE(the_vectors_hold), CASE(every_short_size_and_alignment_matches_the_plain_crc),
          CASE(a_span_is_checked_up_to_the_first_flipped_byte_whatever_the_size_of_its_records),
          CASE(long_ones_match_the_plain_crc_at_the_sizes_where_streams_are_split),
          CASE(skipping_zeros_is_the_same_as_reading_them))
