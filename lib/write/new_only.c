#include "write/new_only.h"

/* Whether the input can still be a longer version of the series that the run holds: one that goes from the
 * run's first step to its last in as many points. */
static bool still_repeats(const struct tfev_offers *offers, const struct tfev_tag_history *stored,
                          const struct tfev_offer *offer)
{
	if (offers->count == 1 ? offer->step != stored->first_step : !offers->repeats_run)
		return false;
	if (offers->count > stored->count)
		return true;
	if (offer->step > stored->highest_step || (offer->time.given && offer->time.value > stored->newest_time))
		return false;
	return offers->count < stored->count || offer->step == stored->last_step;
}

/* Times may be as coarse as a day, so those that equal the run's newest are counted off. */
static bool is_later(const struct tfev_offers *offers, const struct tfev_tag_history *stored, double time)
{
	return time > stored->newest_time ||
	       (time == stored->newest_time && offers->count_at_newest_time > stored->count_at_newest_time);
}

static bool is_new(const struct tfev_offers *offers, const struct tfev_tag_history *stored,
                   const struct tfev_input *input, const struct tfev_offer *offer)
{
	/* A logger that was restarted repeats steps, so all that follows the run's points is new. */
	if (offers->repeats_run && offers->count > stored->count)
		return true;
	if (!offer->time.given)
		return !offers->repeats_run && offer->step > stored->last_step;
	return is_later(offers, stored, offer->time.value) ||
	       (!input->counts_steps && offer->step > stored->highest_step);
}

static bool is_last_stored(const struct tfev_tag_history *stored, const struct tfev_input *input,
                           const struct tfev_offer *offer)
{
	if (offer->value.given &&
	    tfev_point_checksum(0, offer->value.value) != tfev_point_checksum(0, stored->last_value))
		return false;
	if (offer->time.given && input->counts_steps)
		return offer->time.value == stored->last_time;
	return offer->step == stored->last_step;
}

static void note_left_out(struct tfev_offers *offers, const struct tfev_tag_history *stored,
                          const struct tfev_input *input, const struct tfev_offer *offer)
{
	if (!offer->time.given && !offer->value.given) {
		offers->changed_since += input->changed > stored->newest_time;
		return;
	}
	offers->compared++;
	offers->checksum += tfev_point_checksum(offer->step, offer->value.given ? offer->value.value : NAN);
	if (is_last_stored(stored, input, offer))
		offers->matching_input = input->number;
	else if (offers->matching_input == input->number)
		offers->matching_input = 0;
}

bool tfev_offer_is_new(struct tfev_offers *offers, const struct tfev_tag_history *stored,
                       const struct tfev_input *input, const struct tfev_offer *offer)
{
	offers->count++;
	if (stored->count == 0)
		return true;

	offers->repeats_run = still_repeats(offers, stored, offer);
	offers->count_at_newest_time += offer->time.given && offer->time.value == stored->newest_time;
	if (is_new(offers, stored, input, offer))
		return true;
	note_left_out(offers, stored, input, offer);
	return false;
}

uint64_t tfev_offers_in_doubt(const struct tfev_offers *offers, const struct tfev_tag_history *stored,
                              uint64_t added)
{
	/* An input that gave new points had a reason to change. */
	if (offers->compared == 0)
		return added ? 0 : offers->changed_since;

	/* The run's points in any order: MLflow's database sorts a restarted job's among the earlier ones. */
	if (offers->compared == stored->count && offers->checksum == stored->checksum)
		return 0;

	/* Where times decided, the run may hold the same rows under other steps. */
	bool repeats_all =
		offers->repeats_run && offers->compared == stored->count && offers->count_at_newest_time == 0;

	return !repeats_all && offers->matching_input ? 0 : offers->compared;
}
