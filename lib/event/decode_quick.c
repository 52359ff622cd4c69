/* The decoder for the usual records. Writers put fields in the order of their numbers, so each
 * message is read as a fixed sequence of optional fields. Whatever does not fit is left unread, and a message
 * with bytes left over goes to protobuf-c; there is no other error handling, and nothing is allocated. */
#include "event/item.h"
#include "event/wire.h"
#include "record/frame.h"

#define DTYPE_FLOAT 1
#define DTYPE_DOUBLE 2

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

static TFEV_INLINE void read_float(const char *at, struct tfev_item *item)
{
	item->number = tfev_float(tfev_float_from_bits(tfev_load32(at)));
	item->float_offset = at - item->content.data <= UINT8_MAX ? (uint8_t)(at - item->content.data) : 0;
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

	/* One number looks the same in tensor_content as in a packed float_val or double_val. */
	if (!take_bytes(&rest, TFEV_KEY(4, TFEV_WIRE_BYTES), &content))
		take_bytes(&rest, dtype == DTYPE_FLOAT ? TFEV_KEY(5, TFEV_WIRE_BYTES) : TFEV_KEY(6, TFEV_WIRE_BYTES),
		           &content);
	if (dtype == DTYPE_FLOAT && content.size == 4)
		read_float(content.data, item);
	else if (dtype == DTYPE_DOUBLE && content.size == 8)
		item->number = tfev_double(tfev_double_from_bits(tfev_load64(content.data)));
	return item->number.type != TFEV_NO_NUMBER && rest.size == 0;
}

static TFEV_INLINE bool read_payload(struct tfev_str *rest, struct tfev_item *item)
{
	struct tfev_str message;

	if (take_fixed(rest, TFEV_VALUE_SIMPLE, 4, &message.data)) {
		item->form = TFEV_FORM_SIMPLE;
		read_float(message.data, item);
		return true;
	}
	item->number = (struct tfev_number){0};
	item->float_offset = 0;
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

bool tfev_decode_quickly(struct tfev_items *list, struct tfev_str record)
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

void tfev_items_clear(struct tfev_items *list)
{
	list->count = 0;
	tfev_arena_free(&list->arena);
}

enum tfev_status tfev_items_add(struct tfev_items *list, struct tfev_str record, struct tfev_error *err)
{
	/* A full list also makes the quick decoder decline. The plain one enlarges it. */
	TFEV_TRY(TFEV_RESERVE(*list, list->count + 1, err));
	return tfev_decode_quickly(list, record) ? TFEV_OK : tfev_decode_plainly(list, record, err);
}

enum tfev_status tfev_items_decode(struct tfev_items *list, struct tfev_str records, struct tfev_error *err)
{
	tfev_items_clear(list);
	for (; records.size; records = tfev_str_skip(records, tfev_frame_size(records.data)))
		TFEV_TRY(tfev_items_add(list, tfev_str_head(records, tfev_frame_size(records.data)), err));
	return TFEV_OK;
}

void tfev_items_free(struct tfev_items *list)
{
	free(list->items);
	tfev_arena_free(&list->arena);
	*list = (struct tfev_items){0};
}
