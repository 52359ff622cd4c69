/* What the files of plot share. Private to lib/view. */
#ifndef TFEV_VIEW_PLOT_PARTS_H
#define TFEV_VIEW_PLOT_PARTS_H

#include "view/plot.h"

static inline bool tfev_plot_shows_bars(const struct tfev_plot_options *options,
                                        const struct tfev_chart *chart)
{
	return chart->kind == TFEV_HISTOGRAM && (options->bars || chart->x.low == chart->x.high);
}

TFEV_MUST_USE enum tfev_status tfev_plot_check_options(const struct tfev_plot_options *options,
                                                       struct tfev_error *err);

/* Reads an open log for the charts, at the sink's width, and drops the runs that the options do not choose.
 * Free the set even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_plot_gather(const struct tfev_plot_options *options, struct tfev_log *log,
                                                const struct tfev_sink *out, struct tfev_chart_set *set,
                                                struct tfev_env *env, struct tfev_error *err);

/* Prints the charts, or saves them as SVG. */
TFEV_MUST_USE enum tfev_status tfev_plot_show(const struct tfev_plot_options *options,
                                              const struct tfev_chart_set *set, struct tfev_sink *out,
                                              struct tfev_env *env, struct tfev_error *err);

/* The width of one chart in SVG. */
size_t tfev_plot_pixels_across(const struct tfev_plot_options *options);

TFEV_MUST_USE enum tfev_status tfev_plot_save_svg(const struct tfev_plot_options *options,
                                                  const struct tfev_chart_set *set, struct tfev_sink *out,
                                                  struct tfev_error *err);

#endif
