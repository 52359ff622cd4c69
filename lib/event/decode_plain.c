/* Decodes any event, with protobuf-c. */
#include "event/item.h"
#include "event/message.h"
#include "event/tensor.h"
#include "event/wire.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"

/* Steps through the serialized values of an event, which protobuf-c does not keep. */
struct value_cursor {
	struct tfev_str event, summary;
};

static bool next_value(struct value_cursor *cursor, struct tfev_str *value)
{
	struct tfev_field field;

	for (;;) {
		while (tfev_wire_field(&cursor->summary, &field)) {
			if (field.key == TFEV_SUMMARY_VALUE) {
				*value = field.content;
				return true;
			}
		}
		if (cursor->summary.size || !tfev_wire_field(&cursor->event, &field))
			return false;
		if (field.key == TFEV_EVENT_SUMMARY)
			cursor->summary = field.content;
	}
}

static enum tfev_form form_of(const Tfev__Value *value)
{
	switch (value->payload_case) {
	case TFEV__VALUE__PAYLOAD_SIMPLE_VALUE:
		return TFEV_FORM_SIMPLE;
	case TFEV__VALUE__PAYLOAD_HISTO:
		return TFEV_FORM_HISTOGRAM;
	case TFEV__VALUE__PAYLOAD_IMAGE:
		return TFEV_FORM_IMAGE;
	case TFEV__VALUE__PAYLOAD_AUDIO:
		return TFEV_FORM_AUDIO;
	case TFEV__VALUE__PAYLOAD_TENSOR:
		return TFEV_FORM_TENSOR;
	default:
		return TFEV_FORM_BARE;
	}
}

static void describe_value(const Tfev__Value *value, struct tfev_item *item)
{
	item->form = (uint8_t)form_of(value);
	item->tag = tfev_from_proto(value->tag.len ? value->tag : value->node_name);
	item->has_metadata = value->metadata != NULL;
	if (value->metadata && value->metadata->plugin_data)
		item->plugin = tfev_from_proto(value->metadata->plugin_data->plugin_name);

	if (item->form == TFEV_FORM_SIMPLE)
		item->number = tfev_float(value->simple_value);
	else if (item->form == TFEV_FORM_TENSOR)
		item->number = tfev_tensor_single_number(value->tensor, item->plugin);
}

static void describe_other_event(const Tfev__Event *event, struct tfev_item *item)
{
	const struct {
		bool present;
		enum tfev_form form;
		const char *name;
		unsigned field;
	} choices[] = {
		{event->has_file_version, TFEV_FORM_VERSION, "file_version", 3},
		{event->has_graph_def, TFEV_FORM_GRAPH, "graph_def", 4},
		{event->log_message != NULL, TFEV_FORM_LOG_MESSAGE, "log_message", 6},
		{event->session_log != NULL, TFEV_FORM_SESSION_LOG, "session_log", 7},
		{event->tagged_run_metadata != NULL, TFEV_FORM_RUN_METADATA, "tagged_run_metadata", 8},
		{event->has_meta_graph_def, TFEV_FORM_META_GRAPH, "meta_graph_def", 9},
		{true, TFEV_FORM_EMPTY, "empty", 0},
	};
	size_t i = 0;

	while (!choices[i].present)
		i++;
	item->form = (uint8_t)choices[i].form;
	item->tag = tfev_str(choices[i].name);
	item->content =
		tfev_wire_find(tfev_frame_payload(item->record), TFEV_KEY(choices[i].field, TFEV_WIRE_BYTES));
	if (item->form == TFEV_FORM_SESSION_LOG)
		item->number = tfev_integer(event->session_log->status);
}

/* `blank` has what the values of the event share. */
static enum tfev_status add_values(struct tfev_items *list, const Tfev__Summary *summary,
                                   const struct tfev_item *blank, struct tfev_error *err)
{
	struct value_cursor cursor = {.event = tfev_frame_payload(blank->record)};
	size_t unshared = blank->record.size;

	for (size_t i = 0; i < summary->n_value; i++) {
		struct tfev_item item = *blank;

		next_value(&cursor, &item.content);
		describe_value(summary->value[i], &item);
		item.ends_record = i + 1 == summary->n_value;
		item.bytes = (uint32_t)(item.ends_record ? unshared : item.content.size);
		unshared -= item.content.size;
		TFEV_TRY(TFEV_APPEND(*list, item, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_invalid(struct tfev_items *list, struct tfev_item item, const char *why,
                                    struct tfev_error *err)
{
	item.form = TFEV_FORM_INVALID;
	item.tag = tfev_str(why);
	return TFEV_APPEND(*list, item, err);
}

enum tfev_status tfev_decode_plainly(struct tfev_items *list, struct tfev_str record, struct tfev_error *err)
{
	struct tfev_item item = {.record = record, .bytes = (uint32_t)record.size, .ends_record = true};
	struct value_cursor cursor = {.event = tfev_frame_payload(record)};
	Tfev__Event *event = NULL;
	size_t values = 0;

	for (struct tfev_str value; next_value(&cursor, &value);)
		if (++values > TFEV_MAX_EVENT_VALUES)
			return add_invalid(list, item, "an event with more values than the limit", err);

	enum tfev_status status =
		tfev_message_unpack(&tfev__event__descriptor, tfev_frame_payload(record), &list->arena, &event, err);

	if (status == TFEV_INVALID)
		return add_invalid(list, item, "the checksums match, but it is not an Event message", err);
	TFEV_TRY(status);

	item.step = event->step;
	item.wall_time = event->wall_time;
	if (event->summary && event->summary->n_value)
		return add_values(list, event->summary, &item, err);
	describe_other_event(event, &item);
	return TFEV_APPEND(*list, item, err);
}
