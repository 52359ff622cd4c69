/* Axes with round ticks and short labels. */
#ifndef TFEV_CHART_AXIS_H
#define TFEV_CHART_AXIS_H

#include "chart/chart.h"

#define TFEV_MOST_TICKS 16

struct tfev_axis {
	enum tfev_axis_type {
		TFEV_AXIS_LINEAR,
		TFEV_AXIS_LOG,
		TFEV_AXIS_STEPS,
		TFEV_AXIS_TIME,
		TFEV_AXIS_DURATION
	} type;
	struct tfev_bounds bounds; /* For TFEV_AXIS_LOG, of the logarithms. */
	size_t tick_count;
	struct tfev_tick {
		double share;
		struct tfev_shown label;
	} ticks[TFEV_MOST_TICKS];
};

/* With about `ticks` ticks, and never many more. */
struct tfev_axis tfev_axis_make(enum tfev_axis_type type, struct tfev_bounds bounds, size_t ticks);

/* A chart's two axes. */
struct tfev_axis tfev_axis_across(const struct tfev_chart *chart, size_t ticks);
struct tfev_axis tfev_axis_upward(const struct tfev_chart *chart, size_t ticks);

/* From 0 to 1. */
double tfev_axis_share(const struct tfev_axis *axis, double value);

/* A place on such an axis in full, such as "step 1200" or "2026-01-31 14:05:09". */
struct tfev_shown tfev_axis_describe(const struct tfev_axis *axis, double value);

#endif
