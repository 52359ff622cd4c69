#include "read/baseline.h"

#include "base/phase.h"

enum tfev_status tfev_baseline_open(struct tfev_open_logs *logs, const struct tfev_query *query,
                                    const char *path, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_query of_baseline = {.logs = {.items = &path, .count = 1},
	                                 .overlap = query->overlap,
	                                 .derive = query->derive,
	                                 .from = query->from,
	                                 .system_stats = query->system_stats,
	                                 .fold = tfev_query_folds(query),
	                                 .fold_depth = query->fold_depth};

	if (logs->has_baseline)
		return TFEV_OK;

	/* With several LOGs, the globs are for names that begin with a LOG, which the baseline's do not. */
	if (query->logs.count == 1)
		of_baseline.runs = query->runs;
	logs->has_baseline = true;
	return tfev_log_open(&logs->baseline, &of_baseline, TFEV_LOG_BASELINE, env, err);
}

void tfev_open_logs_free(struct tfev_open_logs *logs)
{
	tfev_log_free(&logs->log);
	tfev_log_free(&logs->baseline);
}

enum tfev_status tfev_baseline_scan(struct tfev_scan *scan, const char *path, struct tfev_error *err)
{
	struct tfev_open_logs own = {0};
	struct tfev_open_logs *logs = scan->query->kept_open ? scan->query->kept_open : &own;
	struct tfev_phase phase = tfev_phase(scan->env, 0, 1, 1);
	enum tfev_status status = tfev_baseline_open(logs, scan->query, path, scan->env, err);

	phase.subject = "the baseline";
	scan->env = &phase.env;
	if (status == TFEV_OK)
		status = tfev_scan_log(scan, &logs->baseline, err);
	scan->env = phase.outer;
	tfev_open_logs_free(&own);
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
