/* Groups the input runs, and makes the passes over each group that the settings need. */
#include "rewrite/rewrite.h"

#include <inttypes.h>

#include "base/file.h"
#include "rewrite/decide.h"
#include "rewrite/past_points.h"
#include "rewrite/side_files.h"
#include "rewrite/writers.h"
#include "summary/hints.h"

struct rewrite {
	const struct tfev_rewrite_options *options;
	struct tfev_env *env;
	struct tfev_scan scan;
	struct tfev_renames renames;
	struct tfev_layout_check layouts;
	struct tfev_result_run result;
	struct tfev_decider decider;
	struct tfev_emitter emitter;
	struct tfev_output output;
	struct tfev_in_place in_place;
	struct tfev_past_points past;
	struct tfev_writers writers;
	struct tfev_rewrite_counts counts;
};

/* A graph tensor is selected as a graph or as the tensor that `inspect` calls it, but dropped only as a
 * graph. */
static enum tfev_status select_tensors(void *context, const struct tfev_run *run, struct tfev_series *series,
                                       struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = ((const struct tfev_decider *)context)->options;
	unsigned named = tfev_query_kinds(&options->query, TFEV_ALL_KINDS);

	if (series->is_graph_tensor)
		series->selected &= (named & (TFEV_KIND(TFEV_GRAPH) | TFEV_KIND(TFEV_TENSOR))) &&
		                    !(options->dropped_kinds & TFEV_KIND(TFEV_GRAPH));
	else if (series->kind == TFEV_TENSOR)
		series->selected &= (tfev_kept_kinds(options) & TFEV_KIND(TFEV_TENSOR)) != 0;
	return TFEV_OK;
}

static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct tfev_decider *decider = context;
	struct tfev_damage lost = *damage;

	if (decider->pass != TFEV_WRITE)
		return TFEV_OK;
	if (decider->options->in_place)
		TFEV_TRY(tfev_in_place_see_damage(decider->emitter->in_place, file, lost.end - lost.begin, err));
	if (decider->options->job == TFEV_REPAIR && lost.unfinished)
		lost = (struct tfev_damage){.begin = lost.begin, .end = lost.end, .cause = "unfinished last record"};
	decider->counts->bytes_lost += lost.end - lost.begin;
	tfev_remark_damage(decider->env, file, &lost);
	return TFEV_OK;
}

/* Under concat, the next input's steps are all higher than any that this one still holds back. */
static enum tfev_status end_input(void *context, const struct tfev_run *run,
                                  const struct tfev_series_list *series, struct tfev_error *err)
{
	struct tfev_decider *decider = context;

	return decider->options->concat ? tfev_decide_waiting_points(decider, err) : TFEV_OK;
}

static enum tfev_status make_pass(struct rewrite *rewrite, enum tfev_rewrite_pass pass,
                                  struct tfev_error *err)
{
	rewrite->decider.pass = pass;
	rewrite->decider.ordinal = 0;
	rewrite->scan.quiet = pass != TFEV_WRITE;
	if (rewrite->options->concat)
		TFEV_TRY(tfev_scan_runs(&rewrite->scan, rewrite->result.inputs, rewrite->result.input_count, err));
	else
		TFEV_TRY(
			tfev_scan_interleaved(&rewrite->scan, rewrite->result.inputs, rewrite->result.input_count, err));
	TFEV_TRY(tfev_decide_waiting_points(&rewrite->decider, err));

	for (size_t i = 0; i < rewrite->result.selection.series.count; i++)
		tfev_thinning_rewind(&tfev_result_series_at(&rewrite->result, i)->thinning);
	return pass == TFEV_FIND_EXTENTS ? TFEV_OK : tfev_selection_end_pass(&rewrite->result.selection, err);
}

static enum tfev_status line_up_inputs(struct rewrite *rewrite, struct tfev_error *err)
{
	struct tfev_optional_integer last = {0};

	rewrite->decider.extents = tfev_arena_alloc(&rewrite->result.by_tag.arena, rewrite->result.input_count,
	                                            sizeof *rewrite->decider.extents);
	if (!rewrite->decider.extents)
		return tfev_no_memory(err);
	TFEV_TRY(make_pass(rewrite, TFEV_FIND_EXTENTS, err));

	for (size_t i = 0; i < rewrite->result.input_count; i++) {
		struct tfev_extent *extent = &rewrite->decider.extents[i];

		if (!extent->has_points)
			continue;
		if ((last.given && (last.value == INT64_MAX ||
		                    __builtin_sub_overflow(last.value + 1, extent->first, &extent->shift))) ||
		    __builtin_add_overflow(extent->last, extent->shift, &last.value))
			return tfev_fail(err, TFEV_INVALID, "%s: its steps would leave the range of 64 bits",
			                 rewrite->result.inputs[i].name.data);
		last.given = true;
		if (extent->shift)
			tfev_note(rewrite->env, "%s: steps shifted by %" PRId64, rewrite->result.inputs[i].name.data,
			          extent->shift);
	}
	return TFEV_OK;
}

static uint64_t count_passes(const struct rewrite *rewrite)
{
	return 1U + rewrite->options->concat + (rewrite->decider.rule != TFEV_OVERLAP_ALL) +
	       rewrite->options->thin.resample.given + (rewrite->options->thin.max_points ? 2 : 0);
}

static enum tfev_status prepare_thinning(struct rewrite *rewrite, struct tfev_error *err)
{
	const struct tfev_thin_options *options = &rewrite->options->thin;
	enum tfev_thinning_pass *pass = &rewrite->decider.thinning_pass;

	for (*pass = TFEV_THINNING_FIND_INTERVALS; *pass < TFEV_THINNING_CHOOSE; ++*pass)
		if (*pass == TFEV_THINNING_FIND_INTERVALS ? options->resample.given : options->max_points > 0)
			TFEV_TRY(make_pass(rewrite, TFEV_PREPARE_THINNING, err));
	return TFEV_OK;
}

static enum tfev_status rewrite_run(struct rewrite *rewrite, struct tfev_str name, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = rewrite->options;

	tfev_selection_start(&rewrite->result.selection,
	                     (struct tfev_selection_options){&options->query, .rule = rewrite->decider.rule});
	tfev_selection_start(&rewrite->result.shown,
	                     (struct tfev_selection_options){&options->query, .rule = TFEV_OVERLAP_RESUME});
	if (options->concat)
		TFEV_TRY(line_up_inputs(rewrite, err));

	/* The rule `error` needs no pass of its own, but gets one so that it fails before anything is written. */
	for (bool is_ready = rewrite->decider.rule == TFEV_OVERLAP_ALL; !is_ready;
	     is_ready = tfev_selection_is_ready(&rewrite->result.selection))
		TFEV_TRY(make_pass(rewrite, TFEV_PREPARE_SELECTION, err));
	TFEV_TRY(prepare_thinning(rewrite, err));

	TFEV_TRY(tfev_emit_begin_run(&rewrite->emitter, name, rewrite->result.inputs->files->changed, err));
	TFEV_TRY(make_pass(rewrite, TFEV_WRITE, err));
	TFEV_TRY(tfev_emit_end_run(&rewrite->emitter, err));
	TFEV_TRY(tfev_selection_end_pass(&rewrite->result.shown, err));
	return rewrite->result.shown.found_overlap ? make_pass(rewrite, TFEV_COUNT_HIDDEN, err) : TFEV_OK;
}

/* Each writer's files are rewritten as a run of their own, so that no rank displaces another's points. */
static enum tfev_status rewrite_each_writer(struct rewrite *rewrite, const struct tfev_run *run,
                                            struct tfev_error *err)
{
	struct tfev_writers *writers = &rewrite->writers;
	char name[PATH_MAX];

	TFEV_TRY(tfev_writers_find(writers, run, rewrite->env, err));
	for (size_t i = 0; i < writers->by_name.count; i++) {
		struct tfev_run part = tfev_writers_part(writers, i, run);

		TFEV_TRY(tfev_path_format(name, err, "%s/%s", writers->by_name.items[i].key.data, run->name.data));
		rewrite->result.inputs = &part;
		TFEV_TRY(rewrite_run(rewrite, tfev_str(name), err));
		tfev_result_run_clear(&rewrite->result);
	}
	tfev_writers_clear(writers);
	return TFEV_OK;
}

static struct tfev_str name_in_result(const struct rewrite *rewrite, const struct tfev_run *run)
{
	if (rewrite->options->flatten)
		return TFEV_STR(".");
	return rewrite->options->job == TFEV_MERGE ? run->local_name : run->name;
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

static enum tfev_status rewrite_runs(struct rewrite *rewrite, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = rewrite->options;
	const struct tfev_run *runs = log->runs.items;

	if (options->job == TFEV_MERGE)
		TFEV_SORT(log->runs, options->flatten ? compare_inputs : compare_local_names);
	if (tfev_is_dash(options->output.path) && log->runs.count &&
	    (options->split ||
	     !tfev_str_equal(name_in_result(rewrite, runs), name_in_result(rewrite, &TFEV_LAST(log->runs)))))
		return tfev_refuse_runs_on_stdout(err);

	for (size_t first = 0, end = 1; first < log->runs.count; first = end++) {
		struct tfev_str name = name_in_result(rewrite, &runs[first]);

		while (options->job == TFEV_MERGE && end < log->runs.count &&
		       tfev_str_equal(name, name_in_result(rewrite, &runs[end])))
			end++;
		rewrite->result.inputs = &runs[first];
		rewrite->result.input_count = end - first;
		TFEV_TRY(options->split == TFEV_SPLIT_BY_WRITER ? rewrite_each_writer(rewrite, &runs[first], err)
		                                                : rewrite_run(rewrite, name, err));
		tfev_result_run_clear(&rewrite->result);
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
	if (options->no_backup && !options->in_place)
		return tfev_fail(err, TFEV_USAGE, "--no-backup goes only with --in-place");
	if (options->in_place && tfev_query_folds(&options->query))
		return tfev_fail(err, TFEV_USAGE,
		                 "--in-place leaves each file in its run, so it cannot fold; use -o");
	if (options->in_place &&
	    tfev_number_or(options->query.since, -INFINITY) > tfev_number_or(options->query.until, INFINITY))
		return tfev_fail(err, TFEV_USAGE,
		                 "--since is later than --until, so the edit would drop every point");
	if (options->scale_steps.given && options->scale_steps.value <= 0)
		return tfev_fail(err, TFEV_USAGE, "--scale-steps must be above 0");
	if (options->flatten && options->concat)
		return tfev_fail(err, TFEV_USAGE, "give either --flatten or --concat");
	if (options->split == TFEV_SPLIT_BY_WRITER &&
	    (tfev_query_folds(&options->query) || options->query.derive.deriver))
		return tfev_fail(err, TFEV_USAGE,
		                 "--split-by writer goes with neither --fold nor --derive; split first");
	return tfev_thin_options_check(&options->thin, err);
}

/* Selectors would make an edit of a repair, and an edit must reach every file. */
static bool only_repairs(const struct tfev_rewrite_options *options)
{
	const struct tfev_query *query = &options->query;

	return options->job == TFEV_REPAIR && !query->tags.count && !query->excludes.count && !query->kinds &&
	       !tfev_query_has_range(query) && query->overlap == TFEV_OVERLAP_UNSET && !query->derive.deriver;
}

static void remark_on_thinning(const struct rewrite *rewrite)
{
	const struct tfev_thin_options *options = &rewrite->options->thin;

	if (tfev_tag_hints_report(rewrite->result.thin_hints, rewrite->env) && options->tags.count &&
	    !rewrite->result.thins_any && options->kinds)
		tfev_remark(rewrite->env, TFEV_WARNING,
		            "no tag matches both --thin and --thin-kind, so nothing is thinned");
}

/* A signal waits, so that the writers are told of every edit that is made. */
static enum tfev_status commit_in_place(struct rewrite *rewrite, const struct tfev_log *log,
                                        struct tfev_error *err)
{
	if (rewrite->counts.thinned || rewrite->counts.unselected)
		TFEV_TRY(tfev_past_points_read(&rewrite->past, rewrite->options, log, rewrite->env, err));
	tfev_defer_signals();

	enum tfev_status status = tfev_in_place_commit(&rewrite->in_place, rewrite->env, err);

	if (status == TFEV_OK)
		tfev_past_points_store(&rewrite->past, rewrite->env);
	tfev_resume_signals();
	return status;
}

static enum tfev_status rewrite_log(struct rewrite *rewrite, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = rewrite->options;
	bool rereads =
		count_passes(rewrite) > 1 || rewrite->decider.counts_hidden || options->split == TFEV_SPLIT_BY_WRITER;

	TFEV_TRY(check_options(options, err));
	TFEV_TRY(tfev_renames_parse(&rewrite->renames, &options->renames, &options->regex_renames, err));
	if (!options->in_place)
		TFEV_TRY(tfev_output_open(&rewrite->output, &options->output, &options->query.logs, err));
	if (options->in_place)
		TFEV_TRY(tfev_in_place_open_log(&rewrite->in_place, log, &options->query, rewrite->env, err));
	else
		TFEV_TRY(tfev_log_open(log, &options->query, TFEV_LOG_FOR_COPYING | (rereads ? TFEV_LOG_REREAD : 0),
		                       rewrite->env, err));
	if (log->runs_matched == 0)
		return tfev_fail(err, TFEV_INVALID, "no run is selected");
	if (options->in_place)
		TFEV_TRY(tfev_in_place_begin(&rewrite->in_place, log, err));

	rewrite->scan.bytes_total = log->bytes * count_passes(rewrite);
	rewrite->scan.hints = tfev_tag_hints_new(&options->query.tags, &options->query.excludes);
	rewrite->result.thin_hints = tfev_tag_hints_new(&options->thin.tags, &(struct tfev_words){0});
	if (!rewrite->scan.hints || !rewrite->result.thin_hints)
		return tfev_no_memory(err);
	TFEV_TRY(rewrite_runs(rewrite, log, err));
	if (!tfev_tag_hints_report(rewrite->scan.hints, rewrite->env) && options->in_place)
		return tfev_fail(err, TFEV_INVALID, "a --tag matches nothing, so no file was changed");
	remark_on_thinning(rewrite);
	if (options->concat && rewrite->counts.runs == log->runs.count)
		tfev_note(rewrite->env, "--concat joined nothing: merge joins the runs that have one path below "
		                        "different LOGs, so name each run as a LOG");
	tfev_renames_remark(&rewrite->renames, rewrite->env);
	TFEV_TRY(tfev_layout_check_remark(&rewrite->layouts, rewrite->env, err));
	if (!options->in_place)
		TFEV_TRY(tfev_copy_side_files(options, log, rewrite->result.root_size, &rewrite->output,
		                              &rewrite->counts, rewrite->env, err));

	TFEV_TRY(options->in_place ? commit_in_place(rewrite, log, err)
	                           : tfev_output_commit(&rewrite->output, err));
	rewrite->counts.bytes_lost -=
		TFEV_MIN(rewrite->counts.bytes_lost, tfev_in_place_bytes_left(&rewrite->in_place));
	tfev_rewrite_counts_remark(&rewrite->counts, options->output.dry_run, rewrite->env);
	return TFEV_OK;
}

enum tfev_status tfev_rewrite(const struct tfev_rewrite_options *options, struct tfev_env *env,
                              struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.start_series = select_tensors,
	                                            .point = tfev_decide_point,
	                                            .end_run = end_input,
	                                            .damage = see_damage,
	                                            .state_size = sizeof(struct tfev_series_target),
	                                            .sees_unselected = true};
	struct tfev_query tags_only = {
		.tags = options->query.tags, .excludes = options->query.excludes, .skim = options->query.skim};
	enum tfev_overlap rule = tfev_query_overlap(&options->query, TFEV_OVERLAP_ALL);
	bool may_make_overlaps = options->job == TFEV_MERGE || options->scale_steps.given ||
	                         options->renames.count || options->regex_renames.count;
	struct rewrite rewrite = {
		.options = options,
		.env = env,
		.scan = {.query = &tags_only,
	             .kinds = tfev_kept_kinds(options) | TFEV_KIND(TFEV_TENSOR),
	             .visitor = &visitor,
	             .context = &rewrite.decider,
	             .env = env},
		.result = {options, env, &rewrite.counts, &rewrite.renames, &rewrite.layouts,
	               .root_size = options->flatten ? shared_root_size(&options->query.logs) : 0},
		.decider = {options, env, &rewrite.counts, &rewrite.result, &rewrite.emitter, rule,
	                .changes_steps =
	                    options->concat || options->scale_steps.given || options->shift_steps.given,
	                .counts_hidden = rule == TFEV_OVERLAP_ALL && may_make_overlaps},
		.emitter = {options, &rewrite.counts, &rewrite.result, &rewrite.output,
	                .in_place = &rewrite.in_place},
		.in_place = {.dry_run = options->output.dry_run,
	                 .spares_other_formats = only_repairs(options),
	                 .spool.sync = !options->output.no_sync,
	                 .journal = {.sync = !options->output.no_sync, .drops_backups = options->no_backup}},
	};
	struct tfev_log log = {0};
	enum tfev_status status = rewrite_log(&rewrite, &log, err);

	tfev_result_run_clear(&rewrite.result);
	tfev_decider_free(&rewrite.decider);
	tfev_emitter_free(&rewrite.emitter);
	tfev_in_place_close(&rewrite.in_place);
	tfev_output_close(&rewrite.output);
	tfev_renames_free(&rewrite.renames);
	tfev_layout_check_free(&rewrite.layouts);
	tfev_past_points_free(&rewrite.past);
	tfev_writers_clear(&rewrite.writers);
	free(rewrite.scan.hints);
	free(rewrite.result.thin_hints);
	tfev_log_free(&log);
	return status;
}
