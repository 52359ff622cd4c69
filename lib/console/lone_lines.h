/* Tells a result from a setting or a sentence, for a line that does not recur. */
#ifndef TFEV_CONSOLE_LONE_LINES_H
#define TFEV_CONSOLE_LONE_LINES_H

#include "console/families.h"

/* For a family with one line, or with lines that are all the same. There must be a lead. */
bool tfev_is_lone_line_read(const struct tfev_families *families, const struct tfev_family *family);

#endif
