/* The decoder that nearly every record meets. Writers put fields in the order of their numbers, so each
 * message is read as a fixed sequence of optional fields. Whatever does not fit is left unread, and a message
 * with bytes left over goes to protobuf-c; there is no other error handling, and nothing is allocated. */
#include "event/item.h"
#include "event/wire.h"
#include "record/frame.h"

#define DTYPE_FLOAT 1

static TFEV_INLINE bool take_fixed(struct tfev_str *rest, uint8_t key, size_t size, const char **content)
{
	if (rest->size <= size || (uint8_t)rest->data[0] != key)
		return false;
	*content = rest->data + 1;
	*rest = tfev_str_skip(*rest, 1 + size);
	return true;
}

static TFEV_INLINE bool take_varint(struct tfev_str *rest, uint8_t key, uint64_t *value)
{
	if (rest->size < 2 || (uint8_t)rest->data[0] != key)
		return false;
	if ((uint8_t)rest->data[1] < 0x80) {
		*value = (uint8_t)rest->data[1];
		*rest = tfev_str_skip(*rest, 2);
		return true;
	}

	struct tfev_str after = tfev_str_skip(*rest, 1);

	if (!tfev_wire_varint(&after, value))
		return false;
	*rest = after;
	return true;
}

static TFEV_INLINE bool take_bytes(struct tfev_str *rest, uint8_t key, struct tfev_str *content)
{
	struct tfev_str after = *rest;
	uint64_t size;

	/* protobuf-c refuses a length of more than five bytes. */
	if (!take_varint(&after, key, &size) || size > after.size || rest->size - after.size > 6)
		return false;
	*content = tfev_str_head(after, (size_t)size);
	*rest = (struct tfev_str){after.data + size, after.size - (size_t)size};
	return true;
}

/* Whether a message has nothing but the fields 1, 2, 3... with the given types, each at most once:
 * 'v' varint, 'f' float, 'd' double, 'b' bytes, 'p' packed doubles. */
static bool has_layout(struct tfev_str rest, const char *types)
{
	for (int number = 1; types[number - 1]; number++) {
		char type = types[number - 1];
		struct tfev_str content;
		uint64_t value;

		if (type == 'v')
			take_varint(&rest, (uint8_t)TFEV_KEY(number, TFEV_WIRE_VARINT), &value);
		else if (type == 'f')
			take_fixed(&rest, (uint8_t)TFEV_KEY(number, TFEV_WIRE_32), 4, &content.data);
		else if (type == 'd')
			take_fixed(&rest, (uint8_t)TFEV_KEY(number, TFEV_WIRE_64), 8, &content.data);
		else if (take_bytes(&rest, (uint8_t)TFEV_KEY(number, TFEV_WIRE_BYTES), &content) && type == 'p' &&
		         content.size % 8)
			return false;
	}
	return rest.size == 0;
}

/* What follows the shape of a tensor that is plainly more than one number, such as an image or a histogram.
 */
static bool is_larger_tensor(struct tfev_str shape, struct tfev_str rest)
{
	struct tfev_str part;
	bool several = false;

	while (take_bytes(&shape, TFEV_KEY(2, TFEV_WIRE_BYTES), &part)) {
		uint64_t size = 0;

		take_varint(&part, TFEV_KEY(1, TFEV_WIRE_VARINT), &size);
		if (part.size)
			return false;
		several |= size != 1;
	}
	take_bytes(&rest, TFEV_KEY(4, TFEV_WIRE_BYTES), &part);
	while (take_bytes(&rest, TFEV_KEY(8, TFEV_WIRE_BYTES), &part))
		continue;
	return several && shape.size == 0 && rest.size == 0;
}

static TFEV_INLINE bool read_tensor(struct tfev_str rest, struct tfev_item *item)
{
	struct tfev_str shape = {0};
	struct tfev_str content = {0};
	uint64_t dtype = 0;

	take_varint(&rest, TFEV_KEY(1, TFEV_WIRE_VARINT), &dtype);
	take_bytes(&rest, TFEV_KEY(2, TFEV_WIRE_BYTES), &shape);
	if (shape.size)
		return is_larger_tensor(shape, rest);

	/* One float looks the same in tensor_content as in a packed float_val. */
	if (!take_bytes(&rest, TFEV_KEY(4, TFEV_WIRE_BYTES), &content))
		take_bytes(&rest, TFEV_KEY(5, TFEV_WIRE_BYTES), &content);
	if (dtype != DTYPE_FLOAT || content.size != 4 || rest.size)
		return false;
	item->number = tfev_float(tfev_float_from_bits(tfev_load32(content.data)));
	return true;
}

static TFEV_INLINE bool read_payload(struct tfev_str *rest, struct tfev_item *item)
{
	struct tfev_str message;

	if (take_fixed(rest, TFEV_VALUE_SIMPLE, 4, &message.data)) {
		item->form = TFEV_FORM_SIMPLE;
		item->number = tfev_float(tfev_float_from_bits(tfev_load32(message.data)));
		return true;
	}
	item->number = (struct tfev_number){0};
	if (take_bytes(rest, TFEV_KEY(8, TFEV_WIRE_BYTES), &message)) {
		item->form = TFEV_FORM_TENSOR;
		return read_tensor(message, item);
	}
	if (take_bytes(rest, TFEV_KEY(4, TFEV_WIRE_BYTES), &message)) {
		item->form = TFEV_FORM_IMAGE;
		return has_layout(message, "vvvb");
	}
	if (take_bytes(rest, TFEV_KEY(5, TFEV_WIRE_BYTES), &message)) {
		item->form = TFEV_FORM_HISTOGRAM;
		return has_layout(message, "dddddpp");
	}
	item->form = TFEV_FORM_AUDIO;
	return take_bytes(rest, TFEV_KEY(6, TFEV_WIRE_BYTES), &message) && has_layout(message, "fvvbb");
}

static TFEV_INLINE bool read_metadata(struct tfev_str rest, struct tfev_item *item)
{
	struct tfev_str plugin_data = {0};
	struct tfev_str unused;
	uint64_t data_class;

	take_bytes(&rest, TFEV_KEY(1, TFEV_WIRE_BYTES), &plugin_data);
	take_bytes(&rest, TFEV_KEY(2, TFEV_WIRE_BYTES), &unused);
	take_bytes(&rest, TFEV_KEY(3, TFEV_WIRE_BYTES), &unused);
	take_varint(&rest, TFEV_KEY(4, TFEV_WIRE_VARINT), &data_class);
	take_bytes(&plugin_data, TFEV_KEY(1, TFEV_WIRE_BYTES), &item->plugin);
	take_bytes(&plugin_data, TFEV_KEY(2, TFEV_WIRE_BYTES), &unused);
	return rest.size == 0 && plugin_data.size == 0;
}

static TFEV_INLINE bool read_value(struct tfev_str rest, struct tfev_item *item)
{
	struct tfev_str metadata;

	item->content = rest;
	item->plugin = (struct tfev_str){0};
	if (!take_bytes(&rest, TFEV_VALUE_TAG, &item->tag) || !read_payload(&rest, item))
		return false;
	item->has_metadata = take_bytes(&rest, TFEV_VALUE_METADATA, &metadata);
	return rest.size == 0 && (!item->has_metadata || read_metadata(metadata, item));
}

/* Graphs are rare, but one can be most of a log, and protobuf-c would copy it. */
static bool read_graph(struct tfev_items *list, struct tfev_str record, struct tfev_str rest, uint64_t step,
                       const char *wall_time)
{
	struct tfev_str graph;
	bool is_meta = take_bytes(&rest, TFEV_KEY(9, TFEV_WIRE_BYTES), &graph);

	if (!(is_meta || take_bytes(&rest, TFEV_KEY(4, TFEV_WIRE_BYTES), &graph)) || rest.size ||
	    list->count == list->capacity)
		return false;
	list->items[list->count++] = (struct tfev_item){
		.step = (int64_t)step,
		.wall_time = tfev_double_from_bits(tfev_load64(wall_time)),
		.tag = is_meta ? TFEV_STR("meta_graph_def") : TFEV_STR("graph_def"),
		.content = graph,
		.record = record,
		.bytes = (uint32_t)record.size,
		.form = is_meta ? TFEV_FORM_META_GRAPH : TFEV_FORM_GRAPH,
		.ends_record = true,
	};
	return true;
}

static TFEV_INLINE bool read_event(struct tfev_items *list, struct tfev_str record)
{
	struct tfev_str rest = tfev_frame_payload(record);
	struct tfev_str summary, value;
	const char *wall_time;
	uint64_t step = 0;
	size_t count = list->count;
	size_t unshared = record.size;

	if (!take_fixed(&rest, TFEV_EVENT_WALL_TIME, 8, &wall_time))
		return false;
	take_varint(&rest, TFEV_EVENT_STEP, &step);
	if (!take_bytes(&rest, TFEV_EVENT_SUMMARY, &summary))
		return read_graph(list, record, rest, step, wall_time);
	if (rest.size)
		return false;

	do {
		if (count == list->capacity || !take_bytes(&summary, TFEV_SUMMARY_VALUE, &value))
			return false;

		struct tfev_item *item = &list->items[count++];

		if (!read_value(value, item))
			return false;
		item->step = (int64_t)step;
		item->wall_time = tfev_double_from_bits(tfev_load64(wall_time));
		item->record = record;
		item->ends_record = summary.size == 0;
		item->bytes = (uint32_t)(item->ends_record ? unshared : value.size);
		unshared -= value.size;
	} while (summary.size);

	if (count - list->count > TFEV_MAX_EVENT_VALUES)
		return false;
	list->count = count;
	return true;
}

/* Most logs are nothing but events of one simple value. All the lengths in such an event follow from the size
 * of its tag, so the six bytes that lead up to the tag can be checked at once. */
static TFEV_INLINE bool read_lone_scalar(struct tfev_item *item, struct tfev_str record)
{
	const uint64_t keys = TFEV_EVENT_SUMMARY | TFEV_SUMMARY_VALUE << 16 | (uint64_t)TFEV_VALUE_TAG << 32;
	const uint64_t lengths_without_tag = 9 << 8 | 7 << 24;
	const uint64_t each_length = 1 << 8 | 1 << 24 | UINT64_C(1) << 40;
	struct tfev_str rest = tfev_frame_payload(record);
	const char *wall_time;
	uint64_t step;

	if (!take_fixed(&rest, TFEV_EVENT_WALL_TIME, 8, &wall_time) ||
	    !take_varint(&rest, TFEV_EVENT_STEP, &step))
		return false;

	/* Before the tag lie those six bytes, and after it a key and a float. Each length must fit one byte. */
	size_t tag_size = rest.size - 6 - 5;

	if (tag_size > 127 - 9 || rest.data[6 + tag_size] != TFEV_VALUE_SIMPLE ||
	    (tfev_load64(rest.data) ^ (keys + lengths_without_tag + tag_size * each_length)) << 16)
		return false;

	/* Field by field, since gcc would first clear a compound literal, which takes as long as all the rest. */
	item->step = (int64_t)step;
	item->wall_time = tfev_double_from_bits(tfev_load64(wall_time));
	item->number = tfev_float(tfev_float_from_bits(tfev_load32(rest.data + rest.size - 4)));
	item->tag = (struct tfev_str){rest.data + 6, tag_size};
	item->plugin = (struct tfev_str){0};
	item->content = (struct tfev_str){rest.data + 4, rest.size - 4};
	item->record = record;
	item->bytes = (uint32_t)record.size;
	item->form = TFEV_FORM_SIMPLE;
	item->has_metadata = false;
	item->ends_record = true;
	return true;
}

/* Reads them for as long as they come and fit, and returns the rest. */
static struct tfev_str read_lone_scalars(struct tfev_items *list, struct tfev_str records)
{
	struct tfev_item *item = list->items + list->count;
	const struct tfev_item *end = list->items + list->capacity;

	for (; records.size && item < end; item++) {
		size_t size = tfev_frame_size(records.data);

		if (!read_lone_scalar(item, tfev_str_head(records, size)))
			break;
		records = (struct tfev_str){records.data + size, records.size - size};
	}
	list->count = (size_t)(item - list->items);
	return records;
}

bool tfev_decode_quickly(struct tfev_items *list, struct tfev_str record)
{
	return (list->capacity && read_lone_scalars(list, record).size == 0) || read_event(list, record);
}

enum tfev_status tfev_items_decode(struct tfev_items *list, struct tfev_str records, struct tfev_error *err)
{
	list->count = 0;
	tfev_arena_free(&list->arena);
	TFEV_TRY(TFEV_RESERVE(*list, 1, err));

	while (records.size) {
		struct tfev_str record = tfev_str_head(records, tfev_frame_size(records.data));

		/* A full list also makes the quick decoder decline. The plain one enlarges it. */
		if (!read_event(list, record))
			TFEV_TRY(tfev_decode_plainly(list, record, err));
		records = tfev_str_skip(records, record.size);
		if (TFEV_LAST(*list).form == TFEV_FORM_SIMPLE)
			records = read_lone_scalars(list, records);
	}
	return TFEV_OK;
}

void tfev_items_free(struct tfev_items *list)
{
	free(list->items);
	tfev_arena_free(&list->arena);
	*list = (struct tfev_items){0};
}
