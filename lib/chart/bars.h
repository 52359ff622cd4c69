/* A histogram as bars of equal width. */
#ifndef TFEV_CHART_BARS_H
#define TFEV_CHART_BARS_H

#include "chart/axis.h"

#define TFEV_MOST_BARS 128

struct tfev_bars {
	struct tfev_bounds bounds; /* From the first bar's left edge to the last one's right. */
	size_t count;
	double heights[TFEV_MOST_BARS];
};

/* A bar for each bucket, if they are even and no more than `most`. Otherwise each bucket is shared among the
 * bars that it overlaps. A bucket that reaches to infinity counts at its other edge. */
struct tfev_bars tfev_bars_make(const struct tfev_distribution *distribution, size_t most);

/* The vertical axis, for the bars' heights. */
struct tfev_axis tfev_bars_axis(const struct tfev_bars *bars, size_t parts);

#endif
