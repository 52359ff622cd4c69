/* The lines and bands of a trace as paths within the frame, for any medium. Private to lib/chart. */
#ifndef TFEV_CHART_PATH_H
#define TFEV_CHART_PATH_H

#include "chart/axis.h"

/* Receives paths. Vertices come as shares of the axes, from 0 to 1. */
struct tfev_pen {
	const struct tfev_chart *chart;
	const struct tfev_axis *x, *y;
	void (*move)(void *context, struct tfev_vertex shares, bool starts_path);
	void (*mark_lone_point)(void *context); /* The path that has just ended has one vertex. May be NULL. */
	void *context;
};

/* A line breaks at NaN and infinity, and where it leaves the frame. */
void tfev_pen_draw_line(const struct tfev_pen *pen, const struct tfev_trace *trace);

/* The outline of each unbroken stretch of a band. Depth 0 is the band between the outermost levels. */
void tfev_pen_draw_band(const struct tfev_pen *pen, const struct tfev_trace *trace, size_t depth);

#endif
