#include "view/tally.h"

void tfev_tally_add_unusual(struct tfev_tally *tally, struct tfev_number number)
{
	double value = tfev_number_real(number);

	if (!isfinite(value)) {
		tally->nonfinite++;
		return;
	}
	if (tally->min.type == TFEV_NO_NUMBER || tfev_number_compare(number, tally->min) < 0) {
		tally->min = number;
		tally->lowest = value;
	}
	if (tally->max.type == TFEV_NO_NUMBER || tfev_number_compare(number, tally->max) > 0) {
		tally->max = number;
		tally->highest = value;
	}
}

void tfev_tally_join(struct tfev_tally *total, const struct tfev_tally *part)
{
	bool first = total->count == 0;

	total->bytes += part->bytes;
	if (part->count == 0)
		return;

	total->count += part->count;
	total->nonfinite += part->nonfinite;
	total->first_step = first ? part->first_step : TFEV_MIN(total->first_step, part->first_step);
	total->last_step = first ? part->last_step : TFEV_MAX(total->last_step, part->last_step);
	total->first_time = first ? part->first_time : fmin(total->first_time, part->first_time);
	total->last_time = first ? part->last_time : fmax(total->last_time, part->last_time);
}
