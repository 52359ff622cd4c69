/* A LOG in another format than that of event files. It is converted into the log's scratch file, where each
 * of its runs is one event file. */
#include <errno.h>

#include "base/clock.h"
#include "base/file.h"
#include "read/search.h"
#include "read/side_file.h"
#include "record/reader.h"
#include "source/array_file.h"
#include "source/convert.h"
#include "tensor/checkpoint.h"

#define SEEKING_BLOCK (64 * TFEV_KIB)

struct converted_log {
	struct tfev_search *search;
	struct tfev_file file; /* What the files of its runs have in common. */
};

static enum tfev_status keep_damages(struct tfev_arena *arena, const struct tfev_converted_run *run,
                                     struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_source_damage *damages = tfev_arena_alloc(arena, run->damage_count, sizeof *damages);

	if (!damages)
		return tfev_no_memory(err);
	for (size_t i = 0; i < run->damage_count; i++) {
		damages[i] = run->damages[i];
		damages[i].path = tfev_arena_copy(arena, tfev_str(damages[i].path));
		if (!damages[i].path)
			return tfev_no_memory(err);
	}
	file->damages = damages;
	file->damage_count = run->damage_count;
	return TFEV_OK;
}

static enum tfev_status could_select(void *context, struct tfev_str name, bool *selects,
                                     struct tfev_error *err)
{
	return tfev_search_could_select(((struct converted_log *)context)->search, name, selects, err);
}

static enum tfev_status add_converted_run(void *context, const struct tfev_converted_run *run,
                                          struct tfev_error *err)
{
	const struct converted_log *converted = context;
	struct tfev_arena *arena = &converted->search->log->arena;
	struct tfev_file file = converted->file;
	struct tfev_str name = run->name;

	file.start = run->start;
	file.size = run->size;
	TFEV_TRY(keep_damages(arena, run, &file, err));
	TFEV_TRY(tfev_arena_keep(arena, &name, err));
	return tfev_search_add_lone_file(converted->search, name, file, err);
}

static enum tfev_status add_omission(void *context, const struct tfev_omission *omission,
                                     struct tfev_error *err)
{
	struct tfev_search *search = ((struct converted_log *)context)->search;

	return tfev_search_meet_omission(search, omission, err);
}

enum tfev_status tfev_search_open_scratch(struct tfev_search *search, struct tfev_error *err)
{
	return search->converted ? TFEV_OK : tfev_log_new_scratch(search->log, &search->converted, err);
}

struct tfev_source_options tfev_search_source_options(const struct tfev_search *search)
{
	bool is_followed = tfev_search_news(search) != NULL;

	return (struct tfev_source_options){.table.may_grow = is_followed,
	                                    .is_log = true,
	                                    .is_followed = is_followed,
	                                    .system_stats = search->query->system_stats};
}

/* A LOG that is followed may be half written, so a failure to read it lasts only until the next look. */
static enum tfev_status await_if_followed(struct tfev_search *search, const char *path,
                                          enum tfev_status status, struct tfev_error *err)
{
	if (!tfev_search_news(search) || (status != TFEV_IO && status != TFEV_INVALID && status != TFEV_CORRUPT))
		return status;

	struct tfev_error failure = *err;
	struct tfev_obstacle obstacle = {path, .cause = strcmp(failure.place, path) == 0 ? failure.cause
	                                                                                 : failure.message};

	return tfev_search_meet_obstacle(search, obstacle, err);
}

enum tfev_status tfev_search_convert(struct tfev_search *search, struct tfev_source *source, double changed,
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
		.news = tfev_search_news(search),
		.wants_run = search->flags & TFEV_LOG_BASELINE ? NULL : could_select,
		.take_omission = add_omission,
		.take_run = add_converted_run,
		.context = &converted,
	};
	enum tfev_status status = tfev_source_convert(source, &conversion, err);

	search->converted->size = conversion.scratch_size;
	if (conversion.news)
		tfev_news_end_reading(conversion.news, status == TFEV_OK);
	return await_if_followed(search, source->name, status, err);
}

/* Whether the file counts as an event file, whatever it holds. */
static bool is_taken_for_events(const struct tfev_search *search, const struct tfev_file *file)
{
	struct tfev_str name = tfev_path_base(tfev_str(file->path));

	if (file->pipe && (search->flags & TFEV_LOG_FOLLOWED))
		return true;
	if (file->size == 0)
		return !tfev_tracker_of_file_name(name);

	/* An overwritten event file keeps its name. But a baseline may be a dump with any name. */
	return tfev_is_event_file_name(name) && !(search->flags & TFEV_LOG_BASELINE);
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

static enum tfev_status refuse_compressed_zip(const struct tfev_source *source, struct tfev_error *err)
{
	const char *program = tfev_stream_compression(&source->text.stream) == TFEV_ZSTD ? "zstd" : "gzip";

	if (tfev_has_checkpoint_name(tfev_str(source->name)))
		return tfev_refuse_checkpoint(source->name, err);
	tfev_error_set(err, "%s: this is a zip file that is compressed again, with %s", source->name, program);
	tfev_error_hint(err, "unpack it with `%s -d`", program);
	return TFEV_INVALID;
}

static enum tfev_status add_source(struct tfev_search *search, struct tfev_source *source,
                                   const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_news *news = tfev_search_news(search);
	size_t runs_before = search->log->runs.count;

	/* What no reader takes is left to the scan, which finds any records in it or says what it is. */
	bool is_left_to_scan = !source->format->read;
	bool has_changed = true;

	if (news && source->format->family == TFEV_FAMILY_TEXT)
		TFEV_TRY(tfev_news_file_changed(news, file->path, file->size, &has_changed, err));
	if (!has_changed)
		return TFEV_OK;
	if (source->format->family == TFEV_FAMILY_TEXT)
		TFEV_TRY(is_damaged_event_file(file, &is_left_to_scan, err));
	if (is_left_to_scan)
		return tfev_search_add_lone_file(search, TFEV_STR(""), *file, err);

	/* Of the files of arrays, only NumPy's have a signature. */
	if (source->format->family == TFEV_FAMILY_ARRAYS && !source->format->signature)
		return tfev_refuse_checkpoint(source->name, err);
	if (source->format->family == TFEV_FAMILY_ARRAYS && source->text.stream.inflater &&
	    tfev_is_zip(tfev_str(source->format->signature)))
		return refuse_compressed_zip(source, err);
	if (source->format->family == TFEV_FAMILY_ARRAYS)
		return tfev_fail(err, TFEV_INVALID, "%s: a file of arrays is no LOG; import it first", source->name);

	TFEV_TRY(tfev_search_convert(search, source, file->changed != 0 ? file->changed : tfev_now(), err));
	if (search->log->runs.count > runs_before || (search->flags & TFEV_LOG_BASELINE) || news)
		return TFEV_OK;
	if (source->format->family == TFEV_FAMILY_TRACKER)
		return tfev_fail(err, TFEV_INVALID, "%s: no %s run, or only deleted ones", source->name,
		                 source->format->tracker.title);
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: not an event file, nor a table or a printed log with numbers in it", source->name);
}

enum tfev_status tfev_search_add_named_file(struct tfev_search *search, const char *path,
                                            const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_source_options options = tfev_search_source_options(search);
	struct tfev_source source = {0};
	struct tfev_stream stream = {0};
	enum tfev_status status = tfev_search_archive(search, file, err);

	if (status != TFEV_END)
		return status;
	if (is_taken_for_events(search, file))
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
	if (status == TFEV_END)
		status = tfev_fail(err, TFEV_IO, "%s: %s", path, strerror(ENOENT));
	return await_if_followed(search, path, status, err);
}
