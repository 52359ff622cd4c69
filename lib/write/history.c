#include "write/history.h"

void tfev_history_join(struct tfev_tag_history *history, const struct tfev_tag_history *later)
{
	struct tfev_tag_history joined = *later;

	if (history->count) {
		joined.count += history->count;
		joined.checksum += history->checksum;
		joined.first_step = history->first_step;
		joined.highest_step = TFEV_MAX(history->highest_step, later->highest_step);
		if (history->newest_time > later->newest_time) {
			joined.newest_time = history->newest_time;
			joined.count_at_newest_time = 0;
		}
		if (history->newest_time == joined.newest_time)
			joined.count_at_newest_time += history->count_at_newest_time;
	}
	if (later->count)
		*history = joined;
}
