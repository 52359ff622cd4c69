/* What inspect shows for a series, or for a group of them. */
#ifndef TFEV_VIEW_SERIES_TOTALS_H
#define TFEV_VIEW_SERIES_TOTALS_H

#include "read/chunk.h"

/* Zeroed, it has seen nothing. */
struct tfev_series_totals {
	uint64_t count, nonfinite, bytes;
	int64_t first_step, last_step;
	double first_time, last_time;
	struct tfev_number min, max, last; /* Of scalars. min and max are over the finite ones. */
};

/* Adds the series' next batch. If that is of scalars, its extremes must have been found. */
void tfev_series_totals_add(struct tfev_series_totals *totals, const struct tfev_series_batch *batch);

/* In a total, first and last mean the lowest and highest of the parts', and there are no numbers. */
void tfev_series_totals_join(struct tfev_series_totals *total, const struct tfev_series_totals *part);

#endif
