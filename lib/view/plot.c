#include "view/plot.h"

#include "chart/screen.h"
#include "chart/svg.h"
#include "view/save.h"

#define USUAL_WIDTH 80
#define NARROWEST 32
#define WIDEST 1000
#define USUAL_HEIGHT 13 /* Its 12 steps from row to row divide evenly among most numbers of ticks. */
#define SHARED_HEIGHT 9
#define LOWEST 3
#define TALLEST 25    /* Unless more is asked for. */
#define ROWS_AROUND 5 /* The command, a title, an axis, its labels, and the next prompt. */
#define MOST_BINS 600000
#define SVG_GAP 16

static bool shows_bars(const struct tfev_plot_options *options, const struct tfev_chart *chart)
{
	return chart->kind == TFEV_HISTOGRAM && (options->bars || chart->x.low == chart->x.high);
}

static size_t longest_legend(const struct tfev_chart_set *set)
{
	size_t lines = 0;

	for (size_t i = 0; i < set->charts.count; i++)
		lines = TFEV_MAX(lines, ((const struct tfev_chart *)set->charts.items[i].value)->traces.count);
	return TFEV_MIN(lines, TFEV_SCREEN_LISTED + 1);
}

/* The charts share the window, as long as each can still be read. */
static size_t height_for(const struct tfev_plot_options *options, const struct tfev_sink *out,
                         const struct tfev_chart_set *set)
{
	size_t around = ROWS_AROUND + longest_legend(set);
	size_t alone = out->rows - TFEV_MIN(out->rows, around);
	size_t shared = out->rows / set->charts.count;

	if (options->height || out->rows == 0)
		return options->height ? options->height : USUAL_HEIGHT;
	shared -= TFEV_MIN(shared, around);
	return TFEV_MAX(TFEV_MIN(TFEV_MAX(shared, SHARED_HEIGHT), TFEV_MIN(alone, TALLEST)), LOWEST);
}

static enum tfev_status print_charts(const struct tfev_plot_options *options,
                                     const struct tfev_chart_set *set, const struct tfev_screen_style *style,
                                     struct tfev_sink *out, struct tfev_error *err)
{
	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;

		tfev_buf_text(&out->buf, i ? "\n" : "");
		TFEV_TRY(tfev_screen_draw(chart, shows_bars(options, chart), style, &out->buf, err));
		TFEV_TRY(tfev_sink_drain(out, err));
	}
	return TFEV_OK;
}

static enum tfev_status save_svg(const struct tfev_plot_options *options, const struct tfev_chart_set *set,
                                 struct tfev_sink *out, struct tfev_error *err)
{
	size_t count = set->charts.count;
	size_t across = count <= 4 ? TFEV_MIN(count, 2) : 3;
	size_t spots = tfev_svg_spots(&set->charts);
	size_t height = 0;
	struct tfev_buf svg = {0};

	for (size_t i = 0; i < count; i++)
		height = TFEV_MAX(height, tfev_svg_height(set->charts.items[i].value) + SVG_GAP);

	size_t total_height = height * ((count + across - 1) / across);

	tfev_buf_printf(
		&svg,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" viewBox=\"0 0 %zu %zu\">\n"
		"<style>\n%s</style>\n<rect width=\"100%%\" height=\"100%%\" style=\"fill:var(--page)\"/>\n",
		across * TFEV_SVG_WIDTH, total_height, across * TFEV_SVG_WIDTH, total_height, tfev_svg_css);
	for (size_t i = 0; i < count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;

		tfev_buf_printf(&svg, "<g transform=\"translate(%zu %zu)\">\n", i % across * TFEV_SVG_WIDTH,
		                i / across * height + SVG_GAP / 2);
		tfev_svg_draw(chart, shows_bars(options, chart), spots, &svg);
		tfev_buf_text(&svg, "</g>\n");
	}
	tfev_buf_text(&svg, "</svg>\n");

	enum tfev_status status = tfev_save_document(options->path, &svg, out, err);

	tfev_buf_free(&svg);
	return status;
}

static enum tfev_status check_options(const struct tfev_plot_options *options, struct tfev_error *err)
{
	struct tfev_str path = tfev_str(options->path);

	if ((options->width && (options->width < NARROWEST || options->width > WIDEST)) ||
	    (options->height && (options->height < LOWEST || options->height > WIDEST)))
		return tfev_fail(err, TFEV_USAGE, "--width is from %d and --height from %d, both up to %d", NARROWEST,
		                 LOWEST, WIDEST);
	if (options->path && !tfev_is_dash(options->path) &&
	    !(path.size >= 4 && tfev_str_is_caseless(tfev_str_skip(path, path.size - 4), ".svg")))
		return tfev_fail(err, TFEV_USAGE, "%s: plot writes SVG, so the name must end in .svg", options->path);
	return options->path ? tfev_check_document_path(options->path, err) : TFEV_OK;
}

static enum tfev_status plot(const struct tfev_plot_options *options, struct tfev_log *log,
                             struct tfev_chart_set *set, struct tfev_sink *out, struct tfev_env *env,
                             struct tfev_error *err)
{
	size_t width = options->width ? options->width : out->columns ? out->columns : USUAL_WIDTH;
	struct tfev_screen_style style = {.width = TFEV_MIN(TFEV_MAX(width, NARROWEST), WIDEST),
	                                  .unicode = out->unicode && !options->ascii,
	                                  .color = out->color};

	TFEV_TRY(check_options(options, err));
	if (set->kinds == 0)
		return tfev_fail(err, TFEV_USAGE,
		                 "plot draws scalars and histograms; `tfev report` also shows images and text");
	set->columns = options->path ? TFEV_SVG_COLUMNS : tfev_screen_columns(&style);
	TFEV_TRY(tfev_log_open(log, &options->query, TFEV_LOG_REREAD, env, err));
	TFEV_TRY(tfev_chart_set_fill(set, log, &options->query, env, err));
	if (set->charts.count == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "there is no scalar or histogram to plot; `tfev inspect` lists the tags");

	style.height = height_for(options, out, set);
	return options->path ? save_svg(options, set, out, err) : print_charts(options, set, &style, out, err);
}

enum tfev_status tfev_plot(const struct tfev_plot_options *options, struct tfev_sink *out,
                           struct tfev_env *env, struct tfev_error *err)
{
	unsigned drawable = TFEV_KIND(TFEV_SCALAR) | TFEV_KIND(TFEV_HISTOGRAM);
	struct tfev_chart_set set = {.options = &options->chart,
	                             .kinds = tfev_query_kinds_among(&options->query, drawable),
	                             .most_bins = MOST_BINS};
	struct tfev_log log = {0};
	enum tfev_status status = plot(options, &log, &set, out, env, err);

	tfev_chart_set_free(&set);
	tfev_log_free(&log);
	return status;
}
