/* A digest of the points of one tag, in the order in which they were written. */
#ifndef TFEV_WRITE_HISTORY_H
#define TFEV_WRITE_HISTORY_H

#include "base/number.h"
#include "summary/kind.h"

struct tfev_tag_history {
	uint64_t count;
	int64_t first_step, last_step, highest_step;
	double last_value; /* NaN if the tag is not of scalars. */
	double last_time, newest_time;
	uint64_t count_at_newest_time; /* How many of the points have newest_time. */
	uint64_t checksum;             /* The sum of tfev_point_checksum over the points. */
	enum tfev_kind kind;
};

/* Values count as the float32 that would be stored, and all NaNs as one. */
static inline uint64_t tfev_point_checksum(int64_t step, double value)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t mixed = ((uint64_t)step * odd) ^ (isnan(value) ? 1 : tfev_double_bits((float)value));

	mixed = (mixed ^ (mixed >> 32)) * odd;
	return mixed ^ (mixed >> 29);
}

static inline void tfev_history_add(struct tfev_tag_history *history, int64_t step, double time, double value)
{
	if (history->count++ == 0) {
		history->first_step = history->highest_step = step;
		history->newest_time = -INFINITY;
		history->count_at_newest_time = history->checksum = 0;
	}
	if (time > history->newest_time) {
		history->newest_time = time;
		history->count_at_newest_time = 0;
	}
	history->count_at_newest_time += time == history->newest_time;
	if (step > history->highest_step)
		history->highest_step = step;
	history->last_step = step;
	history->last_time = time;
	history->last_value = value;
	history->checksum += tfev_point_checksum(step, value);
}

/* Extends a history by one that follows it. */
void tfev_history_join(struct tfev_tag_history *history, const struct tfev_tag_history *later);

#endif
