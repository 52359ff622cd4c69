#include "expr/statistic.h"

#include "array/statistic.h"

/* Points side by side: a part of the curve, or a copy if it is out of order and steps select from it. */
struct points {
	const struct tfev_sample *items;
	size_t count;
	struct tfev_sample *copy;
};

static enum tfev_status select_steps(const struct tfev_curve *curve, int64_t from, int64_t to,
                                     struct points *points, struct tfev_error *err)
{
	if (!curve->unsorted || (from == INT64_MIN && to == INT64_MAX)) {
		size_t begin = from == INT64_MIN ? 0 : tfev_curve_search(curve, from);
		size_t end = to == INT64_MAX ? curve->count : tfev_curve_search(curve, to + 1);

		*points = (struct points){.items = end > begin ? curve->items + begin : NULL,
		                          .count = end > begin ? end - begin : 0};
		return TFEV_OK;
	}

	points->items = points->copy = tfev_calloc(curve->count, sizeof *points->copy);
	if (!points->copy)
		return tfev_no_memory(err);
	for (size_t i = 0; i < curve->count; i++)
		if (curve->items[i].step >= from && curve->items[i].step <= to)
			points->copy[points->count++] = curve->items[i];
	return TFEV_OK;
}

static enum tfev_status select_window(const struct tfev_node *node, const struct tfev_curve *curve,
                                      struct points *points, struct tfev_error *err)
{
	const struct tfev_window *window = &node->window;
	int64_t from = window->from.given ? window->from.value : INT64_MIN;
	int64_t to = window->to.given ? window->to.value : INT64_MAX;

	if (node->function == TFEV_FN_AT) {
		from = TFEV_MAX(from, node->number.integer);
		to = TFEV_MIN(to, node->number.integer);
	}
	TFEV_TRY(select_steps(curve, from, to, points, err));
	if (points->count == 0)
		return TFEV_OK;
	if (window->first)
		points->count = (size_t)TFEV_MIN(points->count, window->first);

	const struct tfev_sample *last = &points->items[points->count - 1];
	size_t count = window->last ? (size_t)TFEV_MIN(points->count, window->last) : points->count;

	if (window->seconds.given)
		for (count = 1;
		     count < points->count && (last - count)->wall_time >= last->wall_time - window->seconds.value;)
			count++;
	points->items = last + 1 - count;
	points->count = count;
	return TFEV_OK;
}

static const struct tfev_sample *first_nan(struct points points)
{
	for (size_t i = 0; i < points.count; i++)
		if (isnan(tfev_number_real(points.items[i].number)))
			return &points.items[i];
	return NULL;
}

/* The first of the lowest for a direction of -1, or of the highest for 1. */
static const struct tfev_sample *extreme(struct points points, int direction)
{
	const struct tfev_sample *best = points.items;

	for (size_t i = 1; i < points.count; i++)
		if (tfev_number_compare(points.items[i].number, best->number) == direction)
			best = &points.items[i];
	return best;
}

static uint64_t count_nonfinite(struct points points, struct tfev_number *step)
{
	uint64_t count = 0;

	for (size_t i = 0; i < points.count; i++)
		if (!isfinite(tfev_number_real(points.items[i].number)) && count++ == 0)
			*step = tfev_integer(points.items[i].step);
	return count;
}

static double moving_average(const double *values, size_t count, double decay)
{
	struct tfev_ema ema = {.decay = decay};
	double average = 0;

	for (size_t i = 0; i < count; i++)
		average = tfev_ema_add(&ema, values[i]);
	return average;
}

static double summarize(const struct tfev_node *node, double *values, size_t count)
{
	struct tfev_moments stats = {0};
	double parameter = tfev_number_real(node->number);

	if (node->function == TFEV_FN_MEDIAN || node->function == TFEV_FN_QUANTILE)
		return tfev_quantile(values, count, node->function == TFEV_FN_MEDIAN ? 0.5 : parameter);

	tfev_moments_add(&stats, values, count);
	if (node->function == TFEV_FN_STD)
		return tfev_statistic_of(&stats, TFEV_STAT_STD);

	double average = node->function == TFEV_FN_EMA ? moving_average(values, count, parameter)
	                                               : tfev_statistic_of(&stats, TFEV_STAT_MEAN);

	/* With an infinity among the values, their sum is the same as their mean. */
	if (tfev_moments_nonfinite(&stats))
		return average;

	/* Rounding must not take the average of a constant beyond that constant. */
	return node->function == TFEV_FN_SUM ? stats.sum : fmin(fmax(average, stats.min), stats.max);
}

static enum tfev_status compute_from_all(const struct tfev_node *node, struct points points,
                                         struct tfev_number *value, struct tfev_error *err)
{
	double *values = tfev_calloc(points.count, sizeof *values);

	if (!values)
		return tfev_no_memory(err);
	for (size_t i = 0; i < points.count; i++)
		values[i] = tfev_number_shown(points.items[i].number);
	*value = tfev_double(summarize(node, values, points.count));
	free(values);
	return TFEV_OK;
}

static enum tfev_status compute_from_values(const struct tfev_node *node, struct points points,
                                            struct tfev_number *value, struct tfev_number *step,
                                            struct tfev_error *err)
{
	enum tfev_function function = node->function;
	bool is_lowest = function == TFEV_FN_MIN || function == TFEV_FN_ARGMIN;
	const struct tfev_sample *decider = first_nan(points);

	if (decider) {
		*value = tfev_double(NAN);
	} else if (is_lowest || function == TFEV_FN_MAX || function == TFEV_FN_ARGMAX) {
		decider = extreme(points, is_lowest ? -1 : 1);
		*value = function == TFEV_FN_MIN || function == TFEV_FN_MAX ? decider->number
		                                                            : tfev_integer(decider->step);
	} else {
		return compute_from_all(node, points, value, err);
	}
	*step = tfev_integer(decider->step);
	return TFEV_OK;
}

static enum tfev_status compute(const struct tfev_node *node, struct points points, double now,
                                struct tfev_number *value, struct tfev_number *step, struct tfev_error *err)
{
	bool is_first = node->function == TFEV_FN_FIRST || node->function == TFEV_FN_FIRST_STEP;
	const struct tfev_sample *end = &points.items[is_first ? 0 : points.count - 1];

	*step = tfev_integer(end->step);
	switch (node->function) {
	case TFEV_FN_FIRST:
	case TFEV_FN_LAST:
	case TFEV_FN_AT:
		*value = end->number;
		return TFEV_OK;
	case TFEV_FN_FIRST_STEP:
	case TFEV_FN_LAST_STEP:
		*value = *step;
		return TFEV_OK;
	case TFEV_FN_COUNT:
		*value = tfev_integer((int64_t)points.count);
		return TFEV_OK;
	case TFEV_FN_NONFINITE:
		*value = tfev_integer((int64_t)count_nonfinite(points, step));
		return TFEV_OK;
	case TFEV_FN_AGE:
		*value = tfev_double(round((now - end->wall_time) * 1000) / 1000);
		return TFEV_OK;
	default:
		return compute_from_values(node, points, value, step, err);
	}
}

enum tfev_status tfev_statistic_compute(const struct tfev_node *node, const struct tfev_curve *curve,
                                        double now, struct tfev_number *value, struct tfev_number *step,
                                        struct tfev_error *err)
{
	struct points points = {0};
	enum tfev_status status = select_window(node, curve, &points, err);

	*value = *step = (struct tfev_number){.type = TFEV_NO_NUMBER};
	if (status == TFEV_OK && points.count)
		status = compute(node, points, now, value, step, err);
	free(points.copy);
	return status;
}
