/* The encoders that write wire bytes by hand, held to protobuf-c, and events as JSON. */
#include "event/encode.h"

#include "event/json.h"
#include "event/message.h"
#include "event/wire.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"
#include "support/check.h"

static struct tfev_buf values, record;

static struct tfev_str packed_scalar(struct tfev_str tag, float number, int64_t step, double wall_time)
{
	Tfev__Event event = TFEV__EVENT__INIT;
	Tfev__Summary summary = TFEV__SUMMARY__INIT;
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Value *list = &value;

	value.has_tag = event.has_wall_time = true;
	value.tag = tfev_to_proto(tag);
	value.payload_case = TFEV__VALUE__PAYLOAD_SIMPLE_VALUE;
	value.simple_value = number;
	summary.n_value = 1;
	summary.value = &list;
	event.wall_time = wall_time;
	event.has_step = step != 0;
	event.step = step;
	event.summary = &summary;
	tfev_message_pack(&built, &event.base);
	return take_built();
}

static struct tfev_str payload_of(const struct tfev_buf *framed)
{
	assert_int_equal(tfev_frame_check(tfev_buf_str(framed), 1), framed->size);
	return tfev_frame_payload(tfev_buf_str(framed));
}

/* The lengths lie around those at which a varint grows. */
static struct tfev_str random_tag(void)
{
	static const char letters[17000] = "tag";

	return (struct tfev_str){letters, one_in(10) ? 16360 + random_below(40) : random_below(140)};
}

static int64_t random_step(void)
{
	return (int64_t)(one_in(5) ? -random_magnitude() : random_magnitude());
}

TEST(double_scalars_are_what_protobuf_c_packs)
{
	for (int i = 0; i < 1000; i++) {
		Tfev__Summary summary = TFEV__SUMMARY__INIT;
		Tfev__Value value = TFEV__VALUE__INIT;
		Tfev__Value *list = &value;
		Tfev__Tensor tensor = TFEV__TENSOR__INIT;
		Tfev__Metadata metadata = TFEV__METADATA__INIT;
		Tfev__PluginData plugin = TFEV__PLUGIN_DATA__INIT;
		struct tfev_str tag = random_tag();
		double number = random_share();
		char bytes[sizeof number];

		tfev_store64(bytes, tfev_double_bits(number));
		value.has_tag = tensor.has_dtype = tensor.has_tensor_content = plugin.has_plugin_name = true;
		tensor.dtype = 2;
		tensor.tensor_content = tfev_to_proto((struct tfev_str){bytes, sizeof bytes});
		plugin.plugin_name = tfev_to_proto(TFEV_STR("scalars"));
		metadata.plugin_data = &plugin;
		value.tag = tfev_to_proto(tag);
		value.payload_case = TFEV__VALUE__PAYLOAD_TENSOR;
		value.tensor = &tensor;
		value.metadata = i % 2 ? &metadata : NULL;
		summary.n_value = 1;
		summary.value = &list;
		tfev_message_pack(&built, &summary.base);

		values.size = 0;
		tfev_encode_double_scalar(&values, tag, number, i % 2);
		assert_bytes(tfev_buf_str(&values), take_built());
	}
	tfev_buf_free(&values);
}

TEST(scalars_and_their_changed_copies_are_what_protobuf_c_packs)
{
	struct tfev_items batch = {0};
	struct tfev_buf changed = {0};

	for (int i = 0; i < 3000; i++) {
		struct tfev_str tag = random_tag();
		float number = one_in(10) ? -0.0F : (float)random_share();
		int64_t step = random_step();

		values.size = record.size = changed.size = 0;
		tfev_encode_scalar(&values, tag, number);
		tfev_encode_summary_record(&record, step, i, tfev_buf_str(&values));
		assert_bytes(payload_of(&record), packed_scalar(tag, number, step, i));

		assert_ok(tfev_items_decode(&batch, tfev_buf_str(&record), &failure));
		tag = random_tag();
		step = random_step();
		values.size = 0;
		tfev_encode_changed_value(&values, batch.items[0].content, tag, (struct tfev_str){0});
		tfev_encode_changed_record(&changed, tfev_buf_str(&record), step, -i, tfev_buf_str(&values));
		assert_bytes(payload_of(&changed), packed_scalar(tag, number, step, -i));
	}
	tfev_items_free(&batch);
	tfev_buf_free(&changed);
}

/* Field 15 is unknown at all three levels. */
TEST(a_change_keeps_unknown_fields)
{
	values.size = record.size = 0;
	add_record(&record, TFEV_STR("\x10\x05\x2A\x04\x78\x02\x0A\0\x78\x03"));
	tfev_encode_changed_value(&values, TFEV_STR("\x0A\x01t\x78\x01\x4A\0"), (struct tfev_str){0},
	                          TFEV_STR("\x20\x01"));
	tfev_encode_changed_record(&built, tfev_buf_str(&record), 0, 2, tfev_buf_str(&values));
	assert_bytes(
		tfev_frame_payload(take_built()),
		TFEV_STR("\x09\0\0\0\0\0\0\0\x40\x2A\x0D\x0A\x09\x0A\x01t\x78\x01\x4A\x02\x20\x01\x78\x02\x78\x03"));
}

static void assert_json(const char *fields)
{
	struct tfev_buf wanted = {0};

	tfev_buf_printf(&wanted, "{\"run\":\"r\",\"wall_time\":1.5,%s}", fields);
	assert_ok(tfev_event_to_json(&built, TFEV_STR("r"), tfev_buf_str(&record), &failure));
	assert_built(tfev_buf_cstr(&wanted));
	tfev_buf_free(&wanted);
}

TEST(the_other_encoders_set_their_fields)
{
	double limits[] = {1, 2};
	double counts[] = {3, 4};

	values.size = record.size = 0;
	tfev_encode_histogram(&values, TFEV_STR("h"), &(struct tfev_histogram){0, 2, 7, 8, 9, 2, limits, counts});
	tfev_encode_image(&values, TFEV_STR("i"), &(struct tfev_image){5, 6, 3, BYTES("\x89")});
	tfev_encode_text(&values, TFEV_STR("t"), TFEV_STR("hi"));
	tfev_encode_summary_record(&record, 0, 1.5, tfev_buf_str(&values));
	assert_json("\"step\":0,\"summary\":{\"value\":["
	            "{\"tag\":\"h\",\"histo\":{\"min\":0,\"max\":2,\"num\":7,\"sum\":8,\"sum_squares\":9,"
	            "\"bucket_limit\":[1,2],\"bucket\":[3,4]}},"
	            "{\"tag\":\"i\",\"image\":{\"height\":6,\"width\":5,\"colorspace\":3,"
	            "\"encoded_image_string\":{\"base64\":\"iQ==\"}}},"
	            "{\"tag\":\"t\",\"tensor\":{\"dtype\":7,\"tensor_shape\":{},\"string_val\":[\"hi\"]},"
	            "\"metadata\":{\"plugin_data\":{\"plugin_name\":\"text\"}}}]}");

	record.size = 0;
	tfev_encode_version_record(&record, 1.5);
	assert_json("\"step\":0,\"file_version\":\"brain.Event:2\",\"source_metadata\":{\"writer\":\"tfev\"}");
}

static enum tfev_status make_record(const char *fields)
{
	cJSON *object;

	tfev_buf_printf(&built, "{\"wall_time\":1.5,%s}", fields);
	assert_ok(tfev_json_parse(take_built(), 1, &object, &failure));
	record.size = 0;

	enum tfev_status status = tfev_event_from_json(&record, object, &failure);

	cJSON_Delete(object);
	return status;
}

TEST(json_loses_nothing_either_way)
{
	static const char *const events[] = {
		"\"step\":\"-9223372036854775808\",\"unknown\":{\"base64\":\"eAM=\"}",
		"\"step\":1,\"summary\":{\"value\":[{\"simple_value\":\"NaN:7fffffff\"}]}",
		"\"step\":1,\"summary\":{\"value\":[{\"histo\":{\"min\":\"NaN\",\"max\":\"NaN:fff0000000000001\"}}]}",
		"\"step\":1,\"summary\":{\"value\":[{\"tag\":\"a\\u0000b\",\"simple_value\":\"-NaN\"}]}",
		("\"step\":0,\"summary\":{\"value\":[{\"tensor\":{\"tensor_content\":{\"base64\":\"YWJj\"},"
	     "\"float_val\":[-0.0,0.1,\"-Infinity\"],\"int_val\":[-1],\"bool_val\":[true,false],"
	     "\"uint32_val\":[4294967295],\"uint64_val\":[\"18446744073709551615\"]}}]}"),
	};

	EACH (i, events) {
		assert_ok(make_record(events[i]));
		assert_json(events[i]);
	}
}

TEST(json_that_is_no_event_is_refused)
{
	static const char *const cases[][2] = {
		{"\"step\":1.5", "\"step\" must be a whole number"},
		{"\"session_log\":{\"status\":2147483648}", "\"status\" must be a whole number"},
		{"\"summary\":[]", "\"summary\" must be an object"},
		{"\"summary\":{\"value\":{}}", "\"value\" must be a list"},
		{"\"summary\":{\"value\":[{\"simple_value\":true}]}", "\"simple_value\" must be a number"},
		{"\"summary\":{\"value\":[{\"simple_value\":\"NaN:3f800000\"}]}", "must be a number"},
		{"\"graph_def\":{\"base64\":\"*\"}", "\"graph_def\" must be a string or"},
		{"\"loss\":1", "Event has no field \"loss\""},
		{"\"unknown\":\"text\"", "\"unknown\" is malformed"},
	};

	EACH (i, cases)
		assert_fails(make_record(cases[i][0]), TFEV_INVALID, cases[i][1]);
}

RUN_TESTS(CASE(double_scalars_are_what_protobuf_c_packs),
          CASE(scalars_and_their_changed_copies_are_what_protobuf_c_packs),
          CASE(a_change_keeps_unknown_fields), CASE(the_other_encoders_set_their_fields),
          CASE(json_loses_nothing_either_way), CASE(json_that_is_no_event_is_refused))
