/* Decides which numbers of a family count its steps and epochs, by their names and by how they behave. */
#ifndef TFEV_CONSOLE_COUNTERS_H
#define TFEV_CONSOLE_COUNTERS_H

#include "console/families.h"

/* Sets `step`, `epoch` and `progress` in each family that is not settled, each judged by itself. */
void tfev_choose_counters(struct tfev_families *families);

/* For a family without a plain counter: a number such as "s:10" that behaves as one; or NULL. */
struct tfev_quantity *tfev_find_odd_step(const struct tfev_family *family);

/* The family's whole number of this name, or NULL. With `is_ending`, "Validation step" also counts as "step".
 */
struct tfev_quantity *tfev_find_count_named(const struct tfev_family *family, struct tfev_str name,
                                            bool is_ending);

/* Whether the quantity is written as counters are, however it behaves. */
bool tfev_looks_like_counter(const struct tfev_quantity *quantity);

/* Whether the quantity is a column under a header that is named like a count, and has risen in every row. */
bool tfev_may_count_rows(const struct tfev_quantity *quantity);

#endif
