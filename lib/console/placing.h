/* Measures how a family's lines fall among the steps and epochs of the log. A family without a counter of its
 * own goes by the one at which it has one line at a time. */
#ifndef TFEV_CONSOLE_PLACING_H
#define TFEV_CONSOLE_PLACING_H

#include "console/families.h"

enum tfev_anchor {
	TFEV_OWN_COUNTERS,
	TFEV_LAST_STEP,
	TFEV_NEXT_STEP,
	TFEV_LAST_EPOCH,
	TFEV_LAST_LINE_OF_LEAD,
	TFEV_ANCHOR_COUNT,
};

struct tfev_placing {
	size_t places;          /* The different steps or epochs at which the family has lines. */
	size_t clashes;         /* Lines with other values than the line before, at the same place. */
	size_t clashes_between; /* Those of them that also have another layout than the line before. */
};

/* Set `families`; the rest starts zeroed. */
struct tfev_placings {
	struct tfev_families *families;
	TFEV_VEC(size_t)
	places[TFEV_ANCHOR_COUNT];     /* For each sampled line, a number that changes with the anchor. */
	TFEV_VEC(size_t) earlier_line; /* For each sampled line, its family's line before. */
};

/* Call after tfev_choose_stepper. */
TFEV_MUST_USE enum tfev_status tfev_placings_update(struct tfev_placings *placings, struct tfev_error *err);

struct tfev_placing tfev_placing_of(const struct tfev_placings *placings, const struct tfev_family *family,
                                    enum tfev_anchor anchor);

/* Whether the family's step is printed after its values: further down in a box, or on the next line. */
bool tfev_step_follows(const struct tfev_placings *placings, const struct tfev_family *family);

void tfev_placings_free(struct tfev_placings *placings);

#endif
