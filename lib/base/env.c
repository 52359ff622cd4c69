#include "base/env.h"

void tfev_remark_send(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	if (level == TFEV_DAMAGE)
		env->damaged = true;
	if (env->remark)
		env->remark(env, level, remark);
}

void tfev_remark(struct tfev_env *env, enum tfev_remark level, const char *format, ...)
{
	struct tfev_error remark;
	va_list args;

	va_start(args, format);
	tfev_error_vset(&remark, format, args);
	va_end(args);
	tfev_remark_send(env, level, &remark);
}

void tfev_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	if (env->progress)
		env->progress(env, done, total);
}
