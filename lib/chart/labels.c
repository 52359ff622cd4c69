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
	(void)snprintf(shown.text, sizeof shown.text, "step %.0f", x);
	return shown;
}

void tfev_chart_describe(const struct tfev_chart *chart, bool as_bars, struct tfev_buf *out)
{
	size_t start = out->size;

	if (chart->kind == TFEV_HISTOGRAM)
		tfev_buf_text(out, as_bars ? "latest histogram" : "min, 16%, median, 84%, max");
	if (chart->is_log)
		tfev_buf_text(out, "log scale");
	if (chart->smoothing > 0)
		tfev_buf_printf(out, "%ssmoothed %s", out->size > start ? ", " : "",
		                tfev_show(tfev_double(chart->smoothing)).text);

	if (chart->x_axis == TFEV_X_TAG && !as_bars) {
		tfev_buf_text(out, out->size > start ? ", by " : "by ");
		tfev_escape_terminal(out, tfev_str(chart->x_tag));
	}

	/* The ticks may give only the time of day. */
	if (chart->x_axis == TFEV_X_TIME && !as_bars && chart->x.low < chart->x.high)
		tfev_buf_printf(out, "%sfrom %s", out->size > start ? ", " : "", tfev_show_time(chart->x.low).text);
}

void tfev_trace_describe(const struct tfev_chart *chart, const struct tfev_trace *trace, struct tfev_buf *out)
{
	if (trace->last.type == TFEV_NO_NUMBER)
		tfev_buf_text(out, "empty");
	else
		tfev_buf_printf(out, "%s%s", chart->kind == TFEV_HISTOGRAM ? "median " : "",
		                tfev_show_briefly(tfev_number_real(trace->last)).text);
	tfev_buf_printf(out, " at step %" PRId64, trace->last_step);
	if (trace->nonfinite)
		tfev_buf_printf(out, ", %" PRIu64 " NaN or inf", trace->nonfinite);
	if (trace->off_scale)
		tfev_buf_printf(out, ", %" PRIu64 " not above 0", trace->off_scale);
}

size_t tfev_add_name(struct tfev_buf *out, struct tfev_str name, size_t shared_prefix, size_t width,
                     bool unicode)
{
	const char *ellipsis = unicode ? "…" : "~";
	struct tfev_buf safe = {0};

	tfev_buf_text(&safe, shared_prefix ? ellipsis : "");
	tfev_escape_terminal(&safe, tfev_str_skip(name, shared_prefix));
	width = tfev_utf8_add_fitted(out, tfev_buf_str(&safe), width, ellipsis);
	out->failed |= safe.failed;
	tfev_buf_free(&safe);
	return width;
}
