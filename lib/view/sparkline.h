/* A one-line picture of a series of any length, in constant memory. */
#ifndef TFEV_VIEW_SPARKLINE_H
#define TFEV_VIEW_SPARKLINE_H

#include <stdint.h>

#include "base/buf.h"

#define TFEV_SPARK_WIDTH 12
#define TFEV_SPARK_BINS 48

/* Zeroed, it has seen nothing. When the bins fill up, neighbours are joined and each takes twice as many. */
struct tfev_sparkline {
	uint64_t count;
	unsigned doublings;
	double sums[TFEV_SPARK_BINS];
};

void tfev_sparkline_add(struct tfev_sparkline *line, double value);

/* Each character shows the mean of its share of the points, or "!" if any of them is not finite. */
void tfev_sparkline_draw(const struct tfev_sparkline *line, bool unicode, struct tfev_buf *out);

#endif
