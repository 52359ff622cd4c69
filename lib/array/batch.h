/* Points of one series as columns: the form in which sources yield them and commands compute on them. */
#ifndef TFEV_ARRAY_BATCH_H
#define TFEV_ARRAY_BATCH_H

#include "base/number.h"

struct tfev_sample {
	int64_t step;
	double wall_time;
	struct tfev_number value;
};

/* The columns are borrowed, and have `count` entries each. */
struct tfev_batch {
	size_t count;
	int64_t *steps;
	double *times;              /* Wall times. */
	struct tfev_number *values; /* TFEV_NO_NUMBER unless the series is of scalars. */
};

/* An empty batch whose columns lie in memory that has room for `capacity` samples. */
static inline struct tfev_batch tfev_batch_in(void *room, size_t capacity)
{
	int64_t *steps = room;

	return (struct tfev_batch){0, steps, (void *)(steps + capacity), (void *)(steps + 2 * capacity)};
}

static inline struct tfev_sample tfev_batch_at(const struct tfev_batch *batch, size_t index)
{
	return (struct tfev_sample){batch->steps[index], batch->times[index], batch->values[index]};
}

static inline void tfev_batch_set(struct tfev_batch *batch, size_t index, struct tfev_sample sample)
{
	batch->steps[index] = sample.step;
	batch->times[index] = sample.wall_time;
	batch->values[index] = sample.value;
}

/* The points from index `begin` up to, not including, `end`. */
static inline struct tfev_batch tfev_batch_slice(const struct tfev_batch *batch, size_t begin, size_t end)
{
	if (begin >= end)
		return (struct tfev_batch){0};
	return (struct tfev_batch){end - begin, batch->steps + begin, batch->times + begin,
	                           batch->values + begin};
}

/* Replaces each float32 by the double that its text reads as (tfev_number_shown), which is what statistics
 * are taken of. It is slow, so this lets a thread do it ahead. The printed text stays the same. */
void tfev_batch_widen(struct tfev_batch *batch);

/* For a batch whose steps rise: the index of the first point at or after a step, or `count`. */
size_t tfev_batch_search(const struct tfev_batch *batch, int64_t step);

/* Of a batch of scalars. */
struct tfev_extremes {
	struct tfev_number lowest, highest; /* Of the finite values; TFEV_NO_NUMBER if there is none. */
	size_t nonfinite_count;
	size_t first_nonfinite; /* Its index. */
};

struct tfev_extremes tfev_batch_extremes(const struct tfev_batch *batch);

/* Lets a finite number replace the lowest and the highest so far, which start as TFEV_NO_NUMBER. */
static inline void tfev_extend_extremes(struct tfev_number *lowest, struct tfev_number *highest,
                                        struct tfev_number number)
{
	if (!lowest->type || tfev_number_compare(number, *lowest) < 0)
		*lowest = number;
	if (!highest->type || tfev_number_compare(number, *highest) > 0)
		*highest = number;
}

#endif
