#include "expr/baseline.h"

static enum tfev_status take_run(void *context, const struct tfev_run *run, struct tfev_curves *curves,
                                 struct tfev_error *err)
{
	struct tfev_curves *kept = tfev_map_put(context, run->name, sizeof *kept);

	if (!kept)
		return tfev_no_memory(err);
	*kept = *curves;
	*curves = (struct tfev_curves){.rule = curves->rule};
	return TFEV_OK;
}

enum tfev_status tfev_baseline_load(struct tfev_baseline *baseline, const char *path,
                                    const struct tfev_query *query, const struct tfev_words *kept,
                                    struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_log log;
	enum tfev_status status = tfev_log_open_path(&log, path, TFEV_LOG_ANY_SOURCE, env, err);

	if (status == TFEV_OK)
		status = tfev_curves_load_some(&log, query, kept, take_run, &baseline->runs, env, err);
	tfev_log_free(&log);
	tfev_map_sort(&baseline->runs);
	return status;
}

enum tfev_status tfev_baseline_load_for(struct tfev_baseline *baseline, const char *path,
                                        const struct tfev_query *query, const struct tfev_exprs *exprs,
                                        struct tfev_env *env, struct tfev_error *err)
{
	if (exprs->uses_baseline && !path)
		return tfev_fail(err, TFEV_USAGE, "baseline(...) needs --baseline LOG");
	if (!exprs->uses_baseline && path)
		return tfev_fail(err, TFEV_USAGE,
		                 "no expression uses baseline(...), so --baseline would go unused; `tfev diff` "
		                 "compares two logs step by step");
	return path ? tfev_baseline_load(baseline, path, query, &exprs->tags, env, err) : TFEV_OK;
}

struct tfev_curves *tfev_baseline_for(const struct tfev_baseline *baseline, const struct tfev_log *log,
                                      const struct tfev_run *run)
{
	const struct tfev_map *runs = &baseline->runs;
	struct tfev_curves *curves = tfev_map_find(runs, run->name);

	if (!curves)
		curves = tfev_map_find(runs, run->local_name);
	if (!curves && runs->count == 1 && (log->runs_matched == 1 || tfev_str_is(runs->items[0].key, ".")))
		return runs->items[0].value;
	return curves;
}

void tfev_baseline_free(struct tfev_baseline *baseline)
{
	for (size_t i = 0; i < baseline->runs.count; i++)
		tfev_curves_free(baseline->runs.items[i].value);
	tfev_map_free(&baseline->runs);
}
