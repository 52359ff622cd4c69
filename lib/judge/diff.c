#include "judge/diff.h"

#include "base/match.h"
#include "base/phase.h"
#include "judge/series_diff.h"
#include "read/baseline.h"

struct differ {
	const struct tfev_diff_options *options;
	struct tfev_verdict *verdict;
	struct tfev_env *env;
	struct tfev_log log;
	struct tfev_map baseline; /* From its runs to maps, sorted, from tags to struct baseline_series. */
	struct tfev_scratch scratch;
	struct tfev_map paired;   /* The addresses of the baseline's runs that were used. */
	bool pairs_by_name;       /* Some run of the log has the name of a run of the baseline. */
	uint64_t common;          /* Steps that were compared. */
	bool needs_interpolation; /* Some tag failed for points that lie between those of the other side. */
};

struct baseline_series {
	struct tfev_stored_curve curve;
	struct tfev_diff_side side;
};

struct series_state {
	struct tfev_diff_side side;
	struct tfev_series_diff diff; /* Its baseline is NULL if the baseline lacks the tag. */
	bool has_points;
};

/* Damage is a remark, as for any reading command, and a failure too, so that no report of it is green. */
static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct differ *differ = context;

	tfev_remark_damage(differ->env, file, damage);
	if (damage->unfinished)
		return TFEV_OK;
	differ->verdict->damage_skipped++;
	return tfev_verdict_damage(differ->verdict, run, file, damage, err);
}

static enum tfev_status store_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	struct differ *differ = context;

	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct baseline_series *series = batch->series->state;

		series->curve.keeps_times = batch->x != NULL;
		tfev_diff_side_prepare(&series->side, differ->options, batch);
		TFEV_TRY(tfev_stored_curve_append(&series->curve, &differ->scratch, &batch->points, err));
	}
	return TFEV_OK;
}

static void release_stored(void *state)
{
	tfev_stored_curve_free(&((struct baseline_series *)state)->curve);
	*(struct baseline_series *)state = (struct baseline_series){0};
}

static enum tfev_status end_storing_pass(void *context, struct tfev_series *series, bool is_void, bool *again,
                                         struct tfev_error *err)
{
	struct baseline_series *stored = series->state;

	if (is_void)
		release_stored(stored);
	return is_void ? TFEV_OK
	               : tfev_stored_curve_finish(&stored->curve, &((struct differ *)context)->scratch, err);
}

static enum tfev_status keep_stored_run(void *context, const struct tfev_run *run,
                                        const struct tfev_series_list *list, struct tfev_error *err)
{
	struct tfev_map *curves = tfev_map_put(&((struct differ *)context)->baseline, run->name, sizeof *curves);

	return curves ? tfev_take_series_states(list, sizeof(struct baseline_series), curves, err)
	              : tfev_no_memory(err);
}

static enum tfev_status start_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	const struct differ *differ = context;
	const struct tfev_map *curves = tfev_baseline_for(&differ->baseline, &differ->log, run);
	const struct baseline_series *theirs = curves ? tfev_map_find(curves, series->tag) : NULL;
	struct series_state *state = series->state;

	if (theirs && series->selected)
		tfev_series_diff_start(&state->diff, differ->options, series->tag, &theirs->curve, &differ->scratch);
	return TFEV_OK;
}

static enum tfev_status compare_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct series_state *state = chunk->batches.items[i].series->state;

		state->has_points = true;
		tfev_diff_side_prepare(&state->side, ((const struct differ *)context)->options,
		                       &chunk->batches.items[i]);
		if (state->diff.baseline.curve)
			TFEV_TRY(tfev_series_diff_add(&state->diff, &chunk->batches.items[i].points, err));
	}
	return TFEV_OK;
}

static enum tfev_status end_comparing_pass(void *context, struct tfev_series *series, bool is_void,
                                           bool *again, struct tfev_error *err)
{
	struct series_state *state = series->state;

	state->has_points &= !is_void;
	if (is_void)
		state->side = (struct tfev_diff_side){0};
	if (is_void && state->diff.baseline.curve)
		tfev_series_diff_start(&state->diff, state->diff.options, series->tag, state->diff.baseline.curve,
		                       state->diff.baseline.scratch);
	return TFEV_OK;
}

static void release_comparison(void *state)
{
	tfev_curve_reader_free(&((struct series_state *)state)->diff.baseline);
}

/* Both the baseline's curves and the run's series are sorted by tag. */
static enum tfev_status judge_baseline_tags(struct differ *differ, struct tfev_finding finding,
                                            const struct tfev_map *curves,
                                            const struct tfev_series_list *list, struct tfev_error *err)
{
	size_t next = 0;

	finding.rule = TFEV_STR("missing-tag");
	for (size_t i = 0; i < curves->count; i++) {
		const struct baseline_series *theirs = curves->items[i].value;

		finding.tag = curves->items[i].key;
		while (next < list->count &&
		       (!list->items[next]->selected || tfev_str_compare(list->items[next]->tag, finding.tag) < 0))
			next++;

		struct series_state *ours = next < list->count ? list->items[next]->state : NULL;

		TFEV_TRY(
			tfev_diff_side_judge(&theirs->side, differ->options, "baseline", finding, differ->verdict, err));
		if (ours && ours->diff.baseline.curve == &theirs->curve) {
			TFEV_TRY(
				tfev_diff_side_judge(&ours->side, differ->options, "log", finding, differ->verdict, err));
			differ->common += ours->diff.common.count;
			differ->needs_interpolation |= ours->diff.has_gaps;
			TFEV_TRY(tfev_series_diff_judge(&ours->diff, finding, differ->verdict, err));
		} else if (theirs->curve.count) {
			TFEV_TRY(tfev_verdict_fail(differ->verdict, finding, err, "missing from the log"));
		}
	}
	return TFEV_OK;
}

static bool has_points(const struct tfev_series_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (((const struct series_state *)list->items[i]->state)->has_points)
			return true;
	return false;
}

static enum tfev_status judge_run(void *context, const struct tfev_run *run,
                                  const struct tfev_series_list *list, struct tfev_error *err)
{
	struct differ *differ = context;
	const struct tfev_map *curves = tfev_baseline_for(&differ->baseline, &differ->log, run);
	struct tfev_finding finding = {.run = run->name, .rule = TFEV_STR("extra-run")};

	/* A dump has no row for a run without scalars, so such a run is never extra. Nor is it held to a baseline
	 * that is the dump of another run of this log. */
	bool is_left_out_of_dump = differ->pairs_by_name && !tfev_map_find(&differ->baseline, run->name);

	if (!has_points(list) && (!curves || is_left_out_of_dump))
		return TFEV_OK;
	if (curves)
		TFEV_TRY(judge_baseline_tags(differ, finding, curves, list, err));
	if (differ->options->allow_extra)
		return TFEV_OK;
	if (!curves)
		return tfev_verdict_fail(differ->verdict, finding, err, "the run is missing from the baseline");

	for (size_t i = 0; i < list->count; i++) {
		const struct series_state *state = list->items[i]->state;

		if (state->has_points && !state->diff.baseline.curve)
			TFEV_TRY(tfev_verdict_fail(differ->verdict,
			                           (struct tfev_finding){.run = run->name,
			                                                 .rule = TFEV_STR("extra-tag"),
			                                                 .tag = list->items[i]->tag},
			                           err, "missing from the baseline"));
	}
	return TFEV_OK;
}

static enum tfev_status find_missing_runs(struct differ *differ, struct tfev_error *err)
{
	const struct tfev_words *globs = &differ->options->query.runs;

	for (size_t i = 0; i < differ->log.runs.count; i++) {
		const struct tfev_map *curves =
			tfev_baseline_for(&differ->baseline, &differ->log, &differ->log.runs.items[i]);

		if (!tfev_map_put(&differ->paired, (struct tfev_str){(const char *)&curves, sizeof(void *)}, 1))
			return tfev_no_memory(err);
	}
	for (size_t i = 0; i < differ->baseline.count; i++) {
		const struct tfev_map_entry *run = &differ->baseline.items[i];
		bool is_selected = globs->count == 0 || tfev_glob_match_any(globs, run->key);

		if (is_selected && ((const struct tfev_map *)run->value)->count &&
		    !tfev_map_find(&differ->paired, (struct tfev_str){(const char *)&run->value, sizeof(void *)}))
			TFEV_TRY(tfev_verdict_fail(
				differ->verdict, (struct tfev_finding){.run = run->key, .rule = TFEV_STR("missing-run")}, err,
				"the run is missing from the log"));
	}
	return TFEV_OK;
}

static bool has_match(const void *runs, struct tfev_str glob)
{
	const struct tfev_map *baseline = runs;

	for (size_t i = 0; i < baseline->count; i++) {
		const struct tfev_map *tags = baseline->items[i].value;

		for (size_t j = 0; j < tags->count; j++)
			if (tfev_glob_match(glob, tags->items[j].key))
				return true;
	}
	return false;
}

/* A mistyped --tag beside a right one must not go uncompared. */
static enum tfev_status require_tags(struct differ *differ, struct tfev_error *err)
{
	const struct tfev_words *globs = &differ->options->query.tags;

	for (size_t i = 0; i < globs->count; i++)
		if (!has_match(&differ->baseline, tfev_str(globs->items[i])))
			TFEV_TRY(tfev_verdict_fail(differ->verdict, (struct tfev_finding){.rule = TFEV_STR("tags")}, err,
			                           "the baseline has no scalar that matches \"%s\"", globs->items[i]));
	return TFEV_OK;
}

static const struct tfev_visitor storing = {.merge = store_batches,
                                            .end_pass = end_storing_pass,
                                            .end_run = keep_stored_run,
                                            .damage = see_damage,
                                            .state_size = sizeof(struct baseline_series),
                                            .release = release_stored};

static const struct tfev_visitor comparing = {.start_series = start_series,
                                              .merge = compare_batches,
                                              .end_pass = end_comparing_pass,
                                              .end_run = judge_run,
                                              .damage = see_damage,
                                              .state_size = sizeof(struct series_state),
                                              .release = release_comparison};

/* Only the whole list of runs tells which are missing, and the first shard is the one to say so. */
static enum tfev_status pair_runs(struct differ *differ, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_shard *shard = &differ->options->query.shard;
	size_t kept = 0;

	for (size_t i = 0; i < differ->log.runs.count; i++)
		differ->pairs_by_name |= tfev_map_find(&differ->baseline, differ->log.runs.items[i].name) != NULL;
	if (shard->index == 0) {
		TFEV_TRY(require_tags(differ, err));
		tfev_warn_of_idle_tolerances(differ->options, has_match, &differ->baseline, env);
		TFEV_TRY(find_missing_runs(differ, err));
	}

	for (size_t i = shard->index; i < differ->log.runs.count; i += TFEV_MAX(shard->count, 1))
		differ->log.runs.items[kept++] = differ->log.runs.items[i];
	differ->log.runs.count = kept;
	return TFEV_OK;
}

static enum tfev_status diff(struct differ *differ, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_diff_options *options = differ->options;
	struct tfev_query unsharded = options->query;
	struct tfev_phase phase = tfev_phase(env, 0, 1, 2);
	struct tfev_scan scan = {.query = &options->query,
	                         .kinds = tfev_query_kinds_among(&options->query, TFEV_KIND(TFEV_SCALAR)),
	                         .overlap = tfev_query_overlap(&options->query, TFEV_OVERLAP_RESUME),
	                         .sorts = true,
	                         .x_tag = options->x_tag,
	                         .visitor = &storing,
	                         .context = differ,
	                         .env = &phase.env,
	                         .needs_every_file = true};

	TFEV_TRY(tfev_check_tolerances(options, err));
	if (tfev_is_dash(options->baseline) && tfev_is_dash(options->query.logs.items[0]))
		return tfev_fail(err, TFEV_USAGE, "only one of the two can be stdin");

	unsharded.shard = (struct tfev_shard){0}; /* pair_runs deals them out. */
	TFEV_TRY(tfev_log_open(&differ->log, &unsharded,
	                       (unsharded.kept_open ? TFEV_LOG_REREAD : 0) | tfev_scan_log_flags(&scan) |
	                           TFEV_LOG_CALLER_TELLS_UNREAD,
	                       env, err));
	TFEV_TRY(tfev_baseline_scan(&scan, options->baseline, err));
	TFEV_TRY(tfev_verdict_unread(differ->verdict, &differ->log, err));
	TFEV_TRY(pair_runs(differ, env, err));

	phase.first++;
	phase.subject = "the log";
	scan.visitor = &comparing;
	TFEV_TRY(tfev_scan_log(&scan, &differ->log, err));
	if (differ->needs_interpolation)
		tfev_note(
			env,
			"if the two sides were logged at different spacings, --align interp compares between the points");

	if (differ->common || tfev_verdict_is_no(differ->verdict) ||
	    (differ->log.runs.count == 0 && differ->log.runs_matched))
		return TFEV_OK;
	return tfev_verdict_fail(differ->verdict, (struct tfev_finding){.rule = TFEV_STR("no-common-steps")}, err,
	                         "the selected scalars have no common steps, so nothing was compared");
}

enum tfev_status tfev_diff(const struct tfev_diff_options *options, struct tfev_verdict *verdict,
                           struct tfev_env *env, struct tfev_error *err)
{
	struct differ differ = {.options = options, .verdict = verdict, .env = env};
	enum tfev_status status = diff(&differ, env, err);

	if (options->query.kept_open)
		options->query.kept_open->log = differ.log;
	else
		tfev_log_free(&differ.log);
	for (size_t i = 0; i < differ.baseline.count; i++) {
		struct tfev_map *curves = differ.baseline.items[i].value;

		for (size_t j = 0; j < curves->count; j++)
			release_stored(curves->items[j].value);
		tfev_map_free(curves);
	}
	tfev_map_free(&differ.baseline);
	tfev_scratch_free(&differ.scratch);
	tfev_map_free(&differ.paired);
	return status;
}
