/* W&B's runs as a source. A run that was resumed has several files, its segments, which share its ID.
 *
 * The start of each file tells its run and its place in that. The run's segments are then read twice: for the
 * name and the config, which any record may change, and for the points. */
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "base/limits.h"
#include "source/tracker.h"
#include "source/wandb_names.h"
#include "tracker/wandb_file.h"
#include "tracker/wandb_row.h"
#include "tracker/wandb_setup.h"

#define STATS_PREFIX "system/"
#define MISFITS "histograms with bad bins, or values of another kind than their tag's first"

struct segment {
	const struct tfev_tracker_file *file;
	struct tfev_str id;
	struct tfev_optional_number time; /* That of its first row, or else of its start. */
	bool is_copy;                     /* Another segment holds all that this one does. */
};

/* How often something happened in a run, and to which tag first. */
struct occurrences {
	uint64_t count;
	struct tfev_str tag;
};

/* What lasts for one run. */
struct run {
	struct tfev_tracker_run out;
	struct tfev_wandb_setup setup;
	int64_t next_step; /* For a row without a step. */
	double time;       /* For a row without a time. */
	struct occurrences nulls;
	struct tfev_map other_keys; /* Those that have held something that is no metric. */
};

struct reader {
	const struct tfev_source *source;
	const struct tfev_consumer *consumer;
	TFEV_VEC(struct segment) segments;
	struct tfev_arena arena;

	struct run run;
	struct tfev_wandb_row row;
	TFEV_VEC(void *) series; /* The series of the current row's scalars. */
	TFEV_VEC(struct tfev_number) numbers;
	struct tfev_buf text;
};

/* Gives TFEV_CORRUPT if the record cannot be decoded, and TFEV_END if no more are wanted. */
typedef enum tfev_status record_fn(struct reader *reader, struct tfev_str record, struct tfev_error *err);

/* One reading of a segment. */
struct pass {
	record_fn *take;
	bool (*is_wanted)(struct tfev_str record); /* As in tfev_wandb_file. */
	bool tells_damage;
};

static enum tfev_status take_next_record(struct reader *reader, struct tfev_wandb_file *file, record_fn *take,
                                         struct tfev_error *err)
{
	struct tfev_str record;

	TFEV_TRY(tfev_wandb_file_next(file, &record, err));

	enum tfev_status status = take(reader, record, err);

	if (status != TFEV_CORRUPT)
		return status;
	file->damage = (struct tfev_damage){file->record_begin, file->position,
	                                    .cause = "a record has its checksum, but cannot be decoded"};
	return TFEV_CORRUPT;
}

static enum tfev_status each_record(struct reader *reader, const struct segment *segment, struct pass pass,
                                    struct tfev_error *err)
{
	struct tfev_stream stream;
	struct tfev_wandb_file file = {.stream = &stream, .is_wanted = pass.is_wanted};
	enum tfev_status status = tfev_tracker_file_open(segment->file, &stream, err);

	while (status == TFEV_OK) {
		status = take_next_record(reader, &file, pass.take, err);
		if (status == TFEV_CORRUPT || status == TFEV_TRUNCATED)
			status = pass.tells_damage
			             ? tfev_tracker_run_damage(&reader->run.out, segment->file->path, file.damage, err)
			             : TFEV_OK;
	}
	tfev_wandb_file_free(&file);
	tfev_stream_close(&stream);
	return tfev_end_is_ok(status);
}

/* A record that cannot be decoded is damage. */
static enum tfev_status invalid_is_damage(enum tfev_status status)
{
	return status == TFEV_INVALID ? TFEV_CORRUPT : status;
}

static enum tfev_status see_setup(struct reader *reader, struct tfev_str record, struct tfev_error *err)
{
	return invalid_is_damage(tfev_wandb_setup_see(&reader->run.setup, record, err));
}

static enum tfev_status see_start(struct reader *reader, struct tfev_str record, struct tfev_error *err)
{
	TFEV_TRY(see_setup(reader, record, err));
	TFEV_TRY(invalid_is_damage(tfev_wandb_row_decode(&reader->row, record, err)));
	return reader->row.kind == TFEV_WANDB_HISTORY ? TFEV_END : TFEV_OK;
}

static enum tfev_status add_segment(struct reader *reader, const struct tfev_tracker_file *file,
                                    struct tfev_error *err)
{
	const struct tfev_wandb_setup *setup = &reader->run.setup;
	struct segment segment = {.file = file};

	tfev_wandb_setup_free(&reader->run.setup);
	reader->row.kind = TFEV_WANDB_OTHER;
	TFEV_TRY(each_record(reader, &segment, (struct pass){.take = see_start}, err));

	bool has_row_time = reader->row.kind == TFEV_WANDB_HISTORY && reader->row.time.given;

	segment.time = has_row_time ? reader->row.time : setup->start_time;
	segment.id = setup->id.size ? tfev_buf_str(&setup->id) : tfev_wandb_id_in_name(file->path);
	TFEV_TRY(tfev_arena_keep(&reader->arena, &segment.id, err));
	return TFEV_APPEND(reader->segments, segment, err);
}

/* By run, and then by time. The names of the directories have the time too, but the local one. */
static int compare_segments(const void *left, const void *right)
{
	const struct segment *a = left;
	const struct segment *b = right;
	int order = tfev_str_compare(a->id, b->id);

	if (order == 0)
		order = TFEV_ORDER(tfev_number_or(a->time, INFINITY), tfev_number_or(b->time, INFINITY));
	return order ? order : strcmp(a->file->path, b->file->path);
}

static enum tfev_status is_start_of(const struct tfev_tracker_file *start,
                                    const struct tfev_tracker_file *whole, bool *is_start,
                                    struct tfev_error *err)
{
	struct tfev_stream first, second = {0};
	enum tfev_status status = tfev_tracker_file_open(start, &first, err);

	if (status == TFEV_OK)
		status = tfev_tracker_file_open(whole, &second, err);
	if (status == TFEV_OK)
		status = tfev_stream_is_start_of(&first, &second, is_start, err);
	tfev_stream_close(&first);
	tfev_stream_close(&second);
	return status;
}

/* The directory "latest-run" is a link to a run, or a copy of it that may be older. Of two files that are the
 * same, the last is kept, as "latest-run" sorts before W&B's other directories. */
static enum tfev_status find_copies(struct segment *segments, size_t count, struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count && !segments[i].is_copy; j++)
			if (i != j && !segments[j].is_copy)
				TFEV_TRY(is_start_of(segments[i].file, segments[j].file, &segments[i].is_copy, err));
	return TFEV_OK;
}

static void count_occurrences(struct occurrences *occurrences, const struct tfev_tracker_series *series,
                              uint64_t count)
{
	if (occurrences->count == 0)
		occurrences->tag = series->tag;
	occurrences->count += count;
}

/* The client writes null for None, but also for a NaN that NumPy holds as a float32. A series with gaps for
 * None has one at its start as a rule, and a series that diverges begins with a number. */
static bool null_is_nan(const struct tfev_tracker_series *series)
{
	return series->handle && series->gaps == 0 && series->kind == TFEV_SCALAR;
}

/* Sets *series to NULL if the value is to be left out. */
static enum tfev_status find_series(struct run *run, struct tfev_str key,
                                    const struct tfev_wandb_value *value, struct tfev_tracker_series **series,
                                    struct tfev_error *err)
{
	enum tfev_kind kind = value->type == TFEV_WANDB_HISTOGRAM ? TFEV_HISTOGRAM : TFEV_SCALAR;
	struct tfev_tracker_series *found;

	*series = NULL;
	if (value->type == TFEV_WANDB_NO_METRIC)
		return tfev_map_put(&run->other_keys, key, 1) ? TFEV_OK : tfev_no_memory(err);
	TFEV_TRY(tfev_tracker_run_series(&run->out, key, &found, err));
	if (!found->is_wanted)
		return TFEV_OK;
	if (value->type == TFEV_WANDB_NULL && !null_is_nan(found)) {
		found->gaps++;
		return TFEV_OK;
	}
	if (value->type == TFEV_WANDB_BAD_HISTOGRAM || (found->handle && found->kind != kind)) {
		found->misfits++;
		return TFEV_OK;
	}
	if (value->type == TFEV_WANDB_NULL)
		count_occurrences(&run->nulls, found, 1);
	*series = found;
	return tfev_tracker_series_open(&run->out, found, kind, err);
}

static enum tfev_status give_history(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = reader->consumer;
	const struct tfev_wandb_row *row = &reader->row;
	struct run *run = &reader->run;
	int64_t step = row->step.given ? row->step.value : run->next_step;
	size_t count = 0;

	run->next_step = step + (step < INT64_MAX);
	run->time = tfev_number_or(row->time, run->time);
	TFEV_TRY(TFEV_RESERVE(reader->series, row->values.count, err));
	TFEV_TRY(TFEV_RESERVE(reader->numbers, row->values.count, err));

	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_wandb_value *value = &row->values.items[i];
		struct tfev_tracker_series *series;

		TFEV_TRY(find_series(run, value->tag, value, &series, err));
		if (series && series->kind == TFEV_HISTOGRAM) {
			TFEV_TRY(consumer->add_histogram(consumer->context, series->handle, step, run->time,
			                                 value->histogram, err));
		} else if (series) {
			reader->series.items[count] = series->handle;
			reader->numbers.items[count++] =
				tfev_double(value->type == TFEV_WANDB_NULL ? NAN : value->number);
		}
	}

	struct tfev_block block = {reader->series.items, count, {1, &step, &run->time, reader->numbers.items}};

	return count ? consumer->add_block(consumer->context, &block, err) : TFEV_OK;
}

/* System statistics have no step, so each counts its own samples. */
static enum tfev_status give_stats(struct reader *reader, struct tfev_error *err)
{
	double time = tfev_number_or(reader->row.time, reader->run.time);

	for (size_t i = 0; i < reader->row.values.count; i++) {
		const struct tfev_wandb_value *value = &reader->row.values.items[i];
		struct tfev_number number = tfev_double(value->number);
		struct tfev_tracker_series *series = NULL;

		reader->text.size = 0;
		tfev_buf_text(&reader->text, STATS_PREFIX);
		tfev_buf_add(&reader->text, value->tag);
		TFEV_TRY(tfev_buf_status(&reader->text, err));
		if (value->type == TFEV_WANDB_NUMBER)
			TFEV_TRY(find_series(&reader->run, tfev_buf_str(&reader->text), value, &series, err));
		if (!series)
			continue;

		int64_t step = series->number++;
		struct tfev_block block = {&series->handle, 1, {1, &step, &time, &number}};

		TFEV_TRY(reader->consumer->add_block(reader->consumer->context, &block, err));
	}
	return TFEV_OK;
}

/* Goes through the setup again, so that this pass meets all the damage. */
static enum tfev_status give_points(struct reader *reader, struct tfev_str record, struct tfev_error *err)
{
	TFEV_TRY(invalid_is_damage(tfev_wandb_row_decode(&reader->row, record, err)));
	if (reader->row.kind == TFEV_WANDB_HISTORY)
		return give_history(reader, err);
	if (reader->row.kind == TFEV_WANDB_STATS)
		return reader->source->options->system_stats ? give_stats(reader, err) : TFEV_OK;
	return see_setup(reader, record, err);
}

static enum tfev_status open_run(struct reader *reader, struct tfev_str id, struct tfev_error *err)
{
	struct run *run = &reader->run;
	struct tfev_buf *name = &reader->text;
	struct tfev_map hparams = {0};

	name->size = 0;
	tfev_buf_join(name, &run->setup.name);
	tfev_buf_text(name, name->size ? "-" : "");
	tfev_buf_add(name, id);
	TFEV_TRY(tfev_buf_status(name, err));
	run->time = tfev_number_or(run->setup.start_time, NAN);

	enum tfev_status status = tfev_wandb_setup_hparams(&run->setup, &hparams, err);

	if (status == TFEV_OK)
		status = tfev_tracker_run_open(&run->out, tfev_buf_str(name), &hparams, run->time, err);
	tfev_map_free(&hparams);
	return status;
}

/* A key that has held text or pictures, and never a number, is no metric: its nulls stand for None. */
static bool gaps_may_be_nans(const struct run *run, struct tfev_str key,
                             const struct tfev_tracker_series *series)
{
	return series->gaps &&
	       (series->handle ? series->kind == TFEV_SCALAR : !tfev_map_find(&run->other_keys, key));
}

/* `is_gap_or_nan` is as for tfev_tracker_run_omit. */
static enum tfev_status omit(const struct run *run, const struct tfev_tracker_series *series,
                             bool is_gap_or_nan, struct occurrences *total, struct tfev_error *err)
{
	uint64_t count = is_gap_or_nan ? series->gaps : series->misfits;
	char cause[200];

	count_occurrences(total, series, count);
	(void)snprintf(cause, sizeof cause,
	               is_gap_or_nan ? "%" PRIu64 " null%s, which W&B stores both for None and for a float32 NaN"
	                             : "%" PRIu64 " value%s left out: " MISFITS,
	               count, tfev_plural(count));
	return tfev_tracker_run_omit(&run->out, series->tag, cause, is_gap_or_nan, err);
}

static enum tfev_status remark_on_run(const struct run *run, struct tfev_env *env, struct tfev_error *err)
{
	struct occurrences gaps = {0}, misfits = {0};

	for (size_t i = 0; i < run->out.series.count; i++) {
		const struct tfev_tracker_series *series = run->out.series.items[i].value;

		if (gaps_may_be_nans(run, run->out.series.items[i].key, series))
			TFEV_TRY(omit(run, series, true, &gaps, err));
		if (series->misfits)
			TFEV_TRY(omit(run, series, false, &misfits, err));
	}
	if (run->nulls.count)
		tfev_note(
			env, "%s: %" PRIu64 " null%s read as NaN, first in \"%.*s\"; W&B stores a float32 NaN as null",
			run->out.name.data, run->nulls.count, tfev_plural(run->nulls.count), TFEV_FMT(run->nulls.tag));
	if (gaps.count)
		tfev_note(env,
		          "%s: %" PRIu64 " null%s left out, first in \"%.*s\", which begins with a null; W&B stores "
		          "both None and a float32 NaN as null",
		          run->out.name.data, gaps.count, tfev_plural(gaps.count), TFEV_FMT(gaps.tag));
	if (misfits.count)
		tfev_remark(env, TFEV_WARNING, "%s: %" PRIu64 " value%s left out, first in \"%.*s\": " MISFITS,
		            run->out.name.data, misfits.count, tfev_plural(misfits.count), TFEV_FMT(misfits.tag));
	return TFEV_OK;
}

static void free_run(struct run *run)
{
	tfev_tracker_run_free(&run->out);
	tfev_wandb_setup_free(&run->setup);
	tfev_map_free(&run->other_keys);
}

static enum tfev_status read_run(struct reader *reader, struct segment *segments, size_t count,
                                 struct tfev_error *err)
{
	bool has_news = false;

	for (size_t i = 0; i < count; i++)
		TFEV_TRY(tfev_tracker_find_news(reader->consumer, segments[i].file->path, segments[i].file->size,
		                                &has_news, err));
	if (!has_news)
		return TFEV_OK;

	free_run(&reader->run);
	reader->run = (struct run){.out = {.source = reader->source, .consumer = reader->consumer}};
	TFEV_TRY(find_copies(segments, count, err));
	for (size_t i = 0; i < count; i++)
		if (!segments[i].is_copy)
			TFEV_TRY(each_record(reader, &segments[i],
			                     (struct pass){see_setup, .is_wanted = tfev_wandb_is_about_setup}, err));
	TFEV_TRY(open_run(reader, segments->id, err));
	for (size_t i = 0; i < count && reader->run.out.is_wanted; i++)
		if (!segments[i].is_copy)
			TFEV_TRY(
				each_record(reader, &segments[i], (struct pass){give_points, .tells_damage = true}, err));
	return remark_on_run(&reader->run, reader->source->env, err);
}

static enum tfev_status require_file_in(const struct reader *reader, const char *directory,
                                        struct tfev_error *err)
{
	const struct tfev_source *source = reader->source;
	const struct tfev_consumer *consumer = reader->consumer;
	struct tfev_omission omission = {directory, .cause = "the folder of a W&B run has no .wandb file"};
	char prefix[PATH_MAX];

	TFEV_TRY(tfev_path_format(prefix, err, "%s/", directory));

	size_t next = tfev_tracker_search_files(source, prefix);

	if (next < source->file_count && tfev_str_starts(tfev_str(source->files[next].path), prefix))
		return TFEV_OK;
	if (consumer->add_omission)
		return consumer->add_omission(consumer->context, &omission, err);
	tfev_remark(source->env, TFEV_WARNING, "%s: skipped: %s", directory, omission.cause);
	return TFEV_OK;
}

static enum tfev_status read_runs(struct reader *reader, struct tfev_error *err)
{
	for (size_t i = 0; i < reader->source->file_count; i++) {
		const struct tfev_tracker_file *file = &reader->source->files[i];

		TFEV_TRY(file->is_directory ? require_file_in(reader, file->path, err)
		                            : add_segment(reader, file, err));
	}
	TFEV_SORT(reader->segments, compare_segments);

	struct segment *segments = reader->segments.items;

	for (size_t first = 0, end = 1; first < reader->segments.count; first = end++) {
		while (end < reader->segments.count && tfev_str_equal(segments[end].id, segments[first].id))
			end++;
		TFEV_TRY(read_run(reader, &segments[first], end - first, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_read_wandb(struct tfev_source *source, const struct tfev_consumer *consumer,
                                 struct tfev_error *err)
{
	struct reader reader = {.source = source, .consumer = consumer};
	enum tfev_status status = read_runs(&reader, err);

	free_run(&reader.run);
	tfev_wandb_row_free(&reader.row);
	free(reader.segments.items);
	free(reader.series.items);
	free(reader.numbers.items);
	tfev_buf_free(&reader.text);
	tfev_arena_free(&reader.arena);
	return status;
}
