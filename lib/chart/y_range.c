#include "chart/y_range.h"

#include <float.h>

/* Lines flatten the others if they leave them less than a tenth of the axis. The factor is a little above 10,
 * so that rounding does not decide about learning rates that are just a power of ten apart. */
#define FLATTENING 10.1

/* A logarithmic axis has already pressed a diverged line together, so less is needed at its top. */
#define LOG_FLATTENING 3

/* A limit or a mark may make the axis so many times as long. */
#define STRETCH_FOR_MARKS 4

/* The distance between two values as the axis shows it, or its half, which cannot overflow. */
static double distance(const struct tfev_chart *chart, double a, double b)
{
	return chart->is_log ? fabs(log10(a) - log10(b)) : fabs(a / 2 - b / 2);
}

static int compare_tops(const void *left, const void *right)
{
	return TFEV_ORDER(((const struct tfev_bounds *)left)->high, ((const struct tfev_bounds *)right)->high);
}

/* Gives the end of the axis on one side, where `sign` is 1 for the top and -1 for the bottom. As many as half
 * of the lines may go beyond it. `lines` is room for the bounds of each, mirrored for the bottom. */
static double end_without_outliers(const struct tfev_chart *chart, double sign, struct tfev_bounds *lines)
{
	struct tfev_bounds kept = TFEV_NO_BOUNDS;
	double highest_constant = -INFINITY; /* A constant has not diverged, however large it is. */
	double factor = chart->is_log && sign > 0 ? LOG_FLATTENING : FLATTENING;
	size_t count = 0;

	for (size_t i = 0; i < chart->traces.count; i++) {
		struct tfev_bounds y = chart->traces.items[i]->y;

		if (y.low <= y.high)
			lines[count++] = sign > 0 ? y : (struct tfev_bounds){-y.high, -y.low};
		if (y.low == y.high)
			highest_constant = fmax(highest_constant, sign * y.low);
	}
	tfev_sort(lines, count, sizeof *lines, compare_tops);

	for (size_t i = 0; i < count; i++) {
		if (2 * i >= count && kept.low < kept.high && kept.high >= highest_constant &&
		    distance(chart, sign * kept.low, sign * lines[i].high) >
		        factor * distance(chart, sign * kept.low, sign * kept.high))
			break;
		tfev_bounds_join(&kept, lines[i]);
	}
	return sign * kept.high;
}

static enum tfev_status leave_out_outliers(struct tfev_chart *chart, struct tfev_error *err)
{
	struct tfev_bounds *lines = tfev_calloc(chart->traces.count, sizeof *lines);

	if (!lines)
		return tfev_no_memory(err);

	struct tfev_bounds y = {end_without_outliers(chart, -1, lines), end_without_outliers(chart, 1, lines)};

	if (y.low < y.high) /* Of two lines that lie far apart, each is an outlier to the other. */
		chart->y = y;
	free(lines);
	return TFEV_OK;
}

static void include_if_near(struct tfev_chart *chart, struct tfev_bounds lines, double value, double stretch)
{
	if (!tfev_chart_can_show(chart, value))
		return;
	if (lines.low >= lines.high ||
	    fmax(distance(chart, value, lines.low), distance(chart, value, lines.high)) <=
	        stretch * distance(chart, lines.low, lines.high))
		tfev_bounds_add(&chart->y, value);
}

static void include_baselines_and_marks(struct tfev_chart *chart)
{
	struct tfev_bounds lines = chart->y;

	for (size_t i = 0; i < chart->baselines.count; i++) {
		include_if_near(chart, lines, chart->baselines.items[i]->y.low, FLATTENING);
		include_if_near(chart, lines, chart->baselines.items[i]->y.high, FLATTENING);
	}
	for (size_t i = 0; i < chart->marks.count; i++) {
		const struct tfev_chart_mark *mark = chart->marks.items[i];

		if (mark->has_point)
			include_if_near(chart, lines, mark->point.y, STRETCH_FOR_MARKS);
		if (mark->limit.given)
			include_if_near(chart, lines, mark->limit.value, STRETCH_FOR_MARKS);
	}
}

/* If all values lie beyond the one end that was given, the axis still needs a length. */
static void apply_given_ends(struct tfev_chart *chart)
{
	struct tfev_axis_ends ends = chart->y_ends;
	struct tfev_bounds *y = &chart->y;

	y->low = tfev_number_or(ends.low, y->low);
	y->high = tfev_number_or(ends.high, y->high);
	if (y->low < y->high)
		return;
	if (ends.low.given)
		y->high = fmin(y->low + (y->low == 0 ? 1 : fabs(y->low)), DBL_MAX);
	else if (ends.high.given)
		y->low = fmax(y->high - (y->high == 0 ? 1 : fabs(y->high) / 2), -DBL_MAX);
}

enum tfev_status tfev_chart_choose_y_range(struct tfev_chart *chart, struct tfev_error *err)
{
	if (chart->kind == TFEV_PR_CURVE) {
		chart->y = (struct tfev_bounds){0, 1};
		return TFEV_OK;
	}

	chart->y = TFEV_NO_BOUNDS;
	for (size_t i = 0; i < chart->traces.count; i++)
		tfev_bounds_join(&chart->y, chart->traces.items[i]->y);
	if (chart->owner_count > 1 && !chart->y_ends.given && chart->y.low < chart->y.high)
		TFEV_TRY(leave_out_outliers(chart, err));
	include_baselines_and_marks(chart);
	apply_given_ends(chart);
	return TFEV_OK;
}
