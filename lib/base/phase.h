/* One of the equal phases of an operation, so that its progress runs once from start to end. */
#ifndef TFEV_BASE_PHASE_H
#define TFEV_BASE_PHASE_H

#include "base/env.h"

struct tfev_phase {
	struct tfev_env env; /* The env to hand to the work. It passes remarks on to `outer`. */
	struct tfev_env *outer;
	unsigned first, count, total;
	const char *subject; /* Unless NULL, the place for remarks that name none. */
};

/* An env for `count` of `total` phases, after the `first` that are done. */
struct tfev_phase tfev_phase(struct tfev_env *outer, unsigned first, unsigned count, unsigned total);

#endif
