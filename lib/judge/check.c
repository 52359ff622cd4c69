#include "judge/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/match.h"
#include "base/tally.h"
#include "judge/finite.h"
#include "judge/lint.h"
#include "judge/numerics.h"
#include "judge/rules.h"
#include "read/baseline.h"
#include "read/fold.h"
#include "source/checkpoint_folder.h"

struct series_state {
	struct tfev_measured_tag *tag; /* First, for tfev_measuring_visitor. */
	bool is_counted; /* The counts below are complete, and further passes are for the tag alone. */
	uint64_t points;
	struct tfev_finite_count finite;
	struct tfev_optional_number newest; /* Wall time. */
};

struct checker {
	const struct tfev_check_options *options;
	struct tfev_verdict *verdict;
	struct tfev_env *env;
	const struct tfev_log *log;
	const struct tfev_series_list *series; /* Of the run that is being judged. */
	struct tfev_exprs rules;
	struct tfev_measurer measurer;
	struct tfev_trends trends;
	bool checks_finite;
	uint64_t points;
	uint64_t failed_before; /* The verdict's failures before the rule that is being judged. */
	struct tfev_tally empty_runs, unjudged_runs;
};

static bool has_other_rules(const struct tfev_check_options *options)
{
	return options->expressions.count || options->rule_files.count || options->required.count ||
	       options->max_age.given || tfev_trends_are_on(&options->trend);
}

bool tfev_check_has_rules(const struct tfev_check_options *options)
{
	return options->finite || options->strict || has_other_rules(options) ||
	       tfev_trends_are_tuned(&options->trend);
}

/* Unless a rule for overlaps is given, the default one is only for the expressions and the trends. The other
 * checks count the first pass, which shows every point on disk. */
static bool counts_all_points(const struct checker *checker)
{
	return checker->options->query.overlap == TFEV_OVERLAP_UNSET;
}

static enum tfev_status start_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	const struct checker *checker = context;
	struct series_state *state = series->state;

	if (series->selected)
		TFEV_TRY(tfev_measured_tag_new(&checker->measurer, series, &state->tag, err));
	series->selection.ignores_overlap |=
		counts_all_points(checker) && !tfev_measured_tag_needs_points(state->tag);
	return TFEV_OK;
}

static void count_batch(const struct checker *checker, const struct tfev_series_batch *batch)
{
	struct series_state *state = batch->series->state;
	const double *times = batch->points.times;

	state->points += batch->points.count;
	if (batch->series->kind == TFEV_SCALAR)
		tfev_finite_add_batch(&state->finite, batch);
	for (size_t i = 0; checker->options->max_age.given && i < batch->points.count; i++)
		if (times[i] > tfev_number_or(state->newest, -INFINITY) && isfinite(times[i]))
			state->newest = (struct tfev_optional_number){true, times[i]};
}

static enum tfev_status merge(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	struct checker *checker = context;

	for (size_t i = 0; i < chunk->batches.count; i++)
		if (!((const struct series_state *)chunk->batches.items[i].series->state)->is_counted)
			count_batch(checker, &chunk->batches.items[i]);
	return tfev_measuring_visitor.merge(&checker->measurer, chunk, err);
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct checker *checker = context;
	struct series_state *state = point->series->state;

	TFEV_TRY(tfev_measuring_visitor.point(&checker->measurer, point, err));
	if (!tfev_is_kept(point->fate) || state->is_counted)
		return TFEV_OK;

	enum tfev_status status = tfev_finite_add_value(&state->finite, point, err);

	if (status != TFEV_INVALID)
		return status;
	if (point->is_repeat || !checker->checks_finite)
		return TFEV_OK;
	return tfev_verdict_fail(checker->verdict, tfev_finding_at(point, "damage", NULL), err, "%s",
	                         err->message);
}

static enum tfev_status end_pass(void *context, struct tfev_series *series, bool is_void, bool *again,
                                 struct tfev_error *err)
{
	struct checker *checker = context;
	struct series_state *state = series->state;

	if (is_void && !counts_all_points(checker))
		*state = (struct series_state){.tag = state->tag};
	else
		state->is_counted = true;
	return tfev_measuring_visitor.end_pass(&checker->measurer, series, is_void, again, err);
}

/* No range drops a timeless series, so under a range it does not show that the job wrote anything there. */
static bool shows_activity(const struct checker *checker, const struct tfev_series *series)
{
	return !series->selection.is_timeless || !tfev_query_has_range(&checker->options->query);
}

static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct checker *checker = context;

	if (!damage->unfinished || checker->options->strict)
		return tfev_verdict_damage(checker->verdict, run, file, damage, err);
	tfev_remark_damage(checker->env, file, damage);
	return TFEV_OK;
}

/* Passes a rule if nothing has failed since the last call. */
static enum tfev_status pass_if_clean(struct checker *checker, const struct tfev_run *run, const char *rule,
                                      const char *evidence, struct tfev_error *err)
{
	struct tfev_finding finding = {.run = run->name, .rule = tfev_str(rule), .evidence = evidence};
	bool is_clean = checker->verdict->failed == checker->failed_before;

	checker->failed_before = checker->verdict->failed;
	return is_clean ? tfev_verdict_pass(checker->verdict, finding, err) : TFEV_OK;
}

/* A glob that only selects gets no finding when it matches. */
static enum tfev_status require(struct checker *checker, const struct tfev_run *run,
                                const struct tfev_series_list *list, const char *glob, bool only_selects,
                                struct tfev_error *err)
{
	struct tfev_finding finding = {.run = run->name,
	                               .rule = only_selects ? TFEV_STR("tags") : TFEV_STR("require"),
	                               .tag = tfev_str(glob)};
	struct tfev_nearest nearest = {.typed = finding.tag};
	bool exists = false;

	for (size_t i = 0; i < list->count; i++) {
		const struct tfev_series *series = list->items[i];

		if (!(TFEV_KIND(series->kind) & TFEV_SUMMARY_KINDS))
			continue;
		if (!tfev_glob_match(finding.tag, series->tag))
			tfev_nearest_offer(&nearest, series->tag);
		else if (((const struct series_state *)series->state)->points)
			return only_selects ? TFEV_OK : tfev_verdict_pass(checker->verdict, finding, err);
		else
			exists = true;
	}
	if (exists)
		return tfev_verdict_fail(checker->verdict, finding, err, "the selectors leave no point of it");
	return tfev_verdict_fail(checker->verdict, finding, err, "the run has no such tag%s", nearest.hint);
}

static enum tfev_status judge_age(struct checker *checker, const struct tfev_run *run,
                                  const struct tfev_series_list *list, struct tfev_error *err)
{
	double newest = -INFINITY;

	for (size_t i = 0; i < list->count; i++)
		if (shows_activity(checker, list->items[i]))
			newest = fmax(
				newest, tfev_number_or(((const struct series_state *)list->items[i]->state)->newest, newest));

	double age = tfev_now() - newest;
	double limit = checker->options->max_age.value;
	struct tfev_finding finding = {
		.run = run->name, .rule = TFEV_STR("max-age"), .limit = tfev_double(limit)};

	if (!isfinite(age))
		return tfev_verdict_fail(checker->verdict, finding, err, "the run has no point with a wall time");
	finding.value = tfev_double(round(age * 1000) / 1000);

	/* A time in the future would keep a dead job looking alive until then. */
	if (-age > fmax(limit, TFEV_CLOCK_SLACK))
		return tfev_verdict_fail(checker->verdict, finding, err,
		                         "the newest point is from %s, which is in the future",
		                         tfev_show_time(newest).text);
	if (age <= limit)
		return tfev_verdict_pass_because(
			checker->verdict, finding, err, "the newest point is %s old, and may be %s",
			tfev_show_duration(fmax(age, 0)).text, tfev_show_duration(limit).text);
	return tfev_verdict_fail(
		checker->verdict, finding, err, "the newest point is from %s, which is %s ago, more than %s",
		tfev_show_time(newest).text, tfev_show_duration(age).text, tfev_show_duration(limit).text);
}

static enum tfev_status judge_finite(struct checker *checker, const struct tfev_run *run,
                                     const struct tfev_series_list *list, struct tfev_error *err)
{
	uint64_t points = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct series_state *state = list->items[i]->state;

		/* A job that dies at its start often leaves its hparams. */
		if (list->items[i]->kind != TFEV_HPARAMS && shows_activity(checker, list->items[i]))
			points += state->points;
		TFEV_TRY(tfev_finite_judge(&state->finite, run, list->items[i], checker->verdict, err));
	}
	checker->points += points;
	if (points == 0 && tfev_query_has_range(&checker->options->query))
		return tfev_verdict_fail(checker->verdict,
		                         (struct tfev_finding){.run = run->name, .rule = TFEV_STR("finite")}, err,
		                         "the run has no point in the selected range");

	/* No failure, as many writers leave an empty file above the runs that they fill. */
	if (points == 0 && checker->log->runs.count > 1)
		tfev_tally_add(&checker->empty_runs,
		               "run %s has no point to check; --finite --require TAG makes that a failure",
		               run->name.data);

	struct tfev_shown evidence;

	(void)snprintf(evidence.text, sizeof evidence.text, "%" PRIu64 " point%s", points, tfev_plural(points));
	return pass_if_clean(checker, run, "finite", evidence.text, err);
}

/* Whether some rule counts the tag's non-finite values, or has met one. What a series expression met is not
 * known, but a NaN that it meets fails its rule. */
static bool rules_see_nonfinite(const struct tfev_measured_tag *tag, bool some_rule_failed)
{
	if (tag->is_stored && some_rule_failed)
		return true;
	for (size_t i = 0; i < tag->aggregate_count; i++) {
		const struct tfev_aggregate *aggregate = &tag->aggregates[i];

		if (aggregate->node->function == TFEV_FN_NONFINITE ||
		    (aggregate->value.type && !isfinite(tfev_number_real(aggregate->value))))
			return true;
	}
	return false;
}

/* Any other rule turns --finite off, which a user who adds a rule may not expect. */
static void warn_of_unjudged(struct checker *checker, const struct tfev_run *run,
                             const struct tfev_measured_run *measured, bool some_rule_failed)
{
	const struct tfev_series_list *list = checker->series;
	const struct tfev_series *first = NULL;
	uint64_t count = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct series_state *state = list->items[i]->state;
		const struct tfev_measured_tag *tag =
			state->finite.bad ? tfev_measured_tag_named(measured, list->items[i]->tag) : NULL;

		if (state->finite.bad == 0 ||
		    (tag && tag->kind == list->items[i]->kind && rules_see_nonfinite(tag, some_rule_failed)))
			continue;
		first = first ? first : list->items[i];
		count += state->finite.bad;
	}
	if (first)
		tfev_tally_add(&checker->unjudged_runs,
		               "run %s has %" PRIu64
		               " non-finite value%s (NaN or infinity), first in \"%.*s\" at step %" PRId64
		               "; that is a failure only with --finite",
		               run->name.data, count, tfev_plural(count), TFEV_FMT(first->tag),
		               ((const struct series_state *)first->state)->finite.first_step);
}

static enum tfev_status judge_series(struct checker *checker, const struct tfev_run *run,
                                     const struct tfev_series_list *list, struct tfev_error *err)
{
	const struct tfev_check_options *options = checker->options;

	if (checker->checks_finite)
		TFEV_TRY(judge_finite(checker, run, list, err));
	for (size_t i = 0; i < options->query.tags.count; i++)
		TFEV_TRY(require(checker, run, list, options->query.tags.items[i], true, err));
	for (size_t i = 0; i < options->required.count; i++)
		TFEV_TRY(require(checker, run, list, options->required.items[i], false, err));
	return options->max_age.given ? judge_age(checker, run, list, err) : TFEV_OK;
}

static enum tfev_status judge_measured(void *context, const struct tfev_run *run,
                                       struct tfev_measured_run *measured, struct tfev_error *err)
{
	struct checker *checker = context;
	struct tfev_scope scope = {.run = measured,
	                           .baseline = tfev_baseline_for(&checker->measurer.baseline, checker->log, run),
	                           .now = tfev_now()};
	uint64_t failed = checker->verdict->failed;

	TFEV_TRY(tfev_rules_judge(&checker->rules, &scope, run->name, checker->verdict, err));
	if (!checker->checks_finite)
		warn_of_unjudged(checker, run, measured, checker->verdict->failed > failed);
	return tfev_trends_judge(&checker->trends, run->name, measured, err);
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct checker *checker = context;

	TFEV_TRY(pass_if_clean(checker, run, "integrity", NULL, err));
	TFEV_TRY(judge_series(checker, run, list, err));
	checker->series = list;
	TFEV_TRY(tfev_measuring_visitor.end_run(&checker->measurer, run, list, err));
	checker->failed_before = checker->verdict->failed;
	return TFEV_OK;
}

static enum tfev_status load_rules(struct checker *checker, struct tfev_error *err)
{
	const struct tfev_check_options *options = checker->options;
	struct tfev_measurer *measurer = &checker->measurer;

	TFEV_TRY(tfev_rules_load(&checker->rules, &options->expressions, &options->rule_files, err));

	bool skips_baseline = options->baseline_is_optional && !checker->rules.uses_baseline;

	TFEV_TRY(tfev_measurer_start(measurer, &checker->rules, &options->query,
	                             skips_baseline ? NULL : options->baseline, checker->env, err));
	measurer->each = judge_measured;
	measurer->context = checker;
	return tfev_trends_start(&checker->trends, &options->query.tags, &measurer->curve_globs, err);
}

static bool may_read_twice(const struct checker *checker)
{
	return checker->rules.count || checker->measurer.curve_globs.count || checker->options->query.kept_open ||
	       tfev_overlap_takes_points_back(checker->options->query.overlap);
}

static enum tfev_status check_runs(struct checker *checker, struct tfev_error *err)
{
	struct tfev_visitor visitor = {.start_series = start_series,
	                               .reduce = tfev_measuring_visitor.reduce,
	                               .merge = merge,
	                               .point = see_point,
	                               .end_pass = end_pass,
	                               .end_run = end_run,
	                               .damage = see_damage,
	                               .state_size = sizeof(struct series_state),
	                               .release = tfev_measuring_visitor.release,
	                               .sees_unselected = true};
	const struct tfev_query *query = &checker->options->query;
	const struct tfev_log *log = checker->log;
	struct tfev_scan scan = {.query = query,
	                         .kinds = checker->measurer.scan.kinds,
	                         .overlap = checker->measurer.scan.overlap,
	                         .visitor = &visitor,
	                         .context = checker,
	                         .env = checker->env,
	                         .needs_every_file = true,
	                         .bytes_total = log->bytes};

	TFEV_TRY(tfev_verdict_unread(checker->verdict, log, err));
	if (checker->checks_finite)
		TFEV_TRY(tfev_verdict_left_out(checker->verdict, log, true, err));
	checker->failed_before = checker->verdict->failed;
	TFEV_TRY(tfev_scan_runs(&scan, log->runs.items, log->runs.count, err));
	tfev_tally_remark(&checker->empty_runs, checker->env, TFEV_NOTE, "run");
	tfev_tally_remark(&checker->unjudged_runs, checker->env, TFEV_WARNING, "run");
	tfev_remark_displaced(checker->env, scan.displaced, scan.overlap);

	/* A gate that passes stays silent, as cron mails whatever is printed. */
	if (checker->verdict->failed && (has_other_rules(checker->options) || query->tags.count))
		TFEV_TRY(tfev_suggest_fold(log, query, NULL, checker->env, err));

	if (checker->env->damaged)
		return tfev_verdict_remarked_damage(checker->verdict, err);
	if (checker->checks_finite && checker->points == 0 && log->runs.count && checker->verdict->failed == 0)
		return tfev_verdict_fail(checker->verdict, (struct tfev_finding){.rule = TFEV_STR("points")}, err,
		                         "there is no point to check");
	return TFEV_OK;
}

enum tfev_status tfev_check_log(const struct tfev_check_options *options, const struct tfev_log *log,
                                struct tfev_verdict *verdict, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_log own = {0};
	struct tfev_log *opened = options->query.kept_open ? &options->query.kept_open->log : &own;
	struct checker checker = {.options = options,
	                          .verdict = verdict,
	                          .env = env,
	                          .log = log ? log : opened,
	                          .trends = {.options = &options->trend, .verdict = verdict, .env = env},
	                          .checks_finite = options->finite || !has_other_rules(options)};
	enum tfev_status status = load_rules(&checker, err);
	unsigned flags = TFEV_LOG_CALLER_TELLS_UNREAD | TFEV_LOG_TRIALS_ONLY |
	                 (may_read_twice(&checker) ? TFEV_LOG_REREAD : 0);

	if (status == TFEV_OK && !log)
		status = tfev_log_open(opened, &options->query, flags, env, err);
	if (status == TFEV_OK)
		status = check_runs(&checker, err);
	tfev_log_free(&own);
	tfev_measurer_free(&checker.measurer);
	tfev_exprs_free(&checker.rules);
	return status;
}

/* Checks the files of arrays, and lists the other LOGs. */
static enum tfev_status check_array_files(const struct tfev_check_options *options, struct tfev_words *logs,
                                          struct tfev_verdict *verdict, struct tfev_env *env,
                                          struct tfev_error *err)
{
	for (size_t i = 0; i < options->query.logs.count; i++) {
		const char *path = options->query.logs.items[i];
		bool is_arrays;

		TFEV_TRY(tfev_detect_array_file(path, &is_arrays, err));
		if (!is_arrays && options->finite && !has_other_rules(options))
			TFEV_TRY(tfev_note_unread_files(path, NULL, "checked", env, err));
		if (!is_arrays)
			TFEV_TRY(TFEV_APPEND(*logs, path, err));
		else if (has_other_rules(options))
			return tfev_fail(err, TFEV_USAGE, "%s: only --finite applies to a file of arrays", path);
		else
			TFEV_TRY(tfev_check_array_file(path, &options->query, verdict, env, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_check(const struct tfev_check_options *options, struct tfev_verdict *verdict,
                            struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_check_options of_logs = *options;

	of_logs.query.logs = (struct tfev_words){0};

	enum tfev_status status = check_array_files(options, &of_logs.query.logs, verdict, env, err);

	if (status == TFEV_OK && of_logs.query.logs.count)
		status = tfev_check_log(&of_logs, NULL, verdict, env, err);
	free(of_logs.query.logs.items);
	return status;
}
