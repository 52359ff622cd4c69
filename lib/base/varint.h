/* Writes an integer as protobuf, Thrift and Parquet do: seven bits a byte, lowest first. */
#ifndef TFEV_BASE_VARINT_H
#define TFEV_BASE_VARINT_H

#include "base/buf.h"

#define TFEV_VARINT_ROOM 10

/* `out` has room for TFEV_VARINT_ROOM bytes. Returns the end of what was written. */
static inline char *tfev_print_varint(char *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (char)(value | 0x80);
	*out++ = (char)value;
	return out;
}

static inline size_t tfev_varint_size(uint64_t value)
{
	return 1 + (size_t)(63 - __builtin_clzll(value | 1)) / 7;
}

static inline void tfev_buf_varint(struct tfev_buf *buf, uint64_t value)
{
	char *room = tfev_buf_room(buf, TFEV_VARINT_ROOM);

	if (room)
		buf->size = (size_t)(tfev_print_varint(room, value) - buf->data);
}

#endif
