/* A growable byte buffer. A failed allocation is remembered and later additions do nothing, so code that
 * builds text adds freely and asks tfev_buf_status once, before it uses the result. Zeroed, it is empty. */
#ifndef TFEV_BASE_BUF_H
#define TFEV_BASE_BUF_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

struct tfev_buf {
	char *data;
	size_t size, capacity;
	bool failed;
};

/* The slow path of tfev_buf_room. */
TFEV_MUST_USE char *tfev_buf_grow(struct tfev_buf *buf, size_t extra);

/* Room for `extra` bytes at the end, or NULL. The caller writes there and advances buf->size. */
static inline char *tfev_buf_room(struct tfev_buf *buf, size_t extra)
{
	return extra < buf->capacity - buf->size ? buf->data + buf->size : tfev_buf_grow(buf, extra);
}

static inline void tfev_buf_add(struct tfev_buf *buf, struct tfev_str bytes)
{
	char *room = tfev_buf_room(buf, bytes.size);

	if (room && bytes.size) {
		memcpy(room, bytes.data, bytes.size);
		buf->size += bytes.size;
	}
}

static inline void tfev_buf_byte(struct tfev_buf *buf, char byte)
{
	char *room = tfev_buf_room(buf, 1);

	if (room) {
		*room = byte;
		buf->size++;
	}
}

static inline struct tfev_str tfev_buf_str(const struct tfev_buf *buf)
{
	return (struct tfev_str){buf->data ? buf->data : "", buf->size};
}

TFEV_MUST_USE static inline enum tfev_status tfev_buf_status(const struct tfev_buf *buf,
                                                             struct tfev_error *err)
{
	return buf->failed ? tfev_no_memory(err) : TFEV_OK;
}

void tfev_buf_text(struct tfev_buf *buf, const char *text);
void tfev_buf_repeat(struct tfev_buf *buf, char byte, size_t count);
void tfev_buf_little_endian(struct tfev_buf *buf, uint64_t value, size_t size);
TFEV_PRINTF(2, 3) void tfev_buf_printf(struct tfev_buf *buf, const char *format, ...);

/* Adds what another buffer holds, and takes on its failure. */
void tfev_buf_join(struct tfev_buf *buf, const struct tfev_buf *other);

/* The contents with a NUL after them; "" if an allocation has failed. Valid until the next change. */
const char *tfev_buf_cstr(struct tfev_buf *buf);

/* Removes the first `size` bytes. */
void tfev_buf_consume(struct tfev_buf *buf, size_t size);

void tfev_buf_free(struct tfev_buf *buf);

#endif
