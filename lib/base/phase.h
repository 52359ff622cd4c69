/* One of the equal phases of an operation, so that its progress runs once from start to end. */
#ifndef TFEV_BASE_PHASE_H
#define TFEV_BASE_PHASE_H

#include "base/env.h"

struct tfev_phase {
	struct tfev_env env; /* Hand this to the work. Remarks pass through it to the outer one. */
	struct tfev_env *outer;
	unsigned first, count, total;
};

/* For `count` of `total` phases, after the `first` that are done. */
struct tfev_phase tfev_phase(struct tfev_env *outer, unsigned first, unsigned count, unsigned total);

#endif
