/* Protobuf's wire format, for the places where unpacking a message is too slow or would change its bytes. */
#ifndef TFEV_EVENT_WIRE_H
#define TFEV_EVENT_WIRE_H

#include "base/varint.h"

enum tfev_wire_type {
	TFEV_WIRE_VARINT = 0,
	TFEV_WIRE_64 = 1,
	TFEV_WIRE_BYTES = 2,
	TFEV_WIRE_32 = 5,
};

#define TFEV_KEY(number, type) ((number) << 3 | (type))

/* The keys of proto/event.proto that more than one file handles by hand. */
enum {
	TFEV_EVENT_WALL_TIME = TFEV_KEY(1, TFEV_WIRE_64),
	TFEV_EVENT_STEP = TFEV_KEY(2, TFEV_WIRE_VARINT),
	TFEV_EVENT_SUMMARY = TFEV_KEY(5, TFEV_WIRE_BYTES),
	TFEV_SUMMARY_VALUE = TFEV_KEY(1, TFEV_WIRE_BYTES),
	TFEV_VALUE_TAG = TFEV_KEY(1, TFEV_WIRE_BYTES),
	TFEV_VALUE_SIMPLE = TFEV_KEY(2, TFEV_WIRE_32),
	TFEV_VALUE_METADATA = TFEV_KEY(9, TFEV_WIRE_BYTES),
};

struct tfev_field {
	uint64_t key;
	uint64_t number;         /* A varint, or the bits of a fixed-size field. */
	struct tfev_str content; /* The bytes of a TFEV_WIRE_BYTES field, after its length. */
	struct tfev_str whole;   /* All the bytes of the field, from its key on. */
};

/* Each removes one thing from the front of *rest, and returns false if it is not there whole. */
static TFEV_INLINE bool tfev_wire_varint(struct tfev_str *rest, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && rest->size; shift += 7) {
		uint8_t byte = (uint8_t)*rest->data++;

		rest->size--;
		*value |= (uint64_t)(byte & 0x7F) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

bool tfev_wire_field(struct tfev_str *rest, struct tfev_field *field);

/* The content of the last field with this key. Its data is NULL if there is none. */
struct tfev_str tfev_wire_find(struct tfev_str message, uint64_t key);

void tfev_wire_add_bytes(struct tfev_buf *out, uint64_t key, struct tfev_str content);

#endif
