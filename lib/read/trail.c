#include "read/trail.h"

#include "base/file.h"
#include "base/map.h"
#include "record/frame.h"

/* A mark covers a record's start, with its length and wall time, or its end, with its checksum. Marks do
 * not overlap, so one pass through a gzip file finds them all. */
#define MARK_SIZE 24

/* The gap between sampled records is this fraction of their offset. */
#define GAP_DIVISOR 64

static enum tfev_status add_mark(struct tfev_trail *trail, struct tfev_span span, size_t begin, size_t size,
                                 struct tfev_error *err)
{
	struct tfev_mark mark = {span.offset + begin, size,
	                         tfev_hash((struct tfev_str){span.bytes.data + begin, size}, 0)};

	return TFEV_APPEND(trail->marks, mark, err);
}

enum tfev_status tfev_trail_add(struct tfev_trail *trail, struct tfev_span span, struct tfev_error *err)
{
	for (size_t begin = 0, end; begin < span.bytes.size; begin = end) {
		end = begin + tfev_frame_size(span.bytes.data + begin);

		size_t size = TFEV_MIN((end - begin) / 2, MARK_SIZE);
		bool is_sampled = span.offset + begin >= trail->next_sampled;

		if (!is_sampled && end < span.bytes.size)
			continue;
		trail->marks.count -= trail->last_mark_moves;
		trail->last_mark_moves = !is_sampled;
		if (is_sampled) {
			trail->next_sampled = span.offset + begin + (span.offset + begin) / GAP_DIVISOR;
			TFEV_TRY(add_mark(trail, span, begin, size, err));
		}
		TFEV_TRY(add_mark(trail, span, end - size, size, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_trail_copy(struct tfev_trail *to, const struct tfev_trail *from, struct tfev_error *err)
{
	to->position = from->position;
	to->last_mark_moves = from->last_mark_moves;
	to->next_sampled = from->next_sampled;
	to->marks.count = 0;
	for (size_t i = 0; i < from->marks.count; i++)
		TFEV_TRY(TFEV_APPEND(to->marks, from->marks.items[i], err));
	return TFEV_OK;
}

/* Rows of one table may share a time, so the step decides between them. */
static bool is_newer(const struct tfev_sample *point, const struct tfev_sample *than)
{
	return point->wall_time > than->wall_time ||
	       (point->wall_time == than->wall_time && point->step > than->step);
}

enum tfev_status tfev_trail_see_points(struct tfev_trail *trail, const struct tfev_chunk *chunk,
                                       struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->rows.count; i++) {
		const struct tfev_chunk_row *row = &chunk->rows.items[i];
		size_t tags_before = trail->newest.count;

		if (!tfev_item_is_value(&row->group->example))
			continue;

		struct tfev_sample *newest = tfev_map_put(&trail->newest, row->group->example.tag, sizeof *newest);

		if (!newest)
			return tfev_no_memory(err);
		if (trail->newest.count > tags_before || is_newer(&row->sample, newest))
			*newest = row->sample;
	}
	return TFEV_OK;
}

struct tfev_span tfev_trail_skip_seen_points(const struct tfev_trail *trail, const struct tfev_chunk *chunk)
{
	size_t seen = chunk->span.bytes.size;

	for (size_t i = 0; i < chunk->rows.count && seen == chunk->span.bytes.size; i++) {
		struct tfev_item room = {0};
		const struct tfev_item *item = tfev_row_item(chunk, &chunk->rows.items[i], &room);
		const struct tfev_sample *newest = tfev_map_find(&trail->newest, item->tag);

		if (tfev_item_is_value(item) && (!newest || is_newer(&chunk->rows.items[i].sample, newest)))
			seen = (size_t)(item->record.data - chunk->span.bytes.data);
	}
	return (struct tfev_span){tfev_str_skip(chunk->span.bytes, seen), chunk->span.offset + seen};
}

void tfev_trail_rewind(struct tfev_trail *trail)
{
	free(trail->marks.items);
	*trail = (struct tfev_trail){.newest = trail->newest};
}

void tfev_trail_free(struct tfev_trail *trail)
{
	tfev_map_free(&trail->newest);
	tfev_trail_rewind(trail);
}

/* Gives TFEV_END if the file ends before the mark does. */
static enum tfev_status inflate_mark(struct tfev_probe *probe, const struct tfev_mark *mark, char *bytes,
                                     struct tfev_error *err)
{
	char skipped[16 * TFEV_KIB];

	if (probe->inflated > mark->offset) {
		tfev_stream_seek(probe->stream, 0);
		probe->inflated = 0;
	}
	while (probe->inflated < mark->offset + mark->size) {
		bool is_before = probe->inflated < mark->offset;
		char *into = is_before ? skipped : bytes + (probe->inflated - mark->offset);
		uint64_t wanted = mark->offset + (is_before ? 0 : mark->size) - probe->inflated;
		size_t got = 0;
		enum tfev_status status =
			tfev_stream_read(probe->stream, into, (size_t)TFEV_MIN(wanted, sizeof skipped), &got, err);

		if (status == TFEV_CORRUPT || (status == TFEV_OK && got == 0))
			return TFEV_END;
		TFEV_TRY(status);
		probe->inflated += got;
	}
	return TFEV_OK;
}

static bool lies_within(const struct tfev_mark *mark, const struct tfev_stream *stream)
{
	return mark->offset + mark->size <= stream->size;
}

/* Replaces the mark's hash by that of the file's bytes there. Gives TFEV_END if those have not arrived. */
static enum tfev_status read_mark(struct tfev_probe *probe, struct tfev_mark *mark, struct tfev_error *err)
{
	static const char zeros[MARK_SIZE];
	const struct tfev_stream *stream = probe->stream;
	char bytes[MARK_SIZE] = {0};
	size_t got = (size_t)mark->size;

	if (stream->inflater)
		TFEV_TRY(inflate_mark(probe, mark, bytes, err));
	else if (lies_within(mark, stream))
		TFEV_TRY(tfev_read_at(stream->fd, bytes, got, stream->start + mark->offset, &got, stream->name, err));
	else
		return TFEV_END;

	/* A download in several parts at once leaves holes until it is done. */
	if (got < mark->size || (mark->offset && memcmp(bytes, zeros, got) == 0))
		return TFEV_END;
	mark->hash = tfev_hash((struct tfev_str){bytes, got}, 0);
	return TFEV_OK;
}

/* Gives TFEV_END if the file is too short to show all the marks. */
static enum tfev_status find_difference(const struct tfev_trail *trail, struct tfev_probe *probe,
                                        bool *differs, struct tfev_error *err)
{
	const struct tfev_mark *marks = trail->marks.items;
	struct tfev_mark found = marks[0];

	if (probe->start.size != found.size || probe->start.offset != found.offset) {
		TFEV_TRY(read_mark(probe, &found, err));
		probe->start = found;
	}
	*differs = probe->start.hash != marks[0].hash;

	/* The last mark that the file reaches stands for those before it. A gzip file's length is unknown. */
	size_t next = probe->stream->inflater || *differs ? 1 : trail->marks.count - 1;

	while (next > 1 && !lies_within(&marks[next], probe->stream))
		next--;
	for (; next < trail->marks.count && !*differs; next++) {
		found = marks[next];
		TFEV_TRY(read_mark(probe, &found, err));
		*differs = found.hash != marks[next].hash;
	}
	return TFEV_OK;
}

enum tfev_status tfev_trail_compare(const struct tfev_trail *trail, struct tfev_probe *probe,
                                    enum tfev_likeness *likeness, struct tfev_error *err)
{
	bool differs = false;
	enum tfev_status status = trail->marks.count ? find_difference(trail, probe, &differs, err) : TFEV_OK;

	if (status == TFEV_END)
		*likeness = TFEV_PARTIAL_COPY;
	else if (!differs)
		*likeness = TFEV_WHOLE_COPY;
	else
		*likeness = probe->start.hash == trail->marks.items[0].hash ? TFEV_SAME_START : TFEV_OTHER_FILE;
	return tfev_end_is_ok(status);
}
