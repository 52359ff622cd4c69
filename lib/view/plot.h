/* A chart for each tag, in the terminal or as SVG. */
#ifndef TFEV_VIEW_PLOT_H
#define TFEV_VIEW_PLOT_H

#include "base/sink.h"
#include "chart/chart_set.h"

struct tfev_plot_options {
	struct tfev_query query;
	struct tfev_chart_options chart;
	const char *path;     /* For SVG, or NULL. */
	size_t width, height; /* In characters; 0 follows the window. */
	bool ascii;
	bool bars; /* Show a histogram's latest step, also if it has more. */
};

TFEV_MUST_USE enum tfev_status tfev_plot(const struct tfev_plot_options *options, struct tfev_sink *out,
                                         struct tfev_env *env, struct tfev_error *err);

#endif
