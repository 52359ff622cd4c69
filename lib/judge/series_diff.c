#include "judge/series_diff.h"

#include <float.h>
#include <inttypes.h>

#include "base/match.h"
#include "base/parse.h"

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

enum tfev_status tfev_check_tolerances(const struct tfev_diff_options *options, struct tfev_error *err)
{
	TFEV_TRY(check_settings(&options->rtol, "--rtol", true, err));
	TFEV_TRY(check_settings(&options->atol, "--atol", true, err));
	return check_settings(&options->worse, "--worse", false, err);
}

static double number_for(const struct tfev_words *settings, struct tfev_str tag)
{
	struct tfev_str text = setting_for(settings, tag);
	double number;

	return text.data && tfev_parse_double(text, &number) ? number : 0;
}

void tfev_series_diff_start(struct tfev_series_diff *diff, const struct tfev_diff_options *options,
                            struct tfev_str tag, const struct tfev_stored_curve *baseline,
                            const struct tfev_scratch *scratch)
{
	struct tfev_tolerance tolerance = {
		number_for(&options->rtol, tag), number_for(&options->atol, tag),
		(enum tfev_worse)(tfev_str_index(setting_for(&options->worse, tag), tfev_worse_names) + 1)};

	*diff = (struct tfev_series_diff){options, tolerance, baseline, scratch, .block = diff->block};
}

static void count_step(struct tfev_step_count *steps, int64_t step)
{
	if (steps->count++ == 0)
		steps->first = step;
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

static bool is_within(const struct tfev_tolerance *tolerance, double gap, double theirs)
{
	if (gap == 0 || !isfinite(gap))
		return gap == 0;
	if (tolerance->worse == (gap > 0 ? TFEV_WORSE_LOWER : TFEV_WORSE_HIGHER))
		return true;
	return fabs(gap) <= tolerance->absolute + (theirs == 0 ? 0 : tolerance->relative * fabs(theirs));
}

static void compare_step(struct tfev_series_diff *diff, int64_t step, struct tfev_number ours,
                         struct tfev_number theirs)
{
	double gap = difference(ours, theirs);
	bool diverges = gap != 0 && !is_within(&diff->tolerance, gap, tfev_number_shown(theirs));

	if (diverges && diff->diverging.count == 0) {
		diff->value = ours;
		diff->baseline_value = theirs;
	}

	/* Once a step has diverged, the largest difference is the largest of those that do. */
	bool restarts = diff->common.count == 0 || (diverges && diff->diverging.count == 0);

	if (restarts ||
	    ((diverges || !diff->diverging.count) && !isnan(diff->largest) && !(fabs(gap) <= diff->largest))) {
		diff->largest = fabs(gap);
		diff->largest_step = step;
	}
	count_step(&diff->common, step);
	if (diverges)
		count_step(&diff->diverging, step);
}

static bool skips_step(struct tfev_series_diff *diff)
{
	bool skips = diff->skipped < diff->options->skip_first;

	diff->skipped += skips;
	return skips;
}

/* Passes the baseline's points that come before a step, or all for NULL. Gives TFEV_OK, and takes the point,
 * if the baseline has that step too; otherwise TFEV_END. */
static enum tfev_status advance_to(struct tfev_series_diff *diff, const int64_t *step,
                                   struct tfev_sample *theirs, struct tfev_error *err)
{
	while (diff->next < diff->baseline->count) {
		TFEV_TRY(tfev_stored_curve_at(diff->baseline, diff->scratch, diff->next, &diff->block, theirs, err));
		if (step && theirs->step > *step)
			break;
		diff->next++;
		if (step && theirs->step == *step)
			return TFEV_OK;
		if (!skips_step(diff))
			count_step(&diff->only_in_baseline, theirs->step);
	}
	return TFEV_END;
}

enum tfev_status tfev_series_diff_add(struct tfev_series_diff *diff, const struct tfev_batch *points,
                                      struct tfev_error *err)
{
	for (size_t i = 0; i < points->count; i++) {
		struct tfev_sample theirs;
		enum tfev_status status = advance_to(diff, &points->steps[i], &theirs, err);

		TFEV_TRY(tfev_end_is_ok(status));
		if (skips_step(diff))
			continue;
		if (status == TFEV_OK)
			compare_step(diff, points->steps[i], points->values[i], theirs.value);
		else
			count_step(&diff->only_in_log, points->steps[i]);
	}
	return TFEV_OK;
}

/* A difference has no more true digits than a float32 shows, but may be beyond the range of one. */
static struct tfev_number with_few_digits(double gap)
{
	return gap >= FLT_MIN && gap <= FLT_MAX ? tfev_float((float)gap) : tfev_double(gap);
}

static enum tfev_status report_values(struct tfev_verdict *verdict, struct tfev_finding finding,
                                      const struct tfev_series_diff *diff, struct tfev_error *err)
{
	finding.rule = TFEV_STR("values");
	finding.largest = with_few_digits(diff->largest);
	finding.largest_step = tfev_integer(diff->largest_step);
	if (diff->diverging.count == 0)
		return tfev_verdict_pass(verdict, finding, err);

	finding.step = tfev_integer(diff->diverging.first);
	finding.value = diff->value;
	finding.limit = diff->baseline_value;
	return tfev_verdict_fail(verdict, finding, err,
	                         "%s, but %s in the baseline; %" PRIu64 " of %" PRIu64
	                         " step%s diverge%s, by at most %s at step %" PRId64,
	                         tfev_show(finding.value).text, tfev_show(finding.limit).text,
	                         diff->diverging.count, diff->common.count, tfev_plural(diff->common.count),
	                         diff->diverging.count == 1 ? "s" : "", tfev_show(finding.largest).text,
	                         diff->largest_step);
}

static enum tfev_status report_lacking(struct tfev_verdict *verdict, struct tfev_finding finding,
                                       const char *rule, struct tfev_step_count steps, const char *lacking,
                                       struct tfev_error *err)
{
	finding.rule = tfev_str(rule);
	finding.step = tfev_integer(steps.first);
	return tfev_verdict_fail(verdict, finding, err, "missing from the %s (%" PRIu64 " step%s in all)",
	                         lacking, steps.count, tfev_plural(steps.count));
}

enum tfev_status tfev_series_diff_judge(struct tfev_series_diff *diff, struct tfev_finding finding,
                                        struct tfev_verdict *verdict, struct tfev_error *err)
{
	struct tfev_sample theirs;

	TFEV_TRY(tfev_end_is_ok(advance_to(diff, NULL, &theirs, err)));
	finding.rule = TFEV_STR("no-common-steps");
	if (diff->common.count)
		TFEV_TRY(report_values(verdict, finding, diff, err));
	else if (diff->only_in_log.count + diff->only_in_baseline.count)
		return tfev_verdict_fail(
			verdict, finding, err,
			"the log has %" PRIu64 " step%s and the baseline %" PRIu64 ", but they have none in common",
			diff->only_in_log.count, tfev_plural(diff->only_in_log.count), diff->only_in_baseline.count);
	else if (diff->skipped)
		return tfev_verdict_fail(verdict, finding, err,
		                         "--skip-first leaves none of its %" PRIu64
		                         " step%s; --exclude leaves a tag out",
		                         diff->skipped, tfev_plural(diff->skipped));

	if (diff->only_in_baseline.count && !diff->options->allow_missing)
		TFEV_TRY(report_lacking(verdict, finding, "missing-steps", diff->only_in_baseline, "log", err));
	if (diff->only_in_log.count && !diff->options->allow_extra)
		TFEV_TRY(report_lacking(verdict, finding, "extra-steps", diff->only_in_log, "baseline", err));
	return TFEV_OK;
}
