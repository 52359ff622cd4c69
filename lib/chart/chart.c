#include "chart/chart.h"

#include <inttypes.h>
#include <stdio.h>

#include "chart/axis.h"

double tfev_bounds_share(struct tfev_bounds bounds, double value)
{
	/* Halves, because the difference of two doubles can overflow. */
	double width = bounds.high / 2 - bounds.low / 2;

	return width > 0 ? fmin(fmax((value / 2 - bounds.low / 2) / width, 0), 1) : 0.5;
}

void tfev_bounds_add(struct tfev_bounds *bounds, double value)
{
	bounds->low = TFEV_MIN(bounds->low, value);
	bounds->high = TFEV_MAX(bounds->high, value);
}

void tfev_trace_add(struct tfev_chart *chart, struct tfev_trace *trace, size_t band, double x, double y)
{
	size_t column = (size_t)(tfev_bounds_share(chart->x, x) * (double)(trace->bin_count - 1) + 0.5);
	struct tfev_bin *bin = &trace->bins[band * trace->bin_count + column];

	if (!isfinite(y)) {
		bin->has_nonfinite = true;
		trace->nonfinite += band == 0;
		return;
	}
	if (chart->is_log && y <= 0) {
		trace->off_scale++;
		return;
	}
	if (!bin->has_points || y < bin->lowest.y)
		bin->lowest = (struct tfev_vertex){x, y};
	if (!bin->has_points || y >= bin->highest.y)
		bin->highest = (struct tfev_vertex){x, y};
	bin->has_points = true;
	tfev_bounds_add(&chart->y, y);
}

size_t tfev_bin_vertices(const struct tfev_bin *bin, struct tfev_vertex vertices[2])
{
	bool falls = bin->highest.x < bin->lowest.x;

	vertices[falls] = bin->lowest;
	vertices[!falls] = bin->highest;
	if (!bin->has_points)
		return 0;
	return bin->lowest.x == bin->highest.x && bin->lowest.y == bin->highest.y ? 1 : 2;
}

double tfev_distribution_bars(const struct tfev_distribution *distribution, double *bars, size_t count)
{
	struct tfev_bounds bounds = {distribution->min, distribution->max};
	double tallest = 0;

	memset(bars, 0, count * sizeof *bars);
	for (const struct tfev_bucket *bucket = distribution->buckets;
	     bucket < distribution->buckets + distribution->size; bucket++) {
		double left = tfev_bounds_share(bounds, bucket->left) * (double)count;
		double right = tfev_bounds_share(bounds, bucket->right) * (double)count;
		size_t first = TFEV_MIN((size_t)left, count - 1);

		if (!(bucket->count > 0 && isfinite(bucket->count)))
			continue;
		bars[first] += right > left ? 0 : bucket->count;
		for (size_t i = first; right > left && i < count && (double)i < right; i++)
			bars[i] += bucket->count * (fmin(right, (double)i + 1) - fmax(left, (double)i)) / (right - left);
	}
	for (size_t i = 0; i < count; i++)
		tallest = fmax(tallest, bars[i]);
	return tallest;
}

struct tfev_shown tfev_show_briefly(double value)
{
	struct tfev_shown shown = tfev_show(tfev_double(value));

	if (isfinite(value) && (value != floor(value) || fabs(value) >= 1e7))
		(void)snprintf(shown.text, sizeof shown.text, "%.5g", value);
	return shown;
}

void tfev_trace_describe(const struct tfev_chart *chart, const struct tfev_trace *trace, struct tfev_buf *out)
{
	double last = tfev_number_real(trace->last);

	tfev_buf_text(out, chart->kind == TFEV_HISTOGRAM ? "median " : "");
	tfev_buf_printf(out, "%s at step %" PRId64, tfev_show_briefly(last).text, trace->last_step);
	if (trace->nonfinite)
		tfev_buf_printf(out, ", %" PRIu64 " NaN or inf", trace->nonfinite);
	if (trace->off_scale)
		tfev_buf_printf(out, ", %" PRIu64 " not above 0", trace->off_scale);
}

void tfev_chart_describe(const struct tfev_chart *chart, bool as_bars, struct tfev_buf *out)
{
	size_t start = out->size;

	if (chart->kind == TFEV_HISTOGRAM)
		tfev_buf_text(out, as_bars ? "latest histogram" : "min, 16%, median, 84%, max");
	if (chart->is_log)
		tfev_buf_text(out, "log scale");
	if (chart->smoothing > 0)
		tfev_buf_printf(out, "%ssmoothed %s", out->size > start ? ", " : "",
		                tfev_show(tfev_double(chart->smoothing)).text);
}
