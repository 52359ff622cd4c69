#include "base/tally.h"

#include <inttypes.h>
#include <stdio.h>

void tfev_tally_add(struct tfev_tally *tally, const char *format, ...)
{
	va_list args;

	if (tally->count++)
		return;
	va_start(args, format);
	(void)vsnprintf(tally->first, sizeof tally->first, format, args);
	va_end(args);
}

void tfev_tally_remark(const struct tfev_tally *tally, struct tfev_env *env, enum tfev_remark level,
                       const char *noun)
{
	if (tally->count == 1)
		tfev_remark(env, level, "%s", tally->first);
	else if (tally->count)
		tfev_remark(env, level, "%s (and %" PRIu64 " more %s%s like it)", tally->first, tally->count - 1,
		            noun, tfev_plural(tally->count - 1));
}
