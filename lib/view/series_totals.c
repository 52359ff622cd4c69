#include "view/series_totals.h"

void tfev_series_totals_add(struct tfev_series_totals *totals, const struct tfev_series_batch *batch)
{
	const struct tfev_batch *points = &batch->points;
	const struct tfev_extremes *extremes = &batch->extremes;

	if (totals->count == 0) {
		totals->first_step = points->steps[0];
		totals->first_time = points->times[0];
	}
	totals->last_step = points->steps[points->count - 1];
	totals->last_time = points->times[points->count - 1];
	totals->count += points->count;
	totals->bytes += batch->bytes;
	if (batch->series->kind != TFEV_SCALAR)
		return;

	totals->last = points->values[points->count - 1];
	totals->nonfinite += extremes->nonfinite_count;
	if (extremes->nonfinite_count == points->count)
		return;
	tfev_extend_extremes(&totals->min, &totals->max, extremes->lowest);
	tfev_extend_extremes(&totals->min, &totals->max, extremes->highest);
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
