/* A LOG in another format than that of event files. It is converted into the log's scratch file, where each
 * of its runs is one event file. */
#include <errno.h>

#include "base/clock.h"
#include "base/file.h"
#include "read/search.h"
#include "read/side_file.h"
#include "record/reader.h"
#include "source/convert.h"

#define SEEKING_BLOCK (64 * TFEV_KIB)

struct converted_log {
	struct tfev_search *search;
	struct tfev_file file; /* What the files of its runs have in common. */
};

static enum tfev_status add_converted_run(void *context, const struct tfev_converted_run *run,
                                          struct tfev_error *err)
{
	const struct converted_log *converted = context;
	struct tfev_file file = converted->file;
	struct tfev_str name = run->name;

	file.start = run->start;
	file.size = run->size;
	TFEV_TRY(tfev_arena_keep(&converted->search->log->arena, &name, err));
	return tfev_search_add_lone_file(converted->search, name, file, err);
}

enum tfev_status tfev_search_open_scratch(struct tfev_search *search, struct tfev_error *err)
{
	return search->converted ? TFEV_OK : tfev_log_new_scratch(search->log, &search->converted, err);
}

static enum tfev_status convert(struct tfev_search *search, struct tfev_source *source, double changed,
                                struct tfev_error *err)
{
	TFEV_TRY(tfev_search_open_scratch(search, err));

	struct converted_log converted = {search,
	                                  {.path = source->name,
	                                   .changed = changed,
	                                   .named = true,
	                                   .converted = true,
	                                   .pipe = search->converted}};
	struct tfev_conversion conversion = {
		.scratch = search->converted->fd,
		.scratch_size = search->converted->size,
		.default_time = search->flags & TFEV_LOG_BASELINE ? NAN : changed,
		.narrows = search->flags & TFEV_LOG_FOR_COPYING,
		.take_run = add_converted_run,
		.context = &converted,
	};
	enum tfev_status status = tfev_source_convert(source, &conversion, err);

	search->converted->size = conversion.scratch_size;
	return status;
}

/* An overwritten event file keeps its name. But a baseline may be a dump with any name. */
static bool has_event_file_name(const struct tfev_search *search, const struct tfev_file *file)
{
	return !(search->flags & TFEV_LOG_BASELINE) &&
	       tfev_is_event_file_name(tfev_path_base(tfev_str(file->path)));
}

/* Whether text is only the start of a damaged event file, or stands for a file that is absent. */
static enum tfev_status is_damaged_event_file(const struct tfev_file *file, bool *is_damaged,
                                              struct tfev_error *err)
{
	struct tfev_stream stream = {0};
	struct tfev_reader reader = {0};
	struct tfev_span span;
	enum tfev_status status = tfev_file_open(file, &stream, err);

	if (status == TFEV_OK)
		status = tfev_reader_start(&reader, &stream, SEEKING_BLOCK, err);
	if (status == TFEV_OK)
		status = tfev_reader_next(&reader, 0, &span, err);

	bool found_damage = status == TFEV_CORRUPT || status == TFEV_TRUNCATED;

	*is_damaged = status == TFEV_CORRUPT && (reader.damage.format || !tfev_reader_found_nothing(&reader));
	tfev_reader_free(&reader);
	tfev_stream_close(&stream);
	return found_damage ? TFEV_OK : status;
}

static enum tfev_status add_source(struct tfev_search *search, struct tfev_source *source,
                                   const struct tfev_file *file, struct tfev_error *err)
{
	size_t runs_before = search->log->runs.count;

	/* What no reader takes is left to the scan, which finds any records in it or says what it is. */
	bool is_left_to_scan = !source->format->read;

	if (source->format->family == TFEV_FAMILY_TEXT)
		TFEV_TRY(is_damaged_event_file(file, &is_left_to_scan, err));
	if (is_left_to_scan)
		return tfev_search_add_lone_file(search, TFEV_STR(""), *file, err);
	if (source->format->family == TFEV_FAMILY_ARRAYS)
		return tfev_fail(err, TFEV_INVALID, "%s: a file of arrays is no LOG; import it first", source->name);

	TFEV_TRY(convert(search, source, file->changed != 0 ? file->changed : tfev_now(), err));
	if (search->log->runs.count > runs_before || (search->flags & TFEV_LOG_BASELINE))
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: not an event file, nor a table or a printed log with numbers in it", source->name);
}

enum tfev_status tfev_search_add_named_file(struct tfev_search *search, const char *path,
                                            const struct tfev_file *file, struct tfev_error *err)
{
	static const struct tfev_source_options options = {.is_log = true};
	struct tfev_source source = {0};
	struct tfev_stream stream = {0};
	enum tfev_status status = tfev_search_archive(search, file, err);

	if (status != TFEV_END)
		return status;
	if (file->size == 0 || has_event_file_name(search, file) || (search->flags & TFEV_LOG_FOLLOWED))
		return tfev_search_add_lone_file(search, TFEV_STR(""), *file, err);

	status = tfev_file_open(file, &stream, err);
	stream.path = path;
	if (status == TFEV_OK)
		status = tfev_source_adopt(&source, &stream, &options, search->env, err);

	/* The scan reports compressed data that is broken as damage. */
	if (status == TFEV_CORRUPT)
		status = tfev_search_add_lone_file(search, TFEV_STR(""), *file, err);
	else if (status == TFEV_OK)
		status = add_source(search, &source, file, err);
	tfev_stream_close(&stream);
	tfev_source_close(&source);
	return status == TFEV_END ? tfev_fail(err, TFEV_IO, "%s: %s", path, strerror(ENOENT)) : status;
}
