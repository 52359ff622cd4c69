#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/vec.h"

char *tfev_buf_grow(struct tfev_buf *buf, size_t extra)
{
	size_t wanted;

	/* The spare byte is for tfev_buf_cstr. */
	if (buf->failed || extra == SIZE_MAX || __builtin_add_overflow(buf->size, extra + 1, &wanted) ||
	    !tfev_vec_grow(&buf->data, &buf->capacity, TFEV_MAX(wanted, 64), 1)) {
		buf->failed = true;
		return NULL;
	}
	return buf->data + buf->size;
}

void tfev_buf_text(struct tfev_buf *buf, const char *text)
{
	tfev_buf_add(buf, tfev_str(text));
}

void tfev_buf_repeat(struct tfev_buf *buf, char byte, size_t count)
{
	char *room = tfev_buf_room(buf, count);

	if (room) {
		memset(room, byte, count);
		buf->size += count;
	}
}

void tfev_buf_little_endian(struct tfev_buf *buf, uint64_t value, size_t size)
{
	char bytes[8];

	tfev_store64(bytes, value);
	tfev_buf_add(buf, (struct tfev_str){bytes, size});
}

void tfev_buf_printf(struct tfev_buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int size = vsnprintf(NULL, 0, format, args);
	va_end(args);

	char *room = tfev_buf_room(buf, size < 0 ? SIZE_MAX : (size_t)size);
	if (!room)
		return;

	va_start(args, format);
	vsnprintf(room, (size_t)size + 1, format, args);
	va_end(args);
	buf->size += (size_t)size;
}

void tfev_buf_join(struct tfev_buf *buf, const struct tfev_buf *other)
{
	tfev_buf_add(buf, tfev_buf_str(other));
	buf->failed |= other->failed;
}

const char *tfev_buf_cstr(struct tfev_buf *buf)
{
	if (buf->failed || !buf->data)
		return "";
	buf->data[buf->size] = '\0';
	return buf->data;
}

void tfev_buf_consume(struct tfev_buf *buf, size_t size)
{
	if (size == 0)
		return;
	memmove(buf->data, buf->data + size, buf->size - size);
	buf->size -= size;
}

void tfev_buf_free(struct tfev_buf *buf)
{
	free(buf->data);
	*buf = (struct tfev_buf){0};
}
