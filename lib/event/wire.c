#include "event/wire.h"

static bool take(struct tfev_str *rest, uint64_t size, struct tfev_str *taken)
{
	if (size > rest->size)
		return false;
	*taken = tfev_str_head(*rest, (size_t)size);
	*rest = tfev_str_skip(*rest, (size_t)size);
	return true;
}

static bool take_body(struct tfev_str *rest, struct tfev_field *field)
{
	struct tfev_str fixed;

	switch (field->key & 7) {
	case TFEV_WIRE_VARINT:
		return tfev_wire_varint(rest, &field->number);
	case TFEV_WIRE_BYTES:
		return tfev_wire_varint(rest, &field->number) && take(rest, field->number, &field->content);
	case TFEV_WIRE_64:
	case TFEV_WIRE_32:
		if (!take(rest, (field->key & 7) == TFEV_WIRE_64 ? 8 : 4, &fixed))
			return false;
		field->number = fixed.size == 8 ? tfev_load64(fixed.data) : tfev_load32(fixed.data);
		return true;
	default:
		return false;
	}
}

bool tfev_wire_field(struct tfev_str *rest, struct tfev_field *field)
{
	struct tfev_str after = *rest;

	*field = (struct tfev_field){0};
	if (!tfev_wire_varint(&after, &field->key) || field->key < 8 || field->key > UINT32_MAX ||
	    !take_body(&after, field))
		return false;
	field->whole = tfev_str_between(rest->data, after.data);
	*rest = after;
	return true;
}

struct tfev_str tfev_wire_find(struct tfev_str message, uint64_t key)
{
	struct tfev_str content = {0};

	for (struct tfev_field field; tfev_wire_field(&message, &field);)
		if (field.key == key)
			content = field.content;
	return content;
}

void tfev_wire_add_bytes(struct tfev_buf *out, uint64_t key, struct tfev_str content)
{
	tfev_buf_varint(out, key);
	tfev_buf_varint(out, content.size);
	tfev_buf_add(out, content);
}
