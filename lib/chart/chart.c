#include "chart/chart.h"

const char *const tfev_band_names[] = {"sd", "sem", "ci95", "minmax", NULL};

bool tfev_chart_has_failures(const struct tfev_chart *chart)
{
	for (size_t i = 0; i < chart->marks.count; i++)
		if (chart->marks.items[i]->has_failed)
			return true;
	return false;
}

void tfev_trace_add(const struct tfev_chart *chart, struct tfev_trace *trace, size_t level,
                    struct tfev_vertex vertex)
{
	struct tfev_bin *bin = tfev_trace_level(trace, level) + tfev_trace_column(chart, trace, vertex.x);
	bool is_line = level == trace->level_count / 2;

	if (tfev_chart_can_show(chart, vertex.y)) {
		tfev_bin_add(bin, vertex);
		tfev_bounds_add(&trace->y, vertex.y);
	} else if (!isfinite(vertex.y)) {
		bin->has_nonfinite = true;
		trace->nonfinite += is_line;
	} else if (is_line) {
		trace->not_positive++;
	} else {
		tfev_bin_add(bin, (struct tfev_vertex){vertex.x, 0}); /* The band goes on below the frame. */
	}
}

double tfev_bin_share(const struct tfev_trace *trace, size_t bin)
{
	return (double)bin / (double)(trace->bin_count - 1);
}
