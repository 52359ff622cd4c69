#include "expr/baseline.h"

#include <stdio.h>

#include "base/file.h"
#include "base/match.h"
#include "record/frame.h"
#include "table/observation.h"
#include "table/plan.h"

struct loader {
	struct tfev_baseline *baseline;
	struct tfev_query query;
	const struct tfev_words *kept;
	struct tfev_env *env;
	struct tfev_table table;
};

static enum tfev_status take_run(void *context, const struct tfev_run *run, struct tfev_curves *curves,
                                 struct tfev_error *err)
{
	struct tfev_curves *kept =
		tfev_map_put(&((struct loader *)context)->baseline->runs, run->name, sizeof *kept);

	if (!kept)
		return tfev_no_memory(err);
	*kept = *curves;
	*curves = (struct tfev_curves){.rule = curves->rule};
	return TFEV_OK;
}

static enum tfev_status load_log(struct loader *loader, const char *path, struct tfev_error *err)
{
	struct tfev_log log;
	enum tfev_status status = tfev_log_open_path(&log, path, 0, loader->env, err);

	if (status == TFEV_OK)
		status =
			tfev_curves_load_some(&log, &loader->query, loader->kept, take_run, loader, loader->env, err);
	tfev_log_free(&log);
	return status;
}

static enum tfev_status take_row(void *context, const struct tfev_observation *row, struct tfev_error *err)
{
	struct loader *loader = context;
	const struct tfev_query *query = &loader->query;
	struct tfev_curves *curves =
		tfev_map_put(&loader->baseline->runs, row->run.size ? row->run : TFEV_STR("."), sizeof *curves);
	struct tfev_item place = {.step = row->step.value, .wall_time = tfev_number_or(row->time, NAN)};
	struct tfev_curve *curve;

	if (!curves)
		return tfev_no_memory(err);
	if (!row->step.given)
		return tfev_fail(err, TFEV_INVALID, "a baseline needs a step column, as `tfev dump` writes it");
	curves->rule = tfev_query_overlap(query, TFEV_OVERLAP_RESUME);

	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_measurement *value = &row->values.items[i];
		struct tfev_str tag = tfev_measurement_tag(&loader->table, value);

		if (!tfev_query_has_tag(query, tag, TFEV_SCALAR))
			continue;
		TFEV_TRY(tfev_curves_open(curves, tag, TFEV_SCALAR, &curve, err));
		if (!loader->kept || tfev_glob_match_any(loader->kept, tag))
			TFEV_TRY(tfev_curve_add(
				curve, (struct tfev_sample){place.step, place.wall_time, tfev_double(value->value)},
				tfev_query_in_range(query, &place), curves->rule, err));
	}
	return TFEV_OK;
}

static enum tfev_status load_table(struct loader *loader, struct tfev_text *text, struct tfev_error *err)
{
	static const struct tfev_table_options usual = {0};
	const struct tfev_map *runs = &loader->baseline->runs;
	uint64_t displaced = 0;

	TFEV_TRY(tfev_table_open(&loader->table, text, &usual, loader->env, err));
	if (loader->table.holds_events)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: a dump of events is no baseline; import it first, or dump scalars",
		                 loader->table.name);
	TFEV_TRY(tfev_table_plan(&loader->table, 0, err));
	TFEV_TRY(tfev_table_read(&loader->table, take_row, loader, err));
	for (size_t i = 0; i < runs->count; i++)
		TFEV_TRY(tfev_curves_settle(runs->items[i].value, &displaced, err));
	tfev_remark_displaced(loader->env, displaced, tfev_query_overlap(&loader->query, TFEV_OVERLAP_RESUME));
	return TFEV_OK;
}

/* The reader of tables advises options that only `import` has. */
static void place_advice(struct tfev_error *err)
{
	size_t used = strlen(err->message);

	if (strstr(err->message, " --"))
		(void)snprintf(err->message + used, sizeof err->message - used,
		               " (in `tfev import`, which can make a log of the baseline)");
}

/* The name counts only where the start is binary, as that of a damaged log is. */
static bool starts_a_log(struct tfev_str start, const char *path)
{
	return start.size == 0 || (start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data)) ||
	       (tfev_str_has(start, '\0') && tfev_is_event_file_name(tfev_path_base(tfev_str(path))));
}

/* A pipe is copied first, so that a log can be opened afresh. */
static enum tfev_status load_file(struct loader *loader, const char *path, struct tfev_text *text,
                                  struct tfev_error *err)
{
	struct tfev_stream source;
	char reopened[32];
	enum tfev_status status = tfev_stream_open(&source, path, err);
	bool is_copy = status == TFEV_OK && !source.seekable;

	if (is_copy)
		status = tfev_stream_spool(&source, loader->env, err);
	(void)snprintf(reopened, sizeof reopened, "/dev/fd/%d", source.fd);
	if (status == TFEV_OK)
		status = tfev_text_adopt(text, &source, err);
	tfev_stream_close(&source);
	TFEV_TRY(status);
	while (!text->ended && tfev_text_rest(text).size < TFEV_FRAME_HEADER)
		TFEV_TRY(tfev_text_fill(text, err));
	if (starts_a_log(tfev_text_rest(text), path))
		return load_log(loader, is_copy ? reopened : path, err);

	status = load_table(loader, text, err);
	if (status == TFEV_INVALID)
		place_advice(err);
	return status;
}

enum tfev_status tfev_baseline_load(struct tfev_baseline *baseline, const char *path,
                                    const struct tfev_query *query, const struct tfev_words *kept,
                                    struct tfev_env *env, struct tfev_error *err)
{
	struct loader loader = {.baseline = baseline, .query = *query, .kept = kept, .env = env};
	struct tfev_text text = {0};
	struct stat info;
	bool is_directory = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
	enum tfev_status status =
		is_directory ? load_log(&loader, path, err) : load_file(&loader, path, &text, err);

	tfev_text_close(&text);
	tfev_table_close(&loader.table);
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
