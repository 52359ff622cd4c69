/* A chart for each tag, in the terminal or as SVG. */
#ifndef TFEV_VIEW_PLOT_H
#define TFEV_VIEW_PLOT_H

#include "base/sink.h"
#include "chart/chart_set.h"

struct tfev_plot_options {
	struct tfev_query query;
	struct tfev_chart_options chart;
	const char *path;     /* For SVG, or NULL. */
	const char *title;    /* May be NULL. */
	size_t width, height; /* Of one chart, in characters, or in pixels for SVG. 0 is the default. */
	bool ascii;
	bool bars; /* Show a histogram's latest step, also if it has more. */

	/* Which runs or groups to draw, as in tfev_compare_options. For checkpoints, `top` counts tensors. */
	struct tfev_words conditions;
	const char *sort;
	bool reverse;
	size_t top;
};

/* If the LOGs are checkpoints, it draws the norms of their tensors; see view/norm_log.h. */
TFEV_MUST_USE enum tfev_status tfev_plot(const struct tfev_plot_options *options, struct tfev_sink *out,
                                         struct tfev_env *env, struct tfev_error *err);

/* Draws again whenever the log changes, until something fails. The LOGs need not exist yet.
 *
 * `measure_window` brings the sink's size up to date. Each drawing then replaces the one before; if it is
 * NULL, one follows the other. */
TFEV_MUST_USE enum tfev_status tfev_plot_follow(const struct tfev_plot_options *options,
                                                struct tfev_sink *out,
                                                void (*measure_window)(struct tfev_sink *out),
                                                struct tfev_env *env, struct tfev_error *err);

#endif
