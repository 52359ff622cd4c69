#include "view/series_totals.h"

void tfev_series_totals_add_unusual(struct tfev_series_totals *totals, struct tfev_number number)
{
	double value = tfev_number_real(number);

	if (!isfinite(value)) {
		totals->nonfinite++;
		return;
	}
	if (totals->min.type == TFEV_NO_NUMBER || tfev_number_compare(number, totals->min) < 0) {
		totals->min = number;
		totals->lowest = value;
	}
	if (totals->max.type == TFEV_NO_NUMBER || tfev_number_compare(number, totals->max) > 0) {
		totals->max = number;
		totals->highest = value;
	}
}

void tfev_series_totals_join(struct tfev_series_totals *total, const struct tfev_series_totals *part)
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
