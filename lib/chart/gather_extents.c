/* The first scan: which series there are, and how far each reaches. */
#include "chart/gather.h"

/* What the first scan learns of a series, or of a batch of it. */
struct extent {
	uint64_t count;
	int64_t lowest_step, highest_step, last_step;
	double first_time;
	struct tfev_bounds times, x; /* Of the times and the x that are finite. */
};

static enum tfev_status find_extents(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_batch *points = &chunk->batches.items[i].points;
		const double *x = chunk->batches.items[i].x;
		struct extent extent = {.count = points->count,
		                        .lowest_step = INT64_MAX,
		                        .highest_step = INT64_MIN,
		                        .last_step = points->steps[points->count - 1],
		                        .first_time = points->times[0],
		                        .times = TFEV_NO_BOUNDS,
		                        .x = TFEV_NO_BOUNDS};

		for (size_t j = 0; j < points->count; j++) {
			extent.lowest_step = TFEV_MIN(extent.lowest_step, points->steps[j]);
			extent.highest_step = TFEV_MAX(extent.highest_step, points->steps[j]);
			if (isfinite(points->times[j]))
				tfev_bounds_add(&extent.times, points->times[j]);
		}
		for (size_t j = 0; x && j < points->count; j++)
			if (!isnan(x[j]))
				tfev_bounds_add(&extent.x, x[j]);
		tfev_buf_add(&chunk->output, (struct tfev_str){(const char *)&extent, sizeof extent});
	}
	return tfev_buf_status(&chunk->output, err);
}

static enum tfev_status join_extents(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct extent *part = (const struct extent *)(const void *)chunk->output.data + i;
		struct extent *whole = chunk->batches.items[i].series->state;

		if (whole->count == 0) {
			*whole = *part;
			continue;
		}
		whole->count += part->count;
		whole->lowest_step = TFEV_MIN(whole->lowest_step, part->lowest_step);
		whole->highest_step = TFEV_MAX(whole->highest_step, part->highest_step);
		whole->last_step = part->last_step;
		tfev_bounds_join(&whole->times, part->times);
		tfev_bounds_join(&whole->x, part->x);
	}
	return TFEV_OK;
}

static enum tfev_status forget_if_void(void *context, struct tfev_series *series, bool is_void, bool *again,
                                       struct tfev_error *err)
{
	if (is_void)
		((struct extent *)series->state)->count = 0;
	return TFEV_OK;
}

/* A key that sorts by tag, and then by kind and run. */
static struct tfev_buf key_for(struct tfev_str tag, enum tfev_kind kind, size_t run_index)
{
	struct tfev_buf key = {0};

	tfev_buf_add(&key, tag);
	tfev_buf_byte(&key, '\0');
	tfev_buf_byte(&key, (char)kind);
	for (int shift = 24; shift >= 0; shift -= 8)
		tfev_buf_byte(&key, (char)(run_index >> shift));
	return key;
}

static struct tfev_buf key_of_marks(struct tfev_str run, struct tfev_str tag)
{
	struct tfev_buf key = {0};

	tfev_buf_add(&key, run);
	tfev_buf_byte(&key, '\0');
	tfev_buf_add(&key, tag);
	return key;
}

/* put and find free the key. */
static enum tfev_status put(struct tfev_map *map, struct tfev_buf key, size_t size, void **value,
                            struct tfev_error *err)
{
	*value = key.failed ? NULL : tfev_map_put(map, tfev_buf_str(&key), size);
	tfev_buf_free(&key);
	return *value ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status find(const struct tfev_map *map, struct tfev_buf key, void **value,
                             struct tfev_error *err)
{
	enum tfev_status status = tfev_buf_status(&key, err);

	*value = tfev_map_find(map, tfev_buf_str(&key));
	tfev_buf_free(&key);
	return status;
}

enum tfev_status tfev_chart_set_mark(struct tfev_chart_set *set, struct tfev_str run, struct tfev_str tag,
                                     struct tfev_chart_mark *mark, struct tfev_error *err)
{
	void *first;

	TFEV_TRY(put(&set->marks, key_of_marks(run, tag), sizeof(struct tfev_chart_mark *), &first, err));
	mark->next_of_series = *(struct tfev_chart_mark **)first;
	*(struct tfev_chart_mark **)first = mark;
	return TFEV_OK;
}

static enum tfev_status take_marks(struct tfev_chart_set *set, const struct tfev_run *run,
                                   struct tfev_gathered *gathered, struct tfev_error *err)
{
	void *first = NULL;

	if (set->marks.count)
		TFEV_TRY(find(&set->marks, key_of_marks(run->name, gathered->trace.tag), &first, err));
	gathered->marks = first ? *(struct tfev_chart_mark **)first : NULL;
	for (struct tfev_chart_mark *mark = gathered->marks; mark; mark = mark->next_of_series) {
		mark->chart = gathered->chart;
		mark->owner = gathered->trace.owner;
		TFEV_TRY(TFEV_APPEND(gathered->chart->marks, mark, err));
	}
	return TFEV_OK;
}

static struct tfev_buf key_of_chart(const struct tfev_gatherer *gatherer, const struct tfev_run *run,
                                    const struct tfev_series *series)
{
	bool is_overlaid = gatherer->set->options->overlay && series->kind == TFEV_SCALAR;

	return key_for(is_overlaid ? TFEV_STR("") : series->tag, series->kind,
	               series->kind == TFEV_HISTOGRAM ? tfev_gather_run_index(gatherer, run) : 0);
}

static struct tfev_chart empty_chart(const struct tfev_chart_set *set, struct tfev_str tag,
                                     enum tfev_kind kind)
{
	const struct tfev_chart_options *options = set->options;
	struct tfev_chart chart = {.tag = tag, .kind = kind, .x_axis = options->x_axis, .x = TFEV_NO_BOUNDS};

	if (kind == TFEV_PR_CURVE) {
		chart.x_axis = TFEV_X_UNSET;
		chart.x = (struct tfev_bounds){0, 1};
		return chart;
	}
	chart.x_tag = options->x_tag;
	chart.y_ends = options->y_ends;
	if (kind == TFEV_SCALAR) {
		chart.band = set->band;
		chart.is_log = options->log;
		chart.smoothing = options->smoothing.value;
	}
	return chart;
}

static void widen_chart(struct tfev_gathered *gathered, const struct extent *extent)
{
	const double ends[] = {
		tfev_gathered_x(gathered, extent->lowest_step, extent->times.low, extent->x.low),
		tfev_gathered_x(gathered, extent->highest_step, extent->times.high, extent->x.high)};

	for (size_t i = 0; i < TFEV_COUNT(ends); i++)
		if (isfinite(ends[i]))
			tfev_bounds_add(&gathered->chart->x, ends[i]);
}

static enum tfev_status join_chart(struct tfev_gatherer *gatherer, const struct tfev_run *run,
                                   const struct tfev_series *series, struct tfev_gathered *gathered,
                                   struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;
	const struct tfev_run_summary *summary = &set->runs.items[tfev_gather_run_index(gatherer, run)];
	struct tfev_owner *owner = series->kind == TFEV_SCALAR ? summary->owner : summary->own;
	struct tfev_trace *trace = &gathered->trace;
	void *chart;

	if (!summary->owner)
		return TFEV_OK;
	TFEV_TRY(put(&set->charts, key_of_chart(gatherer, run, series), sizeof *gathered->chart, &chart, err));
	gathered->chart = chart;
	if (gathered->chart->traces.count == 0)
		*gathered->chart = empty_chart(set, gathered->trace.tag, series->kind);
	if (series->kind != TFEV_PR_CURVE)
		widen_chart(gathered, series->state);

	owner->has_lines = true;
	trace->owner = owner;
	TFEV_TRY(take_marks(set, run, gathered, err));
	if (owner->run_count)
		TFEV_TRY(tfev_group_means_join(&gatherer->means, gathered->chart, &trace, &gathered->member, err));
	if (!trace)
		return TFEV_OK;
	set->level_count += trace->level_count;
	return TFEV_APPEND(gathered->chart->traces, trace, err);
}

/* A series of the baseline is drawn only behind others, so it makes no chart. */
static enum tfev_status join_chart_as_baseline(struct tfev_gatherer *gatherer, const struct tfev_run *run,
                                               const struct tfev_series *series,
                                               struct tfev_gathered *gathered, struct tfev_error *err)
{
	const struct tfev_baseline_use *use = tfev_map_find(&gatherer->baseline_uses, run->name);
	void *chart;

	TFEV_TRY(find(&gatherer->set->charts, key_of_chart(gatherer, run, series), &chart, err));
	if (!chart || !use->is_used)
		return TFEV_OK;
	gathered->chart = chart;
	gathered->trace.owner = use->owner;
	gatherer->set->level_count++;
	widen_chart(gathered, series->state);
	return TFEV_APPEND(gathered->chart->baselines, &gathered->trace, err);
}

static void add_to_summary(struct tfev_run_summary *summary, const struct extent *extent)
{
	summary->last_step =
		summary->points ? TFEV_MAX(summary->last_step, extent->highest_step) : extent->highest_step;
	summary->last_time = fmax(summary->last_time, extent->times.high);
	summary->points += extent->count;
}

static enum tfev_status add_series(struct tfev_gatherer *gatherer, const struct tfev_run *run,
                                   const struct tfev_series *series, struct tfev_error *err)
{
	const unsigned drawn = TFEV_KIND(TFEV_SCALAR) | TFEV_KIND(TFEV_HISTOGRAM) | TFEV_KIND(TFEV_PR_CURVE);
	const struct extent *extent = series->state;
	size_t run_index = tfev_gather_run_index(gatherer, run);
	struct tfev_arena *arena = &gatherer->set->charts.arena;
	struct tfev_gathered *gathered = tfev_arena_alloc(arena, 1, sizeof *gathered);
	void *listed;

	if (!gathered)
		return tfev_no_memory(err);
	TFEV_TRY(put(&gatherer->series[run_index], key_for(series->tag, series->kind, 0),
	             sizeof(struct tfev_gathered *), &listed, err));
	*(struct tfev_gathered **)listed = gathered;
	gathered->trace =
		(struct tfev_trace){.tag = series->tag,
	                        .count = extent->count,
	                        .y = TFEV_NO_BOUNDS,
	                        .last_step = extent->last_step,
	                        .first_time = extent->first_time,
	                        .level_count = series->kind == TFEV_HISTOGRAM ? TFEV_HISTOGRAM_LEVELS : 1};
	TFEV_TRY(tfev_arena_keep(arena, &gathered->trace.tag, err));

	if (gatherer->is_baseline)
		return join_chart_as_baseline(gatherer, run, series, gathered, err);
	if (series->kind != TFEV_HPARAMS)
		add_to_summary(&gatherer->set->runs.items[run_index], extent);
	return TFEV_KIND(series->kind) & drawn ? join_chart(gatherer, run, series, gathered, err) : TFEV_OK;
}

static enum tfev_status add_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	for (size_t i = 0; i < list->count; i++)
		if (((const struct extent *)list->items[i]->state)->count)
			TFEV_TRY(add_series(context, run, list->items[i], err));
	return TFEV_OK;
}

enum tfev_status tfev_gather_extents(struct tfev_gatherer *gatherer, struct tfev_error *err)
{
	static const struct tfev_visitor measuring = {.reduce = find_extents,
	                                              .merge = join_extents,
	                                              .end_pass = forget_if_void,
	                                              .end_run = add_run,
	                                              .state_size = sizeof(struct extent)};

	gatherer->series = tfev_calloc(gatherer->log->runs.count, sizeof *gatherer->series);
	if (!gatherer->series)
		return tfev_no_memory(err);
	gatherer->scan.visitor = &measuring;
	gatherer->scan.context = gatherer;
	gatherer->scan.quiet = true;
	return tfev_scan_log(&gatherer->scan, gatherer->log, err);
}

enum tfev_status tfev_gather_find(const struct tfev_gatherer *gatherer, const struct tfev_run *run,
                                  const struct tfev_series *series, struct tfev_gathered **gathered,
                                  struct tfev_error *err)
{
	void *listed;

	TFEV_TRY(find(&gatherer->series[tfev_gather_run_index(gatherer, run)],
	              key_for(series->tag, series->kind, 0), &listed, err));
	*gathered = listed ? *(struct tfev_gathered **)listed : NULL;
	return TFEV_OK;
}
