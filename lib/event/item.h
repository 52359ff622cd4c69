/* Events, flattened for scanning: one item for each value of a summary, and one for any other event. An item
 * has what every command needs; event/value.h unpacks the rest on demand. */
#ifndef TFEV_EVENT_ITEM_H
#define TFEV_EVENT_ITEM_H

#include "base/arena.h"
#include "base/number.h"
#include "base/vec.h"

enum tfev_form {
	/* Values of a summary. */
	TFEV_FORM_SIMPLE,
	TFEV_FORM_HISTOGRAM,
	TFEV_FORM_IMAGE,
	TFEV_FORM_AUDIO,
	TFEV_FORM_TENSOR,
	TFEV_FORM_BARE, /* A tag and perhaps metadata, but nothing that TensorBoard reads as a value. */

	/* Other events. Their tag is the name of the field. */
	TFEV_FORM_VERSION,
	TFEV_FORM_GRAPH,
	TFEV_FORM_META_GRAPH,
	TFEV_FORM_LOG_MESSAGE,
	TFEV_FORM_SESSION_LOG,
	TFEV_FORM_RUN_METADATA,
	TFEV_FORM_EMPTY,

	TFEV_FORM_INVALID, /* The checksums match but the bytes are no Event. `tag` says why. */
};

struct tfev_item {
	int64_t step;
	double wall_time;
	struct tfev_number number; /* A simple value, a tensor's only element, or a session log's status. */
	struct tfev_str tag;
	struct tfev_str plugin;
	struct tfev_str content; /* The serialized Value; for other events, the field's bytes. */
	struct tfev_str record;  /* With its framing. */
	uint32_t bytes;          /* This item's share of the record. */
	uint8_t form;            /* An enum tfev_form. */
	bool has_metadata;
	bool ends_record;
	uint8_t float_offset; /* Where in `content` a float32 `number` is stored; 0 if that is not known. */
};

static inline bool tfev_item_is_value(const struct tfev_item *item)
{
	return item->form <= TFEV_FORM_BARE;
}

/* Whether this is the START marker that a resumed job writes. */
static inline bool tfev_item_is_start(const struct tfev_item *item)
{
	return item->form == TFEV_FORM_SESSION_LOG && item->number.integer == 1;
}

/* Items borrow from the records they came from, and from the list. A zeroed list is empty. */
struct tfev_items {
	struct tfev_item *items;
	size_t count, capacity;
	struct tfev_arena arena;
};

/* Adds the items of an intact record. Fails only for lack of memory. */
TFEV_MUST_USE enum tfev_status tfev_items_add(struct tfev_items *list, struct tfev_str record,
                                              struct tfev_error *err);

/* Replaces the list's items by those of some intact records. */
TFEV_MUST_USE enum tfev_status tfev_items_decode(struct tfev_items *list, struct tfev_str records,
                                                 struct tfev_error *err);

void tfev_items_clear(struct tfev_items *list); /* Keeps the memory. */
void tfev_items_free(struct tfev_items *list);

/* The two decoders behind tfev_items_add, which add one record's items. The quick one knows only summaries
 * and graphs laid out as the common writers do, and declines anything else by returning false; the plain one
 * uses protobuf-c. */
bool tfev_decode_quickly(struct tfev_items *list, struct tfev_str record);
TFEV_MUST_USE enum tfev_status tfev_decode_plainly(struct tfev_items *list, struct tfev_str record,
                                                   struct tfev_error *err);

#endif
