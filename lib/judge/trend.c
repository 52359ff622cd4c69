#include "judge/trend.h"

#include <inttypes.h>

#include "base/match.h"
#include "expr/evaluate.h"

#define LOSSES "*[Ll][Oo][Ss][Ss]*"
#define LOSS_SCALES "*[Ll][Oo][Ss][Ss]?[Ss][Cc][Aa][Ll]*" /* Of mixed precision, which doubles by design. */

#define SPIKE_WINDOW 50
#define SPIKE_FACTOR 10
#define LEAST_HISTORY 5
#define MAD_TO_SIGMA 1.4826 /* For normal noise. */
#define LEAST_SPREAD 0.01   /* Of the median, so that a nearly constant curve may still wobble. */
#define RISE_TO_SPREAD 0.4  /* Skewed noise, such as the loss of small batches has, outruns its MAD. */
#define PLATEAU_PARTS 5
#define PLATEAU_GAIN 0.01

const char *const tfev_worse_names[] = {"higher", "lower", NULL};

/* The value, turned so that higher is worse. Turning it again gives it back. */
static double turned(const struct tfev_trend_options *options, double value)
{
	return options->worse == TFEV_WORSE_LOWER ? -value : value;
}

static double badness_at(const struct tfev_batch *curve, const struct tfev_trend_options *options,
                         size_t index)
{
	return turned(options, tfev_number_real(curve->values[index]));
}

/* What a point must exceed to be a spike. Only one that is worse than all before it in the window can be,
 * which spares most the medians. The window is filled from the newest point back. */
static double spike_limit(const struct tfev_batch *curve, const struct tfev_trend_options *options,
                          size_t index, size_t count, double *window)
{
	double value = badness_at(curve, options, index);
	double largest_rise = 0;

	for (size_t i = 0; i < count; i++) {
		window[i] = badness_at(curve, options, index - 1 - i);
		if (window[i] >= value)
			return INFINITY;
		if (i > 0)
			largest_rise = fmax(largest_rise, window[i - 1] - window[i]);
	}

	double median = tfev_quantile(window, count, 0.5);

	for (size_t i = 0; i < count; i++)
		window[i] = fabs(window[i] - median);

	double spread = fmax(MAD_TO_SIGMA * tfev_quantile(window, count, 0.5),
	                     fmax(RISE_TO_SPREAD * largest_rise, LEAST_SPREAD * fabs(median)));

	return median + tfev_number_or(options->spike_factor, SPIKE_FACTOR) * spread;
}

static size_t spike_window(const struct tfev_trend_options *options)
{
	return options->spike_window ? options->spike_window : SPIKE_WINDOW;
}

static enum tfev_status judge_spikes(const struct tfev_batch *curve, const struct tfev_trend_options *options,
                                     struct tfev_finding finding, struct tfev_verdict *verdict,
                                     struct tfev_error *err)
{
	size_t size = spike_window(options);
	uint64_t spikes = 0;
	int64_t later_steps[TFEV_LATER_STEPS];
	double *window = tfev_calloc(TFEV_MIN(size, curve->count), sizeof *window);

	if (!window)
		return tfev_no_memory(err);
	for (size_t i = TFEV_MIN(size, LEAST_HISTORY); i < curve->count; i++) {
		double limit = spike_limit(curve, options, i, TFEV_MIN(i, size), window);

		if (!(badness_at(curve, options, i) > limit))
			continue;
		if (spikes++ == 0) {
			finding.step = tfev_integer(curve->steps[i]);
			finding.value = curve->values[i];
			finding.limit = tfev_float((float)turned(options, limit));
		} else if (finding.marks.later_step_count < TFEV_LATER_STEPS) {
			later_steps[finding.marks.later_step_count++] = curve->steps[i];
		}
	}
	free(window);

	if (spikes == 0)
		return tfev_verdict_pass_because(verdict, finding, err, "no spike in %zu points", curve->count);
	finding.marks.limit = finding.limit;
	finding.marks.limit_is_local = true;
	finding.marks.later_steps = later_steps;
	return tfev_verdict_fail(
		verdict, finding, err,
		"%s is beyond %s, the limit that the points before it set (%" PRIu64 " spike%s in all)",
		tfev_show(finding.value).text, tfev_show(finding.limit).text, spikes, tfev_plural(spikes));
}

static double mean_badness(const struct tfev_batch *curve, const struct tfev_trend_options *options,
                           size_t first, size_t count)
{
	double sum = 0;

	for (size_t i = first; i < first + count; i++)
		sum += badness_at(curve, options, i);
	return sum / (double)count;
}

static enum tfev_status judge_plateau(const struct tfev_batch *curve,
                                      const struct tfev_trend_options *options, struct tfev_finding finding,
                                      struct tfev_verdict *verdict, struct tfev_error *err)
{
	size_t size =
		options->plateau_window ? options->plateau_window : TFEV_MAX(curve->count / PLATEAU_PARTS, 1);
	double earlier = mean_badness(curve, options, curve->count - 2 * size, size);
	double later = mean_badness(curve, options, curve->count - size, size);
	double limit = earlier - tfev_number_or(options->plateau_gain, PLATEAU_GAIN) * fabs(earlier);
	const char *better = options->worse == TFEV_WORSE_LOWER ? ">" : "<";

	finding.step = tfev_integer(curve->steps[curve->count - 1]);
	finding.value = tfev_float((float)turned(options, later));
	finding.limit = tfev_float((float)turned(options, limit));
	finding.marks =
		(struct tfev_finding_marks){.value = finding.value, .limit = finding.limit, .limit_is_local = true};
	if (later < limit)
		return tfev_verdict_pass_because(
			verdict, finding, err, "the mean of the last %zu point%s is %s, which is %s %s", size,
			tfev_plural(size), tfev_show(finding.value).text, better, tfev_show(finding.limit).text);
	return tfev_verdict_fail(
		verdict, finding, err,
		"the mean of the last %zu point%s is %s, not %s %s; that of the %zu before was %s", size,
		tfev_plural(size), tfev_show(finding.value).text, better, tfev_show(finding.limit).text, size,
		tfev_show(tfev_float((float)turned(options, earlier))).text);
}

/* One of the two tests. */
struct test {
	const char *rule;
	size_t least_points;
	enum tfev_status (*judge)(const struct tfev_batch *curve, const struct tfev_trend_options *options,
	                          struct tfev_finding finding, struct tfev_verdict *verdict,
	                          struct tfev_error *err);
};

static enum tfev_status judge_curve(const struct tfev_trends *trends, const struct test *test,
                                    const struct tfev_batch *curve, struct tfev_finding finding,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < curve->count; i++) {
		if (isfinite(tfev_number_real(curve->values[i])))
			continue;
		finding.step = tfev_integer(curve->steps[i]);
		finding.value = curve->values[i];
		return tfev_verdict_fail(trends->verdict, finding, err, "the value is %s",
		                         tfev_show(finding.value).text);
	}
	if (curve->count >= test->least_points)
		return test->judge(curve, trends->options, finding, trends->verdict, err);

	/* A final test loss has one point. That is no fault, unless the tag was asked for. */
	if (trends->globs.count == 0) {
		tfev_note(trends->env, "run %s: %s leaves out \"%.*s\", which has only %zu point%s", finding.run.data,
		          test->rule, TFEV_FMT(finding.tag), curve->count, tfev_plural(curve->count));
		return TFEV_OK;
	}
	return tfev_verdict_fail(trends->verdict, finding, err, "%zu point%s too few to judge; it takes %zu",
	                         curve->count, curve->count == 1 ? " is" : "s are", test->least_points);
}

/* A NULL glob stands for the losses. */
static bool covers(const char *glob, struct tfev_str tag)
{
	if (glob)
		return tfev_glob_match(tfev_str(glob), tag);
	return tfev_glob_match(TFEV_STR(LOSSES), tag) && !tfev_glob_match(TFEV_STR(LOSS_SCALES), tag);
}

static enum tfev_status judge_matches(const struct tfev_trends *trends, const struct test *test,
                                      const char *glob, struct tfev_str run,
                                      const struct tfev_measured_run *measured, struct tfev_error *err)
{
	struct tfev_verdict *verdict = trends->verdict;
	struct tfev_finding finding = {.run = run, .rule = tfev_str(test->rule)};
	uint64_t before = verdict->passed + verdict->failed;

	for (size_t i = 0; i < measured->tags.count; i++) {
		const struct tfev_measured_tag *tag = tfev_measured_tag_at(measured, i);

		finding.tag = measured->tags.items[i].key;
		if (tag->kind == TFEV_SCALAR && covers(glob, finding.tag))
			TFEV_TRY(judge_curve(trends, test, &tag->curve.points, finding, err));
	}
	if (verdict->passed + verdict->failed > before)
		return TFEV_OK;
	finding.tag = (struct tfev_str){0};
	if (glob)
		return tfev_verdict_fail(verdict, finding, err, "no scalar matches \"%s\"", glob);
	return tfev_verdict_fail(
		verdict, finding, err,
		"no scalar with \"loss\" in its tag has the %zu points that it takes; name the curves with --curve",
		test->least_points);
}

enum tfev_status tfev_trends_judge(const struct tfev_trends *trends, struct tfev_str run,
                                   const struct tfev_measured_run *measured, struct tfev_error *err)
{
	const struct tfev_trend_options *options = trends->options;
	size_t plateau_window = TFEV_MIN(TFEV_MAX(options->plateau_window, 1), SIZE_MAX / 2);
	struct test spikes = {"no-spikes", TFEV_MIN(spike_window(options), LEAST_HISTORY) + 1, judge_spikes};
	struct test plateau = {"no-plateau", 2 * plateau_window, judge_plateau};

	for (size_t i = 0; i < TFEV_MAX(trends->globs.count, 1); i++) {
		const char *glob = trends->globs.count ? trends->globs.items[i] : NULL;

		if (options->no_spikes)
			TFEV_TRY(judge_matches(trends, &spikes, glob, run, measured, err));
		if (options->no_plateau)
			TFEV_TRY(judge_matches(trends, &plateau, glob, run, measured, err));
	}
	return TFEV_OK;
}

/* An option that tunes a test which is off would make the gate seem stricter than it is. */
static enum tfev_status check_options(const struct tfev_trend_options *options, struct tfev_error *err)
{
	double factor = tfev_number_or(options->spike_factor, SPIKE_FACTOR);
	double gain = tfev_number_or(options->plateau_gain, PLATEAU_GAIN);

	if (!options->no_spikes && (options->spike_window || options->spike_factor.given))
		return tfev_fail(err, TFEV_USAGE, "--spike-window and --spike-factor need --no-spikes");
	if (!options->no_plateau && (options->plateau_window || options->plateau_gain.given))
		return tfev_fail(err, TFEV_USAGE, "--plateau-window and --plateau-gain need --no-plateau");
	if (!tfev_trends_are_on(options) && (options->curves.count || options->worse))
		return tfev_fail(err, TFEV_USAGE, "--curve and --worse need --no-spikes or --no-plateau");
	if (!isfinite(factor + gain) || factor <= 0 || gain < 0)
		return tfev_fail(err, TFEV_USAGE, "--spike-factor must be above 0, and --plateau-gain at least 0");
	return TFEV_OK;
}

enum tfev_status tfev_trends_start(struct tfev_trends *trends, const struct tfev_words *selected,
                                   struct tfev_words *kept, struct tfev_error *err)
{
	TFEV_TRY(check_options(trends->options, err));
	if (!tfev_trends_are_on(trends->options))
		return TFEV_OK;

	trends->globs = trends->options->curves.count ? trends->options->curves : *selected;
	for (size_t i = 0; i < trends->globs.count; i++)
		TFEV_TRY(TFEV_APPEND(*kept, trends->globs.items[i], err));
	return trends->globs.count ? TFEV_OK : TFEV_APPEND(*kept, LOSSES, err);
}
