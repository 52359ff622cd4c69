/* Says when a family must wait for more lines. A pattern can never be changed, so in a log that goes on it is
 * not written while the next few lines may still change what the numbers mean. */
#ifndef TFEV_CONSOLE_DOUBT_H
#define TFEV_CONSOLE_DOUBT_H

#include "console/families.h"

/* Whether the next lines may yet show that one of the family's numbers counts, or names a rank. */
bool tfev_awaits_counter(const struct tfev_families *families, const struct tfev_family *family);

/* For a family whose `flags` are set: whether a counter on another line may yet give it better steps. */
bool tfev_awaits_steps(const struct tfev_families *families, const struct tfev_family *family);

/* Whether the lead is not read yet, and may still turn out to be a setting. All other lines depend on it. */
bool tfev_awaits_lead(const struct tfev_families *families);

#endif
