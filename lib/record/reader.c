#include "record/reader.h"

#include "record/frame.h"

#define CHECKPOINT_SPACING 256

/* What lies at some position. */
enum finding {
	INTACT,
	NO_HEADER,
	BAD_PAYLOAD,
	CUT_SHORT,
};

static const char *const causes[] = {
	[NO_HEADER] = "bad length checksum",
	[BAD_PAYLOAD] = "bad data checksum",
	[CUT_SHORT] = "a torn record with intact ones after it",
};

enum tfev_compression tfev_compression_of_records(struct tfev_str start)
{
	bool has_header = start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data);

	return has_header ? TFEV_UNCOMPRESSED : tfev_compression_of(start);
}

enum tfev_status tfev_reader_start(struct tfev_reader *reader, struct tfev_stream *stream, size_t block,
                                   struct tfev_error *err)
{
	struct tfev_str start;

	*reader = (struct tfev_reader){.stream = stream, .block = block};
	TFEV_TRY(tfev_stream_peek(stream, TFEV_FRAME_HEADER, &start, err));

	enum tfev_compression compression = tfev_compression_of_records(start);

	return compression ? tfev_stream_inflate(stream, compression, err) : TFEV_OK;
}

static uint64_t window_end(const struct tfev_reader *reader)
{
	return reader->window_offset + reader->window.size;
}

static struct tfev_str bytes_from(const struct tfev_reader *reader, uint64_t offset)
{
	return tfev_str_skip(tfev_buf_str(&reader->window), (size_t)(offset - reader->window_offset));
}

static bool size_is_known(const struct tfev_reader *reader)
{
	return reader->stream->seekable && !reader->stream->inflater;
}

void tfev_reader_skip_to(struct tfev_reader *reader, uint64_t position)
{
	if (position > window_end(reader) || position < reader->window_offset) {
		reader->exhausted = false;
		tfev_stream_seek(reader->stream, position);
		reader->window.size = reader->checkpoints.count = 0;
		reader->window_offset = position;
	}
	reader->position = position;
}

/* Waiting until half the window is spent keeps the copying, and the loss of the checkpoints, linear. */
static void drop_spent_bytes(struct tfev_reader *reader)
{
	size_t spent = (size_t)(reader->position - reader->window_offset);

	if (spent == 0 || spent < reader->window.size / 2)
		return;
	tfev_buf_consume(&reader->window, spent);
	reader->window_offset = reader->position;
	reader->checkpoints.count = 0;
}

/* Extends the window to `end`, or gives TFEV_END if the input stops before that. */
static enum tfev_status fill(struct tfev_reader *reader, uint64_t end, struct tfev_error *err)
{
	while (window_end(reader) < end) {
		size_t size = reader->block;

		if (reader->exhausted)
			return TFEV_END;
		drop_spent_bytes(reader);
		if (size_is_known(reader))
			size = (size_t)TFEV_MAX(size, TFEV_MIN(end - window_end(reader), reader->stream->size));

		enum tfev_status status = tfev_stream_append(reader->stream, &reader->window, size, err);

		reader->compression_broken = status == TFEV_CORRUPT;
		reader->exhausted = status == TFEV_END || status == TFEV_CORRUPT;
		if (status != TFEV_OK && !reader->exhausted)
			return status;
	}
	return TFEV_OK;
}

/* The CRC state `size` bytes after a checkpoint. */
static uint32_t state_after(const struct tfev_reader *reader, size_t checkpoint, size_t size)
{
	struct tfev_str rest = bytes_from(reader, reader->window_offset + checkpoint * CHECKPOINT_SPACING);

	return tfev_crc_update(reader->checkpoints.items[checkpoint], tfev_str_head(rest, size));
}

/* The CRC state of the window's first `size` bytes. */
static uint32_t state_at(const struct tfev_reader *reader, size_t size)
{
	return state_after(reader, size / CHECKPOINT_SPACING, size % CHECKPOINT_SPACING);
}

/* The checksum of any stretch of the window, at a cost that does not depend on its length. Without this,
 * many headers that all claim to be long would take quadratic time. */
static enum tfev_status checksum_by_checkpoints(struct tfev_reader *reader, struct tfev_str stretch,
                                                uint32_t *crc, struct tfev_error *err)
{
	size_t begin = (size_t)(stretch.data - reader->window.data);
	size_t end = begin + stretch.size;

	while (reader->checkpoints.count <= end / CHECKPOINT_SPACING) {
		size_t count = reader->checkpoints.count;
		uint32_t state = count ? state_after(reader, count - 1, CHECKPOINT_SPACING) : 0;

		TFEV_TRY(TFEV_APPEND(reader->checkpoints, state, err));
	}
	*crc = ~(state_at(reader, end) ^ tfev_crc_skip_zeros(~state_at(reader, begin), stretch.size));
	return TFEV_OK;
}

/* For a file that is shorter than a header. The upper half of any record's size is zero. */
static bool is_no_start_of_header(struct tfev_str bytes)
{
	for (size_t i = sizeof(uint32_t); i < TFEV_MIN(bytes.size, sizeof(uint64_t)); i++)
		if (bytes.data[i])
			return true;
	return false;
}

/* Looks at reader->position. Unless the finding is NO_HEADER, *end is where the record claims to end. */
static enum tfev_status examine(struct tfev_reader *reader, enum finding *finding, uint64_t *end,
                                struct tfev_error *err)
{
	uint64_t begin = reader->position;
	enum tfev_status status = fill(reader, begin + TFEV_FRAME_HEADER, err);

	*finding = CUT_SHORT;
	if (status == TFEV_END && begin == 0 && is_no_start_of_header(bytes_from(reader, 0)))
		*finding = NO_HEADER;
	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	if (!tfev_frame_is_header(bytes_from(reader, begin).data)) {
		*finding = NO_HEADER;
		return TFEV_OK;
	}

	*end = begin + tfev_frame_size(bytes_from(reader, begin).data);
	status = size_is_known(reader) && *end > reader->stream->size ? TFEV_END : fill(reader, *end, err);
	if (status != TFEV_OK)
		return tfev_end_is_ok(status);

	struct tfev_str payload =
		tfev_frame_payload(tfev_str_head(bytes_from(reader, begin), (size_t)(*end - begin)));
	uint32_t crc;

	if (begin < reader->suspect_until)
		TFEV_TRY(checksum_by_checkpoints(reader, payload, &crc, err));
	else
		crc = tfev_crc32c(payload);
	*finding = tfev_crc_mask(crc) == tfev_load32(payload.data + payload.size) ? INTACT : BAD_PAYLOAD;
	if (*finding == BAD_PAYLOAD)
		reader->suspect_until = TFEV_MAX(reader->suspect_until, *end);
	return TFEV_OK;
}

/* Moves to the first header at or after reader->position, or gives TFEV_END at the end of the input. */
static enum tfev_status find_header(struct tfev_reader *reader, struct tfev_error *err)
{
	for (;;) {
		enum tfev_status status = fill(reader, reader->position + TFEV_FRAME_HEADER, err);

		if (status == TFEV_END)
			reader->position = window_end(reader);
		if (status != TFEV_OK)
			return status;

		size_t found = tfev_frame_find(bytes_from(reader, reader->position));

		if (found != SIZE_MAX) {
			reader->position += found;
			return TFEV_OK;
		}
		reader->position = window_end(reader) - (TFEV_FRAME_HEADER - 1);
	}
}

/* Whether a header, or the end of the input, lies at `offset`. */
static enum tfev_status is_boundary(struct tfev_reader *reader, uint64_t offset, bool *answer,
                                    struct tfev_error *err)
{
	enum tfev_status status = fill(reader, offset + TFEV_FRAME_HEADER, err);

	*answer = status == TFEV_OK ? tfev_frame_is_header(bytes_from(reader, offset).data)
	                            : window_end(reader) == offset;
	return tfev_end_is_ok(status);
}

/* Follows headers from reader->position, and returns the last place they lead to that is not past `fence`. */
static uint64_t follow_headers(const struct tfev_reader *reader, uint64_t fence)
{
	uint64_t at = reader->position;

	while (fence - at >= TFEV_FRAME_OVERHEAD && tfev_frame_is_header(bytes_from(reader, at).data) &&
	       tfev_frame_size(bytes_from(reader, at).data) <= fence - at)
		at += tfev_frame_size(bytes_from(reader, at).data);
	return at;
}

/* Moves to the next intact record, or gives TFEV_END.
 *
 * A record that fails may be torn, with later records inside its claimed length. Or it may be whole but hold
 * bytes that look like records, which must not become points. So if its claim ends on a boundary, the
 * `fence`, records inside it count only if they lead exactly there. */
static enum tfev_status resynchronise(struct tfev_reader *reader, uint64_t fence, struct tfev_error *err)
{
	for (reader->position++;; reader->position++) {
		enum finding finding;
		uint64_t end;

		TFEV_TRY(find_header(reader, err));
		TFEV_TRY(examine(reader, &finding, &end, err));
		if (finding == CUT_SHORT && !reader->unfinished_at)
			reader->unfinished_at = reader->position;
		if (finding != INTACT)
			continue;

		uint64_t reached = end <= fence ? follow_headers(reader, fence) : fence;

		if (reached == fence) {
			reader->unfinished_at = 0;
			return TFEV_OK;
		}
		reader->position = reached - 1;
	}
}

/* Everything from `begin` to the end of the input is an incomplete record. */
static enum tfev_status report_ending(struct tfev_reader *reader, uint64_t begin)
{
	bool broken = reader->compression_broken;
	const char *breakage = tfev_stream_compression(reader->stream) == TFEV_ZSTD
	                           ? "the zstd data is cut short or corrupt"
	                           : "the gzip data is cut short or corrupt";

	reader->position = window_end(reader);
	reader->compression_broken = false;
	reader->unfinished_at = 0;
	reader->damage = (struct tfev_damage){
		.begin = begin,
		.end = reader->position,
		.cause = broken ? breakage : "unfinished last record",
		.unfinished = !broken,
	};
	if (broken)
		return TFEV_CORRUPT;
	return begin < reader->position ? TFEV_TRUNCATED : TFEV_END;
}

/* Records can be found within an archive, but they belong to many files and would make one wrong curve. */
static enum tfev_status skip_foreign_file(struct tfev_reader *reader,
                                          const struct tfev_foreign_format *format, struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK) {
		reader->position = window_end(reader);
		status = fill(reader, reader->position + 1, err);
	}
	TFEV_TRY(tfev_end_is_ok(status));
	reader->damage =
		(struct tfev_damage){.end = reader->position, .cause = format->description, .format = format};
	return TFEV_CORRUPT;
}

static enum tfev_status skip_damage(struct tfev_reader *reader, enum finding finding, uint64_t claimed_end,
                                    struct tfev_error *err)
{
	uint64_t begin = reader->position;
	bool fenced = false;

	if (begin == 0 && finding == NO_HEADER) {
		TFEV_TRY(tfev_end_is_ok(fill(reader, TFEV_FOREIGN_START, err)));

		const struct tfev_foreign_format *format = tfev_foreign_format_of(bytes_from(reader, 0));

		if (format)
			return skip_foreign_file(reader, format, err);
	}
	if (finding == BAD_PAYLOAD)
		TFEV_TRY(is_boundary(reader, claimed_end, &fenced, err));

	enum tfev_status status =
		begin < window_end(reader) ? resynchronise(reader, fenced ? claimed_end : 0, err) : TFEV_END;

	TFEV_TRY(tfev_end_is_ok(status));
	if (status == TFEV_END && finding == CUT_SHORT)
		return report_ending(reader, begin);

	reader->damage = (struct tfev_damage){
		.begin = begin,
		.end = reader->unfinished_at ? reader->unfinished_at : reader->position,
		.cause = causes[finding],
	};
	return TFEV_CORRUPT;
}

enum tfev_status tfev_reader_next(struct tfev_reader *reader, uint64_t limit, struct tfev_span *span,
                                  struct tfev_error *err)
{
	enum finding finding;
	uint64_t end = 0;

	if (reader->unfinished_at)
		return report_ending(reader, reader->unfinished_at);
	TFEV_TRY(examine(reader, &finding, &end, err));
	if (finding != INTACT)
		return skip_damage(reader, finding, end, err);

	/* Take what else is already here, but a block at most, since callers decode a span all at once. */
	if (end < limit && end >= reader->suspect_until)
		end += tfev_frame_check(bytes_from(reader, end), (size_t)TFEV_MIN(limit - end, reader->block));

	span->offset = reader->position;
	span->bytes = tfev_str_head(bytes_from(reader, span->offset), (size_t)(end - span->offset));
	reader->position = end;
	return TFEV_OK;
}

enum tfev_status tfev_reader_peek(struct tfev_reader *reader, struct tfev_str *start, struct tfev_error *err)
{
	TFEV_TRY(reader->unfinished_at ? TFEV_END : fill(reader, reader->position + TFEV_FRAME_HEADER, err));
	*start = bytes_from(reader, reader->position);
	return tfev_frame_is_header(start->data) ? TFEV_OK : TFEV_END;
}

bool tfev_reader_has_more(const struct tfev_reader *reader)
{
	return reader->position < window_end(reader);
}

bool tfev_reader_found_nothing(const struct tfev_reader *reader)
{
	bool starts_with_no_header = reader->damage.format || reader->damage.cause == causes[NO_HEADER];

	return reader->damage.begin == 0 && starts_with_no_header && reader->exhausted &&
	       reader->damage.end == window_end(reader);
}

void tfev_reader_free(struct tfev_reader *reader)
{
	tfev_buf_free(&reader->window);
	free(reader->checkpoints.items);
	*reader = (struct tfev_reader){0};
}
