#include "view/plot.h"

#include "chart/screen.h"
#include "chart/svg.h"
#include "view/compare.h"
#include "view/norm_log.h"
#include "view/plot_parts.h"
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
#define MOST_PIXELS 4000
#define USUAL_TENSORS 8

static size_t most_lines(const struct tfev_chart_set *set)
{
	size_t lines = 0;

	for (size_t i = 0; i < set->charts.count; i++)
		lines = TFEV_MAX(lines, tfev_chart_at(set, i)->traces.count);
	return lines;
}

/* The charts share the window, as long as each can still be read. */
static size_t height_for(const struct tfev_plot_options *options, const struct tfev_sink *out,
                         const struct tfev_chart_set *set)
{
	size_t around =
		ROWS_AROUND + TFEV_MIN(most_lines(set), TFEV_SCREEN_LISTED + 1) + (options->title != NULL);
	size_t alone = out->rows - TFEV_MIN(out->rows, around);
	size_t shared = out->rows / set->charts.count;
	size_t lowest = most_lines(set) > SHARED_HEIGHT ? SHARED_HEIGHT : LOWEST; /* A long legend may scroll. */

	if (options->height || out->rows == 0)
		return options->height ? options->height : USUAL_HEIGHT;
	shared -= TFEV_MIN(shared, around);
	return TFEV_MAX(TFEV_MIN(TFEV_MAX(shared, SHARED_HEIGHT), TFEV_MIN(alone, TALLEST)), lowest);
}

/* The height is left to be chosen. */
static struct tfev_screen_style style_for(const struct tfev_plot_options *options,
                                          const struct tfev_sink *out)
{
	size_t width = options->width ? options->width : out->columns ? out->columns : USUAL_WIDTH;

	return (struct tfev_screen_style){.width = TFEV_MIN(TFEV_MAX(width, NARROWEST), WIDEST),
	                                  .unicode = out->unicode && !options->ascii,
	                                  .color = out->color};
}

static enum tfev_status print_charts(const struct tfev_plot_options *options,
                                     const struct tfev_chart_set *set, struct tfev_sink *out,
                                     struct tfev_error *err)
{
	struct tfev_screen_style style = style_for(options, out);

	style.height = height_for(options, out, set);
	if (options->title && *options->title)
		tfev_screen_add_heading(options->title, &style, &out->buf);
	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = tfev_chart_at(set, i);

		tfev_buf_text(&out->buf, i ? "\n" : "");
		TFEV_TRY(tfev_screen_draw(chart, tfev_plot_shows_bars(options, chart), &style, &out->buf, err));
		TFEV_TRY(tfev_sink_drain(out, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_plot_show(const struct tfev_plot_options *options, const struct tfev_chart_set *set,
                                struct tfev_sink *out, struct tfev_env *env, struct tfev_error *err)
{
	size_t listed = options->path ? TFEV_LOOKS : TFEV_SCREEN_LISTED;

	TFEV_TRY(options->path ? tfev_plot_save_svg(options, set, out, err)
	                       : print_charts(options, set, out, err));
	if (most_lines(set) > listed)
		tfev_note(env,
		          "a chart tells %zu lines apart, and draws the rest in grey; choose with --run, --where or "
		          "--top, or group with --by",
		          listed);
	return TFEV_OK;
}

static unsigned kinds_to_draw(const struct tfev_plot_options *options)
{
	return tfev_query_kinds_among(&options->query, TFEV_KIND(TFEV_SCALAR) | TFEV_KIND(TFEV_HISTOGRAM));
}

static enum tfev_status check_path(const char *path, struct tfev_error *err)
{
	struct tfev_str name = tfev_str(path);

	if (tfev_is_dash(path) ||
	    (name.size >= 4 && tfev_str_is_caseless(tfev_str_skip(name, name.size - 4), ".svg")))
		return tfev_check_document_path(path, err);
	tfev_error_set(err, "%s: plot writes SVG, so the name must end in .svg", path);
	tfev_error_hint(err, "for PDF or PNG, pipe `-o -` into `rsvg-convert -f pdf` or `-f png`");
	return TFEV_USAGE;
}

enum tfev_status tfev_plot_check_options(const struct tfev_plot_options *options, struct tfev_error *err)
{
	size_t largest = options->path ? MOST_PIXELS : WIDEST;

	if ((options->width && (options->width < NARROWEST || options->width > largest)) ||
	    (options->height && (options->height < LOWEST || options->height > largest)))
		return tfev_fail(err, TFEV_USAGE, "--width is from %d and --height from %d, both up to %zu",
		                 NARROWEST, LOWEST, largest);
	if (options->path)
		TFEV_TRY(check_path(options->path, err));
	if ((options->sort || options->reverse) && !(options->sort && options->top))
		return tfev_fail(err, TFEV_USAGE, "to draw the best runs, give both --sort and --top");
	if (kinds_to_draw(options) == 0)
		return tfev_fail(err, TFEV_USAGE,
		                 "plot draws scalars and histograms; `tfev report` also shows other kinds");
	return tfev_chart_options_check(&options->chart, err);
}

/* Keeps the runs that compare would show. They are judged by all their tags, whichever are drawn. */
static enum tfev_status choose_runs(const struct tfev_plot_options *options, struct tfev_log *log,
                                    struct tfev_env *env, struct tfev_error *err)
{
	const char *cheapest_column = "0";
	struct tfev_compare_options ranking = {.query = options->query,
	                                       .expressions = {.items = &cheapest_column, .count = 1},
	                                       .conditions = options->conditions,
	                                       .sort = options->sort,
	                                       .reverse = options->reverse,
	                                       .top = options->top};
	struct tfev_map chosen = {0};
	size_t kept = 0;

	ranking.query.tags = ranking.query.excludes = (struct tfev_words){0};
	ranking.query.kinds = 0;

	enum tfev_status status = tfev_compare_list_runs(&ranking, log, &chosen, env, err);

	for (size_t i = 0; i < log->runs.count; i++)
		if (tfev_map_find(&chosen, log->runs.items[i].name))
			log->runs.items[kept++] = log->runs.items[i];
	log->runs.count = kept;
	tfev_map_free(&chosen);
	if (status == TFEV_OK && kept == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "no run is left to plot; `tfev compare` shows the runs' hparams and values");
	return status;
}

enum tfev_status tfev_plot_gather(const struct tfev_plot_options *options, struct tfev_log *log,
                                  const struct tfev_sink *out, struct tfev_chart_set *set,
                                  struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_screen_style style = style_for(options, out);

	*set =
		(struct tfev_chart_set){.options = &options->chart,
	                            .kinds = kinds_to_draw(options),
	                            .columns = options->path ? tfev_svg_columns(tfev_plot_pixels_across(options))
	                                                     : tfev_screen_columns(&style),
	                            .most_bins = MOST_BINS};
	if (options->conditions.count || options->top)
		TFEV_TRY(choose_runs(options, log, env, err));
	TFEV_TRY(tfev_chart_set_fill(set, log, &options->query, env, err));
	if (set->charts.count == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "there is no scalar or histogram to plot; `tfev inspect` lists the tags");
	return TFEV_OK;
}

static enum tfev_status plot(const struct tfev_plot_options *options, struct tfev_log *log,
                             struct tfev_chart_set *set, struct tfev_sink *out, struct tfev_env *env,
                             struct tfev_error *err)
{
	TFEV_TRY(tfev_log_open(log, &options->query, TFEV_LOG_REREAD, env, err));
	TFEV_TRY(tfev_plot_gather(options, log, out, set, env, err));
	return tfev_plot_show(options, set, out, env, err);
}

static enum tfev_status plot_log(const struct tfev_plot_options *options, struct tfev_sink *out,
                                 struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_chart_set set = {0};
	struct tfev_log log = {0};
	enum tfev_status status = plot(options, &log, &set, out, env, err);

	tfev_chart_set_free(&set);
	tfev_log_free(&log);
	return status;
}

/* Norms differ by orders of magnitude, even before one blows up. */
static enum tfev_status plot_checkpoints(const struct tfev_plot_options *options, struct tfev_sink *out,
                                         struct tfev_env *env, struct tfev_error *err)
{
	if (options->conditions.count || options->sort || tfev_query_groups(&options->query))
		return tfev_fail(
			err, TFEV_USAGE,
			"checkpoints are drawn as one run, so --where, --sort, --by and --group-by do not apply");

	struct tfev_norm_log norms = {0};
	struct tfev_plot_options of_norms = *options;
	enum tfev_status status =
		tfev_norm_log_make(&norms, &options->query, options->top ? options->top : USUAL_TENSORS, env, err);

	of_norms.query.logs = (struct tfev_words){.items = &norms.path, .count = 1};
	of_norms.query.tags = norms.globs;
	of_norms.query.excludes = (struct tfev_words){0};
	of_norms.top = 0;
	of_norms.chart.overlay = of_norms.chart.log = true;
	if (status == TFEV_OK)
		status = plot_log(&of_norms, out, env, err);
	tfev_norm_log_free(&norms);
	return status;
}

enum tfev_status tfev_plot(const struct tfev_plot_options *options, struct tfev_sink *out,
                           struct tfev_env *env, struct tfev_error *err)
{
	bool are_checkpoints;

	TFEV_TRY(tfev_plot_check_options(options, err));
	TFEV_TRY(tfev_are_checkpoints(&options->query.logs, &are_checkpoints, err));
	return (are_checkpoints ? plot_checkpoints : plot_log)(options, out, env, err);
}
