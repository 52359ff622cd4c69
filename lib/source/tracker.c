#include "source/tracker.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/limits.h"

/* Trackers take any bytes as a name, but TensorBoard loads nothing if a name is not UTF-8. */
static enum tfev_status keep_as_utf8(struct tfev_tracker_run *run, struct tfev_str text,
                                     struct tfev_str *kept, struct tfev_error *err)
{
	struct tfev_buf mended = {0};

	tfev_text_add_utf8(&mended, text);
	return tfev_arena_take(&run->series.arena, &mended, kept, err);
}

enum tfev_status tfev_tracker_run_open(struct tfev_tracker_run *run, struct tfev_str name,
                                       const struct tfev_map *hparams, double start_time,
                                       struct tfev_error *err)
{
	const struct tfev_consumer *consumer = run->consumer;

	TFEV_TRY(keep_as_utf8(run, name, &run->name, err));
	TFEV_TRY(consumer->open_run(consumer->context, run->name, &run->handle, err));
	run->is_wanted = true;
	if (consumer->wants_run)
		TFEV_TRY(consumer->wants_run(consumer->context, run->name, &run->is_wanted, err));
	return hparams->count ? consumer->add_hparams(consumer->context, run->handle, hparams, start_time, err)
	                      : TFEV_OK;
}

enum tfev_status tfev_tracker_run_series(struct tfev_tracker_run *run, struct tfev_str key,
                                         struct tfev_tracker_series **found, struct tfev_error *err)
{
	struct tfev_tracker_series *series = *found = tfev_map_put(&run->series, key, sizeof *series);

	if (!series)
		return tfev_no_memory(err);
	if (series->tag.data)
		return TFEV_OK;
	TFEV_TRY(keep_as_utf8(run, key, &series->tag, err));

	bool can_be_tag = series->tag.size > 0 && series->tag.size <= TFEV_MAX_TAG;
	const char *cause =
		key.size ? "a metric whose name is past the limit for a tag" : "a metric whose name is empty";

	series->is_wanted = can_be_tag && tfev_table_wants(&run->source->options->table, series->tag);
	if (can_be_tag)
		return TFEV_OK;
	tfev_remark(run->source->env, TFEV_WARNING, "%s: left out of %s: %s", run->source->name, run->name.data,
	            cause);
	return tfev_tracker_run_omit(run, series->tag, cause, false, err);
}

enum tfev_status tfev_tracker_series_open(const struct tfev_tracker_run *run,
                                          struct tfev_tracker_series *series, enum tfev_kind kind,
                                          struct tfev_error *err)
{
	if (series->handle)
		return TFEV_OK;
	series->kind = kind;

	enum tfev_status status = run->consumer->open_series(run->consumer->context, run->handle, series->tag,
	                                                     kind, &series->handle, err);

	return status == TFEV_INVALID ? tfev_locate(err, status, "%s: run %s", run->source->name, run->name.data)
	                              : status;
}

enum tfev_status tfev_tracker_run_damage(const struct tfev_tracker_run *run, const char *path,
                                         struct tfev_damage damage, struct tfev_error *err)
{
	return run->consumer->add_damage(run->consumer->context, run->handle,
	                                 &(struct tfev_source_damage){path, damage}, err);
}

enum tfev_status tfev_tracker_run_omit(const struct tfev_tracker_run *run, struct tfev_str tag,
                                       const char *cause, bool is_gap_or_nan, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = run->consumer;
	struct tfev_omission omission = {run->source->name, run->name, tag, cause, is_gap_or_nan};

	return consumer->add_omission ? consumer->add_omission(consumer->context, &omission, err) : TFEV_OK;
}

void tfev_tracker_run_free(struct tfev_tracker_run *run)
{
	tfev_map_free(&run->series);
}

enum tfev_status tfev_tracker_find_news(const struct tfev_consumer *consumer, const char *path,
                                        uint64_t size_limit, bool *is_new, struct tfev_error *err)
{
	bool is_wanted = true;

	if (consumer->wants_file)
		TFEV_TRY(consumer->wants_file(consumer->context, path, size_limit, &is_wanted, err));
	*is_new |= is_wanted;
	return TFEV_OK;
}

size_t tfev_tracker_search_files(const struct tfev_source *source, const char *path)
{
	size_t low = 0;

	for (size_t high = source->file_count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(source->files[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct tfev_tracker_file *tfev_tracker_find_file(const struct tfev_source *source, const char *path)
{
	size_t index = tfev_tracker_search_files(source, path);

	return index < source->file_count && strcmp(source->files[index].path, path) == 0 ? &source->files[index]
	                                                                                  : NULL;
}

static void borrow_from_holder(const struct tfev_tracker_file *file, struct tfev_stream *stream)
{
	tfev_stream_borrow(stream, file->holder->fd, file->holder->start + file->start, file->size, file->path);
}

enum tfev_status tfev_tracker_companion_open(const struct tfev_source *source, bool is_in_archive,
                                             const char *path, struct tfev_stream *stream,
                                             struct tfev_error *err)
{
	struct stat info;

	*stream = (struct tfev_stream){0};
	if (is_in_archive) {
		const struct tfev_tracker_file *file = tfev_tracker_find_file(source, path);

		if (!file || file->is_directory)
			return TFEV_END;
		borrow_from_holder(file, stream);
		return TFEV_OK;
	}
	if (stat(path, &info) != 0)
		return errno == ENOENT || errno == ENOTDIR ? TFEV_END : tfev_fail_errno(err, "%s", path);
	return S_ISREG(info.st_mode) ? tfev_stream_open(stream, path, err) : TFEV_END;
}

enum tfev_status tfev_tracker_file_open(const struct tfev_tracker_file *file, struct tfev_stream *stream,
                                        struct tfev_error *err)
{
	if (file->holder) {
		borrow_from_holder(file, stream);
	} else {
		TFEV_TRY(tfev_stream_open(stream, file->path, err));
		stream->seekable = true;
		stream->size = TFEV_MIN(stream->size, file->size);
	}
	return tfev_stream_inflate_if_compressed(stream, err);
}
