/* Charts as SVG. Values show on hover through CSS alone, so nothing needs a script. */
#ifndef TFEV_CHART_SVG_H
#define TFEV_CHART_SVG_H

#include "chart/chart.h"

#define TFEV_SVG_WIDTH 420
#define TFEV_SVG_COLUMNS 350 /* The bins that a trace needs in an SVG chart. */
#define TFEV_SVG_COLORS 10   /* A run's class is "c" and its place in the log, modulo the colours. */

/* The rules that the charts need, for light and dark. They also define the variables --page, --ink, --faint,
 * --grid and --bad. */
extern const char tfev_svg_css[];

size_t tfev_svg_height(const struct tfev_chart *chart);

/* How many spots each chart may have before a document of all grows too large. A spot is a strip of a chart
 * that shows a tip with its values when the mouse is over it. */
size_t tfev_svg_spots(const struct tfev_map *charts);

/* Adds the elements of a chart, for an svg or g element that the caller makes. `as_bars` draws the last step
 * of a histogram as bars, in place of bands over all steps. */
void tfev_svg_draw(const struct tfev_chart *chart, bool as_bars, size_t spots, struct tfev_buf *out);

#endif
