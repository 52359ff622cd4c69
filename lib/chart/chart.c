#include "chart/chart.h"

const char *const tfev_band_names[] = {"sd", "sem", "ci95", "minmax", NULL};

bool tfev_chart_has_failures(const struct tfev_chart *chart)
{
	for (size_t i = 0; i < chart->marks.count; i++)
		if (chart->marks.items[i]->has_failed)
			return true;
	return false;
}

double tfev_bin_share(const struct tfev_trace *trace, size_t bin)
{
	return (double)bin / (double)(trace->bin_count - 1);
}
