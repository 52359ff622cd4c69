/* The second scan, which sorts the points of scalars into their columns. */
#include "chart/gather.h"

/* A point that may show in its column. */
struct candidate {
	struct tfev_gathered *gathered;
	struct tfev_vertex vertex;
};

static enum tfev_status start_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	const struct tfev_gatherer *gatherer = context;
	struct tfev_gather_state *state = series->state;

	state->smoother.ema.decay = gatherer->set->options->smoothing.value;
	return tfev_gather_find(gatherer, run, series, &state->gathered, err);
}

static enum tfev_status report_replaced(const struct tfev_run *run, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_IO, "%s: a file of the run was replaced while it was being read",
	                 run->files->path);
}

static TFEV_INLINE double x_in_batch(const struct tfev_gathered *gathered,
                                     const struct tfev_series_batch *batch, size_t index)
{
	return batch->x ? batch->x[index]
	                : tfev_gathered_x(gathered, batch->points.steps[index], batch->points.times[index], NAN);
}

static void add_candidate(struct tfev_buf *candidates, struct tfev_gathered *gathered,
                          struct tfev_vertex vertex)
{
	struct candidate candidate = {gathered, vertex};

	tfev_buf_add(candidates, (struct tfev_str){(const char *)&candidate, sizeof candidate});
}

static void add_extremes(struct tfev_buf *candidates, struct tfev_gathered *gathered,
                         const struct tfev_bin *bin)
{
	if (bin->has_points) {
		add_candidate(candidates, gathered, bin->lowest);
		add_candidate(candidates, gathered, bin->highest);
	}
}

/* Of consecutive points in one column only the extremes can show. Points that cannot be drawn are all
 * counted. */
static void thin_batch(struct tfev_gathered *gathered, const struct tfev_series_batch *batch,
                       struct tfev_buf *candidates)
{
	const struct tfev_batch *points = &batch->points;
	struct tfev_bin bin = {0};
	size_t column = 0;

	for (size_t i = 0; i < points->count; i++) {
		struct tfev_vertex vertex = {x_in_batch(gathered, batch, i), tfev_number_real(points->values[i])};

		if (!isfinite(vertex.x))
			continue;
		if (!tfev_chart_can_show(gathered->chart, vertex.y)) {
			add_candidate(candidates, gathered, vertex);
			continue;
		}
		if (tfev_trace_column(gathered->chart, &gathered->trace, vertex.x) != column) {
			column = tfev_trace_column(gathered->chart, &gathered->trace, vertex.x);
			add_extremes(candidates, gathered, &bin);
			bin.has_points = false;
		}
		tfev_bin_add(&bin, vertex);
	}
	add_extremes(candidates, gathered, &bin);
}

/* Smoothed and grouped series are left to the ordered stage: a smoothed value depends on all before it, and a
 * group's mean needs every point. */
static bool is_thinned_on_threads(const struct tfev_gathered *gathered)
{
	const struct tfev_chart *chart = gathered->chart;

	return chart && chart->kind == TFEV_SCALAR && chart->smoothing == 0 && !gathered->member;
}

static enum tfev_status thin_batches(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct tfev_gathered *gathered = ((const struct tfev_gather_state *)batch->series->state)->gathered;

		if (!gathered)
			return report_replaced(chunk->run, err);
		if (is_thinned_on_threads(gathered))
			thin_batch(gathered, batch, &chunk->output);
	}
	return tfev_buf_status(&chunk->output, err);
}

static enum tfev_status take_in_order(struct tfev_gatherer *gatherer, struct tfev_gather_state *state,
                                      const struct tfev_series_batch *batch, struct tfev_error *err)
{
	struct tfev_gathered *gathered = state->gathered;

	for (size_t i = 0; i < batch->points.count; i++) {
		struct tfev_vertex vertex = {x_in_batch(gathered, batch, i),
		                             tfev_number_real(batch->points.values[i])};

		if (!isfinite(vertex.x))
			continue;
		if (gathered->chart->smoothing > 0)
			vertex.y = tfev_smooth(&state->smoother, vertex.y);
		if (gathered->member)
			TFEV_TRY(tfev_mean_member_add(&gatherer->means, gathered->member, vertex, err));
		else
			tfev_trace_add(gathered->chart, &gathered->trace, 0, vertex);
	}
	return TFEV_OK;
}

static void take_last_value(struct tfev_gathered *gathered, const struct tfev_series_batch *batch)
{
	size_t end = batch->points.count;

	while (end > 0 && !isfinite(x_in_batch(gathered, batch, end - 1)))
		end--;
	if (end == 0)
		return;
	gathered->trace.last = batch->points.values[end - 1];
	gathered->trace.last_step = batch->points.steps[end - 1];
	gathered->trace.last_x = x_in_batch(gathered, batch, end - 1);
}

/* A PR curve has no axis on which a step lies, and only a scalar has one value at a step. */
static void place_marks(const struct tfev_gathered *gathered, const struct tfev_series_batch *batch)
{
	const struct tfev_batch *points = &batch->points;
	enum tfev_kind kind = batch->series->kind;

	for (struct tfev_chart_mark *mark = gathered->marks; mark && kind != TFEV_PR_CURVE;
	     mark = mark->next_of_series) {
		for (size_t i = 0; mark->step.given && !mark->has_point && i < points->count; i++) {
			if (points->steps[i] != mark->step.value)
				continue;
			mark->point.x = x_in_batch(gathered, batch, i);
			mark->point.y =
				tfev_number_or(mark->value, kind == TFEV_SCALAR ? tfev_number_real(points->values[i]) : NAN);
			mark->has_point = isfinite(mark->point.x);
		}
	}
}

static enum tfev_status draw_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	const struct candidate *candidates = (const void *)chunk->output.data;

	for (size_t i = 0; i < chunk->output.size / sizeof *candidates; i++)
		tfev_trace_add(candidates[i].gathered->chart, &candidates[i].gathered->trace, 0,
		               candidates[i].vertex);

	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct tfev_gather_state *state = batch->series->state;

		place_marks(state->gathered, batch);
		if (batch->series->kind != TFEV_SCALAR || !state->gathered->chart)
			continue;
		take_last_value(state->gathered, batch);
		if (!is_thinned_on_threads(state->gathered))
			TFEV_TRY(take_in_order(context, state, batch, err));
	}
	return TFEV_OK;
}

static enum tfev_status store_members(void *context, const struct tfev_run *run,
                                      const struct tfev_series_list *list, struct tfev_error *err)
{
	struct tfev_gatherer *gatherer = context;

	for (size_t i = 0; i < list->count; i++) {
		const struct tfev_gathered *gathered =
			((const struct tfev_gather_state *)list->items[i]->state)->gathered;

		if (gathered && gathered->member)
			TFEV_TRY(tfev_mean_member_finish(&gatherer->means, gathered->member, err));
	}
	return TFEV_OK;
}

static enum tfev_status take_value(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	if (!((const struct tfev_gather_state *)point->series->state)->gathered)
		return report_replaced(point->run, err);
	return tfev_gather_value(context, point, err);
}

enum tfev_status tfev_gather_points(struct tfev_gatherer *gatherer, struct tfev_error *err)
{
	static const struct tfev_visitor drawing = {.start_series = start_series,
	                                            .reduce = thin_batches,
	                                            .merge = draw_batches,
	                                            .point = take_value,
	                                            .end_run = store_members,
	                                            .state_size = sizeof(struct tfev_gather_state)};
	struct tfev_scan *scan = &gatherer->scan;

	scan->visitor = &drawing;
	scan->quiet = false;
	if (!scan->found_overlap)
		scan->overlap = TFEV_OVERLAP_ALL; /* It keeps the same points, and needs no pass of its own. */
	TFEV_TRY(tfev_scan_log(scan, gatherer->log, err));
	return tfev_group_means_draw(&gatherer->means, err);
}
