#include "judge/diff.h"

#include <float.h>
#include <inttypes.h>

#include "base/match.h"
#include "base/parse.h"
#include "base/phase.h"
#include "expr/baseline.h"
#include "judge/rules.h"
#include "judge/trend.h"

enum {
	OURS,
	THEIRS
};

struct tolerance {
	double relative, absolute;
	enum tfev_worse worse;
};

/* Steps of one sort, and the first of them. */
struct occurrences {
	uint64_t count;
	int64_t first;
};

struct comparison {
	struct occurrences common, diverging, only[2];
	struct tfev_number values[2]; /* At the first diverging step. */
	double largest;
	int64_t largest_step;
	uint64_t skipped;
};

struct differ {
	const struct tfev_diff_options *options;
	struct tfev_verdict *verdict;
	struct tfev_log log;
	struct tfev_baseline baseline;
	struct tfev_map paired; /* The addresses of the baseline's runs that were used. */
	uint64_t common;
};

/* The value among settings that applies to a tag; its data is NULL if there is none. */
static struct tfev_str setting_for(const struct tfev_words *settings, struct tfev_str tag)
{
	struct tfev_str usual = {0};
	struct tfev_str glob;
	struct tfev_str value;

	for (size_t i = settings->count; i-- > 0;) {
		if (!tfev_str_split_last(tfev_str(settings->items[i]), '=', &glob, &value))
			usual = usual.data ? usual : tfev_str(settings->items[i]);
		else if (tfev_glob_match(glob, tag))
			return value;
	}
	return usual;
}

static enum tfev_status check_settings(const struct tfev_words *settings, const char *option,
                                       bool are_numbers, struct tfev_error *err)
{
	for (size_t i = 0; i < settings->count; i++) {
		struct tfev_str value = tfev_str(settings->items[i]);
		struct tfev_str glob;
		double number;

		(void)tfev_str_split_last(value, '=', &glob, &value);
		if (are_numbers ? !(tfev_parse_double(value, &number) && number >= 0)
		                : tfev_str_index(value, tfev_worse_names) < 0)
			return tfev_fail(err, TFEV_USAGE, "%s: \"%.*s\" is not %s", option, TFEV_FMT(value),
			                 are_numbers ? "a number of 0 or more" : "higher or lower");
	}
	return TFEV_OK;
}

static double number_for(const struct tfev_words *settings, struct tfev_str tag)
{
	struct tfev_str text = setting_for(settings, tag);
	double number;

	return text.data && tfev_parse_double(text, &number) ? number : 0;
}

static void count_step(struct occurrences *occurrences, int64_t step)
{
	if (occurrences->count++ == 0)
		occurrences->first = step;
}

/* Ours less theirs. A table may give a float32 with its own digits or with a double's, and either is the same
 * number. Two NaNs are the same too. */
static double difference(struct tfev_number ours, struct tfev_number theirs)
{
	double a = tfev_number_real(ours);
	double b = tfev_number_real(theirs);

	if (ours.type == TFEV_INTEGER && theirs.type == TFEV_INTEGER)
		return (double)((long double)ours.integer - (long double)theirs.integer);
	if (a == b || (isnan(a) && isnan(b)))
		return 0;
	return tfev_number_shown(ours) - tfev_number_shown(theirs);
}

static bool is_within(const struct tolerance *tolerance, double gap, double theirs)
{
	if (gap == 0 || !isfinite(gap))
		return gap == 0;
	if (tolerance->worse == (gap > 0 ? TFEV_WORSE_LOWER : TFEV_WORSE_HIGHER))
		return true;
	return fabs(gap) <= tolerance->absolute + (theirs == 0 ? 0 : tolerance->relative * fabs(theirs));
}

static void compare_step(struct comparison *comparison, const struct tolerance *tolerance, int64_t step,
                         struct tfev_number ours, struct tfev_number theirs)
{
	double gap = difference(ours, theirs);
	bool diverges = gap != 0 && !is_within(tolerance, gap, tfev_number_shown(theirs));

	if (diverges && comparison->diverging.count == 0) {
		comparison->values[OURS] = ours;
		comparison->values[THEIRS] = theirs;
	}

	/* Once a step has diverged, the largest difference is the largest of those that do. */
	bool restarts = comparison->common.count == 0 || (diverges && comparison->diverging.count == 0);

	if (restarts || ((diverges || !comparison->diverging.count) && !isnan(comparison->largest) &&
	                 !(fabs(gap) <= comparison->largest))) {
		comparison->largest = fabs(gap);
		comparison->largest_step = step;
	}
	count_step(&comparison->common, step);
	if (diverges)
		count_step(&comparison->diverging, step);
}

static struct comparison compare(const struct tfev_diff_options *options, struct tfev_str tag,
                                 const struct tfev_curve *ours, const struct tfev_curve *theirs)
{
	struct tolerance tolerance = {
		number_for(&options->rtol, tag), number_for(&options->atol, tag),
		(enum tfev_worse)(tfev_str_index(setting_for(&options->worse, tag), tfev_worse_names) + 1)};
	struct tfev_cursor cursors[] = {{.curve = ours}, {.curve = theirs}};
	struct comparison comparison = {0};
	int64_t step;

	while (tfev_cursors_advance(cursors, 2, &step)) {
		if (comparison.skipped < options->skip_first)
			comparison.skipped++;
		else if (cursors[OURS].here && cursors[THEIRS].here)
			compare_step(&comparison, &tolerance, step, cursors[OURS].here->number,
			             cursors[THEIRS].here->number);
		else
			count_step(&comparison.only[cursors[OURS].here ? OURS : THEIRS], step);
	}
	return comparison;
}

/* A difference has no more true digits than a float32 shows, but may be beyond the range of one. */
static struct tfev_number with_few_digits(double gap)
{
	return gap >= FLT_MIN && gap <= FLT_MAX ? tfev_float((float)gap) : tfev_double(gap);
}

static enum tfev_status report_values(struct differ *differ, struct tfev_finding finding,
                                      const struct comparison *comparison, struct tfev_error *err)
{
	finding.rule = TFEV_STR("values");
	finding.largest = with_few_digits(comparison->largest);
	finding.largest_step = tfev_integer(comparison->largest_step);
	if (comparison->diverging.count == 0)
		return tfev_verdict_pass(differ->verdict, finding, err);

	finding.step = tfev_integer(comparison->diverging.first);
	finding.value = comparison->values[OURS];
	finding.limit = comparison->values[THEIRS];
	return tfev_verdict_fail(differ->verdict, finding, err,
	                         "%s, but %s in the baseline; %" PRIu64 " of %" PRIu64
	                         " step%s diverge%s, by at most %s at step %" PRId64,
	                         tfev_show(finding.value).text, tfev_show(finding.limit).text,
	                         comparison->diverging.count, comparison->common.count,
	                         tfev_plural(comparison->common.count),
	                         comparison->diverging.count == 1 ? "s" : "", tfev_show(finding.largest).text,
	                         comparison->largest_step);
}

static enum tfev_status diff_tag(struct differ *differ, struct tfev_finding finding, struct tfev_curve *ours,
                                 struct tfev_curve *theirs, struct tfev_error *err)
{
	const bool allowed[] = {differ->options->allow_extra, differ->options->allow_missing};

	TFEV_TRY(tfev_curve_sort(ours, TFEV_OVERLAP_ALL, err));
	TFEV_TRY(tfev_curve_sort(theirs, TFEV_OVERLAP_ALL, err));

	struct comparison comparison = compare(differ->options, finding.tag, ours, theirs);

	differ->common += comparison.common.count;
	finding.rule = TFEV_STR("no-common-steps");
	if (comparison.common.count)
		TFEV_TRY(report_values(differ, finding, &comparison, err));
	else if (comparison.only[OURS].count + comparison.only[THEIRS].count)
		return tfev_verdict_fail(differ->verdict, finding, err,
		                         "the log has %" PRIu64 " step%s and the baseline %" PRIu64
		                         ", but they have none in common",
		                         comparison.only[OURS].count, tfev_plural(comparison.only[OURS].count),
		                         comparison.only[THEIRS].count);
	else if (comparison.skipped)
		return tfev_verdict_fail(differ->verdict, finding, err,
		                         "--skip-first leaves none of its %" PRIu64
		                         " step%s; --exclude leaves a tag out",
		                         comparison.skipped, tfev_plural(comparison.skipped));

	for (int side = THEIRS; side >= OURS; side--) {
		uint64_t count = comparison.only[side].count;

		finding.rule = side == OURS ? TFEV_STR("extra-steps") : TFEV_STR("missing-steps");
		finding.step = tfev_integer(comparison.only[side].first);
		if (count && !allowed[side])
			TFEV_TRY(tfev_verdict_fail(differ->verdict, finding, err,
			                           "missing from the %s (%" PRIu64 " step%s in all)",
			                           side == OURS ? "baseline" : "log", count, tfev_plural(count)));
	}
	return TFEV_OK;
}

static enum tfev_status diff_run(void *context, const struct tfev_run *run, struct tfev_curves *curves,
                                 struct tfev_error *err)
{
	struct differ *differ = context;
	const struct tfev_curves *baseline = tfev_baseline_for(&differ->baseline, &differ->log, run);
	struct tfev_finding finding = {.run = run->name, .rule = TFEV_STR("extra-run")};
	bool allows_extra = differ->options->allow_extra;

	/* A dump has no row for a run without scalars. */
	if (!baseline)
		return allows_extra || curves->tags.count == 0
		           ? TFEV_OK
		           : tfev_verdict_fail(differ->verdict, finding, err, "the run is missing from the baseline");

	for (size_t i = 0; i < baseline->tags.count; i++) {
		struct tfev_curve *ours = tfev_map_find(&curves->tags, baseline->tags.items[i].key);
		struct tfev_curve *theirs = baseline->tags.items[i].value;

		finding.tag = baseline->tags.items[i].key;
		finding.rule = TFEV_STR("missing-tag");
		if (ours || theirs->count)
			TFEV_TRY(ours ? diff_tag(differ, finding, ours, theirs, err)
			              : tfev_verdict_fail(differ->verdict, finding, err, "missing from the log"));
	}
	for (size_t i = 0; i < curves->tags.count && !allows_extra; i++) {
		finding.tag = curves->tags.items[i].key;
		finding.rule = TFEV_STR("extra-tag");
		if (!tfev_map_find(&baseline->tags, finding.tag) &&
		    ((const struct tfev_curve *)curves->tags.items[i].value)->count)
			TFEV_TRY(tfev_verdict_fail(differ->verdict, finding, err, "missing from the baseline"));
	}
	return TFEV_OK;
}

static enum tfev_status find_missing_runs(struct differ *differ, struct tfev_error *err)
{
	const struct tfev_words *globs = &differ->options->query.runs;

	for (size_t i = 0; i < differ->log.runs.count; i++) {
		const struct tfev_curves *curves =
			tfev_baseline_for(&differ->baseline, &differ->log, &differ->log.runs.items[i]);

		if (!tfev_map_put(&differ->paired, (struct tfev_str){(const char *)&curves, sizeof(void *)}, 1))
			return tfev_no_memory(err);
	}
	for (size_t i = 0; i < differ->baseline.runs.count; i++) {
		const struct tfev_map_entry *run = &differ->baseline.runs.items[i];
		bool is_selected = globs->count == 0 || tfev_glob_match_any(globs, run->key);

		if (is_selected && ((const struct tfev_curves *)run->value)->tags.count &&
		    !tfev_map_find(&differ->paired, (struct tfev_str){(const char *)&run->value, sizeof(void *)}))
			TFEV_TRY(tfev_verdict_fail(
				differ->verdict, (struct tfev_finding){.run = run->key, .rule = TFEV_STR("missing-run")}, err,
				"the run is missing from the log"));
	}
	return TFEV_OK;
}

static bool has_match(const struct tfev_baseline *baseline, struct tfev_str glob)
{
	for (size_t i = 0; i < baseline->runs.count; i++) {
		const struct tfev_map *tags = &((const struct tfev_curves *)baseline->runs.items[i].value)->tags;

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

static enum tfev_status diff(struct differ *differ, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_diff_options *options = differ->options;
	const struct tfev_shard *shard = &options->query.shard;
	struct tfev_query unsharded = options->query;
	struct tfev_phase phase = tfev_phase(env, 0, 1, 2);

	TFEV_TRY(check_settings(&options->rtol, "--rtol", true, err));
	TFEV_TRY(check_settings(&options->atol, "--atol", true, err));
	TFEV_TRY(check_settings(&options->worse, "--worse", false, err));
	if (tfev_is_dash(options->baseline) && tfev_is_dash(options->query.logs.items[0]))
		return tfev_fail(err, TFEV_USAGE, "only one of the two can be stdin");

	/* Only the whole list of runs tells which are missing, and the first shard is the one to say so. */
	unsharded.shard = (struct tfev_shard){0};
	TFEV_TRY(tfev_log_open(&differ->log, &unsharded, 0, env, err));
	TFEV_TRY(
		tfev_baseline_load(&differ->baseline, options->baseline, &options->query, NULL, &phase.env, err));
	if (shard->index == 0) {
		TFEV_TRY(tfev_require_runs(&unsharded, &differ->log, differ->verdict, err));
		TFEV_TRY(require_tags(differ, err));
		TFEV_TRY(find_missing_runs(differ, err));
	}

	size_t kept = 0;

	for (size_t i = shard->index; i < differ->log.runs.count; i += TFEV_MAX(shard->count, 1))
		differ->log.runs.items[kept++] = differ->log.runs.items[i];
	differ->log.runs.count = kept;
	phase.first++;
	TFEV_TRY(tfev_curves_load(&differ->log, &options->query, diff_run, differ, &phase.env, err));

	if (differ->common || differ->verdict->failed || (kept == 0 && differ->log.runs_matched))
		return TFEV_OK;
	return tfev_verdict_fail(differ->verdict, (struct tfev_finding){.rule = TFEV_STR("no-common-steps")}, err,
	                         "the selected scalars have no common steps, so nothing was compared");
}

enum tfev_status tfev_diff(const struct tfev_diff_options *options, struct tfev_verdict *verdict,
                           struct tfev_env *env, struct tfev_error *err)
{
	struct differ differ = {.options = options, .verdict = verdict};
	enum tfev_status status = diff(&differ, env, err);

	tfev_log_free(&differ.log);
	tfev_baseline_free(&differ.baseline);
	tfev_map_free(&differ.paired);
	return status;
}
