/* The figures that inspect shows for a series or a group of them. */
#ifndef TFEV_VIEW_TALLY_H
#define TFEV_VIEW_TALLY_H

#include "event/item.h"

/* A zeroed tally has seen nothing. */
struct tfev_tally {
	uint64_t count, nonfinite, bytes;
	int64_t first_step, last_step;
	double first_time, last_time;
	double lowest, highest;            /* min and max again, as doubles that are quick to compare. */
	struct tfev_number min, max, last; /* Of scalars. min and max are over the finite ones. */
};

/* First and last mean in file order. */
static inline void tfev_tally_add(struct tfev_tally *tally, const struct tfev_item *item)
{
	if (tally->count++ == 0) {
		tally->first_step = item->step;
		tally->first_time = item->wall_time;
		tally->lowest = INFINITY;
		tally->highest = -INFINITY;
	}
	tally->last_step = item->step;
	tally->last_time = item->wall_time;
	tally->bytes += item->bytes;
}

/* For any number but a float32 that lies between the extremes so far. */
void tfev_tally_add_unusual(struct tfev_tally *tally, struct tfev_number number);

/* After tfev_tally_add, for a scalar. */
static inline void tfev_tally_add_number(struct tfev_tally *tally, const struct tfev_number *number)
{
	tally->last = *number;
	if (!(number->type == TFEV_FLOAT && number->real > tally->lowest && number->real < tally->highest))
		tfev_tally_add_unusual(tally, *number);
}

/* In a total, first and last mean the lowest and highest of the parts', and there are no numbers. */
void tfev_tally_join(struct tfev_tally *total, const struct tfev_tally *part);

#endif
