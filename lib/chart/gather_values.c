/* The second scan for what is no scalar: histograms, and the latest of each other kind. */
#include "chart/gather.h"

#define MOST_LATEST_BYTES (16 * TFEV_MIB)

static enum tfev_status keep_last_histogram(struct tfev_gatherer *gatherer, struct tfev_chart *chart,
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

static enum tfev_status trace_histogram(struct tfev_gatherer *gatherer, struct tfev_gathered *gathered,
                                        const struct tfev_point *point, bool is_last, struct tfev_error *err)
{
	static const double shares[TFEV_HISTOGRAM_LEVELS] = {0, 0.1587, 0.5, 0.8413, 1};
	const struct tfev_distribution *distribution = &gatherer->content.distribution;

	TFEV_TRY(tfev_point_content(point, &gatherer->content, gatherer->scan.env, err));

	bool is_latest = is_last || gatherer->scan.overlap != TFEV_OVERLAP_LAST;
	bool is_finite = isfinite(distribution->min) && isfinite(distribution->max);

	if (is_latest)
		gathered->trace.last = (struct tfev_number){0};
	if (distribution->size == 0 || (distribution->total == 0 && is_finite))
		return TFEV_OK;
	for (size_t level = 0; level < TFEV_HISTOGRAM_LEVELS; level++) {
		struct tfev_vertex vertex = {
			tfev_gathered_x(gathered, point->item->step, point->item->wall_time, point->x),
			is_finite ? tfev_distribution_quantile(distribution, shares[level]) : NAN};

		tfev_trace_add(gathered->chart, &gathered->trace, level, vertex);
	}
	if (is_latest)
		gathered->trace.last = tfev_double(tfev_distribution_quantile(distribution, 0.5));
	return is_last ? keep_last_histogram(gatherer, gathered->chart, err) : TFEV_OK;
}

static double pr_curve_at(const struct tfev_array *curve, enum tfev_pr_row row, size_t threshold)
{
	return tfev_number_real(tfev_array_at(curve, row * (curve->count / TFEV_PR_ROWS) + threshold));
}

/* Goes from the highest threshold down, so that recall rises. A threshold that nothing reaches has no
 * precision, and is left out, as in TensorBoard. */
static enum tfev_status trace_pr_curve(struct tfev_gatherer *gatherer, struct tfev_gathered *gathered,
                                       const struct tfev_point *point, struct tfev_error *err)
{
	const struct tfev_array *curve = &gatherer->content.tensor.array;
	double average_precision = 0;
	double recall = 0;

	TFEV_TRY(tfev_point_content(point, &gatherer->content, gatherer->scan.env, err));
	for (size_t i = curve->data ? curve->count / TFEV_PR_ROWS : 0; i-- > 0;) {
		struct tfev_vertex vertex = {pr_curve_at(curve, TFEV_PR_RECALL, i),
		                             pr_curve_at(curve, TFEV_PR_PRECISION, i)};

		if (pr_curve_at(curve, TFEV_PR_TRUE_POSITIVES, i) + pr_curve_at(curve, TFEV_PR_FALSE_POSITIVES, i) ==
		    0)
			continue;
		average_precision += (vertex.x - recall) * vertex.y;
		recall = vertex.x;
		if (!isfinite(vertex.x))
			vertex = (struct tfev_vertex){0, NAN};
		tfev_trace_add(gathered->chart, &gathered->trace, 0, vertex);
		gathered->trace.last = tfev_double(average_precision);
	}
	return TFEV_OK;
}

static enum tfev_status keep_latest_value(struct tfev_gatherer *gatherer, const struct tfev_point *point,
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
	*latest = (struct tfev_latest_value){.run = &set->runs.items[tfev_gather_run_index(gatherer, point->run)],
	                                     .tag = point->series->tag,
	                                     .step = point->item->step,
	                                     .kind = point->series->kind};
	set->latest_bytes += point->item->content.size;
	TFEV_TRY(tfev_arena_keep(&set->charts.arena, &latest->tag, err));
	TFEV_TRY(TFEV_APPEND(set->latest_values, latest, err));
	return tfev_point_content(point, &latest->content, gatherer->scan.env, err);
}

/* Points come in file order, even where the series is ordered by step. */
enum tfev_status tfev_gather_value(struct tfev_gatherer *gatherer, const struct tfev_point *point,
                                   struct tfev_error *err)
{
	struct tfev_gather_state *state = point->series->state;
	struct tfev_gathered *gathered = state->gathered;
	struct tfev_run_summary *run = &gatherer->set->runs.items[tfev_gather_run_index(gatherer, point->run)];
	enum tfev_kind kind = point->series->kind;
	bool is_last = gatherer->scan.overlap == TFEV_OVERLAP_LAST
	                   ? point->item->step == gathered->trace.last_step
	                   : ++state->points_seen == gathered->trace.count;

	if (kind == TFEV_HISTOGRAM && gathered->chart &&
	    isfinite(tfev_gathered_x(gathered, point->item->step, point->item->wall_time, point->x)))
		return tfev_end_is_ok(trace_histogram(gatherer, gathered, point, is_last, err));
	if (is_last && kind == TFEV_PR_CURVE && gathered->chart)
		return tfev_end_is_ok(trace_pr_curve(gatherer, gathered, point, err));
	if (is_last && (kind == TFEV_IMAGE || kind == TFEV_AUDIO || kind == TFEV_TEXT))
		return tfev_end_is_ok(keep_latest_value(gatherer, point, err));
	return tfev_point_hparams(point, &run->hparams, gatherer->scan.env, err);
}
