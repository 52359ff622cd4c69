/* Sorts the rows of arrays by their steps. Private to lib/source. */
#ifndef TFEV_SOURCE_GROUPS_H
#define TFEV_SOURCE_GROUPS_H

#include "source/snapshot.h"

/* Calls a function for each array and step, with a snapshot of those rows alone. Holds one array in memory.
 */
TFEV_MUST_USE enum tfev_status tfev_groups_each(const struct tfev_snapshot *snapshot, tfev_snapshot_fn *each,
                                                void *context, struct tfev_error *err);

#endif
