/* Decides which numbers of each family count its steps and epochs, by their names and by how they behave. */
#ifndef TFEV_CONSOLE_COUNTERS_H
#define TFEV_CONSOLE_COUNTERS_H

#include "console/families.h"

/* Sets `step`, `epoch`, `progress` and `shares_step` in each family that is not settled, and the log's
 * `lead`, `stepper` and `has_epochs`. */
void tfev_choose_counters(struct tfev_families *families);

/* Whether the quantity is written as counters are, however it behaves. */
bool tfev_looks_like_counter(const struct tfev_quantity *quantity);

/* Whether all of a family's lines come before the lead's first, as banners and configuration do. */
static inline bool tfev_precedes_training(const struct tfev_families *families,
                                          const struct tfev_family *family)
{
	return families->lead && family->seen.last < families->lead->seen.first;
}

#endif
