#include "chart/labels.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/utf8.h"

struct tfev_shown tfev_show_briefly(double value)
{
	struct tfev_shown shown = tfev_show(tfev_double(value));

	if (isfinite(value))
		(void)snprintf(shown.text, sizeof shown.text,
		               value == floor(value) && fabs(value) < 1e10 ? "%.0f" : "%.5g", value);
	return shown;
}

struct tfev_shown tfev_show_place(const struct tfev_chart *chart, double x)
{
	struct tfev_shown shown;

	if (chart->x_axis == TFEV_X_TIME)
		return tfev_show_time(x);
	if (chart->x_axis == TFEV_X_RELATIVE)
		return tfev_show_duration(x);
	if (chart->x_axis == TFEV_X_TAG)
		return tfev_show_briefly(x);
	(void)snprintf(shown.text, sizeof shown.text, chart->kind == TFEV_PR_CURVE ? "recall %.3g" : "step %.0f",
	               x);
	return shown;
}

struct tfev_str tfev_chart_x_label(const struct tfev_chart *chart)
{
	if (chart->kind == TFEV_PR_CURVE)
		return TFEV_STR("recall");
	if (chart->x_axis == TFEV_X_TAG)
		return tfev_str(chart->x_tag);
	if (chart->x_axis == TFEV_X_RELATIVE)
		return TFEV_STR("time since the first point");
	return chart->x_axis == TFEV_X_TIME ? TFEV_STR("local time") : TFEV_STR("step");
}

static const char *plus_or_minus(unsigned wording)
{
	return wording & TFEV_WORDING_UNICODE ? "±" : "+/-";
}

void tfev_chart_describe(const struct tfev_chart *chart, bool as_bars, unsigned wording, struct tfev_buf *out)
{
	size_t start = out->size;

	if (chart->kind == TFEV_HISTOGRAM)
		tfev_buf_text(out, as_bars ? "latest histogram" : "min, 16%, median, 84%, max");
	if (chart->band == TFEV_BAND_MINMAX)
		tfev_buf_text(out, "mean and range");
	else if (chart->band)
		tfev_buf_printf(out, "mean %s %s", plus_or_minus(wording),
		                chart->band == TFEV_BAND_CI95 ? "95% CI" : tfev_band_names[chart->band - 1]);
	if (chart->is_log)
		tfev_buf_text(out, out->size > start ? ", log scale" : "log scale");
	if (chart->smoothing > 0)
		tfev_buf_printf(out, "%ssmoothed %s", out->size > start ? ", " : "",
		                tfev_show(tfev_double(chart->smoothing)).text);

	if (chart->x_axis == TFEV_X_TAG && !as_bars && !(wording & TFEV_WORDING_BRIEF)) {
		tfev_buf_text(out, out->size > start ? ", by " : "by ");
		tfev_escape_terminal(out, tfev_str(chart->x_tag));
	}

	/* The ticks may give only the time of day. */
	if (chart->x_axis == TFEV_X_TIME && !as_bars && chart->x.low < chart->x.high)
		tfev_buf_printf(out, "%sfrom %s", out->size > start ? ", " : "", tfev_show_time(chart->x.low).text);
}

static void add_last_value(const struct tfev_chart *chart, const struct tfev_trace *trace,
                           struct tfev_buf *out)
{
	if (trace->last.type == TFEV_NO_NUMBER) {
		tfev_buf_text(out, "empty");
		return;
	}
	tfev_buf_text(out, chart->kind == TFEV_HISTOGRAM ? "median " : chart->kind == TFEV_PR_CURVE ? "AP " : "");
	tfev_buf_text(out, tfev_show_briefly(tfev_number_real(trace->last)).text);
}

/* The spread gets two digits, and the mean as many decimals, as in 0.898 ± 0.012. */
static void add_last_mean(const struct tfev_chart *chart, const struct tfev_trace *trace, unsigned wording,
                          struct tfev_buf *out)
{
	struct tfev_bounds band = trace->last_band;
	double mean = tfev_number_real(trace->last);
	double spread = band.high / 2 - band.low / 2;
	struct tfev_shown shown = tfev_show_briefly(mean);

	if (trace->last_run_count < 2 || !isfinite(mean)) {
		tfev_buf_text(out, shown.text);
	} else if (chart->band == TFEV_BAND_MINMAX) {
		tfev_buf_printf(out, "%s (%s to %s)", shown.text, tfev_show_briefly(band.low).text,
		                tfev_show_briefly(band.high).text);
	} else if (spread >= 1e-5 && spread < 1e5 && fabs(mean) < 1e6) {
		int decimals = TFEV_MAX(1 - (int)floor(log10(spread)), 0);

		tfev_buf_printf(out, "%.*f %s %.*f", decimals, mean, plus_or_minus(wording), decimals, spread);
	} else {
		tfev_buf_printf(out, "%s %s %.2g", shown.text, plus_or_minus(wording), spread);
	}
}

/* Says so if the mean lacks some of the group's runs, at its end or before. */
static void add_run_counts(const struct tfev_trace *trace, struct tfev_buf *out)
{
	tfev_buf_printf(out, ", n=%zu", trace->last_run_count);
	if (trace->last_run_count < trace->owner->run_count)
		tfev_buf_printf(out, " of %zu", trace->owner->run_count);
	if (trace->fewest_runs < trace->last_run_count)
		tfev_buf_printf(out, ", earlier as few as %zu", trace->fewest_runs);
}

/* Whoever gave --ylim expects lines to be cut, and needs to be told only of one that does not show at all. */
static void add_what_is_cut_off(const struct tfev_chart *chart, const struct tfev_trace *trace,
                                struct tfev_buf *out)
{
	bool is_above = trace->y.high > chart->y.high;
	bool is_below = trace->y.low < chart->y.low;
	bool shows = trace->y.low <= chart->y.high && trace->y.high >= chart->y.low;
	double last = tfev_number_real(trace->last);
	double farthest = is_above ? trace->y.high : trace->y.low;

	if ((!is_above && !is_below) || (chart->y_ends.given && shows))
		return;
	tfev_buf_text(out, ", off the chart");

	/* The last value may say as much already. */
	if (!(is_above ? last >= farthest : last <= farthest) || !isfinite(last))
		tfev_buf_printf(out, " %s to %s", is_above ? "up" : "down", tfev_show_briefly(farthest).text);
}

void tfev_trace_describe(const struct tfev_chart *chart, const struct tfev_trace *trace, unsigned wording,
                         struct tfev_buf *out)
{
	bool is_group = trace->level_count == TFEV_GROUP_LEVELS && trace->last.type != TFEV_NO_NUMBER;

	if (is_group)
		add_last_mean(chart, trace, wording, out);
	else
		add_last_value(chart, trace, out);
	if (!(wording & TFEV_WORDING_BRIEF) || chart->kind != TFEV_SCALAR || trace->last_x != chart->x.high)
		tfev_buf_printf(out, " at step %" PRId64, trace->last_step);
	if (is_group)
		add_run_counts(trace, out);
	if (trace->nonfinite)
		tfev_buf_printf(out, ", %" PRIu64 " NaN or inf", trace->nonfinite);
	if (trace->not_positive)
		tfev_buf_printf(out, ", %" PRIu64 " not above 0", trace->not_positive);
	add_what_is_cut_off(chart, trace, out);
}

/* Takes over `safe`, which is fit for a terminal. */
static size_t add_fitted(struct tfev_buf *out, struct tfev_buf *safe, size_t width, bool unicode)
{
	width = tfev_utf8_add_fitted(out, tfev_buf_str(safe), width, unicode ? "…" : "~");
	out->failed |= safe->failed;
	tfev_buf_free(safe);
	return width;
}

size_t tfev_add_name(struct tfev_buf *out, struct tfev_str name, size_t width, bool unicode)
{
	struct tfev_buf safe = {0};

	tfev_escape_terminal(&safe, name);
	return add_fitted(out, &safe, width, unicode);
}

size_t tfev_add_trace_name(struct tfev_buf *out, const struct tfev_chart *chart,
                           const struct tfev_trace *trace, size_t width, bool unicode)
{
	struct tfev_buf safe = {0};
	bool names_tag = chart->tag_count > 1;

	if (chart->owner_count > 1 || (!names_tag && !tfev_str_is(trace->owner->name, ".")))
		tfev_escape_terminal(&safe, trace->owner->label);
	if (names_tag) {
		tfev_buf_text(&safe, safe.size ? " " : "");
		tfev_escape_terminal(&safe, tfev_shared_words_drop(&chart->shared_by_tags, trace->tag));
	}
	return add_fitted(out, &safe, width, unicode);
}
