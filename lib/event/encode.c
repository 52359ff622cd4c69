#include "event/encode.h"

#include "event/hparams.h"
#include "event/message.h"
#include "event/wire.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"

void tfev_encode_scalar(struct tfev_buf *values, struct tfev_str tag, float value)
{
	char *out = tfev_buf_room(values, tag.size + 2 * (size_t)TFEV_VARINT_ROOM + 7);

	if (!out)
		return;
	*out++ = TFEV_SUMMARY_VALUE;
	out = tfev_print_varint(out, 1 + tfev_varint_size(tag.size) + tag.size + 5);
	*out++ = TFEV_VALUE_TAG;
	out = tfev_print_varint(out, tag.size);
	memcpy(out, tag.data, tag.size);
	out += tag.size;
	*out++ = TFEV_VALUE_SIMPLE;
	tfev_store32(out, tfev_float_bits(value));
	values->size = (size_t)(out + 4 - values->data);
}

static void add_value(struct tfev_buf *values, struct tfev_str tag, Tfev__Value *value)
{
	Tfev__Summary summary = TFEV__SUMMARY__INIT;

	value->has_tag = true;
	value->tag = tfev_to_proto(tag);
	summary.n_value = 1;
	summary.value = &value;
	tfev_message_pack(values, &summary.base);
}

static void add_plugin_value(struct tfev_buf *values, struct tfev_str tag, Tfev__Value value,
                             const char *plugin, struct tfev_str content)
{
	Tfev__PluginData data = TFEV__PLUGIN_DATA__INIT;
	Tfev__Metadata metadata = TFEV__METADATA__INIT;

	data.has_plugin_name = true;
	data.plugin_name = tfev_to_proto(tfev_str(plugin));
	data.has_content = content.size > 0;
	data.content = tfev_to_proto(content);
	metadata.plugin_data = &data;
	value.metadata = &metadata;
	add_value(values, tag, &value);
}

void tfev_encode_double_scalar(struct tfev_buf *values, struct tfev_str tag, double number,
                               bool with_metadata)
{
	/* The field `tensor`, with the dtype DT_DOUBLE and 8 bytes of tensor_content to follow. */
	const struct tfev_str tensor = TFEV_STR("\x42\x0C\x08\x02\x22\x08");

	/* The field `metadata`, with plugin_data that has only a plugin_name. */
	const struct tfev_str metadata =
		with_metadata ? TFEV_STR("\x4A\x0B\x0A\x09\x0A\x07scalars") : TFEV_STR("");

	tfev_buf_byte(values, TFEV_SUMMARY_VALUE);
	tfev_buf_varint(values,
	                1 + tfev_varint_size(tag.size) + tag.size + tensor.size + sizeof number + metadata.size);
	tfev_wire_add_bytes(values, TFEV_VALUE_TAG, tag);
	tfev_buf_add(values, tensor);
	tfev_buf_little_endian(values, tfev_double_bits(number), sizeof number);
	tfev_buf_add(values, metadata);
}

void tfev_encode_histogram(struct tfev_buf *values, struct tfev_str tag,
                           const struct tfev_histogram *histogram)
{
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Histogram proto = TFEV__HISTOGRAM__INIT;

	proto.has_min = proto.has_max = proto.has_num = proto.has_sum = proto.has_sum_squares = true;
	proto.min = histogram->min;
	proto.max = histogram->max;
	proto.num = histogram->total;
	proto.sum = histogram->sum;
	proto.sum_squares = histogram->sum_squares;
	proto.n_bucket_limit = proto.n_bucket = histogram->size;
	proto.bucket_limit = histogram->limits;
	proto.bucket = histogram->counts;

	value.payload_case = TFEV__VALUE__PAYLOAD_HISTO;
	value.histo = &proto;
	add_value(values, tag, &value);
}

void tfev_encode_image(struct tfev_buf *values, struct tfev_str tag, const struct tfev_image *image)
{
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Image proto = TFEV__IMAGE__INIT;

	proto.has_height = proto.has_width = proto.has_colorspace = proto.has_encoded_image_string = true;
	proto.height = (int32_t)image->height;
	proto.width = (int32_t)image->width;
	proto.colorspace = (int32_t)image->channels;
	proto.encoded_image_string = tfev_to_proto(image->encoded);

	value.payload_case = TFEV__VALUE__PAYLOAD_IMAGE;
	value.image = &proto;
	add_value(values, tag, &value);
}

void tfev_encode_audio(struct tfev_buf *values, struct tfev_str tag, const struct tfev_audio *audio)
{
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Audio proto = TFEV__AUDIO__INIT;

	proto.has_sample_rate = proto.has_num_channels = proto.has_length_frames = true;
	proto.has_encoded_audio_string = proto.has_content_type = true;
	proto.sample_rate = (float)audio->sample_rate;
	proto.num_channels = audio->channels;
	proto.length_frames = audio->frames;
	proto.encoded_audio_string = tfev_to_proto(audio->encoded);
	proto.content_type = tfev_to_proto(TFEV_STR("audio/wav"));

	value.payload_case = TFEV__VALUE__PAYLOAD_AUDIO;
	value.audio = &proto;
	add_value(values, tag, &value);
}

void tfev_encode_pr_curve(struct tfev_buf *values, struct tfev_str tag, const float *rows, size_t thresholds)
{
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Tensor tensor = TFEV__TENSOR__INIT;
	Tfev__Shape shape = TFEV__SHAPE__INIT;
	Tfev__Dimension height = TFEV__DIMENSION__INIT;
	Tfev__Dimension width = TFEV__DIMENSION__INIT;
	Tfev__Dimension *dimensions[] = {&height, &width};
	char content[1 + TFEV_VARINT_ROOM] = {0x10}; /* The plugin's field num_thresholds. */

	height.has_size = width.has_size = true;
	height.size = TFEV_PR_ROWS;
	width.size = (int64_t)thresholds;
	shape.n_dim = TFEV_COUNT(dimensions);
	shape.dim = dimensions;

	tensor.has_dtype = true;
	tensor.dtype = TFEV_TENSOR_OF_FLOATS;
	tensor.tensor_shape = &shape;
	tensor.n_float_val = (size_t)height.size * thresholds;
	tensor.float_val = (float *)rows;

	value.payload_case = TFEV__VALUE__PAYLOAD_TENSOR;
	value.tensor = &tensor;
	add_plugin_value(values, tag, value, "pr_curves",
	                 tfev_str_between(content, tfev_print_varint(content + 1, thresholds)));
}

void tfev_encode_text(struct tfev_buf *values, struct tfev_str tag, struct tfev_str text)
{
	Tfev__Value value = TFEV__VALUE__INIT;
	Tfev__Tensor tensor = TFEV__TENSOR__INIT;
	Tfev__Shape shape = TFEV__SHAPE__INIT;
	ProtobufCBinaryData string = tfev_to_proto(text);

	tensor.has_dtype = true;
	tensor.dtype = TFEV_TENSOR_OF_STRINGS;
	tensor.tensor_shape = &shape;
	tensor.n_string_val = 1;
	tensor.string_val = &string;

	value.payload_case = TFEV__VALUE__PAYLOAD_TENSOR;
	value.tensor = &tensor;
	add_plugin_value(values, tag, value, "text", TFEV_STR(""));
}

enum tfev_status tfev_encode_hparams(struct tfev_buf *values, const struct tfev_map *hparams,
                                     double start_time, struct tfev_error *err)
{
	struct tfev_buf content = {0};
	enum tfev_status status = tfev_hparams_pack(hparams, start_time, &content, err);

	if (status == TFEV_OK)
		add_plugin_value(values, TFEV_STR(TFEV_HPARAMS_TAG), (Tfev__Value)TFEV__VALUE__INIT,
		                 TFEV_HPARAMS_PLUGIN, tfev_buf_str(&content));
	tfev_buf_free(&content);
	return status;
}

/* Copies the fields of a message but for two keys; 0 is no key. Returns their size; `out` may be NULL. */
static size_t copy_fields_except(struct tfev_buf *out, struct tfev_str message, uint64_t key,
                                 uint64_t other_key)
{
	size_t size = 0;

	for (struct tfev_field field; tfev_wire_field(&message, &field);) {
		if (field.key == key || field.key == other_key)
			continue;
		size += field.whole.size;
		if (out)
			tfev_buf_add(out, field.whole);
	}
	return size;
}

static size_t size_if_given(struct tfev_str content)
{
	return content.data ? 1 + tfev_varint_size(content.size) + content.size : 0;
}

void tfev_encode_changed_value(struct tfev_buf *values, struct tfev_str original, struct tfev_str tag,
                               struct tfev_str metadata)
{
	uint64_t tag_key = tag.data ? TFEV_VALUE_TAG : 0;
	uint64_t metadata_key = metadata.data ? TFEV_VALUE_METADATA : 0;

	tfev_buf_byte(values, TFEV_SUMMARY_VALUE);
	tfev_buf_varint(values, size_if_given(tag) + copy_fields_except(NULL, original, tag_key, metadata_key) +
	                            size_if_given(metadata));
	if (tag.data)
		tfev_wire_add_bytes(values, tag_key, tag);
	copy_fields_except(values, original, tag_key, metadata_key);
	if (metadata.data)
		tfev_wire_add_bytes(values, metadata_key, metadata);
}

static void add_time_and_step(struct tfev_buf *out, int64_t step, double wall_time)
{
	char *at = tfev_buf_room(out, 10 + TFEV_VARINT_ROOM);

	if (!at)
		return;
	*at++ = TFEV_EVENT_WALL_TIME;
	tfev_store64(at, tfev_double_bits(wall_time));
	at += 8;
	if (step) {
		*at++ = TFEV_EVENT_STEP;
		at = tfev_print_varint(at, (uint64_t)step);
	}
	out->size = (size_t)(at - out->data);
}

void tfev_encode_summary_record(struct tfev_buf *out, int64_t step, double wall_time, struct tfev_str values)
{
	size_t begin = tfev_frame_begin(out);

	add_time_and_step(out, step, wall_time);
	tfev_wire_add_bytes(out, TFEV_EVENT_SUMMARY, values);
	tfev_frame_end(out, begin);
}

void tfev_encode_version_record(struct tfev_buf *out, double wall_time)
{
	Tfev__Event event = TFEV__EVENT__INIT;
	Tfev__SourceMetadata source = TFEV__SOURCE_METADATA__INIT;
	size_t begin = tfev_frame_begin(out);

	source.has_writer = event.has_wall_time = event.has_file_version = true;
	source.writer = tfev_to_proto(TFEV_STR(TFEV_WRITER_NAME));
	event.wall_time = wall_time;
	event.file_version = tfev_to_proto(TFEV_STR("brain.Event:2"));
	event.source_metadata = &source;
	tfev_message_pack(out, &event.base);
	tfev_frame_end(out, begin);
}

void tfev_encode_changed_record(struct tfev_buf *out, struct tfev_str original, int64_t step,
                                double wall_time, struct tfev_str values)
{
	struct tfev_str rest = tfev_frame_payload(original);
	size_t begin = tfev_frame_begin(out);
	bool replace_values = values.data != NULL;

	add_time_and_step(out, step, wall_time);
	for (struct tfev_field field; tfev_wire_field(&rest, &field);) {
		if (field.key == TFEV_EVENT_SUMMARY && replace_values) {
			tfev_buf_byte(out, TFEV_EVENT_SUMMARY);
			tfev_buf_varint(out,
			                values.size + copy_fields_except(NULL, field.content, TFEV_SUMMARY_VALUE, 0));
			tfev_buf_add(out, values);
			copy_fields_except(out, field.content, TFEV_SUMMARY_VALUE, 0);
			values.size = 0; /* In the rare event with a second summary, the first has them all. */
		} else if (field.key != TFEV_EVENT_WALL_TIME && field.key != TFEV_EVENT_STEP) {
			tfev_buf_add(out, field.whole);
		}
	}
	tfev_frame_end(out, begin);
}
