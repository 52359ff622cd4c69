/* One remark that stands for many like it: the first is spelled out, and the others are counted. */
#ifndef TFEV_BASE_TALLY_H
#define TFEV_BASE_TALLY_H

#include "base/env.h"

/* Zeroed, it is empty. */
struct tfev_tally {
	uint64_t count;
	char first[1024];
};

TFEV_PRINTF(2, 3) void tfev_tally_add(struct tfev_tally *tally, const char *format, ...);

/* Sends "FIRST (and 11 more runs like it)", where `noun` is "run"; or nothing if the tally is empty. */
void tfev_tally_remark(const struct tfev_tally *tally, struct tfev_env *env, enum tfev_remark level,
                       const char *noun);

#endif
