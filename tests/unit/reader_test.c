#include "record/frame.h"
#include "support/check.h"

#define RECORDS 8

/* A log of records with random bytes, and where each begins. */
static struct tfev_buf whole;
static size_t starts[RECORDS + 1];

static struct stretches found;

static void make_log(void)
{
	static const size_t sizes[RECORDS] = {24, 0, 1, 37, 300, 0, 16, 9};

	whole.size = 0;
	EACH (i, sizes) {
		add_random_bytes(&built, sizes[i]);
		add_record(&whole, take_built());
		starts[i + 1] = whole.size;
	}
}

static struct tfev_str part(size_t begin, size_t end)
{
	return (struct tfev_str){whole.data + begin, end - begin};
}

static size_t record_at(size_t offset)
{
	size_t index = 0;

	while (index < RECORDS && starts[index + 1] <= offset)
		index++;
	return index;
}

static void read_stored(struct tfev_str stored, struct tfev_str content, size_t block, bool as_pipe)
{
	struct tfev_stream stream;

	open_bytes(&stream, stored, as_pipe);
	assert_no_fault(reader_fault(&stream, block, content, &found), content);
	tfev_stream_close(&stream);
}

static void assert_found(const struct stretch *wanted, size_t count)
{
	size_t seen = 0;

	for (size_t i = 0; i < count; i++) {
		if (wanted[i].begin == wanted[i].end)
			continue;
		assert_true(seen < found.count);
		assert_int_equal(found.items[seen].end, wanted[i].end);
		assert_int_equal(found.items[seen++].status, wanted[i].status);
	}
	assert_int_equal(found.count, seen);
}

/* However `built` arrives, it must read as intact records, with one stretch of something else. */
static void assert_reads_as(size_t begin, size_t end, enum tfev_status status)
{
	struct tfev_str log = take_built();
	const struct stretch wanted[] = {{0, begin, TFEV_OK}, {begin, end, status}, {end, log.size, TFEV_OK}};

	read_stored(log, log, 64 * TFEV_KIB, false);
	assert_found(wanted, TFEV_COUNT(wanted));
	read_stored(log, log, 1 + random_below(40), one_in(2));
	assert_found(wanted, TFEV_COUNT(wanted));
}

static void add_header(struct tfev_buf *out, uint64_t size)
{
	char bytes[8];

	tfev_store64(bytes, size);
	tfev_buf_little_endian(out, size, 8);
	tfev_buf_little_endian(out, tfev_crc_mask(plain_crc((struct tfev_str){bytes, 8})), 4);
}

TEST(a_record_is_framed_as_tensorflow_does_it)
{
	add_record(&built, TFEV_STR("\x09\0\0\0\0\0\0\xF0\x3F\x1A\x0D"
	                            "brain.Event:2"));
	assert_bytes(take_built(), TFEV_STR("\x18\0\0\0\0\0\0\0\xA3\x7F\x4B\x22\x09\0\0\0\0\0\0\xF0\x3F\x1A\x0D"
	                                    "brain.Event:2\x86\xBF\x57\x7A"));
}

TEST(a_log_cut_at_any_byte_keeps_its_whole_records)
{
	make_log();
	for (size_t size = 0; size <= whole.size; size++) {
		tfev_buf_add(&built, part(0, size));
		assert_reads_as(starts[record_at(size)], size, TFEV_TRUNCATED);
	}
}

TEST(any_flipped_bit_loses_its_own_record_and_no_other)
{
	make_log();
	for (size_t bit = 0; bit < 8 * whole.size; bit++) {
		size_t index = record_at(bit / 8);

		tfev_buf_join(&built, &whole);
		built.data[bit / 8] = (char)(built.data[bit / 8] ^ 1 << bit % 8);
		assert_reads_as(starts[index], starts[index + 1], TFEV_CORRUPT);
	}
}

TEST(records_after_one_torn_at_any_byte_are_found)
{
	make_log();
	for (size_t size = 1; size < starts[RECORDS - 1]; size++) {
		if (size == starts[record_at(size)])
			continue;
		tfev_buf_add(&built, part(0, size));
		tfev_buf_add(&built, part(starts[RECORDS - 2], whole.size));
		assert_reads_as(starts[record_at(size)], size, TFEV_CORRUPT);
	}
}

TEST(a_torn_record_whose_claim_ends_on_a_later_boundary_hides_nothing)
{
	make_log();
	add_header(&built, starts[3] + 1);
	tfev_buf_text(&built, "12345");
	tfev_buf_join(&built, &whole);
	assert_reads_as(0, TFEV_FRAME_HEADER + 5, TFEV_CORRUPT);
}

TEST(records_inside_a_damaged_payload_are_not_taken_for_real)
{
	make_log();
	add_record(&built, tfev_buf_str(&whole));

	size_t end = built.size;

	built.data[end - 1] ^= 1;
	tfev_buf_join(&built, &whole);
	assert_reads_as(0, end, TFEV_CORRUPT);
}

TEST(zeros_and_noise_are_skipped)
{
	make_log();
	for (size_t size = 1; size < 100; size++) {
		tfev_buf_join(&built, &whole);
		tfev_buf_repeat(&built, '\0', size);
		add_random_bytes(&built, random_below(2) * size);

		size_t end = built.size;

		tfev_buf_join(&built, &whole);
		assert_reads_as(whole.size, end, TFEV_CORRUPT);
	}
}

TEST(damage_and_an_unfinished_end_are_told_apart)
{
	make_log();
	whole.data[starts[3] + 20] ^= 1;

	const struct stretch wanted[] = {{0, starts[3], TFEV_OK},
	                                 {starts[3], starts[4], TFEV_CORRUPT},
	                                 {starts[4], starts[4] + 50, TFEV_TRUNCATED}};

	whole.size = starts[4] + 50;
	read_stored(tfev_buf_str(&whole), tfev_buf_str(&whole), 64, false);
	assert_found(wanted, TFEV_COUNT(wanted));
}

/* Checksumming each claim in full would come to 60 GB. */
TEST(many_headers_that_claim_much_do_not_hang)
{
	make_log();
	for (size_t i = 0; i < 100000; i++)
		add_header(&built, 600001 + i % 7);

	size_t end = built.size;

	tfev_buf_join(&built, &whole);
	assert_reads_as(0, end, TFEV_CORRUPT);
}

TEST(memory_does_not_follow_a_claimed_length)
{
	struct tfev_stream stream;
	struct tfev_reader reader;
	struct tfev_span span;

	for (int as_pipe = 0; as_pipe < 2; as_pipe++) {
		add_header(&built, TFEV_MAX_RECORD);
		open_bytes(&stream, take_built(), as_pipe);
		assert_ok(tfev_reader_start(&reader, &stream, 1000, &failure));
		assert_int_equal(tfev_reader_next(&reader, UINT64_MAX, &span, &failure), TFEV_TRUNCATED);
		assert_true(reader.window.capacity < 5000);
		tfev_reader_free(&reader);
		tfev_stream_close(&stream);
	}
}

TEST(a_plain_log_may_start_like_gzip)
{
	add_header(&built, 0x088B1F);
	assert_int_equal(tfev_compression_of(tfev_buf_str(&built)), TFEV_GZIP);
	assert_int_equal(tfev_compression_of_records(take_built()), TFEV_UNCOMPRESSED);
}

TEST(gzip_cut_at_any_byte_is_damage_and_never_a_wrong_record)
{
	struct tfev_buf stored = {0};

	make_log();
	add_compressed(&stored, tfev_buf_str(&whole), TFEV_GZIP);
	for (size_t size = 3; size < stored.size; size++) {
		read_stored((struct tfev_str){stored.data, size}, tfev_buf_str(&whole), 100, one_in(2));
		assert_int_equal(TFEV_LAST(found).status, TFEV_CORRUPT);
	}
	assert_int_equal(found.items[0].end, whole.size);
	read_stored(tfev_buf_str(&stored), tfev_buf_str(&whole), 100, false);
	assert_found(&(struct stretch){0, whole.size, TFEV_OK}, 1);
	tfev_buf_free(&stored);
}

TEST(a_span_stops_at_the_limit_and_reading_can_skip_ahead)
{
	struct tfev_stream stream;
	struct tfev_reader reader;
	struct tfev_span span;

	make_log();
	open_bytes(&stream, tfev_buf_str(&whole), false);
	assert_ok(tfev_reader_start(&reader, &stream, 200, &failure));
	assert_ok(tfev_reader_next(&reader, starts[2], &span, &failure));
	assert_bytes(span.bytes, part(0, starts[2]));
	tfev_reader_skip_to(&reader, starts[6]);
	assert_ok(tfev_reader_next(&reader, starts[6] + 1, &span, &failure));
	assert_bytes(span.bytes, part(starts[6], starts[7]));
	tfev_reader_free(&reader);
	tfev_stream_close(&stream);
}

TEST(in_an_intact_file_the_guessed_boundary_is_the_next_one)
{
	struct tfev_stream stream;

	make_log();
	tfev_buf_repeat(&built, 'x', 5000);
	add_record(&whole, take_built());
	open_bytes(&stream, tfev_buf_str(&whole), false);
	for (size_t wanted = 1; wanted <= whole.size; wanted++) {
		size_t next = wanted > starts[RECORDS] ? whole.size : starts[record_at(wanted - 1) + 1];

		assert_int_equal(tfev_frame_hop(stream.fd, 0, wanted), next);

		uint64_t nearby = tfev_frame_guess_nearby(stream.fd, wanted);

		assert_true(nearby == next || (nearby == 0 && (next > wanted + 2000 || next == whole.size)));
	}
	tfev_stream_close(&stream);
}

RUN_TESTS(CASE(a_record_is_framed_as_tensorflow_does_it), CASE(a_log_cut_at_any_byte_keeps_its_whole_records),
          CASE(any_flipped_bit_loses_its_own_record_and_no_other),
          CASE(records_after_one_torn_at_any_byte_are_found),
          CASE(a_torn_record_whose_claim_ends_on_a_later_boundary_hides_nothing),
          CASE(records_inside_a_damaged_payload_are_not_taken_for_real), CASE(zeros_and_noise_are_skipped),
          CASE(damage_and_an_unfinished_end_are_told_apart), CASE(many_headers_that_claim_much_do_not_hang),
          CASE(memory_does_not_follow_a_claimed_length), CASE(a_plain_log_may_start_like_gzip),
          CASE(gzip_cut_at_any_byte_is_damage_and_never_a_wrong_record),
          CASE(a_span_stops_at_the_limit_and_reading_can_skip_ahead),
          CASE(in_an_intact_file_the_guessed_boundary_is_the_next_one))
