#include "event/message.h"

struct pool {
	struct tfev_arena *arena;
	bool exhausted; /* protobuf-c gives no reason when it fails. */
};

static void *allocate(void *context, size_t size)
{
	struct pool *pool = context;
	void *memory = tfev_arena_alloc(pool->arena, size, 1);

	pool->exhausted |= !memory;
	return memory;
}

static void leave_to_arena(void *context, void *memory)
{
}

enum tfev_status tfev_message_unpack(const ProtobufCMessageDescriptor *descriptor, struct tfev_str bytes,
                                     struct tfev_arena *arena, void *message, struct tfev_error *err)
{
	struct pool pool = {.arena = arena};
	ProtobufCAllocator allocator = {allocate, leave_to_arena, &pool};
	void *unpacked =
		protobuf_c_message_unpack(descriptor, &allocator, bytes.size, (const uint8_t *)bytes.data);

	if (pool.exhausted)
		return tfev_no_memory(err);
	if (!unpacked)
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
