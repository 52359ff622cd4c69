/* Picks at most so many points of a series, in three passes over it: count, survey, and ask.
 *
 * The first and the last point stay. The rest of a scalar series is cut into equal stretches, of which the
 * lowest and the highest point stay, so no spike is lost; and so does every point that is not finite, beyond
 * the count. Of other kinds, evenly spaced points stay. */
#ifndef TFEV_REWRITE_THINNING_H
#define TFEV_REWRITE_THINNING_H

#include "base/number.h"

/* Start it zeroed. */
struct tfev_thinning {
	uint64_t count, position;
	struct tfev_stretch *stretches;
	uint64_t stretch_count;
};

static inline void tfev_thinning_count(struct tfev_thinning *thinning)
{
	thinning->count++;
}

/* Before the second pass and before the third. */
static inline void tfev_thinning_rewind(struct tfev_thinning *thinning)
{
	thinning->position = 0;
}

/* The number is TFEV_NO_NUMBER unless the series is of scalars. */
TFEV_MUST_USE enum tfev_status tfev_thinning_survey(struct tfev_thinning *thinning, uint64_t most,
                                                    struct tfev_number number, struct tfev_error *err);
bool tfev_thinning_keeps(struct tfev_thinning *thinning, uint64_t most, struct tfev_number number);

void tfev_thinning_free(struct tfev_thinning *thinning);

#endif
