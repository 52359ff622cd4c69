/* The smoothing of TensorBoard's slider. */
#ifndef TFEV_ARRAY_SMOOTHER_H
#define TFEV_ARRAY_SMOOTHER_H

#include <math.h>
#include <stdbool.h>

#include "array/moments.h"

#define TFEV_USUAL_SMOOTHING 0.6 /* Where the slider starts. */

/* Set ema.decay to the weight; the rest starts zeroed. */
struct tfev_smoother {
	struct tfev_ema ema;
	double first;
	bool has_changed;
};

/* What is not finite passes through, and leaves the average as it was. So that rounding cannot move a
 * constant, a series that has not changed yet passes through too. */
static inline double tfev_smooth(struct tfev_smoother *smoother, double value)
{
	if (!isfinite(value))
		return value;
	if (smoother->ema.weight == 0)
		smoother->first = value;
	smoother->has_changed |= value != smoother->first;

	double average = tfev_ema_add(&smoother->ema, value);

	return smoother->has_changed ? average : value;
}

#endif
