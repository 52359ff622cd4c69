#include "read/baseline.h"

enum tfev_status tfev_baseline_scan(struct tfev_scan *scan, const char *path, struct tfev_error *err)
{
	struct tfev_query query = {.logs = {.items = &path, .count = 1},
	                           .overlap = scan->query->overlap,
	                           .derive = scan->query->derive,
	                           .fold = tfev_query_folds(scan->query),
	                           .fold_depth = scan->query->fold_depth};
	struct tfev_log log;

	/* With several LOGs, the globs are for names that begin with a LOG, which the baseline's do not. */
	if (scan->query->logs.count == 1)
		query.runs = scan->query->runs;

	enum tfev_status status = tfev_log_open(&log, &query, TFEV_LOG_BASELINE, scan->env, err);

	if (status == TFEV_OK)
		status = tfev_scan_log(scan, &log, err);
	tfev_log_free(&log);
	return status;
}

void *tfev_baseline_for(const struct tfev_map *baseline, const struct tfev_log *log,
                        const struct tfev_run *run)
{
	void *paired = tfev_map_find(baseline, run->name);

	if (!paired)
		paired = tfev_map_find(baseline, run->local_name);
	if (!paired && baseline->count == 1 &&
	    (log->runs_matched == 1 || tfev_str_is(baseline->items[0].key, ".")))
		return baseline->items[0].value;
	return paired;
}
