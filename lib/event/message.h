/* protobuf-c on tfev's arenas and buffers. Only for the layers that use proto/. */
#ifndef TFEV_EVENT_MESSAGE_H
#define TFEV_EVENT_MESSAGE_H

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buf.h"

/* *message, which points to the descriptor's struct, lives as long as the arena. Gives TFEV_INVALID if the
 * bytes are no such message. */
TFEV_MUST_USE enum tfev_status tfev_message_unpack(const ProtobufCMessageDescriptor *descriptor,
                                                   struct tfev_str bytes, struct tfev_arena *arena,
                                                   void *message, struct tfev_error *err);

void tfev_message_pack(struct tfev_buf *out, const ProtobufCMessage *message);

static inline struct tfev_str tfev_from_proto(ProtobufCBinaryData bytes)
{
	return (struct tfev_str){bytes.len ? (const char *)bytes.data : "", bytes.len};
}

/* For packing only, which does not write through the pointer. It does pass it to memcpy, so never NULL. */
static inline ProtobufCBinaryData tfev_to_proto(struct tfev_str bytes)
{
	return (ProtobufCBinaryData){.len = bytes.size, .data = (uint8_t *)(bytes.data ? bytes.data : "")};
}

#endif
