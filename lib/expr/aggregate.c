#include "expr/aggregate.h"

#include "array/statistic.h"

#define LONGEST_TAIL 1024 /* Points. A longer window at the end of a series costs a second pass instead. */

/* A line of least squares, by Welford's updates. Steps count from the first, so that large ones lose nothing.
 */
struct line_fit {
	int64_t first_step;
	double count, mean_step, mean_value;
	double step_squares, products; /* Of the distances from the means. */
};

struct tfev_value_sums {
	struct tfev_moments moments;
	struct tfev_ema ema;
	double moving_average;
	struct line_fit line;

	/* For a quantile, all values. Otherwise those that wait to fill a block, so that the rounding of the sums
	 * does not depend on where batches end. */
	TFEV_VEC(double) values;
};

static bool is_quantile(enum tfev_function function)
{
	return function == TFEV_FN_MEDIAN || function == TFEV_FN_QUANTILE;
}

static bool needs_sums(enum tfev_function function)
{
	return function == TFEV_FN_MEAN || function == TFEV_FN_STD || function == TFEV_FN_SUM ||
	       function == TFEV_FN_SD || function == TFEV_FN_SLOPE || function == TFEV_FN_EMA ||
	       is_quantile(function);
}

static bool takes_first(enum tfev_function function)
{
	return function == TFEV_FN_FIRST || function == TFEV_FN_FIRST_STEP;
}

/* -1 for the functions of the lowest point, 1 for those of the highest, and otherwise 0. */
static int direction_of(enum tfev_function function)
{
	return (function == TFEV_FN_MAX || function == TFEV_FN_ARGMAX) -
	       (function == TFEV_FN_MIN || function == TFEV_FN_ARGMIN);
}

bool tfev_aggregate_uses_all_values(const struct tfev_aggregate *aggregate)
{
	const struct tfev_window *window = &aggregate->node->window;

	return needs_sums(aggregate->node->function) && !window->first && !tfev_window_counts_from_end(window);
}

static void free_sums(struct tfev_aggregate *aggregate)
{
	if (aggregate->sums)
		free(aggregate->sums->values.items);
	free(aggregate->sums);
	aggregate->sums = NULL;
}

static void empty_window(struct tfev_aggregate *aggregate)
{
	free_sums(aggregate);
	aggregate->count = aggregate->nonfinite = 0;
	aggregate->is_decided = false;
	aggregate->outcome = TFEV_PLAIN_OUTCOME;
	aggregate->value.type = TFEV_NO_NUMBER;
}

static void take_point(struct tfev_aggregate *aggregate, const struct tfev_batch *points, size_t index)
{
	aggregate->step = points->steps[index];
	aggregate->value = points->values[index];
}

/* A NaN makes the result NaN, whatever else comes. */
static bool is_decided_by_nan(struct tfev_aggregate *aggregate, const struct tfev_batch *points, size_t index)
{
	if (!aggregate->is_decided && isnan(tfev_number_real(points->values[index]))) {
		aggregate->step = points->steps[index];
		aggregate->value = tfev_double(NAN);
		aggregate->is_decided = true;
		aggregate->outcome = TFEV_MET_NAN;
	}
	return aggregate->is_decided;
}

static bool is_more_extreme(const struct tfev_aggregate *aggregate, struct tfev_number number)
{
	return !aggregate->value.type ||
	       tfev_number_compare(number, aggregate->value) == direction_of(aggregate->node->function);
}

/* The extremes spare most batches a look at their points. */
static void add_to_extreme(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                           const struct tfev_extremes *known)
{
	if (known && !known->nonfinite_count &&
	    !is_more_extreme(aggregate,
	                     direction_of(aggregate->node->function) < 0 ? known->lowest : known->highest))
		return;
	for (size_t i = 0; i < points->count && !is_decided_by_nan(aggregate, points, i); i++)
		if (is_more_extreme(aggregate, points->values[i]))
			take_point(aggregate, points, i);
}

static void fit_line(struct line_fit *line, int64_t step, double value)
{
	if (line->count++ == 0)
		line->first_step = step;

	double x = (double)((long double)step - (long double)line->first_step);
	double from_mean = x - line->mean_step;

	line->mean_step += from_mean / line->count;
	line->mean_value += (value - line->mean_value) / line->count;
	line->step_squares += from_mean * (x - line->mean_step);
	line->products += from_mean * (value - line->mean_value);
}

static enum tfev_status add_to_sums(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                                    struct tfev_error *err)
{
	enum tfev_function function = aggregate->node->function;

	if (!aggregate->sums)
		aggregate->sums = calloc(1, sizeof *aggregate->sums);

	struct tfev_value_sums *sums = aggregate->sums;

	if (!sums)
		return tfev_no_memory(err);
	if (function == TFEV_FN_SLOPE) {
		for (size_t i = 0; i < points->count && !is_decided_by_nan(aggregate, points, i); i++)
			fit_line(&sums->line, points->steps[i], tfev_number_shown(points->values[i]));
		return TFEV_OK;
	}
	sums->ema.decay = tfev_number_real(aggregate->node->number);

	for (size_t i = 0; i < points->count && !is_decided_by_nan(aggregate, points, i); i++) {
		struct tfev_number number = points->values[i];
		double value = number.type == TFEV_DOUBLE ? number.real : tfev_number_shown(number);

		TFEV_TRY(TFEV_APPEND(sums->values, value, err));
		if (function == TFEV_FN_EMA)
			sums->moving_average = tfev_ema_add(&sums->ema, value);
		if (sums->values.count == TFEV_MOMENTS_BLOCK && !is_quantile(function)) {
			tfev_moments_add(&sums->moments, sums->values.items, sums->values.count);
			sums->values.count = 0;
		}
	}
	return TFEV_OK;
}

/* For points that are all in the window. */
static enum tfev_status accumulate(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                                   const struct tfev_extremes *known, struct tfev_error *err)
{
	enum tfev_function function = aggregate->node->function;
	bool is_first = takes_first(function) || (function == TFEV_FN_COUNT && aggregate->filters);

	if (points->count == 0)
		return TFEV_OK;
	if (aggregate->count == 0)
		aggregate->start_time = points->times[0];
	aggregate->count += points->count;
	if (direction_of(function)) {
		add_to_extreme(aggregate, points, known);
		return TFEV_OK;
	}

	if (!aggregate->is_decided)
		take_point(aggregate, points, is_first ? 0 : points->count - 1);
	aggregate->is_decided |= is_first;
	if (function == TFEV_FN_AGE)
		aggregate->value = tfev_double(points->times[points->count - 1]);
	if (function == TFEV_FN_DURATION)
		aggregate->value = tfev_double(points->times[points->count - 1] - aggregate->start_time);
	if (function == TFEV_FN_NONFINITE) {
		struct tfev_extremes extremes = known ? *known : tfev_batch_extremes(points);

		if (extremes.nonfinite_count && !aggregate->is_decided)
			take_point(aggregate, points, extremes.first_nonfinite);
		aggregate->nonfinite += extremes.nonfinite_count;
		aggregate->is_decided = aggregate->nonfinite > 0;
	}
	return needs_sums(function) ? add_to_sums(aggregate, points, err) : TFEV_OK;
}

/* For points of a condition that are all in the window. The first point that holds is known as soon as it
 * comes, so a later NaN is never met. */
static enum tfev_status accumulate_kept(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                                        struct tfev_error *err)
{
	for (size_t begin = 0, end = 0; begin < points->count && aggregate->outcome != TFEV_MET_NAN;
	     begin = ++end) {
		while (end < points->count && !isnan(tfev_number_real(points->values[end])))
			end++;

		struct tfev_batch kept = tfev_batch_slice(points, begin, end);

		TFEV_TRY(accumulate(aggregate, &kept, NULL, err));
		aggregate->outcome = aggregate->count ? TFEV_PLAIN_OUTCOME : TFEV_NEVER_HOLDS;
		if (end < points->count && points->values[end].type &&
		    !(aggregate->count && takes_first(aggregate->node->function))) {
			aggregate->outcome = TFEV_MET_NAN;
			aggregate->step = points->steps[end];
		}
	}
	return TFEV_OK;
}

static bool holds_tail(const struct tfev_window *window)
{
	return window->last && window->last <= LONGEST_TAIL;
}

bool tfev_window_takes_one_pass(const struct tfev_window *window)
{
	return !tfev_window_has_share(window) && (holds_tail(window) || !tfev_window_counts_from_end(window));
}

static enum tfev_status extend_tail(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                                    struct tfev_error *err)
{
	size_t wanted = (size_t)aggregate->node->window.last;
	struct tfev_batch newest =
		tfev_batch_slice(points, points->count - TFEV_MIN(wanted, points->count), points->count);

	if (aggregate->tail.points.count + newest.count > 2 * wanted)
		tfev_curve_consume(&aggregate->tail, aggregate->tail.points.count + newest.count - wanted);
	return tfev_curve_append(&aggregate->tail, &newest, err);
}

/* Where among these points the window begins. A duration reaches back to the latest point that is too old, so
 * such a point also undoes all before it. The very last point always counts. */
static size_t find_window_start(struct tfev_aggregate *aggregate, const struct tfev_batch *points)
{
	const struct tfev_window *window = &aggregate->node->window;
	uint64_t left = aggregate->offered_in_all - aggregate->offered;
	size_t begin = points->count - (points->count == left);

	if (window->last)
		return (size_t)TFEV_MIN(left - TFEV_MIN(left, window->last), points->count);

	while (begin > 0 && points->times[begin - 1] >= aggregate->end_time - window->seconds.value)
		begin--;
	if (begin > 0)
		empty_window(aggregate);
	return begin;
}

/* For the points from `begin` up to `end`, which lie between from= and to=. */
static enum tfev_status add_stretch(struct tfev_aggregate *aggregate, const struct tfev_batch *batch,
                                    size_t begin, size_t end, const struct tfev_extremes *extremes,
                                    struct tfev_error *err)
{
	const struct tfev_window *window = &aggregate->node->window;
	size_t start = 0;

	if (begin < end && window->first)
		end = begin + (size_t)TFEV_MIN(end - begin, window->first - aggregate->offered);

	struct tfev_batch points = tfev_batch_slice(batch, begin, end);

	if (points.count == 0)
		return TFEV_OK;
	if (aggregate->knows_end)
		start = find_window_start(aggregate, &points);
	aggregate->offered += points.count;

	if (tfev_window_counts_from_end(window) && !aggregate->knows_end) {
		aggregate->end_time = points.times[points.count - 1];
		return holds_tail(window) ? extend_tail(aggregate, &points, err) : TFEV_OK;
	}
	points = tfev_batch_slice(&points, start, points.count);
	if (aggregate->filters)
		return accumulate_kept(aggregate, &points, err);
	return accumulate(aggregate, &points, points.count == batch->count ? extremes : NULL, err);
}

enum tfev_status tfev_aggregate_add(struct tfev_aggregate *aggregate, const struct tfev_batch *points,
                                    const struct tfev_extremes *extremes, struct tfev_error *err)
{
	const struct tfev_node *node = aggregate->node;
	int64_t from = node->window.from.given ? node->window.from.value : INT64_MIN;
	int64_t to = node->window.to.given ? node->window.to.value : INT64_MAX;

	if (aggregate->is_done)
		return TFEV_OK;
	if (node->function == TFEV_FN_AT) {
		from = TFEV_MAX(from, node->number.integer);
		to = TFEV_MIN(to, node->number.integer);
	}
	if (aggregate->steps_rise || (from == INT64_MIN && to == INT64_MAX))
		return add_stretch(aggregate, points, from == INT64_MIN ? 0 : tfev_batch_search(points, from),
		                   to == INT64_MAX ? points->count : tfev_batch_search(points, to + 1), extremes,
		                   err);

	for (size_t begin = 0, end = 0; begin < points->count; begin = ++end) {
		while (end < points->count && points->steps[end] >= from && points->steps[end] <= to)
			end++;
		TFEV_TRY(add_stretch(aggregate, points, begin, end, extremes, err));
	}
	return TFEV_OK;
}

static double result_of_sums(const struct tfev_node *node, struct tfev_value_sums *sums)
{
	struct tfev_moments *moments = &sums->moments;

	if (is_quantile(node->function))
		return tfev_quantile(sums->values.items, sums->values.count,
		                     node->function == TFEV_FN_MEDIAN ? 0.5 : tfev_number_real(node->number));

	if (node->function == TFEV_FN_SLOPE)
		return sums->line.products / sums->line.step_squares;

	tfev_moments_add(moments, sums->values.items, sums->values.count);
	if (node->function == TFEV_FN_SD)
		return tfev_moments_sample_deviation(moments);
	if (node->function == TFEV_FN_STD)
		return tfev_statistic_of(moments, TFEV_STAT_STD);

	double average =
		node->function == TFEV_FN_EMA ? sums->moving_average : tfev_statistic_of(moments, TFEV_STAT_MEAN);

	/* With an infinity among the values, their sum is the same as their mean. */
	if (tfev_moments_nonfinite(moments))
		return average;

	/* Rounding must not take the average of a constant beyond that constant. */
	return node->function == TFEV_FN_SUM ? moments->sum : fmin(fmax(average, moments->min), moments->max);
}

static struct tfev_number result_of(const struct tfev_aggregate *aggregate)
{
	switch (aggregate->node->function) {
	case TFEV_FN_COUNT:
		return tfev_integer((int64_t)aggregate->count);
	case TFEV_FN_NONFINITE:
		return tfev_integer((int64_t)aggregate->nonfinite);
	case TFEV_FN_FIRST_STEP:
	case TFEV_FN_LAST_STEP:
		return tfev_integer(aggregate->step);
	case TFEV_FN_ARGMIN:
	case TFEV_FN_ARGMAX:
		return aggregate->is_decided ? aggregate->value : tfev_integer(aggregate->step);
	default:
		return aggregate->sums && !aggregate->is_decided
		           ? tfev_double(result_of_sums(aggregate->node, aggregate->sums))
		           : aggregate->value;
	}
}

enum tfev_status tfev_aggregate_end_pass(struct tfev_aggregate *aggregate, struct tfev_error *err)
{
	const struct tfev_window *window = &aggregate->node->window;
	const struct tfev_batch *tail = &aggregate->tail.points;

	if (aggregate->is_done)
		return TFEV_OK;
	if (tfev_window_counts_from_end(window) && !aggregate->knows_end && aggregate->offered) {
		aggregate->knows_end = true;
		aggregate->offered_in_all = holds_tail(window) ? tail->count : aggregate->offered;
		aggregate->offered = 0;
		if (!holds_tail(window))
			return TFEV_OK;
		TFEV_TRY(add_stretch(aggregate, tail, 0, tail->count, NULL, err));
	}

	bool counts =
		aggregate->node->function == TFEV_FN_COUNT || aggregate->node->function == TFEV_FN_NONFINITE;

	if (aggregate->count || (counts && aggregate->outcome == TFEV_NEVER_HOLDS))
		aggregate->value = result_of(aggregate);
	aggregate->is_done = true;
	free_sums(aggregate);
	tfev_curve_free(&aggregate->tail);
	return TFEV_OK;
}

enum tfev_status tfev_aggregate_copy(struct tfev_aggregate *copy, const struct tfev_aggregate *original,
                                     struct tfev_error *err)
{
	const struct tfev_value_sums *sums = original->sums;

	*copy = *original;
	copy->sums = NULL;
	copy->tail = (struct tfev_curve){0};
	TFEV_TRY(tfev_curve_append(&copy->tail, &original->tail.points, err));
	if (!sums)
		return TFEV_OK;
	copy->sums = malloc(sizeof *sums);
	if (!copy->sums)
		return tfev_no_memory(err);
	*copy->sums = (struct tfev_value_sums){sums->moments, sums->ema, sums->moving_average, sums->line, {0}};
	TFEV_TRY(TFEV_RESERVE(copy->sums->values, sums->values.count, err));
	for (size_t i = 0; i < sums->values.count; i++)
		copy->sums->values.items[i] = sums->values.items[i];
	copy->sums->values.count = sums->values.count;
	return TFEV_OK;
}

void tfev_aggregate_reset(struct tfev_aggregate *aggregate)
{
	empty_window(aggregate);
	tfev_curve_free(&aggregate->tail);
	*aggregate = (struct tfev_aggregate){
		.node = aggregate->node, .steps_rise = aggregate->steps_rise, .filters = aggregate->filters};
}
