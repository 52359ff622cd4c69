#include "base/env.h"

#include <stdarg.h>
#include <stdio.h>

void tfev_remark(struct tfev_env *env, enum tfev_remark level, const char *format, ...)
{
	char message[2048];
	va_list args;

	if (level == TFEV_DAMAGE)
		env->damaged = true;
	if (!env->remark)
		return;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	env->remark(env, level, message);
}

void tfev_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	if (env->progress)
		env->progress(env, done, total);
}
