/* Threads measure different arrays at once, and the results are written in the order of the file. */
#include "ingest/summarize.h"

#include <inttypes.h>

#include "base/pipeline.h"
#include "ingest/summarizer.h"

#define ELEMENTS_PER_THREAD 100000

struct job {
	const struct tfev_task *task;
	struct tfev_measures measures;
};

static enum tfev_kind kind_of(enum tfev_statistic statistic)
{
	if (statistic == TFEV_STAT_HISTOGRAM)
		return TFEV_HISTOGRAM;
	return statistic == TFEV_STAT_MONTAGE ? TFEV_IMAGE : TFEV_SCALAR;
}

static enum tfev_status plan_task(struct tfev_summarizer *summarizer, const struct tfev_subject *subject,
                                  struct tfev_error *err)
{
	struct tfev_task task = {.subject = subject};
	struct tfev_str key = subject->member->key.size ? subject->member->key : subject->name;

	TFEV_TRY(tfev_recipe_order(&summarizer->recipe, subject, &task.order, err));
	for (enum tfev_statistic statistic = 0; statistic < TFEV_STATISTIC_COUNT; statistic++) {
		if (task.order.statistics >> statistic & 1) {
			tfev_recipe_tag(&summarizer->recipe, subject->name, &task.order, 1U << statistic,
			                tfev_statistic_names[statistic], &summarizer->tag);
			TFEV_TRY(tfev_claim(&summarizer->claims, key, &summarizer->tag, kind_of(statistic),
			                    &task.tag_writers[statistic], err));
		}
	}
	if (!task.order.statistics && !(summarizer->options->inspector && tfev_view_count(&subject->view)))
		return TFEV_OK;
	summarizer->elements += tfev_view_count(&subject->view);
	return TFEV_APPEND(summarizer->tasks, task, err);
}

enum tfev_status tfev_summarizer_plan(struct tfev_summarizer *summarizer,
                                      const struct tfev_snapshot *snapshot, struct tfev_error *err)
{
	summarizer->tasks.count = summarizer->next_task = 0;
	summarizer->elements = summarizer->elements_done = 0;
	summarizer->time = tfev_writer_time(summarizer->writer);
	tfev_claims_begin(&summarizer->claims, snapshot);
	for (size_t i = 0; i < snapshot->subjects.count; i++)
		TFEV_TRY(plan_task(summarizer, &snapshot->subjects.items[i], err));
	return TFEV_OK;
}

static enum tfev_status write_statistic(struct tfev_summarizer *summarizer,
                                        struct tfev_tag_writer *tag_writer, enum tfev_statistic statistic,
                                        const struct tfev_measures *measures, struct tfev_error *err)
{
	const struct tfev_canvas *montage = &measures->montage;
	struct tfev_buf *values;

	if (kind_of(statistic) == TFEV_SCALAR)
		return tfev_tag_writer_scalar(tag_writer, summarizer->step, summarizer->time,
		                              statistic == TFEV_STAT_BATCH_VAR
		                                  ? measures->batch_variance
		                                  : tfev_statistic_of(&measures->stats, statistic),
		                              err);
	if (statistic == TFEV_STAT_HISTOGRAM && measures->stats.count == 0)
		return TFEV_OK;

	TFEV_TRY(tfev_tag_writer_value(tag_writer, summarizer->step, summarizer->time, &values, err));
	if (values && statistic == TFEV_STAT_HISTOGRAM)
		tfev_encode_histogram(values, tag_writer->tag, &measures->histogram);
	else if (values)
		tfev_encode_image(values, tag_writer->tag,
		                  &(struct tfev_image){(int64_t)montage->width, (int64_t)montage->height,
		                                       (int64_t)montage->channels, tfev_buf_str(&measures->png)});
	return TFEV_OK;
}

enum tfev_status tfev_summarizer_write(struct tfev_summarizer *summarizer, const struct tfev_task *task,
                                       const struct tfev_measures *measures, struct tfev_error *err)
{
	const struct tfev_subject *subject = task->subject;
	uint64_t nonfinite = tfev_moments_nonfinite(&measures->stats);

	if (task->tag_writers[TFEV_STAT_HISTOGRAM] && nonfinite && !summarizer->options->inspector)
		tfev_note(summarizer->writer->env,
		          "%s: \"%.*s\": %" PRIu64 " NaN or infinite value%s left out of the histogram%s",
		          subject->member->archive->name, TFEV_FMT(subject->name), nonfinite, tfev_plural(nonfinite),
		          measures->stats.count ? "" : ", which leaves none to write");
	for (enum tfev_statistic statistic = 0; statistic < TFEV_STATISTIC_COUNT; statistic++)
		if (task->tag_writers[statistic])
			TFEV_TRY(write_statistic(summarizer, task->tag_writers[statistic], statistic, measures, err));

	summarizer->elements_done += tfev_view_count(&subject->view);
	tfev_progress(summarizer->writer->env, summarizer->elements_done, summarizer->elements);
	return TFEV_OK;
}

static enum tfev_status take_task(void *shared, void *job, struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = shared;

	if (summarizer->next_task == summarizer->tasks.count)
		return TFEV_END;
	((struct job *)job)->task = &summarizer->tasks.items[summarizer->next_task++];
	return TFEV_OK;
}

static enum tfev_status measure_task(void *shared, void *job, struct tfev_error *err)
{
	const struct tfev_summarizer *summarizer = shared;
	struct job *work = job;

	return tfev_measure(work->task->subject, work->task->order.statistics, &summarizer->buckets,
	                    summarizer->options->inspector != NULL, &work->measures, err);
}

static enum tfev_status write_task(void *shared, void *job, struct tfev_error *err)
{
	const struct tfev_summarize_options *options = ((struct tfev_summarizer *)shared)->options;
	const struct job *work = job;

	if (options->inspector)
		TFEV_TRY(
			options->inspector(options->inspector_context, work->task->subject, &work->measures.stats, err));
	return tfev_summarizer_write(shared, work->task, &work->measures, err);
}

static void release_job(void *job)
{
	tfev_measures_free(&((struct job *)job)->measures);
}

static enum tfev_status drop_old_tasks(struct tfev_summarizer *summarizer, struct tfev_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < summarizer->tasks.count; i++) {
		const struct tfev_task *task = &summarizer->tasks.items[i];
		bool is_old;

		TFEV_TRY(tfev_skip_if_old(task->tag_writers, TFEV_STATISTIC_COUNT, summarizer->step, &is_old, err));
		if (is_old)
			summarizer->elements -= tfev_view_count(&task->subject->view);
		else
			summarizer->tasks.items[kept++] = *task;
	}
	summarizer->tasks.count = kept;
	return TFEV_OK;
}

static enum tfev_status summarize_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                           struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = context;

	TFEV_TRY(tfev_summarizer_plan(summarizer, snapshot, err));
	TFEV_TRY(tfev_claims_step(&summarizer->claims, &summarizer->step, err));
	if (!summarizer->options->inspector)
		TFEV_TRY(drop_old_tasks(summarizer, err));

	struct tfev_pipeline pipeline = {
		.stages = {{take_task, .ordered = true},
	               {measure_task, .ordered = false},
	               {write_task, .ordered = true}},
		.shared = summarizer,
		.threads = (size_t)TFEV_MIN(TFEV_MIN(summarizer->writer->env->threads, summarizer->tasks.count),
	                                summarizer->elements / ELEMENTS_PER_THREAD),
		.job_size = sizeof(struct job),
		.release = release_job,
	};

	return tfev_pipeline_run(&pipeline, err);
}

static enum tfev_status summarize(struct tfev_summarizer *summarizer, const struct tfev_words *paths,
                                  struct tfev_error *err)
{
	const struct tfev_summarize_options *options = summarizer->options;
	struct tfev_writer *writer = summarizer->writer;

	tfev_notes_start(&summarizer->notes, writer->env);
	TFEV_TRY(tfev_recipe_start(&summarizer->recipe, &options->recipe, &summarizer->notes.env, err));
	TFEV_TRY(tfev_bucket_rule_parse(options->buckets, &summarizer->buckets, err));
	TFEV_TRY(
		tfev_selector_start(&summarizer->reader.selector, &options->arrays, &summarizer->notes.env, err));
	summarizer->reader.selector.feature_maps = tfev_recipe_has_montages(&summarizer->recipe);

	TFEV_TRY(options->across_files
	             ? tfev_summarize_samples(summarizer, paths, err)
	             : tfev_snapshots_each(&summarizer->reader, paths, summarize_snapshot, summarizer, err));
	tfev_recipe_remark(&summarizer->recipe);
	if (writer->points_written + writer->points_skipped == 0)
		tfev_remark(writer->env, TFEV_WARNING, "there was nothing to write");
	return TFEV_OK;
}

enum tfev_status tfev_summarize(struct tfev_writer *writer, const struct tfev_words *paths,
                                const struct tfev_summarize_options *options, struct tfev_error *err)
{
	struct tfev_summarizer summarizer = {.options = options,
	                                     .writer = writer,
	                                     .reader = {.step_is_given = writer->options->step.given,
	                                                .numbers_any_file = options->numbers_any_file},
	                                     .claims.writer = writer};
	enum tfev_status status = summarize(&summarizer, paths, err);

	tfev_recipe_free(&summarizer.recipe);
	tfev_notes_free(&summarizer.notes);
	tfev_map_free(&summarizer.claims.tags);
	tfev_buf_free(&summarizer.tag);
	free(summarizer.buckets.edges.items);
	free(summarizer.tasks.items);
	return status;
}
