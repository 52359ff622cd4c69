#include "base/stage.h"

static void pass_remark(struct tfev_env *env, enum tfev_remark level, const char *message)
{
	tfev_remark(((struct tfev_stage *)env)->outer, level, "%s", message);
}

static void pass_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	const struct tfev_stage *stage = (struct tfev_stage *)env;

	if (total == 0)
		tfev_progress(stage->outer, done, 0);
	else
		tfev_progress(stage->outer, stage->first * total + stage->count * done, stage->total * total);
}

struct tfev_stage tfev_stage(struct tfev_env *outer, unsigned first, unsigned count, unsigned total)
{
	return (struct tfev_stage){{.threads = outer->threads, .remark = pass_remark, .progress = pass_progress},
	                           outer,
	                           first,
	                           count,
	                           total};
}
