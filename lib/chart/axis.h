/* Axes with round ticks and short labels. */
#ifndef TFEV_CHART_AXIS_H
#define TFEV_CHART_AXIS_H

#include "chart/chart.h"

#define TFEV_MOST_TICKS 16

struct tfev_axis {
	enum tfev_axis_type {
		TFEV_AXIS_LINEAR,
		TFEV_AXIS_LOG,
		TFEV_AXIS_WHOLE, /* Steps and counts. */
		TFEV_AXIS_TIME,
		TFEV_AXIS_DURATION
	} type;
	struct tfev_bounds bounds; /* The bounds of a TFEV_AXIS_LOG are logarithms. */
	size_t tick_count;
	struct tfev_tick {
		double share; /* Where the tick lies along the axis, from 0 to 1, but for any slack. */
		struct tfev_shown label;
	} ticks[TFEV_MOST_TICKS];
};

/* An axis of exactly these bounds, which ticks cut into about `parts` parts. It cannot be logarithmic. */
struct tfev_axis tfev_axis_exact(enum tfev_axis_type type, struct tfev_bounds bounds, size_t parts);

/* An axis of numbers that is widened until both ends are ticks, with at most `parts` parts. */
struct tfev_axis tfev_axis_widened(enum tfev_axis_type type, struct tfev_bounds bounds, size_t parts);

/* A chart's two axes. Where there is room beyond the ends of the horizontal one, a tick may lie there, by as
 * much as the share `slack`; so steps from 0 to 999 get a tick at 1000. */
struct tfev_axis tfev_axis_horizontal(const struct tfev_chart *chart, size_t parts, double slack);
struct tfev_axis tfev_axis_vertical(const struct tfev_chart *chart, size_t parts);

/* Where a value lies along the axis, from 0 to 1. */
double tfev_axis_share(const struct tfev_axis *axis, double value);

/* The same, but below 0 or above 1 for a value beyond the ends. It is always finite. */
double tfev_axis_place(const struct tfev_axis *axis, double value);

/* Rounding may have moved a place a little beyond an end. */
static inline bool tfev_is_within_axis(double place)
{
	return place > -1e-3 && place < 1 + 1e-3;
}

#endif
