/* Charts in characters: braille dots and blocks, or plain ASCII. */
#ifndef TFEV_CHART_SCREEN_H
#define TFEV_CHART_SCREEN_H

#include "chart/chart.h"

#define TFEV_SCREEN_LISTED 26 /* The most lines that a legend names, each by a letter. */

struct tfev_screen_style {
	size_t width;  /* The columns of a whole chart, labels included. */
	size_t height; /* The rows within the frame. */
	bool unicode, color;
};

/* The bins that a trace needs in a chart of this style. */
size_t tfev_screen_columns(const struct tfev_screen_style *style);

/* Adds a line to stand above all charts. */
void tfev_screen_add_heading(const char *title, const struct tfev_screen_style *style, struct tfev_buf *out);

/* Adds a title, the chart with its axes, and a legend. `as_bars` draws the last step of a histogram as bars,
 * in place of bands over all steps. */
TFEV_MUST_USE enum tfev_status tfev_screen_draw(const struct tfev_chart *chart, bool as_bars,
                                                const struct tfev_screen_style *style, struct tfev_buf *out,
                                                struct tfev_error *err);

#endif
