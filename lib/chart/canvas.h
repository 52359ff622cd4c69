/* The character cells within a terminal chart's frame, and what is painted on them. Private to lib/chart. */
#ifndef TFEV_CHART_CANVAS_H
#define TFEV_CHART_CANVAS_H

#include "chart/bars.h"
#include "chart/screen.h"

/* It shows the glyph if it has one, and otherwise its braille dots. */
struct tfev_canvas_cell {
	uint32_t glyph;
	uint8_t dots;
	uint8_t color; /* 0, or an ANSI colour. */
};

struct tfev_canvas {
	const struct tfev_screen_style *style;
	struct tfev_axis x, y;
	size_t columns, rows;
	struct tfev_canvas_cell *cells; /* With one more row, for the horizontal axis. */
};

/* Where a share of an axis falls. */
size_t tfev_canvas_column(const struct tfev_canvas *canvas, double share);
size_t tfev_canvas_row(const struct tfev_canvas *canvas, double share);

uint8_t tfev_canvas_color(const struct tfev_trace *trace);

/* What tells a chart's runs apart without colour: the character of a line in ASCII, or the letter at its end.
 * 0 if none is needed. */
char tfev_canvas_mark(const struct tfev_canvas *canvas, const struct tfev_chart *chart, size_t index);

/* Lines or bands, and marks on the axis where values are not finite. */
void tfev_canvas_paint_traces(struct tfev_canvas *canvas, const struct tfev_chart *chart);

void tfev_canvas_paint_bars(struct tfev_canvas *canvas, const struct tfev_bars *bars, uint8_t color);

#endif
