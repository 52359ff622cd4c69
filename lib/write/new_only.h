/* The rules of --new-only: which of the points offered to a tag are not yet in the run, and whether those
 * that were left out can be trusted to be there. Only the tag's history is needed, not the run's points. */
#ifndef TFEV_WRITE_NEW_ONLY_H
#define TFEV_WRITE_NEW_ONLY_H

#include "base/optional.h"
#include "write/history.h"

/* The input that points are coming from. */
struct tfev_input {
	uint64_t number;   /* Inputs count from 1. */
	double changed;    /* The input's modification time, or 0 if that is unknown or says nothing. */
	bool counts_steps; /* The input has no steps, so a point's step is only its position. */
};

struct tfev_offer {
	int64_t step;
	struct tfev_optional_number time;  /* Given only if the time is the input's own. */
	struct tfev_optional_number value; /* Given only for a scalar that has been read. */
};

/* What has been offered to one tag. Start it zeroed. */
struct tfev_offers {
	uint64_t count;
	uint64_t count_at_newest_time; /* How many offers had the time of the run's newest point. */
	bool repeats_run;              /* So far the offers have the steps of the run's points, from its first. */

	uint64_t compared; /* How many offers were left out that had a time or a value to compare. */
	uint64_t checksum; /* The sum of tfev_point_checksum over those offers. */

	/* The number of an input in which the last offer left out was the run's last point, or 0. */
	uint64_t matching_input;

	/* How many offers were left out unread, though their input changed after the run's newest point. */
	uint64_t changed_since;
};

/* Call it once for each point, in the input's order. `stored` is what the run held at the start. */
bool tfev_offer_is_new(struct tfev_offers *offers, const struct tfev_tag_history *stored,
                       const struct tfev_input *input, const struct tfev_offer *offer);

/* After the last offer: how many were left out although they may be other points than the run's. */
uint64_t tfev_offers_in_doubt(const struct tfev_offers *offers, const struct tfev_tag_history *stored,
                              uint64_t added);

#endif
