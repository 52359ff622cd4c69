#include "write/run_index.h"

#include "base/file.h"
#include "event/encode.h"
#include "read/scan.h"
#include "write/names.h"

struct survey {
	struct tfev_run_index *index;
	bool file_is_ours;
	uint64_t file_bytes;

	struct tfev_run_index past; /* What an edit stored when it thinned the run, or empty. */
	bool is_digesting;          /* Every item so far has gone into `digest`. */
	uint64_t digest;
	bool has_reached_past_end; /* The run began with what that edit left. */
};

struct series_histories {
	struct tfev_tag_history early,
		late; /* Up to the end of the stored past, if there is one, and after it. */
};

static struct tfev_str name_of(const struct tfev_file *file)
{
	return tfev_path_base(tfev_str(file->path));
}

static uint64_t fingerprint_of(const struct tfev_file *file)
{
	uint64_t facts[] = {file->size, file->inode, tfev_double_bits(file->changed)};

	return tfev_hash(name_of(file), tfev_hash((struct tfev_str){(const char *)facts, sizeof facts}, 0));
}

static enum tfev_status set_last_file(struct tfev_run_index *index, const struct tfev_file *file,
                                      struct tfev_error *err)
{
	if (file->path != index->last_path)
		index->last_path = tfev_arena_copy(&index->tags.arena, tfev_str(file->path));
	index->last_fingerprint = fingerprint_of(file);
	index->last_size = file->size;
	return index->last_path ? TFEV_OK : tfev_no_memory(err);
}

static void add_to_digest(struct survey *survey, const struct tfev_point *point, double value)
{
	const struct tfev_item *item = point->item;
	uint64_t facts[] = {survey->digest, tfev_point_checksum(item->step, value),
	                    tfev_double_bits(item->wall_time)};

	survey->digest =
		tfev_hash(point->series->tag, tfev_hash((struct tfev_str){(const char *)facts, sizeof facts}, 0));
	if (survey->past.fingerprint && survey->digest == survey->past.fingerprint) {
		survey->has_reached_past_end = true;
		survey->is_digesting = false;
	}
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct survey *survey = context;
	struct series_histories *histories = point->series->state;
	const struct tfev_item *item = point->item;
	double value = point->series->kind == TFEV_SCALAR ? tfev_number_real(item->number) : NAN;

	if (item->form == TFEV_FORM_VERSION && survey->file_bytes == 0)
		survey->file_is_ours = tfev_str_is(tfev_item_writer(item), TFEV_WRITER_NAME);
	survey->file_bytes += item->bytes;
	tfev_history_add(survey->has_reached_past_end ? &histories->late : &histories->early, item->step,
	                 item->wall_time, value);
	if (survey->is_digesting)
		add_to_digest(survey, point, value);
	return TFEV_OK;
}

static enum tfev_status end_file(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                 struct tfev_error *err)
{
	struct survey *survey = context;
	struct tfev_run_index *index = survey->index;

	/* The sizes differ for a compressed file, and for a damaged one, which TensorBoard stops reading. */
	index->can_append = survey->file_is_ours && survey->file_bytes == file->size;
	if (!survey->file_is_ours && !tfev_is_own_file_name(name_of(file)))
		index->foreign_change = fmax(index->foreign_change, file->changed);
	survey->file_is_ours = false;
	survey->file_bytes = 0;
	return TFEV_OK;
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct survey *survey = context;

	if (survey->has_reached_past_end) {
		survey->index->tags = survey->past.tags;
		survey->past.tags = (struct tfev_map){0};
	}
	for (size_t i = 0; i < list->count; i++) {
		const struct tfev_series *series = list->items[i];
		const struct series_histories *histories = series->state;

		if (series->kind != series->first_kind || !(TFEV_KIND(series->kind) & TFEV_SUMMARY_KINDS))
			continue;

		struct tfev_tag_history *history = tfev_map_put(&survey->index->tags, series->tag, sizeof *history);

		if (!history)
			return tfev_no_memory(err);
		if (history->count == 0)
			*history = histories->early;
		tfev_history_join(history, &histories->late);
		history->kind = series->kind;
	}
	return TFEV_OK;
}

static enum tfev_status survey_run(struct survey *survey, const struct tfev_run *run, struct tfev_env *env,
                                   struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {
		.point = see_point,
		.end_file = end_file,
		.end_run = end_run,
		.state_size = sizeof(struct series_histories),
	};
	struct tfev_query everything = {0};
	struct tfev_scan scan = {.query = &everything,
	                         .kinds = TFEV_ALL_KINDS,
	                         .visitor = &visitor,
	                         .context = survey,
	                         .env = env,
	                         .quiet = true};

	return tfev_scan_runs(&scan, run, 1, err);
}

static enum tfev_status read_run(struct tfev_run_index *index, const struct tfev_run *run,
                                 const char *directory, struct tfev_env *env, struct tfev_error *err)
{
	struct survey survey = {.index = index};

	TFEV_TRY(tfev_run_index_read_past(&survey.past, directory, err));
	survey.is_digesting = survey.past.fingerprint != 0;

	enum tfev_status status = survey_run(&survey, run, env, err);

	tfev_run_index_free(&survey.past);
	return status;
}

/* A sum, so that a writer can put in its own change without looking at the other files again. */
static uint64_t fingerprint_of_run(const struct tfev_run *run)
{
	uint64_t fingerprint = 0;

	for (size_t i = 0; i < run->file_count; i++)
		fingerprint += fingerprint_of(&run->files[i]);
	return fingerprint;
}

static enum tfev_status list_run(struct tfev_log *log, const char *directory, struct tfev_error *err)
{
	struct tfev_env silent = {0};

	return tfev_log_open_path(
		log, directory, TFEV_LOG_TOP_ONLY | TFEV_LOG_MAY_BE_EMPTY | TFEV_LOG_MAY_BE_ABSENT, &silent, err);
}

static enum tfev_status refresh(struct tfev_run_index *index, const struct tfev_log *log,
                                const char *directory, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_run *run = log->runs.count ? &log->runs.items[0] : NULL;
	uint64_t fingerprint = run ? fingerprint_of_run(run) : 0;

	if (fingerprint == index->fingerprint)
		return TFEV_OK;

	tfev_run_index_free(index);
	if (!run)
		return TFEV_OK;
	if (!tfev_run_index_restore(index, directory, fingerprint))
		TFEV_TRY(read_run(index, run, directory, env, err));
	index->fingerprint = fingerprint;
	index->bytes = log->bytes;
	return set_last_file(index, &run->files[run->file_count - 1], err);
}

enum tfev_status tfev_run_index_refresh(struct tfev_run_index *index, const char *directory,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_log log;
	enum tfev_status status = list_run(&log, directory, err);

	if (status == TFEV_OK)
		status = refresh(index, &log, directory, env, err);
	tfev_log_free(&log);
	return status;
}

enum tfev_status tfev_run_index_keep_past(const struct tfev_run_index *before, const char *directory,
                                          struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_log log;
	struct tfev_run_index after = {0};
	struct survey survey = {.index = &after, .is_digesting = true};
	enum tfev_status status = list_run(&log, directory, err);
	bool has_changed =
		status == TFEV_OK && log.runs.count && fingerprint_of_run(log.runs.items) != before->fingerprint;

	if (has_changed)
		status = survey_run(&survey, log.runs.items, env, err);
	if (has_changed && status == TFEV_OK)
		status = tfev_run_index_write_past(
			&(struct tfev_run_index){before->tags, .fingerprint = survey.digest}, directory, err);
	tfev_run_index_free(&after);
	tfev_log_free(&log);
	return status;
}

enum tfev_status tfev_run_index_wrote(struct tfev_run_index *index, const char *path, struct tfev_error *err)
{
	struct tfev_file file = {.path = path};
	bool is_new = !tfev_str_is(tfev_str(index->last_path), path);
	struct stat info;

	if (stat(path, &info) != 0)
		return tfev_fail_errno(err, "%s", path);
	tfev_file_describe(&file, &info);

	index->fingerprint += fingerprint_of(&file) - (is_new ? 0 : index->last_fingerprint);
	index->bytes += file.size - (is_new ? 0 : index->last_size);
	index->can_append = true;
	index->saved = false;
	return set_last_file(index, &file, err);
}

void tfev_run_index_free(struct tfev_run_index *index)
{
	tfev_map_free(&index->tags);
	*index = (struct tfev_run_index){0};
}
