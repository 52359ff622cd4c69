#include "event/outline.h"

#include "base/file.h"
#include "event/wire.h"
#include "record/frame.h"

#define LARGE_FIELD 1024
#define FIELD(number) (1U << (number))

enum level {
	EVENT,
	SUMMARY,
	VALUE
};

/* By the numbers of proto/event.proto: the field that leads to the next level, and those that may be emptied.
 */
static const struct {
	unsigned inner, bulky;
} levels[] = {
	[EVENT] = {FIELD(5), FIELD(4) | FIELD(8) | FIELD(9)},
	[SUMMARY] = {FIELD(1), 0},
	[VALUE] = {0, FIELD(4) | FIELD(5) | FIELD(6) | FIELD(8)},
};

struct window {
	const struct tfev_stream *stream;
	uint64_t offset;
	struct tfev_str bytes;
	char room[2 * LARGE_FIELD];
};

/* Shows the bytes from `begin` on: those up to `end`, or enough for any field that is not large. */
static enum tfev_status look_at(struct window *window, uint64_t begin, uint64_t end, struct tfev_str *bytes,
                                struct tfev_error *err)
{
	const struct tfev_stream *stream = window->stream;
	size_t size = (size_t)TFEV_MIN(end - begin, LARGE_FIELD + 2 * TFEV_VARINT_ROOM);

	if (begin + size > window->offset + window->bytes.size) {
		window->offset = begin;
		window->bytes.data = window->room;
		TFEV_TRY(tfev_read_at(stream->fd, window->room, sizeof window->room, stream->start + begin,
		                      &window->bytes.size, stream->name, err));
		if (window->bytes.size < size)
			return TFEV_END;
	}
	*bytes = (struct tfev_str){window->bytes.data + (begin - window->offset), size};
	return TFEV_OK;
}

static enum tfev_status outline_message(struct window *window, uint64_t begin, uint64_t end, enum level level,
                                        struct tfev_buf *out, struct tfev_error *err)
{
	while (begin < end) {
		struct tfev_str bytes, rest;
		struct tfev_field field;
		uint64_t key, size;

		TFEV_TRY(look_at(window, begin, end, &bytes, err));
		rest = bytes;
		if (tfev_wire_field(&rest, &field)) {
			tfev_buf_add(out, field.whole);
			begin += field.whole.size;
			continue;
		}

		rest = bytes;
		if (!tfev_wire_varint(&rest, &key) || !tfev_wire_varint(&rest, &size) || key % 8 != TFEV_WIRE_BYTES ||
		    key / 8 > 9 || !(FIELD(key / 8) & (levels[level].inner | levels[level].bulky)))
			return TFEV_END;
		begin += bytes.size - rest.size;
		if (size > end - begin)
			return TFEV_END;

		struct tfev_buf inner = {0};
		enum tfev_status status = FIELD(key / 8) == levels[level].inner
		                              ? outline_message(window, begin, begin + size, level + 1, &inner, err)
		                              : TFEV_OK;

		tfev_wire_add_bytes(out, key, tfev_buf_str(&inner));
		out->failed |= inner.failed;
		tfev_buf_free(&inner);
		TFEV_TRY(status);
		begin += size;
	}
	return TFEV_OK;
}

enum tfev_status tfev_outline_record(const struct tfev_stream *stream, uint64_t offset, struct tfev_str start,
                                     struct tfev_buf *outline, struct tfev_error *err)
{
	struct window window = {.stream = stream, .offset = offset, .bytes = start};
	uint64_t payload = offset + TFEV_FRAME_HEADER;

	outline->size = 0;
	tfev_frame_begin(outline);
	TFEV_TRY(outline_message(&window, payload, payload + tfev_frame_size(start.data) - TFEV_FRAME_OVERHEAD,
	                         EVENT, outline, err));
	tfev_frame_end(outline, 0);
	return tfev_buf_status(outline, err);
}
