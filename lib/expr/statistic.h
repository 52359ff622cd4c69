/* The functions of the expression language over one curve. */
#ifndef TFEV_EXPR_STATISTIC_H
#define TFEV_EXPR_STATISTIC_H

#include "expr/expr.h"
#include "read/curve.h"

/* The value is TFEV_NO_NUMBER if the window is empty. `step` is that of the point which decided it, if one
 * did: the last, the largest, the first NaN. */
TFEV_MUST_USE enum tfev_status tfev_statistic_compute(const struct tfev_node *node,
                                                      const struct tfev_curve *curve, double now,
                                                      struct tfev_number *value, struct tfev_number *step,
                                                      struct tfev_error *err);

#endif
