/* The log that runs are compared with. It may also be a table that `tfev dump` wrote. */
#ifndef TFEV_READ_BASELINE_H
#define TFEV_READ_BASELINE_H

#include "base/map.h"
#include "read/scan.h"

/* Scans a baseline. The query's selectors apply, but not its LOGs, its runs or its shard. */
TFEV_MUST_USE enum tfev_status tfev_baseline_scan(struct tfev_scan *scan, const char *path,
                                                  struct tfev_error *err);

/* Pairs a run with one of the baseline's, which are the keys of a map, and returns the map's value. That is
 * the run of the same name; or else the only one, if that is "." or the log has only one run too; or NULL. */
void *tfev_baseline_for(const struct tfev_map *baseline, const struct tfev_log *log,
                        const struct tfev_run *run);

#endif
