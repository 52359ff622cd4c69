/* The characters within a terminal chart's frame, and what is painted on them. Private to lib/chart. */
#ifndef TFEV_CHART_PLOT_AREA_H
#define TFEV_CHART_PLOT_AREA_H

#include "chart/bars.h"
#include "chart/screen.h"

/* A cell shows its glyph if it has one, or else its braille dots, or else its shade. */
struct tfev_character {
	uint32_t glyph, shade;
	uint8_t dots;
	uint8_t color;   /* 0, or an ANSI colour. */
	char mark;       /* The mark of the line that runs through the cell. */
	bool is_shared;  /* Several lines run through the cell. */
	bool names_line; /* The glyph is a mark that must stay visible. */
};

struct tfev_plot_area {
	const struct tfev_screen_style *style;
	struct tfev_axis x, y;
	size_t columns, rows;
	struct tfev_character *cells; /* rows + 1 rows of cells; the last is the horizontal axis. */
};

/* The column or the row at a share of its axis, from 0 to 1. */
size_t tfev_area_column(const struct tfev_plot_area *area, double share);
size_t tfev_area_row(const struct tfev_plot_area *area, double share);

uint8_t tfev_trace_color(const struct tfev_trace *trace);

/* What tells a chart's lines apart without colour: the character of a line in ASCII, or a letter on it. 0 if
 * none is needed. */
char tfev_trace_mark(const struct tfev_plot_area *area, const struct tfev_chart *chart, size_t index);

/* Lines or bands, and marks on the axis where values are not finite. */
void tfev_area_paint_traces(struct tfev_plot_area *area, const struct tfev_chart *chart);

void tfev_area_paint_bars(struct tfev_plot_area *area, const struct tfev_bars *bars, uint8_t color);

#endif
