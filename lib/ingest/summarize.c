/* Threads measure several arrays, or pieces of one, at once, and the results are written in the order of the
 * file. */
#include "ingest/summarize.h"

#include <float.h>
#include <inttypes.h>

#include "ingest/summarize_parts.h"

static enum tfev_kind kind_of(enum tfev_statistic statistic)
{
	if (statistic == TFEV_STAT_HISTOGRAM)
		return TFEV_HISTOGRAM;
	return statistic == TFEV_STAT_MONTAGE ? TFEV_IMAGE : TFEV_SCALAR;
}

static enum tfev_status plan_task(struct tfev_summarizer *summarizer, const struct tfev_subarray *subarray,
                                  struct tfev_error *err)
{
	struct tfev_task task = {.first_tag_writer = summarizer->out.tag_writers.count};
	struct tfev_str key = subarray->member->key.size ? subarray->member->key : subarray->name;

	TFEV_TRY(tfev_stat_rules_choose(&summarizer->rules, subarray, &task.choice, err));
	TFEV_TRY(
		tfev_against_request(&summarizer->against, subarray, task.choice.statistics, &task.request, err));
	for (enum tfev_statistic statistic = 0; statistic < TFEV_STATISTIC_COUNT; statistic++) {
		struct tfev_tag_writer *tag_writer;

		if (!(task.choice.statistics >> statistic & 1))
			continue;
		tfev_stat_rules_tag(&summarizer->rules, subarray, &task.choice, 1U << statistic,
		                    tfev_statistic_names[statistic], &summarizer->out.tag);
		TFEV_TRY(tfev_snapshot_open_tag(&summarizer->out, key, kind_of(statistic), &tag_writer, err));

		/* With nothing to compare with there is no point, but the tag was opened to use up the file's step.
		 */
		if (task.request.statistics >> statistic & 1)
			TFEV_TRY(TFEV_APPEND(summarizer->out.tag_writers, tag_writer, err));
	}
	if (!task.request.statistics && !(summarizer->options->inspector && tfev_view_count(subarray->view)))
		return TFEV_OK;
	return TFEV_APPEND(summarizer->tasks, task, err);
}

enum tfev_status tfev_summarizer_plan(struct tfev_summarizer *summarizer,
                                      const struct tfev_snapshot *snapshot, struct tfev_error *err)
{
	summarizer->tasks.count = 0;
	TFEV_TRY(tfev_against_begin(&summarizer->against, snapshot, err));
	tfev_snapshot_begin(&summarizer->out, snapshot);
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(plan_task(summarizer, &snapshot->subarrays.items[i], err));
	return TFEV_OK;
}

/* A large norm or mean is often a whole number by chance. It is rounded here, so that the writer does not
 * tell of an integer that lost digits. */
static double scalar_of(const struct tfev_measures *measures, enum tfev_statistic statistic)
{
	double value = tfev_measured(measures, statistic);
	bool is_exact = statistic == TFEV_STAT_SCALAR || statistic == TFEV_STAT_MIN ||
	                statistic == TFEV_STAT_MAX || statistic == TFEV_STAT_NONFINITE;

	return !is_exact && value == floor(value) && fabs(value) <= FLT_MAX ? (float)value : value;
}

static enum tfev_status write_statistic(const struct tfev_snapshot_writer *out,
                                        struct tfev_tag_writer *tag_writer, enum tfev_statistic statistic,
                                        const struct tfev_measures *measures, struct tfev_error *err)
{
	struct tfev_buf *values = NULL;

	if (statistic == TFEV_STAT_MONTAGE)
		return tfev_snapshot_write_image(out, tag_writer, tfev_buf_str(&measures->png), err);
	if (statistic != TFEV_STAT_HISTOGRAM)
		return tfev_tag_writer_scalar(tag_writer, out->step, out->time, scalar_of(measures, statistic), err);

	if (measures->stats.count)
		TFEV_TRY(tfev_tag_writer_value(tag_writer, out->step, out->time, &values, err));
	if (values)
		tfev_encode_histogram(values, tag_writer->tag, &measures->histogram);
	return TFEV_OK;
}

enum tfev_status tfev_summarizer_write(struct tfev_summarizer *summarizer, const struct tfev_task *task,
                                       const struct tfev_measures *measures, struct tfev_error *err)
{
	const struct tfev_subarray *subarray = task->request.subarray;
	uint64_t nonfinite = tfev_moments_nonfinite(&measures->stats);
	unsigned statistics = task->request.statistics;
	size_t next = task->first_tag_writer;

	if ((statistics & TFEV_STAT(HISTOGRAM)) && nonfinite && !summarizer->options->inspector)
		tfev_note(summarizer->out.writer->env,
		          "%s: \"%.*s\": %" PRIu64 " NaN or infinite value%s left out of the histogram%s",
		          subarray->member->archive->name, TFEV_FMT(subarray->name), nonfinite,
		          tfev_plural(nonfinite), measures->stats.count ? "" : ", which leaves none to write");
	for (enum tfev_statistic statistic = 0; statistic < TFEV_STATISTIC_COUNT; statistic++)
		if (statistics >> statistic & 1)
			TFEV_TRY(write_statistic(&summarizer->out, summarizer->out.tag_writers.items[next++], statistic,
			                         measures, err));
	return TFEV_OK;
}

static struct tfev_measure_request request_at(void *context, size_t index)
{
	return ((const struct tfev_summarizer *)context)->tasks.items[index].request;
}

static enum tfev_status write_task(void *context, size_t index, const struct tfev_measures *measures,
                                   struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = context;
	const struct tfev_summarize_options *options = summarizer->options;
	const struct tfev_task *task = &summarizer->tasks.items[index];

	if (options->inspector)
		TFEV_TRY(
			options->inspector(options->inspector_context, task->request.subarray, &measures->stats, err));
	return tfev_summarizer_write(summarizer, task, measures, err);
}

static enum tfev_status drop_old_tasks(struct tfev_summarizer *summarizer, struct tfev_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < summarizer->tasks.count; i++) {
		const struct tfev_task *task = &summarizer->tasks.items[i];
		bool is_old;

		TFEV_TRY(tfev_snapshot_skip_if_old(
			&summarizer->out, &summarizer->out.tag_writers.items[task->first_tag_writer],
			(size_t)__builtin_popcount(task->request.statistics), &is_old, err));
		if (!is_old)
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
	TFEV_TRY(tfev_snapshot_choose_step(&summarizer->out, err));
	if (!summarizer->options->inspector)
		TFEV_TRY(drop_old_tasks(summarizer, err));

	struct tfev_measure_plan plan = {.context = summarizer,
	                                 .count = summarizer->tasks.count,
	                                 .request = request_at,
	                                 .receive = write_task,
	                                 .buckets = &summarizer->buckets,
	                                 .finds_nonfinite = summarizer->options->inspector != NULL};

	return tfev_measure_all(&plan, &summarizer->out.env, err);
}

static enum tfev_status summarize(struct tfev_summarizer *summarizer, struct tfev_writer *writer,
                                  const struct tfev_words *paths, struct tfev_error *err)
{
	const struct tfev_summarize_options *options = summarizer->options;

	TFEV_TRY(tfev_snapshot_writer_open(&summarizer->out, writer, &options->arrays, err));
	TFEV_TRY(tfev_stat_rules_start(&summarizer->rules, &options->stats, &summarizer->out.env, err));
	TFEV_TRY(tfev_bucket_rule_parse(options->buckets, &summarizer->buckets, err));
	summarizer->out.reader.numbers_any_file = options->numbers_any_file;
	summarizer->out.reader.selector.feature_maps =
		tfev_stat_rules_possible(&summarizer->rules) & TFEV_STAT(MONTAGE);
	if (options->across_files && options->stats.against)
		return tfev_fail(err, TFEV_USAGE, "give only one of --across-files and --against");
	TFEV_TRY(
		tfev_against_open(&summarizer->against, &summarizer->rules, &summarizer->out.reader, paths, err));

	TFEV_TRY(options->across_files
	             ? tfev_summarize_samples(summarizer, paths, err)
	             : tfev_snapshots_each(&summarizer->out.reader, paths, summarize_snapshot, summarizer, err));
	tfev_stat_rules_remark(&summarizer->rules);
	if (writer->points_written + writer->points_skipped == 0)
		tfev_remark(writer->env, TFEV_WARNING, "there was nothing to write");
	return TFEV_OK;
}

enum tfev_status tfev_summarize(struct tfev_writer *writer, const struct tfev_words *paths,
                                const struct tfev_summarize_options *options, struct tfev_error *err)
{
	struct tfev_summarizer summarizer = {.options = options};
	enum tfev_status status = summarize(&summarizer, writer, paths, err);

	tfev_against_close(&summarizer.against);
	tfev_stat_rules_free(&summarizer.rules);
	tfev_snapshot_writer_close(&summarizer.out);
	free(summarizer.buckets.edges.items);
	free(summarizer.tasks.items);
	return status;
}
