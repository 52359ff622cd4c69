#include "event/value.h"

#include "event/message.h"
#include "event/tensor.h"
#include "event/wire.h"
#include "record/frame.h"

static enum tfev_status convert_histogram(const Tfev__Histogram *proto, struct tfev_histogram *histogram,
                                          struct tfev_error *err)
{
	if (proto->n_bucket != proto->n_bucket_limit)
		return tfev_fail(err, TFEV_INVALID, "a histogram has %zu counts for %zu edges", proto->n_bucket,
		                 proto->n_bucket_limit);

	*histogram = (struct tfev_histogram){
		.min = proto->min,
		.max = proto->max,
		.total = proto->num,
		.sum = proto->sum,
		.sum_squares = proto->sum_squares,
		.size = proto->n_bucket,
		.limits = proto->bucket_limit,
		.counts = proto->bucket,
	};
	return TFEV_OK;
}

enum tfev_status tfev_value_unpack(const struct tfev_item *item, struct tfev_arena *arena,
                                   struct tfev_value *value, struct tfev_error *err)
{
	Tfev__Value *proto;

	TFEV_TRY(tfev_message_unpack(&tfev__value__descriptor, item->content, arena, &proto, err));
	*value = (struct tfev_value){.form = item->form};
	if (proto->metadata && proto->metadata->plugin_data)
		value->plugin_content = tfev_from_proto(proto->metadata->plugin_data->content);

	switch (proto->payload_case) {
	case TFEV__VALUE__PAYLOAD_HISTO:
		return convert_histogram(proto->histo, &value->histogram, err);
	case TFEV__VALUE__PAYLOAD_TENSOR:
		return tfev_tensor_convert(proto->tensor, item->plugin, arena, &value->tensor, err);
	case TFEV__VALUE__PAYLOAD_IMAGE:
		value->image =
			(struct tfev_image){proto->image->width, proto->image->height, proto->image->colorspace,
		                        tfev_from_proto(proto->image->encoded_image_string)};
		return TFEV_OK;
	case TFEV__VALUE__PAYLOAD_AUDIO:
		value->audio = (struct tfev_audio){proto->audio->sample_rate, proto->audio->num_channels,
		                                   proto->audio->length_frames,
		                                   tfev_from_proto(proto->audio->encoded_audio_string)};
		return TFEV_OK;
	default:
		return TFEV_OK;
	}
}

struct tfev_str tfev_item_metadata(const struct tfev_item *item)
{
	return tfev_wire_find(item->content, TFEV_VALUE_METADATA);
}

struct tfev_str tfev_item_writer(const struct tfev_item *item)
{
	struct tfev_str source = tfev_wire_find(tfev_frame_payload(item->record), TFEV_KEY(10, TFEV_WIRE_BYTES));

	return tfev_wire_find(source, TFEV_KEY(1, TFEV_WIRE_BYTES));
}
