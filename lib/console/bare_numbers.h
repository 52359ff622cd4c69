/* Names the numbers of lines that have no names at all, such as those of print(step, loss). */
#ifndef TFEV_CONSOLE_BARE_NUMBERS_H
#define TFEV_CONSOLE_BARE_NUMBERS_H

#include "console/families.h"

/* Call after tfev_choose_stepper. If lines of a count and fractions far outnumber any with names, calls each
 * value after its column and sets `is_bare` in their family. The families must then be measured again. */
TFEV_MUST_USE enum tfev_status tfev_name_bare_numbers(struct tfev_families *families, bool *has_named,
                                                      struct tfev_error *err);

/* Whether the family's lines have a message just above them or anywhere below, as a table would not. */
bool tfev_stands_among_messages(const struct tfev_shapes *shapes, const struct tfev_family *family);

#endif
