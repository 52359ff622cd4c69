#include "read/overlap.h"

#include <inttypes.h>

const char *const tfev_overlap_names[] = {"all", "resume", "purge", "last", "error", NULL};

enum tfev_status tfev_overlap_cut(struct tfev_overlap_plan *plan, int64_t step, struct tfev_error *err)
{
	struct tfev_cut cut = {plan->position, step};

	/* A cut does all that the earlier ones at higher steps did, so the cuts that remain rise in step. */
	while (plan->cuts.count && TFEV_LAST(plan->cuts).step >= step)
		plan->cuts.count--;
	return TFEV_APPEND(plan->cuts, cut, err);
}

enum tfev_status tfev_overlap_refuse(int64_t step, int64_t previous, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "step %" PRId64 " follows step %" PRId64 ", and --overlap is error",
	                 step, previous);
}

static enum tfev_status mark_repeated(struct tfev_overlap_plan *plan, uint64_t position,
                                      struct tfev_error *err)
{
	while (plan->repeated.count <= position / 8)
		TFEV_TRY(TFEV_APPEND(plan->repeated, (uint8_t)0, err));
	plan->repeated.items[position / 8] |= (uint8_t)(1U << position % 8);
	return TFEV_OK;
}

static bool is_repeated(const struct tfev_overlap_plan *plan, uint64_t position)
{
	return position / 8 < plan->repeated.count && (plan->repeated.items[position / 8] >> position % 8 & 1);
}

enum tfev_status tfev_overlap_add(struct tfev_overlap_plan *plan, enum tfev_overlap rule, int64_t step,
                                  struct tfev_error *err)
{
	if (plan->position && step <= plan->last_step) {
		if (rule == TFEV_OVERLAP_ERROR)
			return tfev_overlap_refuse(step, plan->last_step, err);
		if (step == plan->last_step)
			return mark_repeated(plan, plan->position++ - 1, err);
		TFEV_TRY(tfev_overlap_cut(plan, step, err));
	}
	plan->position++;
	plan->last_step = step;
	return rule == TFEV_OVERLAP_LAST ? TFEV_APPEND(plan->steps, step, err) : TFEV_OK;
}

static int compare_writes(const void *left, const void *right)
{
	const struct tfev_cut *a = left;
	const struct tfev_cut *b = right;

	return a->step != b->step ? TFEV_ORDER(a->step, b->step) : TFEV_ORDER(a->position, b->position);
}

static enum tfev_status mark_overwritten(struct tfev_overlap_plan *plan, struct tfev_error *err)
{
	size_t count = plan->steps.count;
	struct tfev_cut *writes = tfev_calloc(count, sizeof *writes);

	plan->overwritten = writes ? tfev_calloc(count, sizeof *plan->overwritten) : NULL;
	if (plan->overwritten) {
		for (size_t i = 0; i < count; i++)
			writes[i] = (struct tfev_cut){i, plan->steps.items[i]};
		tfev_sort(writes, count, sizeof *writes, compare_writes);
		for (size_t i = 0; i + 1 < count; i++)
			plan->overwritten[writes[i].position] = writes[i].step == writes[i + 1].step;
	}
	free(writes);
	return plan->overwritten ? TFEV_OK : tfev_no_memory(err);
}

enum tfev_status tfev_overlap_rewind(struct tfev_overlap_plan *plan, struct tfev_error *err)
{
	plan->position = 0;
	plan->next_cut = plan->next_step = 0;
	return plan->steps.count && plan->cuts.count && !plan->overwritten ? mark_overwritten(plan, err)
	                                                                   : TFEV_OK;
}

bool tfev_overlap_is_early(const struct tfev_overlap_plan *plan, int64_t step)
{
	return plan->next_cut < plan->cuts.count && step >= plan->cuts.items[plan->next_cut].step;
}

bool tfev_overlap_keeps(struct tfev_overlap_plan *plan, int64_t step)
{
	uint64_t position = plan->position++;

	while (plan->next_cut < plan->cuts.count && plan->cuts.items[plan->next_cut].position <= position)
		plan->next_cut++;
	if (is_repeated(plan, position))
		return false;
	if (plan->overwritten)
		return plan->next_step == plan->steps.count || !plan->overwritten[plan->next_step++];
	return !tfev_overlap_is_early(plan, step);
}

void tfev_overlap_free(struct tfev_overlap_plan *plan)
{
	free(plan->cuts.items);
	free(plan->repeated.items);
	free(plan->steps.items);
	free(plan->overwritten);
	*plan = (struct tfev_overlap_plan){0};
}
