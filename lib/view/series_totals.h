/* The figures that inspect shows for a series or a group of them. */
#ifndef TFEV_VIEW_SERIES_TOTALS_H
#define TFEV_VIEW_SERIES_TOTALS_H

#include "event/item.h"

/* A zeroed totals has seen nothing. */
struct tfev_series_totals {
	uint64_t count, nonfinite, bytes;
	int64_t first_step, last_step;
	double first_time, last_time;
	double lowest, highest;            /* min and max again, as doubles that are quick to compare. */
	struct tfev_number min, max, last; /* Of scalars. min and max are over the finite ones. */
};

/* First and last mean in file order. */
static inline void tfev_series_totals_add(struct tfev_series_totals *totals, const struct tfev_item *item)
{
	if (totals->count++ == 0) {
		totals->first_step = item->step;
		totals->first_time = item->wall_time;
		totals->lowest = INFINITY;
		totals->highest = -INFINITY;
	}
	totals->last_step = item->step;
	totals->last_time = item->wall_time;
	totals->bytes += item->bytes;
}

/* For any number but a float32 that lies between the extremes so far. */
void tfev_series_totals_add_unusual(struct tfev_series_totals *totals, struct tfev_number number);

/* After tfev_series_totals_add, for a scalar. */
static inline void tfev_series_totals_add_number(struct tfev_series_totals *totals,
                                                 const struct tfev_number *number)
{
	totals->last = *number;
	if (!(number->type == TFEV_FLOAT && number->real > totals->lowest && number->real < totals->highest))
		tfev_series_totals_add_unusual(totals, *number);
}

/* In a total, first and last mean the lowest and highest of the parts', and there are no numbers. */
void tfev_series_totals_join(struct tfev_series_totals *total, const struct tfev_series_totals *part);

#endif
