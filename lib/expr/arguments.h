/* The numbers that follow a function's series, as in mean(loss, last=100). Private to lib/expr. */
#ifndef TFEV_EXPR_ARGUMENTS_H
#define TFEV_EXPR_ARGUMENTS_H

#include "expr/expr.h"

/* Gives a function one of its arguments. Returns NULL, or else what the number should have been. A computed
 * count, from= or to= need not be whole, since last_step(loss) / 2 is so only by luck. */
const char *tfev_set_argument(struct tfev_node *function, struct tfev_argument argument,
                              struct tfev_number number, bool is_computed);

#endif
