/* Decides which family is the training's own report (the lead), whose counter is the log's step (the
 * stepper), and which other families count the same steps. */
#ifndef TFEV_CONSOLE_STEPPER_H
#define TFEV_CONSOLE_STEPPER_H

#include "console/families.h"

/* Call after tfev_choose_counters, whose choices it may overrule. Sets `lead`, `stepper`, `has_epochs` and
 * `epochs_rise`, and `shares_step` in each family that is not settled. */
void tfev_choose_stepper(struct tfev_families *families);

#endif
