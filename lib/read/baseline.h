/* The log that runs are compared with. It may also be a table that `tfev dump` wrote. */
#ifndef TFEV_READ_BASELINE_H
#define TFEV_READ_BASELINE_H

#include "base/map.h"
#include "read/scan.h"

/* A log and its baseline, open so that charts can show the very points that were judged, even of a pipe or a
 * file that grows. Start it zeroed. */
struct tfev_open_logs {
	struct tfev_log log, baseline;
	bool has_baseline;
};

/* Opens logs->baseline, unless it is open already. It can be read any number of times. */
TFEV_MUST_USE enum tfev_status tfev_baseline_open(struct tfev_open_logs *logs, const struct tfev_query *query,
                                                  const char *path, struct tfev_env *env,
                                                  struct tfev_error *err);

void tfev_open_logs_free(struct tfev_open_logs *logs);

/* Scans a baseline. The query's selectors apply, but not its LOGs, its runs or its shard. */
TFEV_MUST_USE enum tfev_status tfev_baseline_scan(struct tfev_scan *scan, const char *path,
                                                  struct tfev_error *err);

/* Pairs a run with one of the baseline's, which are the keys of a map, and returns the map's value. That is
 * the run of the same name; or else the only one, if that is "." or the log has only one run too; or NULL. */
void *tfev_baseline_for(const struct tfev_map *baseline, const struct tfev_log *log,
                        const struct tfev_run *run);

#endif
