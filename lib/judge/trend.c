#include "judge/trend.h"

#include <inttypes.h>

#define SPIKE_WINDOW 50
#define SPIKE_FACTOR 10
#define LEAST_HISTORY 5
#define MAD_TO_SIGMA 1.4826 /* For normal noise. */
#define LEAST_SPREAD 0.01   /* Of the median, so that a nearly constant curve may still wobble. */
#define PLATEAU_PARTS 5
#define PLATEAU_GAIN 0.01

const char *const tfev_worse_names[] = {"higher", "lower", NULL};

/* The value, turned so that higher is worse. Turning it again gives it back. */
static double turned(const struct tfev_trend_options *options, double value)
{
	return options->worse == TFEV_WORSE_LOWER ? -value : value;
}

static double badness_at(const struct tfev_curve *curve, const struct tfev_trend_options *options,
                         size_t index)
{
	return turned(options, tfev_number_real(curve->items[index].number));
}

/* Fails the finding and sets *failed if a point from `first` on is not finite. */
static enum tfev_status refuse_nonfinite(const struct tfev_curve *curve, size_t first,
                                         struct tfev_finding finding, struct tfev_verdict *verdict,
                                         bool *failed, struct tfev_error *err)
{
	while (first < curve->count && isfinite(tfev_number_real(curve->items[first].number)))
		first++;
	*failed = first < curve->count;
	if (!*failed)
		return TFEV_OK;
	finding.step = tfev_integer(curve->items[first].step);
	finding.value = curve->items[first].number;
	return tfev_verdict_fail(verdict, finding, err, "the value is %s", tfev_show(finding.value).text);
}

/* What a point must exceed to be a spike. Only one that is worse than all before it in the window can be,
 * which spares most the medians. */
static double spike_limit(const struct tfev_curve *curve, const struct tfev_trend_options *options,
                          size_t index, size_t count, double *window)
{
	double value = badness_at(curve, options, index);

	for (size_t i = 0; i < count; i++) {
		window[i] = badness_at(curve, options, index - 1 - i);
		if (window[i] >= value)
			return INFINITY;
	}

	double median = tfev_quantile(window, count, 0.5);

	for (size_t i = 0; i < count; i++)
		window[i] = fabs(window[i] - median);
	return median + tfev_number_or(options->spike_factor, SPIKE_FACTOR) *
	                    fmax(MAD_TO_SIGMA * tfev_quantile(window, count, 0.5), LEAST_SPREAD * fabs(median));
}

enum tfev_status tfev_judge_spikes(const struct tfev_curve *curve, const struct tfev_trend_options *options,
                                   struct tfev_finding finding, struct tfev_verdict *verdict,
                                   struct tfev_error *err)
{
	size_t size = options->spike_window ? options->spike_window : SPIKE_WINDOW;
	size_t least = TFEV_MIN(size, LEAST_HISTORY);
	uint64_t spikes = 0;
	bool failed;

	finding.rule = TFEV_STR("no-spikes");
	if (curve->count <= least)
		return tfev_verdict_fail(verdict, finding, err, "%zu point%s too few to judge; it takes %zu",
		                         curve->count, curve->count == 1 ? " is" : "s are", least + 1);
	TFEV_TRY(refuse_nonfinite(curve, 0, finding, verdict, &failed, err));
	if (failed)
		return TFEV_OK;

	double *window = tfev_calloc(TFEV_MIN(size, curve->count), sizeof *window);

	if (!window)
		return tfev_no_memory(err);
	for (size_t i = least; i < curve->count; i++) {
		double limit = spike_limit(curve, options, i, TFEV_MIN(i, size), window);

		if (badness_at(curve, options, i) > limit && spikes++ == 0) {
			finding.step = tfev_integer(curve->items[i].step);
			finding.value = curve->items[i].number;
			finding.limit = tfev_float((float)turned(options, limit));
		}
	}
	free(window);

	if (spikes == 0)
		return tfev_verdict_pass(verdict, finding, err);
	return tfev_verdict_fail(
		verdict, finding, err,
		"%s is beyond %s, the limit that the points before it set (%" PRIu64 " spike%s in all)",
		tfev_show(finding.value).text, tfev_show(finding.limit).text, spikes, tfev_plural(spikes));
}

static double mean_badness(const struct tfev_curve *curve, const struct tfev_trend_options *options,
                           size_t first, size_t count)
{
	double sum = 0;

	for (size_t i = first; i < first + count; i++)
		sum += badness_at(curve, options, i);
	return sum / (double)count;
}

enum tfev_status tfev_judge_plateau(const struct tfev_curve *curve, const struct tfev_trend_options *options,
                                    struct tfev_finding finding, struct tfev_verdict *verdict,
                                    struct tfev_error *err)
{
	size_t size =
		options->plateau_window ? options->plateau_window : TFEV_MAX(curve->count / PLATEAU_PARTS, 1);
	bool failed;

	finding.rule = TFEV_STR("no-plateau");
	if (curve->count / 2 < size)
		return tfev_verdict_fail(verdict, finding, err,
		                         "%zu point%s too few to judge; it takes two windows of %zu", curve->count,
		                         curve->count == 1 ? " is" : "s are", size);
	TFEV_TRY(refuse_nonfinite(curve, curve->count - 2 * size, finding, verdict, &failed, err));
	if (failed)
		return TFEV_OK;

	double earlier = mean_badness(curve, options, curve->count - 2 * size, size);
	double later = mean_badness(curve, options, curve->count - size, size);
	double limit = earlier - tfev_number_or(options->plateau_gain, PLATEAU_GAIN) * fabs(earlier);

	finding.step = tfev_integer(TFEV_LAST(*curve).step);
	finding.value = tfev_float((float)turned(options, later));
	finding.limit = tfev_float((float)turned(options, limit));
	if (later < limit)
		return tfev_verdict_pass(verdict, finding, err);
	return tfev_verdict_fail(
		verdict, finding, err,
		"the mean of the last %zu point%s is %s, not %s %s; that of the %zu before was %s", size,
		tfev_plural(size), tfev_show(finding.value).text, options->worse == TFEV_WORSE_LOWER ? ">" : "<",
		tfev_show(finding.limit).text, size, tfev_show(tfev_float((float)turned(options, earlier))).text);
}
