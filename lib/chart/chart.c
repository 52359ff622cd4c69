#include "chart/chart.h"

void tfev_trace_add(struct tfev_chart *chart, struct tfev_trace *trace, size_t band, double x, double y)
{
	struct tfev_bin *bin = &trace->bins[band * trace->bin_count + tfev_trace_column(chart, trace, x)];

	if (tfev_chart_can_show(chart, y)) {
		tfev_bin_add(bin, (struct tfev_vertex){x, y});
		tfev_bounds_add(&chart->y, y);
	} else if (isfinite(y)) {
		trace->off_scale++;
	} else {
		bin->has_nonfinite = true;
		trace->nonfinite += band == 0;
	}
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
