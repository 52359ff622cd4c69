/* Charts in characters: braille dots and blocks, or plain ASCII. */
#ifndef TFEV_CHART_SCREEN_H
#define TFEV_CHART_SCREEN_H

#include "chart/chart.h"

#define TFEV_SCREEN_LISTED 10 /* Runs in a legend. */

struct tfev_screen_style {
	size_t width, height; /* Of a whole chart, and of the rows within its frame. */
	bool unicode, color;
};

/* The bins that a trace needs for that. */
size_t tfev_screen_columns(const struct tfev_screen_style *style);

/* Adds a title, the chart with its axes, and a legend. A histogram is its latest as bars, or else bands. */
TFEV_MUST_USE enum tfev_status tfev_screen_draw(const struct tfev_chart *chart, bool as_bars,
                                                const struct tfev_screen_style *style, struct tfev_buf *out,
                                                struct tfev_error *err);

#endif
