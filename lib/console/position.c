#include "console/position.h"

#include "base/compiler.h"

#define LARGEST_OFFSET (INT64_MAX / 2) /* Printed counts are below 2^53, so a sum cannot overflow. */

int64_t tfev_running_count_see(struct tfev_running_count *count, int64_t printed, bool may_restart)
{
	if (count->has_begun && printed < count->printed && may_restart && count->offset < LARGEST_OFFSET)
		count->offset += TFEV_MAX(count->total, count->printed + (printed <= 0 ? 1 - printed : 0));
	count->has_begun = true;
	count->printed = printed;
	return count->offset + printed;
}

void tfev_position_see_step(struct tfev_position *position, int64_t printed, int64_t total)
{
	bool has_restarted_before = position->steps.offset > 0;
	bool is_new_epoch = position->epoch > position->epoch_of_last_step ||
	                    (position->epoch < position->epoch_of_last_step && has_restarted_before);

	if (!position->steps.has_begun)
		position->first_step = printed;

	bool is_resumed =
		!has_restarted_before &&
		tfev_is_setback((double)position->first_step, (double)position->steps.printed, (double)printed);

	position->step = tfev_running_count_see(&position->steps, printed, is_new_epoch && !is_resumed);
	position->steps.total = total;
	position->epoch_of_last_step = position->epoch;
}
