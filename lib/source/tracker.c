#include "source/tracker.h"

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

	if (!can_be_tag)
		tfev_remark(run->source->env, TFEV_WARNING, "%s: left out of %s: a metric whose name is %s",
		            run->source->name, run->name.data, key.size ? "past the limit for a tag" : "empty");
	series->is_wanted = can_be_tag && tfev_table_wants(&run->source->options->table, series->tag);
	return TFEV_OK;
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

enum tfev_status tfev_tracker_file_open(const struct tfev_tracker_file *file, struct tfev_stream *stream,
                                        struct tfev_error *err)
{
	if (file->holder) {
		tfev_stream_borrow(stream, file->holder->fd, file->holder->start + file->start, file->size,
		                   file->path);
		return TFEV_OK;
	}
	TFEV_TRY(tfev_stream_open(stream, file->path, err));
	stream->seekable = true;
	stream->size = TFEV_MIN(stream->size, file->size);
	return TFEV_OK;
}
