/* Groups the input runs, and makes the passes over each group that the settings need. */
#include "rewrite/rewrite.h"

#include <inttypes.h>

#include "base/file.h"
#include "rewrite/engine.h"
#include "summary/hints.h"

static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct tfev_engine *engine = context;
	struct tfev_damage lost = *damage;

	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	if (engine->options->in_place) {
		TFEV_TRY(tfev_emit_into(engine, file, err));
		engine->part->replacement->differs = true;
	}
	if (engine->options->job == TFEV_REPAIR && lost.unfinished)
		lost = (struct tfev_damage){.begin = lost.begin, .end = lost.end, .cause = "unfinished last record"};
	engine->counts.bytes_lost += lost.end - lost.begin;
	tfev_remark_damage(engine->env, file, &lost);
	return TFEV_OK;
}

/* Under concat, the next input's steps are all higher than any that this one still holds back. */
static enum tfev_status end_input(void *context, const struct tfev_run *run,
                                  const struct tfev_series_list *series, struct tfev_error *err)
{
	struct tfev_engine *engine = context;

	return engine->options->concat ? tfev_decide_waiting_points(engine, err) : TFEV_OK;
}

static enum tfev_status make_pass(struct tfev_engine *engine, enum tfev_rewrite_pass pass,
                                  struct tfev_error *err)
{
	engine->pass = pass;
	engine->ordinal = 0;
	engine->scan.quiet = pass != TFEV_WRITE;
	if (engine->options->concat)
		TFEV_TRY(tfev_scan_runs(&engine->scan, engine->inputs, engine->input_count, err));
	else
		TFEV_TRY(tfev_scan_interleaved(&engine->scan, engine->inputs, engine->input_count, err));
	TFEV_TRY(tfev_decide_waiting_points(engine, err));

	for (size_t i = 0; i < engine->selection.series.count; i++) {
		tfev_track_at(engine, i)->offered = 0;
		tfev_thinning_rewind(&tfev_track_at(engine, i)->thinning);
	}
	return pass == TFEV_FIND_EXTENTS ? TFEV_OK : tfev_selection_end_pass(&engine->selection, err);
}

static enum tfev_status line_up_inputs(struct tfev_engine *engine, struct tfev_error *err)
{
	struct tfev_optional_integer last = {0};

	engine->extents = tfev_arena_alloc(&engine->tracks.arena, engine->input_count, sizeof *engine->extents);
	if (!engine->extents)
		return tfev_no_memory(err);
	TFEV_TRY(make_pass(engine, TFEV_FIND_EXTENTS, err));

	for (size_t i = 0; i < engine->input_count; i++) {
		struct tfev_extent *extent = &engine->extents[i];

		if (!extent->has_points)
			continue;
		if ((last.given && (last.value == INT64_MAX ||
		                    __builtin_sub_overflow(last.value + 1, extent->first, &extent->shift))) ||
		    __builtin_add_overflow(extent->last, extent->shift, &last.value))
			return tfev_fail(err, TFEV_INVALID, "%s: its steps would leave the range of 64 bits",
			                 engine->inputs[i].name.data);
		last.given = true;
		if (extent->shift)
			tfev_note(engine->env, "%s: steps shifted by %" PRId64, engine->inputs[i].name.data,
			          extent->shift);
	}
	return TFEV_OK;
}

static uint64_t count_passes(const struct tfev_engine *engine)
{
	return 1U + engine->options->concat + (engine->rule != TFEV_OVERLAP_ALL) +
	       (engine->options->max_points ? 2 : 0);
}

static enum tfev_status rewrite_run(struct tfev_engine *engine, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;

	tfev_selection_start(&engine->selection,
	                     (struct tfev_selection_options){&options->query, .rule = engine->rule});
	tfev_selection_start(&engine->shown,
	                     (struct tfev_selection_options){&options->query, .rule = TFEV_OVERLAP_RESUME});
	if (options->concat)
		TFEV_TRY(line_up_inputs(engine, err));

	/* The rule `error` needs no pass of its own, but gets one so that it fails before anything is written. */
	for (bool is_ready = engine->rule == TFEV_OVERLAP_ALL; !is_ready;
	     is_ready = tfev_selection_is_ready(&engine->selection))
		TFEV_TRY(make_pass(engine, TFEV_PREPARE_SELECTION, err));
	if (options->max_points) {
		TFEV_TRY(make_pass(engine, TFEV_COUNT_POINTS, err));
		TFEV_TRY(make_pass(engine, TFEV_SURVEY_POINTS, err));
	}

	TFEV_TRY(tfev_emit_begin_run(engine, err));
	TFEV_TRY(make_pass(engine, TFEV_WRITE, err));
	TFEV_TRY(tfev_emit_end_run(engine, err));
	TFEV_TRY(tfev_selection_end_pass(&engine->shown, err));
	return engine->shown.found_overlap ? make_pass(engine, TFEV_COUNT_HIDDEN, err) : TFEV_OK;
}

static struct tfev_str name_in_result(const struct tfev_engine *engine, const struct tfev_run *run)
{
	if (engine->options->flatten)
		return TFEV_STR(".");
	return engine->options->job == TFEV_MERGE ? run->local_name : run->name;
}

static int compare_inputs(const void *left, const void *right)
{
	const struct tfev_run *a = left;
	const struct tfev_run *b = right;

	return a->input != b->input ? TFEV_ORDER(a->input, b->input)
	                            : tfev_str_compare(a->local_name, b->local_name);
}

static int compare_local_names(const void *left, const void *right)
{
	int order = tfev_str_compare(((const struct tfev_run *)left)->local_name,
	                             ((const struct tfev_run *)right)->local_name);

	return order ? order : compare_inputs(left, right);
}

static enum tfev_status rewrite_runs(struct tfev_engine *engine, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;
	const struct tfev_run *runs = log->runs.items;

	if (options->job == TFEV_MERGE)
		TFEV_SORT(log->runs, options->flatten ? compare_inputs : compare_local_names);
	if (tfev_is_dash(options->output.path) && log->runs.count &&
	    (options->split ||
	     !tfev_str_equal(name_in_result(engine, runs), name_in_result(engine, &TFEV_LAST(log->runs)))))
		return tfev_refuse_runs_on_stdout(err);

	for (size_t first = 0, end = 1; first < log->runs.count; first = end++) {
		engine->name = name_in_result(engine, &runs[first]);
		while (options->job == TFEV_MERGE && end < log->runs.count &&
		       tfev_str_equal(engine->name, name_in_result(engine, &runs[end])))
			end++;
		engine->inputs = &runs[first];
		engine->input_count = end - first;
		TFEV_TRY(rewrite_run(engine, err));
		tfev_tracks_free(engine);
		engine->counts.runs += options->split ? engine->parts.count : 1;
		tfev_map_free(&engine->parts);
	}
	return TFEV_OK;
}

/* The size of the directories that lead to all LOGs, if those are absolute paths. */
static size_t shared_root_size(const struct tfev_words *logs)
{
	struct tfev_str root = tfev_path_trim(tfev_str(logs->items[0]));

	if (logs->count == 1 || !tfev_str_starts(root, "/"))
		return 0;
	for (size_t i = 1; i < logs->count; i++)
		root = tfev_str_common_start(root, tfev_path_trim(tfev_str(logs->items[i])));
	while (root.size && !tfev_str_ends(root, "/"))
		root.size--;
	return root.size;
}

static enum tfev_status check_options(const struct tfev_rewrite_options *options, struct tfev_error *err)
{
	if (options->in_place && (options->output.path || options->split))
		return tfev_fail(err, TFEV_USAGE, "--in-place goes with neither -o nor --split-by");
	if (options->scale_steps.given && options->scale_steps.value <= 0)
		return tfev_fail(err, TFEV_USAGE, "--scale-steps must be above 0");
	if (options->flatten && options->concat)
		return tfev_fail(err, TFEV_USAGE, "give either --flatten or --concat");
	return TFEV_OK;
}

static enum tfev_status rewrite(struct tfev_engine *engine, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;

	TFEV_TRY(check_options(options, err));
	TFEV_TRY(tfev_renames_parse(&engine->renames, &options->renames, &options->regex_renames, err));
	if (!options->in_place)
		TFEV_TRY(tfev_output_open(&engine->output, &options->output, &options->query.logs, err));
	TFEV_TRY(tfev_log_open(
		log, &options->query,
		!options->in_place && (count_passes(engine) > 1 || engine->counts_hidden) ? TFEV_LOG_REREAD : 0,
		engine->env, err));
	if (log->runs_matched == 0)
		return tfev_fail(err, TFEV_INVALID, "no run is selected");
	if (options->in_place)
		TFEV_TRY(tfev_in_place_begin(&engine->in_place, log, err));

	engine->scan.bytes_total = log->bytes * count_passes(engine);
	engine->scan.hints = tfev_tag_hints_new(&options->query.tags, &options->query.excludes);
	if (!engine->scan.hints)
		return tfev_no_memory(err);
	TFEV_TRY(rewrite_runs(engine, log, err));
	if (!tfev_tag_hints_report(engine->scan.hints, engine->env) && options->in_place)
		return tfev_fail(err, TFEV_INVALID, "a --tag matches nothing, so no file was changed");
	if (options->concat && engine->counts.runs == log->runs.count)
		tfev_note(engine->env, "--concat joined nothing: merge joins the runs that have one path below "
		                       "different LOGs, so name each run as a LOG");
	tfev_renames_remark(&engine->renames, engine->env);

	TFEV_TRY(options->in_place ? tfev_in_place_commit(&engine->in_place, engine->env, err)
	                           : tfev_output_commit(&engine->output, err));
	tfev_rewrite_counts_remark(&engine->counts, options->output.dry_run, engine->env);
	return TFEV_OK;
}

enum tfev_status tfev_rewrite(const struct tfev_rewrite_options *options, struct tfev_env *env,
                              struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = tfev_decide_point,
	                                            .end_run = end_input,
	                                            .damage = see_damage,
	                                            .state_size = sizeof(struct tfev_route),
	                                            .sees_unselected = true};
	struct tfev_query tags_only = {
		.tags = options->query.tags, .excludes = options->query.excludes, .skim = options->query.skim};
	struct tfev_engine engine = {
		.options = options,
		.env = env,
		.scan = {.query = &tags_only,
	             .kinds = tfev_query_kinds(&options->query, TFEV_ALL_KINDS) & ~options->dropped_kinds,
	             .visitor = &visitor,
	             .context = &engine,
	             .env = env},
		.in_place = {.dry_run = options->output.dry_run, .spool.sync = !options->output.no_sync},
		.rule = tfev_query_overlap(&options->query, TFEV_OVERLAP_ALL),
		.changes_steps = options->concat || options->scale_steps.given || options->shift_steps.given,
		.root_size = options->flatten ? shared_root_size(&options->query.logs) : 0,
	};
	struct tfev_log log = {0};

	engine.counts_hidden =
		engine.rule == TFEV_OVERLAP_ALL && (options->job == TFEV_MERGE || options->scale_steps.given ||
	                                        options->renames.count || options->regex_renames.count);

	enum tfev_status status = rewrite(&engine, &log, err);

	tfev_tracks_free(&engine);
	tfev_map_free(&engine.parts);
	tfev_in_place_close(&engine.in_place);
	tfev_output_close(&engine.output);
	tfev_renames_free(&engine.renames);
	tfev_file_names_free(&engine.part_names);
	tfev_splice_free(&engine.splice);
	tfev_buf_free(&engine.scratch);
	tfev_buf_free(&engine.held_record);
	free(engine.scan.hints);
	tfev_log_free(&log);
	return status;
}
