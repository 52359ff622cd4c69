/* Holds the quick decoder to protobuf-c, on real records, on generated ones, and on mutations of both. */
#include <glob.h>

#include "event/wire.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"
#include "support/check.h"

static size_t taken_count, declined_count;

static bool check_payload(struct tfev_str payload)
{
	struct tfev_buf record = {0};
	bool taken;

	add_record(&record, payload);
	assert_no_fault(decoder_fault(tfev_buf_str(&record), &taken), payload);
	tfev_buf_free(&record);
	taken_count += taken;
	declined_count += !taken;
	return taken;
}

static void check_mutations(struct tfev_str payload, int count)
{
	for (int i = 0; i < count; i++) {
		tfev_buf_add(&built, payload);
		do
			mutate(&built);
		while (one_in(3));
		check_payload(take_built());
	}
}

/* Now and then with needless continuation bytes, up to more than any parser allows. */
static void add_varint(struct tfev_buf *out, uint64_t value)
{
	tfev_buf_varint(out, value);
	for (size_t padding = one_in(60) ? random_below(11) : 0; padding > 0; padding--) {
		out->data[out->size - 1] |= (char)0x80;
		tfev_buf_byte(out, 0);
	}
}

static void add_message(struct tfev_buf *out, const ProtobufCMessageDescriptor *type);

static void add_field(struct tfev_buf *out, const ProtobufCFieldDescriptor *field)
{
	bool is_real = field->type == PROTOBUF_C_TYPE_FLOAT || field->type == PROTOBUF_C_TYPE_DOUBLE;
	size_t width = field->type == PROTOBUF_C_TYPE_DOUBLE ? 8 : 4;
	bool packed = field->label == PROTOBUF_C_LABEL_REPEATED && !one_in(10);
	struct tfev_buf content = {0};

	if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
		add_message(&content, field->descriptor);
	} else if (packed || field->type == PROTOBUF_C_TYPE_BYTES) {
		add_random_text(&content, one_in(2) ? width : random_below(one_in(20) ? 200 : 10), "ab\1\x3F\x80");
	} else if (is_real) {
		add_varint(out, TFEV_KEY(field->id, width == 8 ? TFEV_WIRE_64 : TFEV_WIRE_32));
		add_random_bytes(out, width);
		return;
	} else {
		add_varint(out, TFEV_KEY(field->id, TFEV_WIRE_VARINT));
		add_varint(out, one_in(4) ? random_magnitude() : 1 + random_below(3) / 2);
		return;
	}
	add_varint(out, TFEV_KEY(field->id, TFEV_WIRE_BYTES));
	add_varint(out, content.size);
	tfev_buf_join(out, &content);
	tfev_buf_free(&content);
}

/* Favours what writers emit, or hardly any event would be one for the quick decoder. */
static bool is_present(const ProtobufCMessageDescriptor *type, const ProtobufCFieldDescriptor *field,
                       uint32_t payload)
{
	static const char *const usual[] = {"wall_time", "step", "summary", "value", "tag", "dtype", NULL};

	if (tfev_str_index(tfev_str(field->name), usual) >= 0 ||
	    (type == &tfev__value__descriptor && field->id == payload))
		return !one_in(30);
	if (type == &tfev__event__descriptor || (type == &tfev__value__descriptor && field->id != 9) ||
	    (type == &tfev__tensor__descriptor && (field->id == 3 || field->id > 5)))
		return one_in(60);
	return one_in(2);
}

static void add_message(struct tfev_buf *out, const ProtobufCMessageDescriptor *type)
{
	static const uint32_t payloads[] = {2, 4, 5, 6, 8, 8, 8};
	uint32_t payload = RANDOM_OF(payloads);

	for (unsigned i = 0; i < type->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &type->fields[one_in(100) ? random_below(type->n_fields) : i];

		for (bool more = is_present(type, field, payload); more;
		     more = one_in(field->label == PROTOBUF_C_LABEL_REPEATED ? 4 : 100))
			add_field(out, field);
	}
}

TEST(the_decoders_agree_on_generated_events)
{
	struct tfev_buf payload = {0};

	taken_count = declined_count = 0;
	for (int i = 0; i < 30000; i++) {
		payload.size = 0;
		add_message(&payload, &tfev__event__descriptor);
		if (check_payload(tfev_buf_str(&payload)))
			check_mutations(tfev_buf_str(&payload), 3);
	}
	assert_true(taken_count > 5000 && declined_count > 5000);
	tfev_buf_free(&payload);
}

static void check_log(const char *path)
{
	struct tfev_stream source;
	struct tfev_buf log = {0};
	struct tfev_items batch = {0};

	assert_ok(tfev_stream_open(&source, path, &failure));
	assert_ok(tfev_stream_read_all(&source, &log, &failure));
	assert_int_equal(tfev_frame_check(tfev_buf_str(&log), SIZE_MAX), log.size);
	assert_ok(tfev_items_decode(&batch, tfev_buf_str(&log), &failure));
	for (size_t i = 0; i < batch.count; i++) {
		const struct tfev_item *item = &batch.items[i];
		struct tfev_str payload = tfev_frame_payload(item->record);
		bool alone = item->bytes == item->record.size;
		bool taken = check_payload(payload);

		assert_for(path, item->form != TFEV_FORM_INVALID);
		assert_for(path, taken || !alone || item->form > TFEV_FORM_AUDIO || item->tag.size == 0);
		check_mutations(payload, payload.size < 300 ? 30 : 2);
	}
	tfev_items_free(&batch);
	tfev_buf_free(&log);
	tfev_stream_close(&source);
}

TEST(they_agree_on_real_logs_whose_legacy_values_all_go_the_quick_way)
{
	glob_t logs;

	assert_int_equal(glob("tests/data/writers/*/*tfevents*", 0, NULL, &logs), 0);
	assert_int_equal(glob("tests/data/writers/*/*/*tfevents*", GLOB_APPEND, NULL, &logs), 0);
	for (size_t i = 0; i < logs.gl_pathc; i++)
		check_log(logs.gl_pathv[i]);
	globfree(&logs);
}

static struct tfev_item first_item_of_built(size_t count)
{
	static struct tfev_buf record;
	static struct tfev_items batch;

	record.size = 0;
	add_record(&record, take_built());
	assert_ok(tfev_items_decode(&batch, tfev_buf_str(&record), &failure));
	assert_int_equal(batch.count, count);
	return batch.items[0];
}

TEST(a_tensorflow_2_scalar_goes_the_quick_way)
{
	struct tfev_str payload =
		TFEV_STR("\x09\0\0\0\0\0\0\xF0\x3F\x10\xAC\x02\x2A\x1E\x0A\x1C\x0A\x01x"
	             "\x42\x0A\x08\x01\x12\0\x22\x04\0\0\0\x3F\x4A\x0B\x0A\x09\x0A\x07scalars");

	assert_true(check_payload(payload));
	tfev_buf_add(&built, payload);

	struct tfev_item item = first_item_of_built(1);

	assert_true(item.step == 300 && item.wall_time == 1 && same_number(item.number, tfev_float(0.5F)));
	assert_text(item.tag, "x");
	assert_text(item.plugin, "scalars");
}

static void wrap_built(uint8_t key, struct tfev_str before, struct tfev_str after)
{
	struct tfev_buf message = {0};

	tfev_buf_add(&message, before);
	tfev_buf_byte(&message, (char)key);
	tfev_buf_varint(&message, built.size);
	tfev_buf_add(&message, take_built());
	tfev_buf_add(&message, after);
	tfev_buf_join(&built, &message);
	tfev_buf_free(&message);
}

/* From a tag of 119 bytes on, the lengths before it outgrow one byte, each in turn. */
TEST(so_does_a_simple_value_with_a_tag_of_any_size)
{
	struct tfev_buf payload = {0};

	for (size_t size = 0; size < 300; size++) {
		add_random_text(&built, size, "ab\x15");
		wrap_built(TFEV_VALUE_TAG, TFEV_STR(""), TFEV_STR("\x15\0\0\0\x3F"));
		wrap_built(TFEV_SUMMARY_VALUE, TFEV_STR(""), TFEV_STR(""));
		wrap_built(TFEV_EVENT_SUMMARY, TFEV_STR("\x09wall_tim\x10\x07"), TFEV_STR(""));
		payload.size = 0;
		tfev_buf_add(&payload, take_built());
		assert_true(check_payload(tfev_buf_str(&payload)));
		check_mutations(tfev_buf_str(&payload), 100);
	}
	tfev_buf_free(&payload);
}

TEST(so_do_graphs_which_protobuf_c_would_copy)
{
	static const struct tfev_str graphs[] = {BYTES("\x09wall_tim\x22\x03xyz"),
	                                         BYTES("\x09wall_tim\x10\x07\x4A\x03xyz")};

	EACH (i, graphs) {
		assert_true(check_payload(graphs[i]));
		check_mutations(graphs[i], 2000);
	}
}

TEST(other_events_are_named_by_their_field)
{
	static const struct {
		struct tfev_str payload;
		enum tfev_form form;
		const char *tag;
	} cases[] = {
		{BYTES(""), TFEV_FORM_EMPTY, "empty"},
		{BYTES("\x2A\0"), TFEV_FORM_EMPTY, "empty"},
		{BYTES("\x1A\x01v"), TFEV_FORM_VERSION, "file_version"},
		{BYTES("\x22\0"), TFEV_FORM_GRAPH, "graph_def"},
		{BYTES("\x3A\x02\x08\x01"), TFEV_FORM_SESSION_LOG, "session_log"},
		{BYTES("\x2A\x05\x0A\x03\x3A\x01n"), TFEV_FORM_BARE, "n"},
		{BYTES("\x2A\x05"), TFEV_FORM_INVALID, "the checksums match, but it is not an Event message"},
	};

	EACH (i, cases) {
		tfev_buf_add(&built, cases[i].payload);

		struct tfev_item item = first_item_of_built(1);

		assert_int_equal(item.form, cases[i].form);
		assert_text(item.tag, cases[i].tag);
		assert_int_equal(tfev_item_is_start(&item), cases[i].form == TFEV_FORM_SESSION_LOG);
	}
}

/* protobuf-c copies the list of values for each, which would take 1.6 GB for the larger event. */
TEST(a_summary_given_again_is_merged_but_not_without_end)
{
	for (int i = 0; i < 10; i++)
		tfev_buf_add(&built, TFEV_STR("\x2A\x02\x0A\0"));
	assert_int_equal(first_item_of_built(10).form, TFEV_FORM_BARE);

	for (int i = 0; i < 20000; i++)
		tfev_buf_add(&built, TFEV_STR("\x2A\x02\x0A\0"));
	assert_int_equal(first_item_of_built(1).form, TFEV_FORM_INVALID);
}

TEST(an_event_cannot_have_more_values_than_the_limit)
{
	tfev_buf_byte(&built, TFEV_EVENT_SUMMARY);
	tfev_buf_varint(&built, 2 * (uint64_t)(TFEV_MAX_EVENT_VALUES + 1));
	for (int i = 0; i <= TFEV_MAX_EVENT_VALUES; i++)
		tfev_buf_add(&built, TFEV_STR("\x0A\0"));
	assert_text(first_item_of_built(1).tag, "an event with more values than the limit");
}

RUN_TESTS(CASE(the_decoders_agree_on_generated_events),
          CASE(they_agree_on_real_logs_whose_legacy_values_all_go_the_quick_way),
          CASE(a_tensorflow_2_scalar_goes_the_quick_way), CASE(so_does_a_simple_value_with_a_tag_of_any_size),
          CASE(so_do_graphs_which_protobuf_c_would_copy), CASE(other_events_are_named_by_their_field),
          CASE(a_summary_given_again_is_merged_but_not_without_end),
          CASE(an_event_cannot_have_more_values_than_the_limit))
