/* Decides which families are read, and at which steps their values go. */
#ifndef TFEV_CONSOLE_CHOOSE_H
#define TFEV_CONSOLE_CHOOSE_H

#include "console/placing.h"

/* Where the shapes of a family give different values for one step, marks each to be a family by itself. Gives
 * whether it did, and the families must then be gathered again. */
bool tfev_part_clashing_shapes(const struct tfev_placings *placings);

/* Sets `is_read`, `flags` and `run` in each family that is not settled. */
void tfev_choose_families(const struct tfev_placings *placings);

#endif
