/* What the files that draw SVG share. Private to lib/chart. */
#ifndef TFEV_CHART_SVG_PARTS_H
#define TFEV_CHART_SVG_PARTS_H

#include "chart/bars.h"
#include "chart/svg.h"

/* The frame, in pixels. Its left edge depends on the labels. */
#define TFEV_SVG_RIGHT (TFEV_SVG_WIDTH - 14)
#define TFEV_SVG_TOP 48
#define TFEV_SVG_BOTTOM 218

#define TFEV_SVG_LINE_HEIGHT 17
#define TFEV_SVG_LETTER 7 /* The width of an average letter, in the widest of the usual fonts. */
#define TFEV_SVG_LISTED 6 /* The most runs that a legend or a tip names. */
#define TFEV_SVG_BARS 40

struct tfev_drawing {
	const struct tfev_chart *chart;
	struct tfev_axis x, y;
	int left; /* The frame's left edge, in pixels. */
	struct tfev_buf *out;
};

/* The pixel at a share of an axis, from 0 to 1. */
double tfev_svg_x(const struct tfev_drawing *drawing, double share);
double tfev_svg_y(double share);

/* The pixel of a point. */
struct tfev_vertex tfev_svg_place(const struct tfev_drawing *drawing, struct tfev_vertex vertex);

/* Adds a tspan of a run's name in its colour, in at most `letters` letters. Returns the room that it takes,
 * in letters that are not bold. */
size_t tfev_svg_add_run(struct tfev_buf *out, const struct tfev_trace *trace, size_t letters);

/* Add the spots, and the tips that they show. */
void tfev_svg_add_tips(const struct tfev_drawing *drawing, size_t spots);
void tfev_svg_add_bar_tips(const struct tfev_drawing *drawing, const struct tfev_bars *bars);

#endif
