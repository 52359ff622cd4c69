/* Where in its training a job is, by the counters that it has printed. */
#ifndef TFEV_CONSOLE_POSITION_H
#define TFEV_CONSOLE_POSITION_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a counter that falls from `last` to `next` is that of a resumed job, rather than one that starts
 * again. */
static inline bool tfev_is_setback(double first, double last, double next)
{
	return next < last && next > first && next > last / 2;
}

/* A counter that may start again, and goes on counting when it does. Zeroed, it is ready. */
struct tfev_running_count {
	int64_t printed; /* The last number. */
	int64_t offset;  /* What the earlier rounds add to it. */
	int64_t total;   /* The length of this round, if the lines say. */
	bool has_begun;
};

/* Takes the next number, and gives the count. A number that is lower than the last starts a new round if
 * `may_restart`; otherwise the count goes back too. */
int64_t tfev_running_count_see(struct tfev_running_count *count, int64_t printed, bool may_restart);

/* Zeroed, it is at step 0 of epoch 0. */
struct tfev_position {
	int64_t step, epoch;
	bool has_epoch;

	/* Private. */
	struct tfev_running_count steps;
	int64_t first_step, epoch_of_last_step;
};

/* A step that goes back in a new epoch counts on. One that goes back otherwise is that of a resumed job.
 * `total` is the number of steps in the epoch, or 0. */
void tfev_position_see_step(struct tfev_position *position, int64_t printed, int64_t total);

/* Whether the last step was printed with a total, and has reached it. */
static inline bool tfev_position_is_at_total(const struct tfev_position *position)
{
	return position->steps.total > 0 && position->steps.printed >= position->steps.total;
}

#endif
