#include "event/message.h"

#include "event/wire.h"

/* Two bytes on the wire can stand for a struct of a few hundred. Only merging needs more: protobuf-c copies a
 * list each time its message is given again, so 100 kB of repeats would take gigabytes. */
#define MEMORY_PER_BYTE 256
#define MEMORY_AT_LEAST 65536

struct budget {
	struct tfev_arena *arena;
	uint64_t bytes_left;
	bool out_of_memory; /* An allocation failed. protobuf-c itself gives no reason when it fails. */
};

static void *allocate(void *context, size_t size)
{
	struct budget *budget = context;

	if (size > budget->bytes_left)
		return NULL;
	budget->bytes_left -= size;

	void *memory = tfev_arena_alloc(budget->arena, size, 1);

	budget->out_of_memory |= !memory;
	return memory;
}

static void free_nothing(void *context, void *memory)
{
}

/* protobuf-c lets through field numbers that TensorBoard's parsers refuse, such as a 0 in two bytes. */
static bool is_well_formed(const ProtobufCMessageDescriptor *descriptor, struct tfev_str bytes)
{
	for (struct tfev_field field; tfev_wire_field(&bytes, &field);) {
		if (field.content.size == 0)
			continue;

		const ProtobufCFieldDescriptor *known =
			protobuf_c_message_descriptor_get_field(descriptor, (unsigned)(field.key >> 3));

		if (known && known->type == PROTOBUF_C_TYPE_MESSAGE &&
		    !is_well_formed(known->descriptor, field.content))
			return false;
	}
	return bytes.size == 0;
}

enum tfev_status tfev_message_unpack(const ProtobufCMessageDescriptor *descriptor, struct tfev_str bytes,
                                     struct tfev_arena *arena, void *message, struct tfev_error *err)
{
	struct budget budget = {.arena = arena,
	                        .bytes_left = MEMORY_AT_LEAST + MEMORY_PER_BYTE * (uint64_t)bytes.size};
	ProtobufCAllocator allocator = {allocate, free_nothing, &budget};
	void *unpacked =
		protobuf_c_message_unpack(descriptor, &allocator, bytes.size, (const uint8_t *)bytes.data);

	if (budget.out_of_memory)
		return tfev_no_memory(err);
	if (!unpacked || !is_well_formed(descriptor, bytes))
		return tfev_fail(err, TFEV_INVALID, "not a valid %s message", descriptor->short_name);
	memcpy(message, &unpacked, sizeof unpacked);
	return TFEV_OK;
}

void tfev_message_pack(struct tfev_buf *out, const ProtobufCMessage *message)
{
	char *room = tfev_buf_room(out, protobuf_c_message_get_packed_size(message));

	if (room)
		out->size += protobuf_c_message_pack(message, (uint8_t *)room);
}
