/* Keeps names apart where a format allows each only once. */
#ifndef TFEV_BASE_UNIQUE_H
#define TFEV_BASE_UNIQUE_H

#include "base/map.h"

/* Adds "~2", "~3" and so on to a name that `taken` already has, and then adds the name to `taken`. A lack of
 * memory shows in name->failed. */
void tfev_make_unique(struct tfev_map *taken, struct tfev_buf *name);

#endif
