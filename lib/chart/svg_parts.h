/* What the files that draw SVG share. Private to lib/chart. */
#ifndef TFEV_CHART_SVG_PARTS_H
#define TFEV_CHART_SVG_PARTS_H

#include "chart/bars.h"
#include "chart/svg.h"

/* In pixels. */
#define TFEV_SVG_EDGE 10 /* From the picture's edge to the title and the legend. */
#define TFEV_SVG_LINE_HEIGHT 17
#define TFEV_SVG_LETTER 7 /* The width of an average letter, in the widest of the usual fonts. */

struct tfev_drawing {
	const struct tfev_chart *chart;
	struct tfev_axis x, y;
	int width;                    /* Of the whole chart, in pixels. */
	int left, right, top, bottom; /* The frame. */
	struct tfev_buf *out;
};

/* The pixel at a share of an axis, from 0 to 1. */
double tfev_svg_x(const struct tfev_drawing *drawing, double share);
double tfev_svg_y(const struct tfev_drawing *drawing, double share);

/* The pixel of a point. One beyond the frame is moved to its edge. */
struct tfev_vertex tfev_svg_place(const struct tfev_drawing *drawing, struct tfev_vertex vertex);

/* Adds "X Y" for a path, to a tenth of a pixel. */
void tfev_svg_add_pixel(struct tfev_buf *out, struct tfev_vertex pixel);

/* Adds a name from a log in at most `letters` letters. */
void tfev_svg_add_name(struct tfev_buf *out, struct tfev_str name, size_t letters);

/* Adds a tspan with a line's name and a space, unless the line needs no name. Returns the letters. */
size_t tfev_svg_add_trace_name(struct tfev_buf *out, const struct tfev_chart *chart,
                               const struct tfev_trace *trace, size_t letters);

/* Adds a space and the owner's class, unless the owner is NULL. */
void tfev_svg_add_owner_class(struct tfev_buf *out, const struct tfev_owner *owner);

/* Adds the start of a path element, up to its data. `role` is its first class, such as "line". */
void tfev_svg_start_path(struct tfev_buf *out, const char *role, const struct tfev_trace *trace);

/* Whether the chart's lines carry markers, as they do if there are several. */
static inline bool tfev_svg_has_markers(const struct tfev_chart *chart)
{
	return chart->traces.count > 1;
}

/* Adds a path element with a line's marker at each of some pixels. */
void tfev_svg_add_markers(struct tfev_buf *out, const struct tfev_trace *trace,
                          const struct tfev_vertex *pixels, size_t count);

/* Baselines, bands, lines and markers, and crosses where values are not finite. */
void tfev_svg_draw_traces(const struct tfev_drawing *drawing);

/* The limits of rules, and rings around the failing points. */
void tfev_svg_draw_limits(const struct tfev_drawing *drawing);
void tfev_svg_draw_failures(const struct tfev_drawing *drawing);

/* Adds a legend with its first line at y = 0, in as many columns as fit, and returns its height. */
int tfev_svg_add_legend(const struct tfev_chart *chart, int width, struct tfev_buf *out);

/* Add the spots, and the tips that they show. */
void tfev_svg_add_tips(const struct tfev_drawing *drawing, size_t spots);
void tfev_svg_add_bar_tips(const struct tfev_drawing *drawing, const struct tfev_bars *bars);

#endif
