#include "chart/chart.h"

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

bool tfev_bin_is_gap(const struct tfev_bin *bin)
{
	return bin->has_nonfinite && !bin->has_points;
}

double tfev_bin_share(const struct tfev_trace *trace, size_t bin)
{
	return (double)bin / (double)(trace->bin_count - 1);
}
