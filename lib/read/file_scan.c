#include "read/file_scan.h"

#include "base/file.h"
#include "event/outline.h"

/* So little that no large record is ever read along with the small ones before it. */
#define SKIM_BLOCK (4 * TFEV_KIB)

static bool skims(const struct tfev_file_scan *file_scan)
{
	return file_scan->run_scan->scan->query->skim && file_scan->stream.seekable &&
	       !file_scan->stream.inflater;
}

enum tfev_status tfev_file_scan_open(struct tfev_file_scan *file_scan, struct tfev_run_scan *run_scan,
                                     const struct tfev_file *file, size_t block, struct tfev_error *err)
{
	enum tfev_status status = tfev_file_open(file, &file_scan->stream, err);

	file_scan->run_scan = run_scan;
	file_scan->file = file;

	/* A hidden file that vanishes was a temporary copy, such as rsync makes. */
	if (status == TFEV_END && run_scan->scan->needs_every_file &&
	    !tfev_str_starts(tfev_path_base(tfev_str(file->path)), "."))
		return tfev_fail(err, TFEV_IO, "%s: it was removed while the log was being read", file->path);
	if (status == TFEV_END && tfev_run_scan_is_telling(run_scan) && !run_scan->scan->quiet)
		tfev_remark(run_scan->scan->env, TFEV_WARNING,
		            "%s: skipped: it was removed while the log was being read", file->path);
	TFEV_TRY(status);
	TFEV_TRY(tfev_reader_start(&file_scan->reader, &file_scan->stream, block, err));
	if (skims(file_scan))
		file_scan->reader.block = TFEV_MIN(block, SKIM_BLOCK);
	return TFEV_OK;
}

/* Gives TFEV_OK, and an outline, if the next record is large and holds nothing selected; or else TFEV_END. */
static enum tfev_status outline_if_unwanted(struct tfev_file_scan *file_scan, size_t *size,
                                            struct tfev_error *err)
{
	struct tfev_items *items = &file_scan->outline_items;
	uint64_t begin = file_scan->reader.position;
	bool is_wanted = false;
	struct tfev_str start;

	TFEV_TRY(tfev_reader_peek(&file_scan->reader, &start, err));
	*size = tfev_frame_size(start.data);
	if (*size < TFEV_SKIM_SIZE || begin + *size > file_scan->stream.size)
		return TFEV_END;

	TFEV_TRY(tfev_outline_record(&file_scan->stream, begin, start, &file_scan->outline, err));
	TFEV_TRY(tfev_items_decode(items, tfev_buf_str(&file_scan->outline), err));
	for (size_t i = 0; i < items->count && !is_wanted; i++) {
		if (items->items[i].form == TFEV_FORM_INVALID)
			return TFEV_END;
		TFEV_TRY(
			tfev_run_scan_wants(file_scan->run_scan, file_scan->file, &items->items[i], &is_wanted, err));
	}
	return is_wanted ? TFEV_END : TFEV_OK;
}

/* Passes over the next record and gives its outline as the span, or gives TFEV_END if the record must be
 * read. */
static enum tfev_status skim(struct tfev_file_scan *file_scan, struct tfev_span *span, struct tfev_error *err)
{
	struct tfev_reader *reader = &file_scan->reader;
	uint64_t begin = reader->position;
	struct tfev_str next;
	size_t size;

	TFEV_TRY(outline_if_unwanted(file_scan, &size, err));
	*span = (struct tfev_span){tfev_buf_str(&file_scan->outline), begin};

	/* If no record follows, this one may be torn, with intact ones inside the length that it claims. */
	tfev_reader_skip_to(reader, begin + size);

	enum tfev_status status =
		begin + size == file_scan->stream.size ? TFEV_OK : tfev_reader_peek(reader, &next, err);

	if (status == TFEV_END)
		tfev_reader_skip_to(reader, begin);
	return status;
}

enum tfev_status tfev_file_scan_read(struct tfev_file_scan *file_scan, uint64_t limit,
                                     struct tfev_chunk *chunk, struct tfev_error *err)
{
	struct tfev_span span;
	enum tfev_status status = skims(file_scan) ? skim(file_scan, &span, err) : TFEV_END;

	if (status == TFEV_END)
		status = tfev_reader_next(&file_scan->reader, limit, &span, err);
	if (status != TFEV_OK)
		span = (struct tfev_span){0};
	TFEV_TRY(tfev_chunk_decode(chunk, span, true, err));
	return status;
}

/* Whether the damage just found means that the user named some other kind of file. */
static bool is_no_event_file(const struct tfev_file_scan *file_scan)
{
	return file_scan->file->named &&
	       !tfev_is_event_file_name(tfev_path_base(tfev_str(file_scan->file->path))) &&
	       tfev_reader_found_nothing(&file_scan->reader);
}

enum tfev_status tfev_file_scan_next(struct tfev_file_scan *file_scan, uint64_t limit,
                                     struct tfev_chunk *chunk, bool *ended, struct tfev_error *err)
{
	enum tfev_status status = tfev_file_scan_read(file_scan, limit, chunk, err);

	*ended = status == TFEV_END;
	if (status != TFEV_CORRUPT && status != TFEV_TRUNCATED)
		return tfev_end_is_ok(status);

	const struct tfev_foreign_format *format = file_scan->reader.damage.format;

	if (is_no_event_file(file_scan) && format)
		return tfev_fail(err, TFEV_INVALID, "%s: byte 0: not an event file: %s; %s", file_scan->file->path,
		                 format->description, format->fix);
	if (is_no_event_file(file_scan))
		return tfev_fail(err, TFEV_INVALID, "%s: byte 0: not an event file: it holds no intact record",
		                 file_scan->file->path);
	return tfev_run_scan_damage(file_scan->run_scan, file_scan->file, &file_scan->reader.damage, err);
}

void tfev_file_scan_close(struct tfev_file_scan *file_scan)
{
	tfev_reader_free(&file_scan->reader);
	tfev_stream_close(&file_scan->stream);
	tfev_buf_free(&file_scan->outline);
	tfev_items_free(&file_scan->outline_items);
	file_scan->file = NULL;
}
