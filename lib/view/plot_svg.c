/* The charts of plot as one picture. It is always black on white, as paper is. */
#include "chart/svg.h"
#include "view/plot_parts.h"
#include "view/save.h"

/* A size too small to be meant as pixels is one in characters, as for the terminal. */
#define FEWEST_PIXELS_ACROSS 240
#define FEWEST_PIXELS_DOWN 160
#define CHARACTER_WIDTH 8
#define CHARACTER_HEIGHT 16

#define GAP 16 /* Pixels between rows of charts. */

size_t tfev_plot_pixels_across(const struct tfev_plot_options *options)
{
	if (options->width == 0)
		return TFEV_SVG_WIDTH;
	return options->width < FEWEST_PIXELS_ACROSS ? options->width * CHARACTER_WIDTH : options->width;
}

static size_t pixels_down(const struct tfev_plot_options *options)
{
	if (options->height == 0 || options->height >= FEWEST_PIXELS_DOWN)
		return options->height;
	return FEWEST_PIXELS_DOWN + options->height * CHARACTER_HEIGHT;
}

/* Adds the charts in rows of `across`, from `top` down, and returns where they end. */
static size_t add_charts(struct tfev_buf *body, const struct tfev_plot_options *options,
                         const struct tfev_chart_set *set, size_t across, size_t top)
{
	struct tfev_svg_style style = {.width = tfev_plot_pixels_across(options),
	                               .height = pixels_down(options),
	                               .title = set->charts.count == 1 ? options->title : NULL,
	                               .spots = tfev_svg_spots(set)};
	size_t bottom = top;

	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = tfev_chart_at(set, i);

		if (i > 0 && i % across == 0)
			top = bottom + GAP;
		tfev_buf_printf(body, "<g transform=\"translate(%zu %zu)\">\n", i % across * style.width, top);

		size_t height = tfev_svg_draw(chart, tfev_plot_shows_bars(options, chart), &style, body);

		tfev_buf_text(body, "</g>\n");
		bottom = TFEV_MAX(bottom, top + height);
	}
	return bottom;
}

enum tfev_status tfev_plot_save_svg(const struct tfev_plot_options *options, const struct tfev_chart_set *set,
                                    struct tfev_sink *out, struct tfev_error *err)
{
	size_t count = set->charts.count;
	size_t across = count <= 4 ? TFEV_MIN(count, 2) : 3;
	size_t width = across * tfev_plot_pixels_across(options);
	bool has_heading = count > 1 && options->title && *options->title;
	struct tfev_buf body = {0};
	struct tfev_buf svg = {0};

	if (has_heading)
		tfev_svg_add_heading(&body, options->title, width);

	size_t height = add_charts(&body, options, set, across, has_heading ? TFEV_SVG_HEADING_HEIGHT : 0);

	tfev_buf_printf(
		&svg,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" viewBox=\"0 0 %zu %zu\">\n"
		"<style>\n%s",
		width, height, width, height, tfev_svg_css);
	tfev_svg_add_theme(&svg, &tfev_svg_light);
	tfev_buf_printf(&svg, "</style>\n<rect class=\"page\" width=\"%zu\" height=\"%zu\"/>\n", width, height);
	tfev_buf_join(&svg, &body);
	tfev_buf_text(&svg, "</svg>\n");

	enum tfev_status status = tfev_save_document(options->path, &svg, out, err);

	tfev_buf_free(&body);
	tfev_buf_free(&svg);
	return status;
}
