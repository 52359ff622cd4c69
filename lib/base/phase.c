#include "base/phase.h"

static void pass_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	const struct tfev_phase *phase = TFEV_CONTAINER(env, struct tfev_phase, env);
	struct tfev_error placed = *remark;

	if (phase->subject && !placed.place[0])
		tfev_error_locate(&placed, TFEV_INVALID, "%s", phase->subject);
	tfev_remark_send(phase->outer, level, &placed);
}

static void pass_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	const struct tfev_phase *phase = TFEV_CONTAINER(env, struct tfev_phase, env);

	if (total == 0)
		tfev_progress(phase->outer, done, 0);
	else
		tfev_progress(phase->outer, phase->first * total + phase->count * done, phase->total * total);
}

struct tfev_phase tfev_phase(struct tfev_env *outer, unsigned first, unsigned count, unsigned total)
{
	struct tfev_env env = {.threads = outer->threads, .remark = pass_remark, .progress = pass_progress};

	return (struct tfev_phase){env, outer, first, count, total, NULL};
}
