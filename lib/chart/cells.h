/* The character cells within a terminal chart's frame, and what is painted on them. Private to lib/chart. */
#ifndef TFEV_CHART_CELLS_H
#define TFEV_CHART_CELLS_H

#include "chart/bars.h"
#include "chart/screen.h"

/* It shows the glyph if it has one, and otherwise its braille dots. */
struct tfev_character {
	uint32_t glyph;
	uint8_t dots;
	uint8_t color; /* 0, or an ANSI colour. */
};

struct tfev_cells {
	const struct tfev_screen_style *style;
	struct tfev_axis x, y;
	size_t columns, rows;
	struct tfev_character *cells; /* With one more row, for the horizontal axis. */
};

/* Where a share of an axis falls. */
size_t tfev_cells_column(const struct tfev_cells *grid, double share);
size_t tfev_cells_row(const struct tfev_cells *grid, double share);

uint8_t tfev_cells_color(const struct tfev_trace *trace);

/* What tells a chart's runs apart without colour: the character of a line in ASCII, or the letter at its end.
 * 0 if none is needed. */
char tfev_cells_mark(const struct tfev_cells *grid, const struct tfev_chart *chart, size_t index);

/* Lines or bands, and marks on the axis where values are not finite. */
void tfev_cells_paint_traces(struct tfev_cells *grid, const struct tfev_chart *chart);

void tfev_cells_paint_bars(struct tfev_cells *grid, const struct tfev_bars *bars, uint8_t color);

#endif
