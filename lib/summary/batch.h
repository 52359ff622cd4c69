/* Points of one series as columns: the form in which sources yield them and commands compute on them. */
#ifndef TFEV_SUMMARY_BATCH_H
#define TFEV_SUMMARY_BATCH_H

#include "base/number.h"

/* The columns are borrowed, and have `count` entries each. */
struct tfev_batch {
	size_t count;
	int64_t *steps;
	double *times;              /* Wall times. */
	struct tfev_number *values; /* TFEV_NO_NUMBER unless the series is of scalars. */
};

/* The points from index `begin` up to, not including, `end`. */
static inline struct tfev_batch tfev_batch_slice(const struct tfev_batch *batch, size_t begin, size_t end)
{
	if (begin >= end)
		return (struct tfev_batch){0};
	return (struct tfev_batch){end - begin, batch->steps + begin, batch->times + begin,
	                           batch->values + begin};
}

#endif
