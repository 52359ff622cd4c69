/* The words on a chart, the same in the terminal and in SVG. */
#ifndef TFEV_CHART_LABELS_H
#define TFEV_CHART_LABELS_H

#include "chart/chart.h"

/* Five significant digits, or all of a whole number that is not huge. */
struct tfev_shown tfev_show_briefly(double value);

/* A place on the chart's horizontal axis in full, such as "step 1200" or "2026-01-31 14:05:09". */
struct tfev_shown tfev_show_place(const struct tfev_chart *chart, double x);

/* What the horizontal axis measures, such as "step". */
struct tfev_str tfev_chart_x_label(const struct tfev_chart *chart);

enum tfev_wording {
	TFEV_WORDING_UNICODE = 1,
	TFEV_WORDING_BRIEF = 2, /* Leave out what the horizontal axis shows, such as the step at its end. */
};

/* Adds what a title says after the tag, such as "log scale, smoothed 0.6". */
void tfev_chart_describe(const struct tfev_chart *chart, bool as_bars, unsigned wording,
                         struct tfev_buf *out);

/* Adds what a legend says after a line's name, such as "0.25 at step 900, 3 NaN or inf". */
void tfev_trace_describe(const struct tfev_chart *chart, const struct tfev_trace *trace, unsigned wording,
                         struct tfev_buf *out);

/* Adds a name from a log, fit for a terminal but not yet for XML, in at most `width` columns, and returns how
 * many it takes. An ellipsis replaces its middle if it is too wide. */
size_t tfev_add_name(struct tfev_buf *out, struct tfev_str name, size_t width, bool unicode);

/* The same for what a legend calls a line: its owner, its tag, or both. The only line of the run "." needs no
 * name. */
size_t tfev_add_trace_name(struct tfev_buf *out, const struct tfev_chart *chart,
                           const struct tfev_trace *trace, size_t width, bool unicode);

#endif
