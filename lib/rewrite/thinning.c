#include "rewrite/thinning.h"

#include "base/vec.h"

struct tfev_stretch {
	struct tfev_number lowest, highest;
	uint64_t lowest_at, highest_at;
};

/* position * parts / count, which cannot overflow. */
static uint64_t part_of(uint64_t position, uint64_t parts, uint64_t count)
{
	return (uint64_t)((long double)position * (long double)parts / (long double)count);
}

static struct tfev_stretch *stretch_at(const struct tfev_thinning *thinning, uint64_t position)
{
	return &thinning->stretches[TFEV_MIN(part_of(position, thinning->stretch_count, thinning->count),
	                                     thinning->stretch_count - 1)];
}

enum tfev_status tfev_thinning_survey(struct tfev_thinning *thinning, uint64_t most,
                                      struct tfev_number number, struct tfev_error *err)
{
	uint64_t position = thinning->position++;

	if (thinning->count <= most || !isfinite(tfev_number_real(number)))
		return TFEV_OK;
	if (!thinning->stretches) {
		thinning->stretch_count = TFEV_MAX(most / 2, 2) - 1;
		thinning->stretches = tfev_calloc((size_t)thinning->stretch_count, sizeof *thinning->stretches);
		if (!thinning->stretches)
			return tfev_no_memory(err);
	}

	struct tfev_stretch *stretch = stretch_at(thinning, position);

	if (!stretch->lowest.type || tfev_number_compare(number, stretch->lowest) < 0) {
		stretch->lowest = number;
		stretch->lowest_at = position;
	}
	if (!stretch->highest.type || tfev_number_compare(number, stretch->highest) > 0) {
		stretch->highest = number;
		stretch->highest_at = position;
	}
	return TFEV_OK;
}

bool tfev_thinning_keeps(struct tfev_thinning *thinning, uint64_t most, struct tfev_number number)
{
	uint64_t position = thinning->position++;
	uint64_t last = thinning->count - 1;

	if (thinning->count <= most || position >= last)
		return true;
	if (number.type == TFEV_NO_NUMBER)
		return most > 1 &&
		       (position == 0 || part_of(position, most - 1, last) != part_of(position - 1, most - 1, last));
	if (position == 0 || !isfinite(tfev_number_real(number)) || !thinning->stretches)
		return true;

	const struct tfev_stretch *stretch = stretch_at(thinning, position);

	return position == stretch->lowest_at || position == stretch->highest_at;
}

void tfev_thinning_free(struct tfev_thinning *thinning)
{
	free(thinning->stretches);
}
