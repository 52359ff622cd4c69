#include "table/steps.h"

#include "table/options.h"

bool tfev_is_counter(const struct tfev_step_candidate *candidate)
{
	return candidate->is_whole && 5 * candidate->falls < candidate->count &&
	       !(candidate->all_equal && candidate->count > 1);
}

int tfev_rank_as_step(const struct tfev_step_candidate *candidate)
{
	int rank = candidate->is_row_index ? TFEV_NO_RANK - 1 : tfev_step_rank(candidate->name);

	/* A stray 2.5 under "step" is an error to report, and no reason to look elsewhere. */
	if (tfev_is_surely_step(candidate->name))
		return rank;
	if (candidate->has_rival)
		return TFEV_NO_RANK;
	if (tfev_name_is(candidate->name, "epoch"))
		return candidate->is_whole ? rank : TFEV_NO_RANK;
	return tfev_is_counter(candidate) ? rank : TFEV_NO_RANK;
}

enum tfev_status tfev_step_advance(int64_t first, uint64_t count, int64_t *step, struct tfev_error *err)
{
	if (__builtin_add_overflow(first, count, step))
		return tfev_fail_with_advice(err, "give a lower --step", "the step would pass the largest there is");
	return TFEV_OK;
}
