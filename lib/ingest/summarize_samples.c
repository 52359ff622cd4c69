/* summarize --across-files. */
#include "ingest/summarize_parts.h"

#define VARIANCE "sample_var"

struct sampler {
	struct tfev_summarizer *summarizer;
	struct tfev_snapshot *snapshots;
	size_t count;
	struct tfev_tag_writer **tag_writers; /* For each task's variance, and then for their mean. */
	struct tfev_spread spread;
	struct tfev_moments stats;
	struct tfev_measures measures;
};

/* Files mostly list their arrays in one order, so the search starts at the same place. */
static enum tfev_status find_same_array(const struct tfev_snapshot *snapshot,
                                        const struct tfev_subarray *subarray, size_t place,
                                        const struct tfev_subarray **same, struct tfev_error *err)
{
	for (size_t i = 0; i < snapshot->subarrays.count; i++) {
		*same = &snapshot->subarrays.items[(place + i) % snapshot->subarrays.count];
		if (!tfev_str_equal((*same)->name, subarray->name))
			continue;
		if (tfev_shape_equal(&(*same)->view->shape, &subarray->view->shape))
			return TFEV_OK;
		return tfev_member_fail((*same)->member, err, "the shape is %s, but %s in %s",
		                        tfev_show_shape(&(*same)->view->shape).text,
		                        tfev_show_shape(&subarray->view->shape).text,
		                        subarray->member->archive->name);
	}
	return tfev_fail(
		err, TFEV_INVALID,
		"%s: there is no array \"%.*s\", which %s has; --across-files needs the same arrays in every file",
		snapshot->archive.name, TFEV_FMT(subarray->name), subarray->member->archive->name);
}

static enum tfev_status check_same_arrays(const struct tfev_snapshot *one, const struct tfev_snapshot *other,
                                          struct tfev_error *err)
{
	const struct tfev_subarray *same;

	for (size_t i = 0; i < one->subarrays.count; i++)
		TFEV_TRY(find_same_array(other, &one->subarrays.items[i], i, &same, err));
	return TFEV_OK;
}

static enum tfev_status open_samples(struct sampler *sampler, const struct tfev_words *paths,
                                     struct tfev_error *err)
{
	for (size_t i = 0; i < paths->count; i++) {
		struct tfev_snapshot *snapshot = &sampler->snapshots[sampler->count++];

		TFEV_TRY(tfev_snapshot_open(snapshot, &sampler->summarizer->out.reader, paths->items[i],
		                            paths->items[0], err));
		if (tfev_snapshot_is_grouped(snapshot))
			return tfev_fail(err, TFEV_USAGE,
			                 "%s: --across-files writes one step, but --step-col gives several",
			                 snapshot->archive.name);
		if (snapshot->archive.stream.seekable)
			tfev_stream_park(&snapshot->archive.stream);

		TFEV_TRY(check_same_arrays(sampler->snapshots, snapshot, err));
		TFEV_TRY(check_same_arrays(snapshot, sampler->snapshots, err));
	}
	return TFEV_OK;
}

static enum tfev_status open_variance_tags(struct sampler *sampler, struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = sampler->summarizer;
	size_t count = summarizer->tasks.count;

	sampler->tag_writers = tfev_calloc(count + 1, sizeof(struct tfev_tag_writer *));
	if (!sampler->tag_writers)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		const struct tfev_task *task = &summarizer->tasks.items[i];

		if (!task->choice.statistics)
			continue;
		tfev_stat_rules_tag(&summarizer->rules, task->request.subarray, &task->choice, ~0U, VARIANCE,
		                    &summarizer->out.tag);
		TFEV_TRY(tfev_snapshot_open_tag(&summarizer->out, task->request.subarray->name, TFEV_SCALAR,
		                                &sampler->tag_writers[i], err));
	}
	summarizer->out.tag.size = 0;
	tfev_buf_text(&summarizer->out.tag, VARIANCE);
	return tfev_snapshot_open_tag(&summarizer->out, TFEV_STR("the mean variance"), TFEV_SCALAR,
	                              &sampler->tag_writers[count], err);
}

static void see_block(void *context, const double *values, size_t count)
{
	struct sampler *sampler = context;

	tfev_spread_add(&sampler->spread, values, count);
	if (sampler->summarizer->options->inspector)
		tfev_moments_add(&sampler->stats, values, count);
}

static enum tfev_status summarize_mean(struct sampler *sampler, const struct tfev_task *task,
                                       struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = sampler->summarizer;
	const struct tfev_summarize_options *options = summarizer->options;
	const struct tfev_subarray *first = task->request.subarray;
	const struct tfev_subarray *same;

	TFEV_TRY(tfev_spread_start(&sampler->spread, tfev_view_count(first->view), err));
	for (size_t i = 0; i < sampler->count; i++) {
		sampler->stats = (struct tfev_moments){0};
		TFEV_TRY(find_same_array(&sampler->snapshots[i], first,
		                         (size_t)(first - sampler->snapshots->subarrays.items), &same, err));
		TFEV_TRY(tfev_elements_each(same, same->view, see_block, sampler, err));
		if (options->inspector)
			TFEV_TRY(options->inspector(options->inspector_context, same, &sampler->stats, err));
	}

	struct tfev_view view = tfev_view_of(&first->view->shape, false);
	struct tfev_member member =
		tfev_member_in_memory(first->member->archive, first->member->key, &view, sampler->spread.means);
	struct tfev_subarray mean = tfev_subarray_of(&member);

	mean.layout = first->layout;
	TFEV_TRY(
		tfev_measure(&mean, task->choice.statistics, &summarizer->buckets, false, &sampler->measures, err));
	return tfev_summarizer_write(summarizer, task, &sampler->measures, err);
}

static enum tfev_status summarize_all(struct sampler *sampler, const struct tfev_words *paths,
                                      struct tfev_error *err)
{
	struct tfev_summarizer *summarizer = sampler->summarizer;
	double sum = 0;
	size_t summed = 0;

	TFEV_TRY(open_samples(sampler, paths, err));
	TFEV_TRY(tfev_summarizer_plan(summarizer, sampler->snapshots, err));
	TFEV_TRY(open_variance_tags(sampler, err));
	TFEV_TRY(tfev_snapshot_choose_step(&summarizer->out, err));

	size_t count = summarizer->tasks.count;

	for (size_t i = 0; i < count; i++) {
		TFEV_TRY(summarize_mean(sampler, &summarizer->tasks.items[i], err));
		tfev_progress(&summarizer->out.env, i + 1, count);
		if (!sampler->tag_writers[i]) /* The task is only there for the inspector. */
			continue;

		double variance = tfev_spread_mean_variance(&sampler->spread);

		sum += variance;
		summed++;
		TFEV_TRY(tfev_tag_writer_scalar(sampler->tag_writers[i], summarizer->out.step, summarizer->out.time,
		                                variance, err));
	}
	return summed ? tfev_tag_writer_scalar(sampler->tag_writers[count], summarizer->out.step,
	                                       summarizer->out.time, sum / (double)summed, err)
	              : TFEV_OK;
}

enum tfev_status tfev_summarize_samples(struct tfev_summarizer *summarizer, const struct tfev_words *paths,
                                        struct tfev_error *err)
{
	struct sampler sampler = {.summarizer = summarizer,
	                          .snapshots = tfev_calloc(paths->count, sizeof(struct tfev_snapshot))};
	enum tfev_status status = sampler.snapshots ? summarize_all(&sampler, paths, err) : tfev_no_memory(err);

	for (size_t i = 0; i < sampler.count; i++)
		tfev_snapshot_close(&sampler.snapshots[i]);
	free(sampler.snapshots);
	free(sampler.tag_writers);
	tfev_spread_free(&sampler.spread);
	tfev_measures_free(&sampler.measures);
	return status;
}
