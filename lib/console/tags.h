/* Gives each quantity that is read its use, and each value a tag. Two families share a tag only if they are
 * plainly one series. */
#ifndef TFEV_CONSOLE_TAGS_H
#define TFEV_CONSOLE_TAGS_H

#include "console/families.h"

/* `tags` maps each tag that has been given to its first quantity. Uses that are decided already stay. */
TFEV_MUST_USE enum tfev_status tfev_choose_tags(struct tfev_families *families, struct tfev_map *tags,
                                                struct tfev_error *err);

#endif
