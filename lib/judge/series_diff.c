#include "judge/series_diff.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

void tfev_series_diff_start(struct tfev_series_diff *diff, const struct tfev_diff_options *options,
                            struct tfev_str tag, const struct tfev_stored_curve *baseline,
                            const struct tfev_scratch *scratch)
{
	struct tfev_tolerance tolerance = tfev_tolerance_for(options, tag);

	tfev_curve_reader_free(&diff->baseline);
	*diff =
		(struct tfev_series_diff){options, tolerance, .baseline = {.curve = baseline, .scratch = scratch}};
	diff->log_smoother.ema.decay = diff->baseline_smoother.ema.decay = options->smoothing.value;
}

static void count_step(struct tfev_step_count *steps, struct tfev_sample point)
{
	if (steps->count++ == 0)
		steps->first = point;
}

static struct tfev_number smoothed(struct tfev_smoother *smoother, struct tfev_number value)
{
	return smoother->ema.decay > 0 ? tfev_double(tfev_smooth(smoother, tfev_number_shown(value))) : value;
}

void tfev_diff_side_prepare(struct tfev_diff_side *side, const struct tfev_diff_options *options,
                            struct tfev_series_batch *batch)
{
	struct tfev_batch *points = &batch->points;
	bool smooths = options->smoothing.value > 0 && options->alignment != TFEV_DIFF_INTERP;
	size_t kept = 0;

	side->smoother.ema.decay = options->smoothing.value;
	for (size_t i = 0; smooths && i < points->count; i++)
		points->values[i] = smoothed(&side->smoother, points->values[i]);

	side->count += points->count;
	if (!batch->x)
		return;
	for (size_t i = 0; i < points->count; i++) {
		struct tfev_sample point = {points->steps[i], batch->x[i], points->values[i]};

		if (isnan(batch->x[i]) && !isfinite(tfev_number_real(point.value)))
			count_step(&side->nonfinite_without_x, point);
		if (isnan(batch->x[i]))
			count_step(&side->without_x, point);
		else
			tfev_batch_set(points, kept++, point);
	}
	points->count = kept;
}

enum tfev_status tfev_diff_side_judge(const struct tfev_diff_side *side,
                                      const struct tfev_diff_options *options, const char *name,
                                      struct tfev_finding finding, struct tfev_verdict *verdict,
                                      struct tfev_error *err)
{
	const struct tfev_sample *nonfinite = &side->nonfinite_without_x.first;

	finding.rule = TFEV_STR("no-x");
	if (side->count && side->without_x.count == side->count)
		return tfev_verdict_fail(verdict, finding, err, "the %s has no \"%s\" at or around any of its steps",
		                         name, options->x_tag);
	if (side->nonfinite_without_x.count == 0)
		return TFEV_OK;
	finding.step = tfev_integer(nonfinite->step);
	return tfev_verdict_fail(verdict, finding, err,
	                         "%s in the %s, which has no \"%s\" at or around that step",
	                         tfev_show(nonfinite->value).text, name, options->x_tag);
}

/* -1, 0 or 1 as the place of `a` is before, at or after that of `b`. */
static int order_of(const struct tfev_series_diff *diff, const struct tfev_sample *a,
                    const struct tfev_sample *b)
{
	return diff->options->x_tag ? TFEV_ORDER(a->wall_time, b->wall_time) : TFEV_ORDER(a->step, b->step);
}

static double distance(const struct tfev_series_diff *diff, const struct tfev_sample *a,
                       const struct tfev_sample *b)
{
	if (diff->options->x_tag)
		return fabs(a->wall_time - b->wall_time);
	return (double)((uint64_t)TFEV_MAX(a->step, b->step) - (uint64_t)TFEV_MIN(a->step, b->step));
}

/* Whether the first is a float32, and is what the second becomes when it is stored as one. */
static bool is_stored_form(struct tfev_number narrow, struct tfev_number wide)
{
	double real = tfev_number_real(wide);

	return narrow.type == TFEV_FLOAT && wide.type == TFEV_DOUBLE && fabs(real) <= FLT_MAX &&
	       (float)real == tfev_number_real(narrow);
}

/* Ours less theirs. A table or a tracker has more digits than an event file can keep of the same number. Two
 * NaNs are the same too. */
static double difference(struct tfev_number ours, struct tfev_number theirs)
{
	double a = tfev_number_real(ours);
	double b = tfev_number_real(theirs);

	if (ours.type == TFEV_INTEGER && theirs.type == TFEV_INTEGER)
		return (double)((long double)ours.integer - (long double)theirs.integer);
	if (a == b || (isnan(a) && isnan(b)) || is_stored_form(ours, theirs) || is_stored_form(theirs, ours))
		return 0;
	return tfev_number_shown(ours) - tfev_number_shown(theirs);
}

static TFEV_INLINE void compare_step(struct tfev_series_diff *diff, struct tfev_sample point,
                                     struct tfev_number theirs)
{
	struct tfev_number ours = point.value;
	double gap = difference(ours, theirs);

	if (gap == 0 && diff->common.count) {
		diff->common.count++;
		return;
	}

	bool diverges = gap != 0 && !tfev_tolerance_allows(&diff->tolerance, gap, tfev_number_shown(theirs));

	if (diverges && diff->diverging.count == 0) {
		diff->value = ours;
		diff->baseline_value = theirs;
	}

	/* Once a step has diverged, the largest difference is the largest of those that do. */
	bool restarts = diff->common.count == 0 || (diverges && diff->diverging.count == 0);

	if (restarts ||
	    ((diverges || !diff->diverging.count) && !isnan(diff->largest) && !(fabs(gap) <= diff->largest))) {
		diff->largest = fabs(gap);
		diff->largest_step = point.step;
	}
	count_step(&diff->common, point);
	if (diverges)
		count_step(&diff->diverging, point);
}

static bool skips_step(struct tfev_series_diff *diff)
{
	bool skips = diff->skipped < diff->options->skip_first;

	diff->skipped += skips;
	return skips;
}

/* Passes the baseline's points that come before a point's place, or all for NULL. Gives TFEV_OK, and takes
 * the baseline's point, if it has that place too; otherwise TFEV_END. */
static TFEV_INLINE enum tfev_status advance_to(struct tfev_series_diff *diff, const struct tfev_sample *ours,
                                               struct tfev_sample *theirs, struct tfev_error *err)
{
	while (diff->next < diff->baseline.curve->count) {
		TFEV_TRY(tfev_curve_reader_at(&diff->baseline, diff->next, theirs, err));

		int order = ours ? order_of(diff, theirs, ours) : -1;

		if (order > 0)
			break;
		diff->next++;
		if (order == 0)
			return TFEV_OK;
		if (!skips_step(diff))
			count_step(&diff->only_in_baseline, *theirs);
	}
	return TFEV_END;
}

/* Whether several steps fail because only one side has them. */
static bool has_unpaired(const struct tfev_series_diff *diff)
{
	return (diff->only_in_baseline.count > 1 && !diff->options->allow_missing) ||
	       (diff->only_in_log.count > 1 && !diff->options->allow_extra);
}

static enum tfev_status add_exactly(struct tfev_series_diff *diff, const struct tfev_batch *points,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < points->count; i++) {
		struct tfev_sample ours = tfev_batch_at(points, i);
		struct tfev_sample theirs;
		enum tfev_status status = advance_to(diff, &ours, &theirs, err);

		TFEV_TRY(tfev_end_is_ok(status));
		if (skips_step(diff))
			continue;
		if (status == TFEV_OK) {
			diff->has_gaps |= has_unpaired(diff);
			compare_step(diff, ours, theirs.value);
		} else {
			count_step(&diff->only_in_log, ours);
		}
	}
	return TFEV_OK;
}

/* Curves with different spacings rarely start or end at one place. A point beyond the other curve's end is no
 * fault as long as that curve's next point would have come after it. */
static bool is_just_beyond(const struct tfev_series_diff *diff, const struct tfev_curve_end *end,
                           const struct tfev_sample *point)
{
	return isfinite(tfev_number_real(point->value)) &&
	       distance(diff, point, &end->outer) < distance(diff, &end->outer, &end->inner);
}

static enum tfev_status find_baseline_end(struct tfev_series_diff *diff, bool is_start,
                                          struct tfev_curve_end *end, struct tfev_error *err)
{
	uint64_t count = diff->baseline.curve->count;

	for (uint64_t i = 0; i < count && (i == 0 || order_of(diff, &end->inner, &end->outer) == 0); i++) {
		TFEV_TRY(tfev_curve_reader_at(&diff->baseline, is_start ? i : count - 1 - i, &end->inner, err));
		if (i == 0)
			end->outer = end->inner;
	}
	return TFEV_OK;
}

static void extend_log_ends(struct tfev_series_diff *diff, struct tfev_sample point)
{
	if (diff->log_count++ == 0)
		diff->log_start = diff->log_end = (struct tfev_curve_end){point, point};
	if (order_of(diff, &diff->log_start.inner, &diff->log_start.outer) == 0)
		diff->log_start.inner = point;
	if (order_of(diff, &point, &diff->log_end.outer) > 0)
		diff->log_end = (struct tfev_curve_end){point, diff->log_end.outer};
}

/* The baseline's value at a place within its ends. Of points that share a place, each is used in its turn. */
static enum tfev_status interpolate(struct tfev_series_diff *diff, const struct tfev_sample *ours,
                                    struct tfev_number *value, struct tfev_error *err)
{
	struct tfev_sample after = diff->baseline_end.outer;

	while (diff->next < diff->baseline.curve->count) {
		TFEV_TRY(tfev_curve_reader_at(&diff->baseline, diff->next, &after, err));
		if (order_of(diff, &after, ours) > 0)
			break;
		diff->next++;
		diff->passed = after;
		if (order_of(diff, &after, ours) == 0)
			break;
	}

	*value = diff->passed.value;
	if (order_of(diff, &diff->passed, ours) != 0) {
		double share = distance(diff, &diff->passed, ours) / distance(diff, &diff->passed, &after);
		double from = tfev_number_shown(diff->passed.value);
		double to = tfev_number_shown(after.value);

		*value = tfev_double(from == to ? from : from * (1 - share) + to * share);
	}
	return TFEV_OK;
}

static enum tfev_status add_interpolating(struct tfev_series_diff *diff, struct tfev_sample ours,
                                          struct tfev_error *err)
{
	if (diff->log_count == 0) {
		TFEV_TRY(find_baseline_end(diff, false, &diff->baseline_end, err));
		TFEV_TRY(find_baseline_end(diff, true, &diff->baseline_start, err));
	}
	extend_log_ends(diff, ours);

	bool is_skipped = skips_step(diff);
	bool is_before = order_of(diff, &ours, &diff->baseline_start.outer) < 0;
	struct tfev_number theirs;

	if (diff->baseline.curve->count == 0 || is_before ||
	    order_of(diff, &ours, &diff->baseline_end.outer) > 0) {
		bool is_close = is_just_beyond(diff, is_before ? &diff->baseline_start : &diff->baseline_end, &ours);

		if (!is_skipped)
			count_step(is_close ? &diff->just_beyond : &diff->only_in_log, ours);
		return TFEV_OK;
	}
	TFEV_TRY(interpolate(diff, &ours, &theirs, err));

	/* A smoothed curve lags by a number of points. Smoothed over its own points, the sparser of two equal
	 * curves would lag further, and so diverge. */
	ours.value = smoothed(&diff->log_smoother, ours.value);
	theirs = smoothed(&diff->baseline_smoother, theirs);
	if (!is_skipped)
		compare_step(diff, ours, theirs);
	return TFEV_OK;
}

/* Under --align interp, the log lacks only the baseline's points that lie beyond its ends. */
static enum tfev_status count_beyond_log(struct tfev_series_diff *diff, struct tfev_error *err)
{
	for (uint64_t i = diff->options->skip_first; i < diff->baseline.curve->count; i++) {
		struct tfev_sample theirs;

		TFEV_TRY(tfev_curve_reader_at(&diff->baseline, i, &theirs, err));

		bool is_before = order_of(diff, &theirs, &diff->log_start.outer) < 0;
		bool is_beyond =
			diff->log_count == 0 || is_before || order_of(diff, &theirs, &diff->log_end.outer) > 0;

		if (is_beyond && !is_just_beyond(diff, is_before ? &diff->log_start : &diff->log_end, &theirs))
			count_step(&diff->only_in_baseline, theirs);
	}
	return TFEV_OK;
}

enum tfev_status tfev_series_diff_add(struct tfev_series_diff *diff, const struct tfev_batch *points,
                                      struct tfev_error *err)
{
	if (diff->options->alignment != TFEV_DIFF_INTERP)
		return add_exactly(diff, points, err);
	for (size_t i = 0; i < points->count; i++)
		TFEV_TRY(add_interpolating(diff, tfev_batch_at(points, i), err));
	return TFEV_OK;
}

/* A difference has no more true digits than a float32 shows, but may be beyond the range of one. */
static struct tfev_number with_few_digits(double gap)
{
	return gap >= FLT_MIN && gap <= FLT_MAX ? tfev_float((float)gap) : tfev_double(gap);
}

struct place_text {
	char text[TFEV_NUMBER_ROOM + 100];
};

/* Such as "at tokens 4096: ". It is empty without --x, as a finding has its step. */
static struct place_text show_x(const struct tfev_series_diff *diff, const struct tfev_sample *point)
{
	struct place_text shown = {""};

	if (diff->options->x_tag)
		(void)snprintf(shown.text, sizeof shown.text, "at %.80s %s: ", diff->options->x_tag,
		               tfev_show(tfev_double(point->wall_time)).text);
	return shown;
}

static enum tfev_status report_values(struct tfev_verdict *verdict, struct tfev_finding finding,
                                      const struct tfev_series_diff *diff, struct tfev_error *err)
{
	finding.rule = TFEV_STR("values");
	finding.largest = with_few_digits(diff->largest);
	finding.largest_step = tfev_integer(diff->largest_step);
	if (diff->diverging.count == 0)
		return tfev_verdict_pass_because(verdict, finding, err,
		                                 "%" PRIu64 " step%s, which differ%s by at most %s",
		                                 diff->common.count, tfev_plural(diff->common.count),
		                                 diff->common.count == 1 ? "s" : "", tfev_show(finding.largest).text);

	finding.step = tfev_integer(diff->diverging.first.step);
	finding.value = diff->value;
	finding.limit = diff->baseline_value;
	finding.marks = (struct tfev_finding_marks){
		.value = finding.value,
		.limit = finding.limit,
		.limit_is_local = true,
		.later_steps = &diff->largest_step,
		/* A later step is marked on the point as it was logged, which a smoothed line misses. */
		.later_step_count =
			diff->largest_step != finding.step.integer && diff->options->smoothing.value == 0};
	return tfev_verdict_fail(
		verdict, finding, err,
		"%s%s%s, but %s in the baseline; %" PRIu64 " of %" PRIu64
		" step%s diverge%s, by at most %s at step %" PRId64,
		show_x(diff, &diff->diverging.first).text, diff->options->smoothing.value > 0 ? "smoothed " : "",
		tfev_show(finding.value).text, tfev_show(finding.limit).text, diff->diverging.count,
		diff->common.count, tfev_plural(diff->common.count), diff->diverging.count == 1 ? "s" : "",
		tfev_show(finding.largest).text, diff->largest_step);
}

static enum tfev_status report_lacking(const struct tfev_series_diff *diff, struct tfev_verdict *verdict,
                                       struct tfev_finding finding, const char *rule,
                                       struct tfev_step_count steps, const char *lacking,
                                       struct tfev_error *err)
{
	finding.rule = tfev_str(rule);
	finding.step = tfev_integer(steps.first.step);
	return tfev_verdict_fail(verdict, finding, err, "%smissing from the %s (%" PRIu64 " step%s in all)",
	                         show_x(diff, &steps.first).text, lacking, steps.count, tfev_plural(steps.count));
}

static const char *lack_of_pairs(const struct tfev_diff_options *options)
{
	if (options->alignment == TFEV_DIFF_INTERP)
		return "none of the log's lies between the baseline's ends";
	return options->x_tag ? "they have no value of --x in common; --align interp compares between the points"
	                      : "they have none in common";
}

enum tfev_status tfev_series_diff_judge(struct tfev_series_diff *diff, struct tfev_finding finding,
                                        struct tfev_verdict *verdict, struct tfev_error *err)
{
	struct tfev_sample theirs;
	bool interpolates = diff->options->alignment == TFEV_DIFF_INTERP;
	uint64_t unpaired = diff->only_in_log.count + diff->just_beyond.count;

	TFEV_TRY(interpolates ? count_beyond_log(diff, err)
	                      : tfev_end_is_ok(advance_to(diff, NULL, &theirs, err)));
	finding.rule = TFEV_STR("no-common-steps");
	if (diff->common.count)
		TFEV_TRY(report_values(verdict, finding, diff, err));
	else if (unpaired + diff->only_in_baseline.count)
		return tfev_verdict_fail(verdict, finding, err,
		                         "the log has %" PRIu64 " step%s and the baseline %" PRIu64 ", but %s",
		                         unpaired, tfev_plural(unpaired),
		                         interpolates ? diff->baseline.curve->count : diff->only_in_baseline.count,
		                         lack_of_pairs(diff->options));
	else if (diff->skipped)
		return tfev_verdict_fail(verdict, finding, err,
		                         "--skip-first leaves none of its %" PRIu64
		                         " step%s; --exclude leaves a tag out",
		                         diff->skipped, tfev_plural(diff->skipped));

	if (diff->only_in_baseline.count && !diff->options->allow_missing)
		TFEV_TRY(report_lacking(diff, verdict, finding, "missing-steps", diff->only_in_baseline, "log", err));
	if (diff->only_in_log.count && !diff->options->allow_extra)
		TFEV_TRY(report_lacking(diff, verdict, finding, "extra-steps", diff->only_in_log, "baseline", err));
	return TFEV_OK;
}
