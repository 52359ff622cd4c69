#include "expr/measure.h"

#include "base/clock.h"
#include "base/match.h"
#include "read/baseline.h"
#include "read/inherit.h"

struct node_list {
	const struct tfev_node **items;
	size_t count, capacity;
};

static struct tfev_measured_tag *tag_of(const struct tfev_series *series)
{
	return *(struct tfev_measured_tag **)series->state;
}

static int compare_nodes(const void *a, const void *b)
{
	return TFEV_ORDER((uintptr_t)((const struct tfev_aggregate *)a)->node,
	                  (uintptr_t)((const struct tfev_aggregate *)b)->node);
}

const struct tfev_aggregate *tfev_measured_aggregate(const struct tfev_measured_tag *tag,
                                                     const struct tfev_node *node)
{
	struct tfev_aggregate key = {.node = node};

	return bsearch(&key, tag->aggregates, tag->aggregate_count, sizeof key, compare_nodes);
}

const struct tfev_measured_tag *tfev_measured_tag_named(const struct tfev_measured_run *run,
                                                        struct tfev_str name)
{
	struct tfev_measured_tag **tag = tfev_map_find(&run->tags, name);

	return tag ? *tag : NULL;
}

/* Looking up each start of the tag finds its functions without trying every glob of a long list of rules. */
static enum tfev_status find_nodes(const struct tfev_measurer *measurer, const struct tfev_series *series,
                                   struct node_list *found, struct tfev_error *err)
{
	for (size_t size = 0; size <= TFEV_MIN(series->tag.size, measurer->longest_prefix); size++) {
		const struct node_list *nodes =
			tfev_map_find(&measurer->nodes_by_prefix, tfev_str_head(series->tag, size));

		for (size_t i = 0; nodes && i < nodes->count; i++)
			if ((series->kind == TFEV_SCALAR || !tfev_needs_scalars(nodes->items[i]->function)) &&
			    tfev_glob_match(nodes->items[i]->name, series->tag))
				TFEV_TRY(TFEV_APPEND(*found, nodes->items[i], err));
	}
	return TFEV_OK;
}

static void add_user(struct tfev_measured_tag *tag, const struct tfev_node *node, bool steps_rise)
{
	if (node->operation == TFEV_OP_TAG) {
		tag->is_stored = tag->widens = true;
		return;
	}

	struct tfev_aggregate *aggregate = &tag->aggregates[tag->aggregate_count++];

	*aggregate = (struct tfev_aggregate){.node = node, .steps_rise = steps_rise};
	tag->widens |= tfev_aggregate_uses_all_values(aggregate);
}

enum tfev_status tfev_measured_tag_new(const struct tfev_measurer *measurer, const struct tfev_series *series,
                                       struct tfev_measured_tag **made, struct tfev_error *err)
{
	struct node_list nodes = {0};
	enum tfev_status status = find_nodes(measurer, series, &nodes, err);
	struct tfev_measured_tag *tag = *made =
		status == TFEV_OK ? calloc(1, sizeof *tag + nodes.count * sizeof tag->aggregates[0]) : NULL;
	bool steps_rise = measurer->scan.overlap != TFEV_OVERLAP_ALL && !series->selection.is_timeless;

	for (size_t i = 0; tag && i < nodes.count; i++)
		add_user(tag, nodes.items[i], steps_rise);
	free(nodes.items);
	if (!tag)
		return tfev_no_memory(err);

	tag->kind = series->kind;
	tag->steps_rise = steps_rise;
	tag->stored.keeps_times = measurer->stores_times;
	tag->holds_curve =
		series->kind == TFEV_SCALAR && tfev_glob_match_any(&measurer->curve_globs, series->tag);
	tag->widens &= !tag->holds_curve;
	tfev_sort(tag->aggregates, tag->aggregate_count, sizeof tag->aggregates[0], compare_nodes);
	return TFEV_OK;
}

static void empty_tag(struct tfev_measured_tag *tag)
{
	for (size_t i = 0; i < tag->aggregate_count; i++)
		tfev_aggregate_reset(&tag->aggregates[i]);
	tfev_curve_free(&tag->curve);
	tfev_stored_curve_free(&tag->stored);
	tag->count = 0;
}

static void release_tag(void *state)
{
	struct tfev_measured_tag *tag = *(struct tfev_measured_tag **)state;

	if (tag)
		empty_tag(tag);
	free(tag);
}

enum tfev_status tfev_measured_run_add(struct tfev_measured_run *run, const struct tfev_series *series,
                                       struct tfev_measured_tag *tag, struct tfev_error *err)
{
	struct tfev_measured_tag **listed =
		tfev_map_put(&run->tags, series->tag, sizeof(struct tfev_measured_tag *));

	if (!listed)
		return tfev_no_memory(err);
	TFEV_TRY(TFEV_APPEND(run->owned, tag, err));
	if (!*listed || series->kind == TFEV_SCALAR ||
	    (series->kind == series->first_kind && (*listed)->kind != TFEV_SCALAR))
		*listed = tag;
	return TFEV_OK;
}

enum tfev_status tfev_measured_run_add_new(struct tfev_measured_run *run,
                                           const struct tfev_measurer *measurer,
                                           const struct tfev_series *series, struct tfev_measured_tag **tag,
                                           struct tfev_error *err)
{
	TFEV_TRY(tfev_measured_tag_new(measurer, series, tag, err));

	enum tfev_status status = tfev_measured_run_add(run, series, *tag, err);

	if (status != TFEV_OK) {
		release_tag(tag);
		*tag = NULL;
	}
	return status;
}

void tfev_measured_run_free(struct tfev_measured_run *run)
{
	for (size_t i = 0; i < run->owned.count; i++)
		release_tag(&run->owned.items[i]);
	free(run->owned.items);
	tfev_map_free(&run->tags);
	tfev_map_free(&run->hparams);
	*run = (struct tfev_measured_run){0};
}

/* A tag that nothing names is only listed, so its overlaps cost no pass and are no error. */
static enum tfev_status start_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	if (series->selected)
		TFEV_TRY(tfev_measured_tag_new(context, series, series->state, err));
	series->selected = tfev_measured_tag_needs_points(tag_of(series));
	return TFEV_OK;
}

static enum tfev_status reduce(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct tfev_series_batch *batch = &chunk->batches.items[i];

		if (tag_of(batch->series)->widens)
			tfev_batch_widen(&batch->points);
		batch->extremes = tfev_batch_extremes(&batch->points);
	}
	return TFEV_OK;
}

static struct tfev_scratch *current_scratch(struct tfev_measurer *measurer)
{
	return measurer->context == &measurer->baseline ? &measurer->baseline_scratch : &measurer->scratch;
}

static enum tfev_status merge_batch(struct tfev_measurer *measurer, const struct tfev_series_batch *batch,
                                    struct tfev_error *err)
{
	struct tfev_measured_tag *tag = tag_of(batch->series);
	const struct tfev_batch *points = &batch->points;

	for (size_t i = 0; i < tag->aggregate_count; i++)
		TFEV_TRY(tfev_aggregate_add(&tag->aggregates[i], points, &batch->extremes, err));
	if (tag->is_counted)
		return TFEV_OK;

	tag->first_step = tag->count ? tag->first_step : points->steps[0];
	tag->last_step = points->steps[points->count - 1];
	tag->count += points->count;
	if (tag->is_stored)
		TFEV_TRY(tfev_stored_curve_append(&tag->stored, current_scratch(measurer), points, err));
	return tag->holds_curve ? tfev_curve_append(&tag->curve, points, err) : TFEV_OK;
}

static enum tfev_status merge(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++)
		TFEV_TRY(merge_batch(context, &chunk->batches.items[i], err));
	return TFEV_OK;
}

static enum tfev_status look_for_hparams(void *context, const struct tfev_point *point,
                                         struct tfev_error *err)
{
	struct tfev_measurer *measurer = context;

	return tfev_point_hparams(point, &measurer->run.hparams, measurer->scan.env, err);
}

static enum tfev_status end_pass(void *context, struct tfev_series *series, bool is_void, bool *again,
                                 struct tfev_error *err)
{
	struct tfev_measured_tag *tag = tag_of(series);

	if (!tag)
		return TFEV_OK;
	tag->is_counted = !is_void;
	if (is_void)
		empty_tag(tag);
	if (tag->is_stored) {
		tag->scratch = current_scratch(context);
		TFEV_TRY(tfev_stored_curve_finish(&tag->stored, current_scratch(context), err));
	}
	for (size_t i = 0; !is_void && i < tag->aggregate_count; i++) {
		TFEV_TRY(tfev_aggregate_end_pass(&tag->aggregates[i], err));
		*again |= !tag->aggregates[i].is_done;
	}
	return TFEV_OK;
}

/* A time in the future makes age() negative, so a dead job would look alive until then. */
static void warn_of_future_age(struct tfev_env *env, const struct tfev_run *run,
                               const struct tfev_series *series, const struct tfev_measured_tag *tag)
{
	for (size_t i = 0; i < tag->aggregate_count; i++) {
		const struct tfev_aggregate *aggregate = &tag->aggregates[i];

		if (aggregate->node->function == TFEV_FN_AGE && aggregate->value.type &&
		    aggregate->value.real > tfev_now() + TFEV_CLOCK_SLACK) {
			tfev_remark(env, TFEV_WARNING,
			            "the age of \"%.*s\" in run %s is negative: its last point is from %s, in the future",
			            TFEV_FMT(series->tag), run->name.data, tfev_show_time(aggregate->value.real).text);
			return;
		}
	}
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct tfev_measurer *measurer = context;

	for (size_t i = 0; i < list->count; i++) {
		struct tfev_measured_tag **tag = list->items[i]->state;

		if (!*tag)
			continue;
		warn_of_future_age(measurer->scan.env, run, list->items[i], *tag);
		TFEV_TRY(tfev_measured_run_add(&measurer->run, list->items[i], *tag, err));
		*tag = NULL;
	}
	measurer->run.inherits_hparams = measurer->run.hparams.count == 0;
	if (measurer->wants_hparams)
		TFEV_TRY(tfev_inherit_hparams(run, &measurer->run.hparams, err));

	size_t tag_count = measurer->run.owned.count;

	TFEV_TRY(measurer->each(measurer->context, run, &measurer->run, err));
	measurer->keeps_scratch |=
		measurer->run.owned.count < tag_count && current_scratch(measurer) == &measurer->scratch;
	if (!measurer->keeps_scratch)
		tfev_scratch_free(&measurer->scratch);
	tfev_measured_run_free(&measurer->run);
	return TFEV_OK;
}

const struct tfev_visitor tfev_measuring_visitor = {
	.start_series = start_series,
	.reduce = reduce,
	.merge = merge,
	.point = look_for_hparams,
	.end_pass = end_pass,
	.end_run = end_run,
	.state_size = sizeof(struct tfev_measured_tag *),
	.release = release_tag,
	.sees_unselected = true,
};

static bool reads_stored_times(const struct tfev_node *node)
{
	if (node->operation == TFEV_OP_SERIES_STATISTIC)
		return node->function >= TFEV_FN_DURATION || node->window.seconds.given;
	return node->operation == TFEV_OP_RATE || node->operation == TFEV_OP_ELAPSED ||
	       (node->operation == TFEV_OP_ARGUMENT && node->argument.unit == TFEV_IN_SECONDS);
}

static enum tfev_status list_nodes(struct tfev_measurer *measurer, const struct tfev_node *node,
                                   struct tfev_error *err)
{
	if (!node)
		return TFEV_OK;
	measurer->wants_hparams |= node->operation == TFEV_OP_HPARAM;
	measurer->stores_times |= reads_stored_times(node);
	if (!tfev_names_tag(node)) {
		TFEV_TRY(list_nodes(measurer, node->left, err));
		return list_nodes(measurer, node->right, err);
	}

	struct tfev_str prefix = tfev_glob_prefix(node->name);
	struct node_list *nodes = tfev_map_put(&measurer->nodes_by_prefix, prefix, sizeof *nodes);

	measurer->longest_prefix = TFEV_MAX(measurer->longest_prefix, prefix.size);
	if (!nodes)
		return tfev_no_memory(err);
	return TFEV_APPEND(*nodes, node, err);
}

static enum tfev_status keep_in_baseline(void *context, const struct tfev_run *run,
                                         struct tfev_measured_run *measured, struct tfev_error *err)
{
	struct tfev_measured_run *kept = tfev_map_put(context, run->name, sizeof *kept);

	if (!kept)
		return tfev_no_memory(err);
	*kept = *measured;
	*measured = (struct tfev_measured_run){0};
	return TFEV_OK;
}

enum tfev_status tfev_measurer_start(struct tfev_measurer *measurer, const struct tfev_exprs *exprs,
                                     const struct tfev_query *query, const char *baseline,
                                     struct tfev_env *env, struct tfev_error *err)
{
	*measurer = (struct tfev_measurer){.scan = {.query = query,
	                                            .kinds = tfev_query_kinds_among(query, TFEV_SUMMARY_KINDS),
	                                            .overlap = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                                            .visitor = &tfev_measuring_visitor,
	                                            .context = measurer,
	                                            .env = env},
	                                   .each = keep_in_baseline,
	                                   .context = &measurer->baseline};

	if (exprs->uses_baseline && !baseline)
		return tfev_fail(err, TFEV_USAGE, "baseline(...) needs --baseline LOG");
	if (!exprs->uses_baseline && baseline)
		return tfev_fail(err, TFEV_USAGE,
		                 "no expression uses baseline(...), so --baseline would go unused; `tfev diff` "
		                 "compares two logs step by step");
	for (size_t i = 0; i < exprs->count; i++)
		TFEV_TRY(list_nodes(measurer, exprs->items[i].root, err));
	return baseline ? tfev_baseline_scan(&measurer->scan, baseline, err) : TFEV_OK;
}

enum tfev_status tfev_measure_log(struct tfev_measurer *measurer, const struct tfev_log *log,
                                  tfev_measured_fn *each, void *context, struct tfev_error *err)
{
	measurer->each = each;
	measurer->context = context;
	return tfev_scan_log(&measurer->scan, log, err);
}

void tfev_measurer_free(struct tfev_measurer *measurer)
{
	for (size_t i = 0; i < measurer->baseline.count; i++)
		tfev_measured_run_free(measurer->baseline.items[i].value);
	for (size_t i = 0; i < measurer->nodes_by_prefix.count; i++)
		free(((struct node_list *)measurer->nodes_by_prefix.items[i].value)->items);
	tfev_map_free(&measurer->baseline);
	tfev_map_free(&measurer->nodes_by_prefix);
	tfev_measured_run_free(&measurer->run);
	tfev_scratch_free(&measurer->scratch);
	tfev_scratch_free(&measurer->baseline_scratch);
	free(measurer->curve_globs.items);
}
