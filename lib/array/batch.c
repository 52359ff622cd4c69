#include "array/batch.h"

void tfev_batch_widen(struct tfev_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		if (batch->values[i].type == TFEV_FLOAT)
			batch->values[i] = tfev_double(tfev_number_shown(batch->values[i]));
}

size_t tfev_batch_search(const struct tfev_batch *batch, int64_t step)
{
	size_t low = 0;

	for (size_t high = batch->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (batch->steps[middle] < step)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The common case, without a branch that depends on the values. Returns false for any other. */
static bool find_among_finite_reals(const struct tfev_batch *batch, struct tfev_extremes *extremes)
{
	const struct tfev_number *values = batch->values;
	double low = INFINITY;
	double high = -INFINITY;
	double sum = 0; /* It is not finite if any value is not. */
	enum tfev_number_type type = batch->count && values[0].type == TFEV_DOUBLE ? TFEV_DOUBLE : TFEV_FLOAT;
	unsigned other_types = 0;

	for (size_t i = 0; i < batch->count; i++) {
		other_types |= values[i].type ^ type;
		sum += values[i].real;
		low = values[i].real < low ? values[i].real : low;
		high = values[i].real > high ? values[i].real : high;
	}
	*extremes = (struct tfev_extremes){.lowest = {{low}, type}, .highest = {{high}, type}};
	return batch->count && !other_types && isfinite(sum);
}

struct tfev_extremes tfev_batch_extremes(const struct tfev_batch *batch)
{
	struct tfev_extremes extremes;

	if (find_among_finite_reals(batch, &extremes))
		return extremes;

	extremes = (struct tfev_extremes){0};
	for (size_t i = 0; i < batch->count; i++) {
		if (isfinite(tfev_number_real(batch->values[i])))
			tfev_extend_extremes(&extremes.lowest, &extremes.highest, batch->values[i]);
		else if (extremes.nonfinite_count++ == 0)
			extremes.first_nonfinite = i;
	}
	return extremes;
}
