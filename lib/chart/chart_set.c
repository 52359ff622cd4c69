#include "chart/chart_set.h"

#include "array/smoother.h"
#include "base/phase.h"
#include "base/utf8.h"

#define FEWEST_BINS 8
#define LONG_NAME 24
#define SHORTEST_SHARED_PREFIX 6
#define MOST_LATEST_BYTES (16 * TFEV_MIB)

/* What the first scan learns of a series, or of a batch of it. */
struct extent {
	uint64_t count;
	int64_t lowest_step, highest_step, last_step;
	double first_time;
	struct tfev_bounds times, x; /* Of those that are finite. */
};

/* A series between the two scans. */
struct drawing {
	struct tfev_chart *chart; /* NULL if the series is of a kind that is not drawn. */
	struct tfev_trace trace;
};

/* A series during the second scan. */
struct series_state {
	struct drawing *drawing;
	uint64_t points_seen;
	struct tfev_smoother smoother;
};

/* A point that may show in its column. */
struct candidate {
	struct drawing *drawing;
	struct tfev_vertex vertex;
};

struct gatherer {
	struct tfev_chart_set *set;
	const struct tfev_log *log;
	struct tfev_scan scan;
	size_t shared_prefix;
	struct tfev_map *drawings; /* For each run, from a series' key to a pointer. */
	struct tfev_content content;
};

static size_t index_of(const struct gatherer *gatherer, const struct tfev_run *run)
{
	return (size_t)(run - gatherer->log->runs.items);
}

/* The whole words that all names of runs start with, if they are long enough to crowd a legend. */
static size_t shared_prefix_size(const struct tfev_log *log)
{
	struct tfev_str common = log->runs.count > 1 ? log->runs.items[0].name : TFEV_STR("");
	size_t widest = 0;

	for (size_t i = 0; i < log->runs.count; i++) {
		struct tfev_str name = log->runs.items[i].name;

		/* No name may go whole. */
		common = tfev_str_common_start(common, tfev_str_head(name, name.size - (name.size > 0)));
		widest = TFEV_MAX(widest, tfev_utf8_width(name));
	}
	while (common.size && !tfev_str_has(TFEV_STR("/_-, "), common.data[common.size - 1]))
		common.size--;
	return widest > LONG_NAME && common.size >= SHORTEST_SHARED_PREFIX ? common.size : 0;
}

/* The keys of charts sort by tag, and then by kind and run. */
static struct tfev_buf key_for(const struct tfev_series *series, size_t run_index)
{
	struct tfev_buf key = {0};

	tfev_buf_add(&key, series->tag);
	tfev_buf_printf(&key, "%c%d %010zu", '\0', (int)series->kind, run_index);
	return key;
}

/* NULL if memory ran out. */
static void *put_series(struct tfev_map *map, const struct tfev_series *series, size_t run_index, size_t size)
{
	struct tfev_buf key = key_for(series, run_index);
	void *value = key.failed ? NULL : tfev_map_put(map, tfev_buf_str(&key), size);

	tfev_buf_free(&key);
	return value;
}

static enum tfev_status find_extents(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_batch *points = &chunk->batches.items[i].points;
		struct extent extent = {points->count,
		                        INT64_MAX,
		                        INT64_MIN,
		                        points->steps[points->count - 1],
		                        points->times[0],
		                        {INFINITY, -INFINITY},
		                        {INFINITY, -INFINITY}};
		const double *x = chunk->batches.items[i].x;

		for (size_t j = 0; j < points->count; j++) {
			extent.lowest_step = TFEV_MIN(extent.lowest_step, points->steps[j]);
			extent.highest_step = TFEV_MAX(extent.highest_step, points->steps[j]);
			if (isfinite(points->times[j]))
				tfev_bounds_add(&extent.times, points->times[j]);
			if (x && !isnan(x[j]))
				tfev_bounds_add(&extent.x, x[j]);
		}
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
		whole->times.low = fmin(whole->times.low, part->times.low);
		whole->times.high = fmax(whole->times.high, part->times.high);
		whole->x = (struct tfev_bounds){fmin(whole->x.low, part->x.low), fmax(whole->x.high, part->x.high)};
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

static TFEV_INLINE double x_of(const struct drawing *drawing, int64_t step, double wall_time, double of_tag)
{
	if (drawing->chart->x_axis == TFEV_X_TAG)
		return of_tag;
	if (drawing->chart->x_axis == TFEV_X_RELATIVE)
		return wall_time - drawing->trace.first_time;
	return drawing->chart->x_axis == TFEV_X_TIME ? wall_time : (double)step;
}

static TFEV_INLINE double x_in_batch(const struct drawing *drawing, const struct tfev_series_batch *batch,
                                     size_t index)
{
	return batch->x ? batch->x[index]
	                : x_of(drawing, batch->points.steps[index], batch->points.times[index], NAN);
}

static enum tfev_status join_chart(struct tfev_chart_set *set, const struct tfev_series *series,
                                   size_t run_index, struct drawing *drawing, struct tfev_error *err)
{
	const struct extent *extent = series->state;
	bool is_scalar = series->kind == TFEV_SCALAR;
	struct tfev_chart *chart = put_series(&set->charts, series, is_scalar ? 0 : run_index, sizeof *chart);

	if (!chart)
		return tfev_no_memory(err);
	if (chart->traces.count == 0)
		*chart = (struct tfev_chart){
			.tag = tfev_str_head(TFEV_LAST(set->charts).key, series->tag.size),
			.kind = series->kind,
			.x_axis = set->options->x_axis,
			.x_tag = set->options->x_tag,
			.is_log = is_scalar && set->options->log,
			.smoothing = is_scalar ? set->options->smoothing.value : 0,
			.x = {INFINITY, -INFINITY},
			.y = {INFINITY, -INFINITY},
		};
	drawing->chart = chart;

	const double ends[] = {x_of(drawing, extent->lowest_step, extent->times.low, extent->x.low),
	                       x_of(drawing, extent->highest_step, extent->times.high, extent->x.high)};

	for (size_t i = 0; i < TFEV_COUNT(ends); i++)
		if (isfinite(ends[i]))
			tfev_bounds_add(&chart->x, ends[i]);
	set->trace_count += is_scalar ? 1 : TFEV_BAND_COUNT;
	return TFEV_APPEND(chart->traces, &drawing->trace, err);
}

static enum tfev_status add_drawing(struct gatherer *gatherer, const struct tfev_run *run,
                                    const struct tfev_series *series, struct tfev_error *err)
{
	const struct extent *extent = series->state;
	size_t run_index = index_of(gatherer, run);
	struct tfev_run_summary *summary = &gatherer->set->runs.items[run_index];
	struct drawing **listed = put_series(&gatherer->drawings[run_index], series, 0, sizeof(struct drawing *));
	struct drawing *drawing = tfev_arena_alloc(&gatherer->set->charts.arena, 1, sizeof *drawing);

	if (!listed || !drawing)
		return tfev_no_memory(err);
	*listed = drawing;
	drawing->trace = (struct tfev_trace){.run = run->name,
	                                     .shared_prefix = gatherer->shared_prefix,
	                                     .color = run_index,
	                                     .count = extent->count,
	                                     .last_step = extent->last_step,
	                                     .first_time = extent->first_time};

	if (series->kind != TFEV_HPARAMS) {
		summary->last_step =
			summary->points ? TFEV_MAX(summary->last_step, extent->highest_step) : extent->highest_step;
		summary->last_time = fmax(summary->last_time, extent->times.high);
		summary->points += extent->count;
	}
	return series->kind == TFEV_SCALAR || series->kind == TFEV_HISTOGRAM
	           ? join_chart(gatherer->set, series, run_index, drawing, err)
	           : TFEV_OK;
}

static enum tfev_status add_drawings(void *context, const struct tfev_run *run,
                                     const struct tfev_series_list *list, struct tfev_error *err)
{
	for (size_t i = 0; i < list->count; i++)
		if (((const struct extent *)list->items[i]->state)->count)
			TFEV_TRY(add_drawing(context, run, list->items[i], err));
	return TFEV_OK;
}

static enum tfev_status make_bins(struct tfev_chart_set *set, struct tfev_error *err)
{
	size_t count =
		TFEV_MIN(set->columns, TFEV_MAX(set->most_bins / TFEV_MAX(set->trace_count, 1), FEWEST_BINS));

	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;

		for (size_t j = 0; j < chart->traces.count; j++) {
			struct tfev_trace *trace = chart->traces.items[j];

			trace->bin_count = count;
			trace->bins = tfev_arena_alloc(&set->charts.arena,
			                               count * (chart->kind == TFEV_SCALAR ? 1 : TFEV_BAND_COUNT),
			                               sizeof *trace->bins);
			if (!trace->bins)
				return tfev_no_memory(err);
		}
	}
	return TFEV_OK;
}

/* A series without a drawing had no selected point in the first scan. */
static enum tfev_status find_drawing(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	const struct gatherer *gatherer = context;
	struct series_state *state = series->state;
	struct tfev_buf key = key_for(series, 0);
	struct drawing **listed = tfev_map_find(&gatherer->drawings[index_of(gatherer, run)], tfev_buf_str(&key));
	enum tfev_status status = tfev_buf_status(&key, err);

	state->drawing = listed ? *listed : NULL;
	state->smoother.ema.decay = gatherer->set->options->smoothing.value;
	tfev_buf_free(&key);
	return status;
}

static enum tfev_status report_replaced(const struct tfev_run *run, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_IO, "%s: a file of the run was replaced while it was being read",
	                 run->files->path);
}

static void add_candidate(struct tfev_buf *candidates, struct drawing *drawing, struct tfev_vertex vertex)
{
	struct candidate candidate = {drawing, vertex};

	tfev_buf_add(candidates, (struct tfev_str){(const char *)&candidate, sizeof candidate});
}

static void add_extremes(struct tfev_buf *candidates, struct drawing *drawing, const struct tfev_bin *bin)
{
	if (bin->has_points) {
		add_candidate(candidates, drawing, bin->lowest);
		add_candidate(candidates, drawing, bin->highest);
	}
}

/* Of consecutive points in one column only the extremes can show. Points that cannot be drawn are all
 * counted. */
static void thin_batch(struct drawing *drawing, const struct tfev_series_batch *batch,
                       struct tfev_buf *candidates)
{
	const struct tfev_batch *points = &batch->points;
	struct tfev_bin bin = {0};
	size_t column = 0;

	for (size_t i = 0; i < points->count; i++) {
		struct tfev_vertex vertex = {x_in_batch(drawing, batch, i), tfev_number_real(points->values[i])};

		if (!isfinite(vertex.x))
			continue;
		if (!tfev_chart_can_show(drawing->chart, vertex.y)) {
			add_candidate(candidates, drawing, vertex);
			continue;
		}
		if (tfev_trace_column(drawing->chart, &drawing->trace, vertex.x) != column) {
			column = tfev_trace_column(drawing->chart, &drawing->trace, vertex.x);
			add_extremes(candidates, drawing, &bin);
			bin.has_points = false;
		}
		tfev_bin_add(&bin, vertex);
	}
	add_extremes(candidates, drawing, &bin);
}

/* A smoothed value depends on all before it, so those series are left to the ordered stage. */
static enum tfev_status thin_batches(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct drawing *drawing = ((const struct series_state *)batch->series->state)->drawing;

		if (!drawing)
			return report_replaced(chunk->run, err);
		if (batch->series->kind == TFEV_SCALAR && drawing->chart->smoothing == 0)
			thin_batch(drawing, batch, &chunk->output);
	}
	return tfev_buf_status(&chunk->output, err);
}

static void draw_smoothed(struct series_state *state, const struct tfev_series_batch *batch)
{
	const struct tfev_batch *points = &batch->points;
	struct drawing *drawing = state->drawing;

	for (size_t i = 0; i < points->count; i++) {
		double x = x_in_batch(drawing, batch, i);

		if (isfinite(x)) {
			tfev_trace_add(drawing->chart, &drawing->trace, 0, x,
			               tfev_smooth(&state->smoother, tfev_number_real(points->values[i])));
			drawing->trace.last = points->values[i];
		}
	}
}

static void take_last_value(struct drawing *drawing, const struct tfev_series_batch *batch)
{
	const struct tfev_batch *points = &batch->points;
	size_t end = points->count;

	while (end > 0 && !isfinite(x_in_batch(drawing, batch, end - 1)))
		end--;
	if (end > 0)
		drawing->trace.last = points->values[end - 1];
}

static enum tfev_status draw_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	const struct candidate *candidates = (const void *)chunk->output.data;

	for (size_t i = 0; i < chunk->output.size / sizeof *candidates; i++)
		tfev_trace_add(candidates[i].drawing->chart, &candidates[i].drawing->trace, 0, candidates[i].vertex.x,
		               candidates[i].vertex.y);

	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct series_state *state = batch->series->state;

		if (batch->series->kind != TFEV_SCALAR)
			continue;
		if (state->drawing->chart->smoothing == 0)
			take_last_value(state->drawing, batch);
		else
			draw_smoothed(state, batch);
	}
	return TFEV_OK;
}

static enum tfev_status keep_last_histogram(struct gatherer *gatherer, struct tfev_chart *chart,
                                            struct tfev_error *err)
{
	const struct tfev_distribution *distribution = &gatherer->content.distribution;
	struct tfev_bucket *buckets =
		tfev_arena_alloc(&gatherer->set->charts.arena, distribution->size + 1, sizeof *buckets);

	if (!buckets)
		return tfev_no_memory(err);
	for (size_t i = 0; i < distribution->size; i++)
		buckets[i] = distribution->buckets[i];
	chart->latest = *distribution;
	chart->latest.buckets = buckets;
	return TFEV_OK;
}

static enum tfev_status trace_histogram(struct gatherer *gatherer, struct drawing *drawing,
                                        const struct tfev_point *point, bool is_last, struct tfev_error *err)
{
	static const double shares[TFEV_BAND_COUNT] = {0, 0.1587, 0.5, 0.8413, 1};
	const struct tfev_distribution *distribution = &gatherer->content.distribution;

	TFEV_TRY(tfev_point_content(point, &gatherer->content, gatherer->scan.env, err));

	bool is_latest = is_last || gatherer->scan.overlap != TFEV_OVERLAP_LAST;
	bool is_finite = isfinite(distribution->min) && isfinite(distribution->max);

	if (is_latest)
		drawing->trace.last = (struct tfev_number){0};
	if (distribution->size == 0 || (distribution->total == 0 && is_finite))
		return TFEV_OK;
	for (size_t band = 0; band < TFEV_BAND_COUNT; band++)
		tfev_trace_add(drawing->chart, &drawing->trace, band,
		               x_of(drawing, point->item->step, point->item->wall_time, point->x),
		               is_finite ? tfev_distribution_quantile(distribution, shares[band]) : NAN);
	if (is_latest)
		drawing->trace.last = tfev_double(tfev_distribution_quantile(distribution, 0.5));
	return is_last ? keep_last_histogram(gatherer, drawing->chart, err) : TFEV_OK;
}

static enum tfev_status keep_latest_value(struct gatherer *gatherer, const struct tfev_point *point,
                                          struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;
	struct tfev_latest_value *latest = tfev_arena_alloc(&set->charts.arena, 1, sizeof *latest);

	if (!latest)
		return tfev_no_memory(err);
	if (set->latest_bytes + point->item->content.size > MOST_LATEST_BYTES) {
		set->latest_left_out++;
		return TFEV_OK;
	}
	*latest = (struct tfev_latest_value){.run = point->run->name,
	                                     .tag = point->series->tag,
	                                     .step = point->item->step,
	                                     .kind = point->series->kind};
	set->latest_bytes += point->item->content.size;
	TFEV_TRY(tfev_arena_keep(&set->charts.arena, &latest->tag, err));
	TFEV_TRY(TFEV_APPEND(set->latest_values, latest, err));
	return tfev_point_content(point, &latest->content, gatherer->scan.env, err);
}

/* For every kind but scalars. Points come in file order, even where the series is ordered by step. */
static enum tfev_status draw_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct gatherer *gatherer = context;
	struct series_state *state = point->series->state;
	struct drawing *drawing = state->drawing;
	enum tfev_kind kind = point->series->kind;

	if (!drawing)
		return report_replaced(point->run, err);

	bool is_last = gatherer->scan.overlap == TFEV_OVERLAP_LAST ? point->item->step == drawing->trace.last_step
	                                                           : ++state->points_seen == drawing->trace.count;

	if (kind == TFEV_HISTOGRAM &&
	    isfinite(x_of(drawing, point->item->step, point->item->wall_time, point->x)))
		return tfev_end_is_ok(trace_histogram(gatherer, drawing, point, is_last, err));
	if (is_last && (kind == TFEV_IMAGE || kind == TFEV_TEXT))
		return tfev_end_is_ok(keep_latest_value(gatherer, point, err));
	return tfev_point_hparams(point, &gatherer->set->runs.items[index_of(gatherer, point->run)].hparams,
	                          gatherer->scan.env, err);
}

static enum tfev_status fill(struct gatherer *gatherer, struct tfev_phase *phase, struct tfev_error *err)
{
	static const struct tfev_visitor measuring = {.reduce = find_extents,
	                                              .merge = join_extents,
	                                              .end_pass = forget_if_void,
	                                              .end_run = add_drawings,
	                                              .state_size = sizeof(struct extent)};
	static const struct tfev_visitor drawing = {.start_series = find_drawing,
	                                            .reduce = thin_batches,
	                                            .merge = draw_batches,
	                                            .point = draw_point,
	                                            .state_size = sizeof(struct series_state)};
	struct tfev_chart_set *set = gatherer->set;
	struct tfev_scan *scan = &gatherer->scan;

	for (size_t i = 0; i < gatherer->log->runs.count; i++)
		TFEV_TRY(TFEV_APPEND(set->runs, (struct tfev_run_summary){.name = gatherer->log->runs.items[i].name},
		                     err));
	scan->visitor = &measuring;
	scan->quiet = true;
	TFEV_TRY(tfev_scan_log(scan, gatherer->log, err));
	TFEV_TRY(make_bins(set, err));

	phase->first++;
	scan->visitor = &drawing;
	scan->quiet = false;
	if (!scan->found_overlap)
		scan->overlap = TFEV_OVERLAP_ALL; /* It keeps the same points, and needs no pass of its own. */
	TFEV_TRY(tfev_scan_log(scan, gatherer->log, err));
	tfev_map_sort(&set->charts);
	return TFEV_OK;
}

enum tfev_status tfev_chart_set_fill(struct tfev_chart_set *set, const struct tfev_log *log,
                                     const struct tfev_query *query, struct tfev_env *env,
                                     struct tfev_error *err)
{
	struct tfev_phase phase = tfev_phase(env, 0, 1, 2);
	struct gatherer gatherer = {.set = set,
	                            .log = log,
	                            .scan = {.query = query,
	                                     .kinds = set->kinds,
	                                     .overlap = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                                     .x_tag = set->options->x_tag,
	                                     .context = &gatherer,
	                                     .env = &phase.env},
	                            .shared_prefix = shared_prefix_size(log),
	                            .drawings = tfev_calloc(log->runs.count, sizeof(struct tfev_map))};
	enum tfev_status status = gatherer.drawings ? fill(&gatherer, &phase, err) : tfev_no_memory(err);

	for (size_t i = 0; gatherer.drawings && i < log->runs.count; i++)
		tfev_map_free(&gatherer.drawings[i]);
	free(gatherer.drawings);
	tfev_content_free(&gatherer.content);
	return status;
}

void tfev_chart_set_free(struct tfev_chart_set *set)
{
	for (size_t i = 0; i < set->charts.count; i++)
		free(((struct tfev_chart *)set->charts.items[i].value)->traces.items);
	for (size_t i = 0; i < set->latest_values.count; i++)
		tfev_content_free(&set->latest_values.items[i]->content);
	for (size_t i = 0; i < set->runs.count; i++)
		tfev_map_free(&set->runs.items[i].hparams);
	free(set->latest_values.items);
	free(set->runs.items);
	tfev_map_free(&set->charts);
}
