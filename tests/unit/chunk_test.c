/* Reading scalars by their patterns must give what checking and decoding each record gives. */
#include "read/chunk.h"

#include "event/encode.h"
#include "event/wire.h"
#include "support/check.h"

static struct tfev_buf records;

/* A float32 tensor with the metadata of the scalars plugin, as TensorFlow 2 writes it. */
static void add_tensor_value(struct tfev_buf *values, struct tfev_str tag, uint32_t bits)
{
	struct tfev_buf value = {0};

	tfev_wire_add_bytes(&value, TFEV_VALUE_TAG, tag);
	tfev_buf_add(&value, TFEV_STR("\x42\x0A\x08\x01\x12\x00\x22\x04"));
	tfev_buf_little_endian(&value, bits, 4);
	tfev_buf_add(&value, TFEV_STR("\x4A\x0B\x0A\x09\x0A\x07scalars"));
	tfev_wire_add_bytes(values, TFEV_SUMMARY_VALUE, tfev_buf_str(&value));
	tfev_buf_free(&value);
}

static void make_records(void)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz";
	size_t tag_count = 1 + random_below(3);
	size_t tag_size = 1 + random_below(40);
	bool as_tensors = one_in(2);
	uint64_t step = one_in(4) ? 0 : random_magnitude();
	struct tfev_buf values = {0};

	records.size = 0;
	for (size_t i = 0; i < 60; i++, step += one_in(2)) {
		struct tfev_str tag = {letters + (one_in(20) ? random_below(4) : i % tag_count), tag_size};

		values.size = 0;
		if (as_tensors)
			add_tensor_value(&values, tag, (uint32_t)random_bits());
		else
			tfev_encode_scalar(&values, tag, tfev_float_from_bits((uint32_t)random_bits()));
		tfev_encode_summary_record(&records, (int64_t)step, random_share(), tfev_buf_str(&values));
	}
	tfev_buf_free(&values);
}

/* Changes a byte, and half the time mends the checksums, so that the record is intact but different. */
static void change_a_record(void)
{
	size_t at = 0;

	for (size_t left = random_below(59); left > 0; left--)
		at += tfev_frame_size(records.data + at);

	struct tfev_str record = {records.data + at, tfev_frame_size(records.data + at)};

	records.data[at + random_below(record.size)] ^= (char)(1 << random_below(8));
	if (one_in(2))
		tfev_store32(records.data + at + record.size - 4,
		             tfev_crc_mask(tfev_crc32c(tfev_frame_payload(record))));
}

static void assert_same_item(const struct tfev_item *found, const struct tfev_item *wanted)
{
	assert_int_equal(found->step, wanted->step);
	assert_int_equal(tfev_double_bits(found->wall_time), tfev_double_bits(wanted->wall_time));
	assert_true(same_number(found->number, wanted->number));
	assert_true(found->bytes == wanted->bytes && found->form == wanted->form);
	assert_true(found->has_metadata == wanted->has_metadata && found->ends_record == wanted->ends_record);
	assert_bytes(found->tag, wanted->tag);
	assert_bytes(found->plugin, wanted->plugin);
	assert_bytes(found->content, wanted->content);
	assert_bytes(found->record, wanted->record);
}

TEST(patterns_give_what_items_give)
{
	struct tfev_chunk chunk = {0};
	struct tfev_items plain = {0};
	size_t by_pattern = 0;

	for (int round = 0; round < 5000; round++) {
		make_records();
		change_a_record();

		struct tfev_str bytes = tfev_str_head(tfev_buf_str(&records), records.size - random_below(9));

		assert_ok(tfev_chunk_decode(&chunk, (struct tfev_span){bytes, 0}, false, &failure));
		assert_int_equal(chunk.span.bytes.size, tfev_frame_check(bytes, bytes.size));
		assert_ok(tfev_items_decode(&plain, chunk.span.bytes, &failure));
		assert_int_equal(chunk.rows.count, plain.count);

		for (size_t i = 0; i < chunk.rows.count; i++) {
			struct tfev_item room;

			assert_same_item(tfev_row_item(&chunk, &chunk.rows.items[i], &room), &plain.items[i]);
			assert_bytes(chunk.rows.items[i].group->example.tag, plain.items[i].tag);
			by_pattern += chunk.rows.items[i].record_size > 0;
		}
	}
	assert_true(by_pattern > 50000 || !tfev_crc_in_hardware);
	tfev_chunk_free(&chunk);
	tfev_items_free(&plain);
}

RUN_TESTS(CASE(patterns_give_what_items_give))
