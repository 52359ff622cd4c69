#include "chart/svg.h"

#include "base/escape.h"
#include "chart/labels.h"
#include "chart/svg_parts.h"

/* In pixels. */
#define Y_LABEL 18    /* For the label of the vertical axis. */
#define USUAL_LEFT 62 /* For Y_LABEL and the ticks' labels. Few need more, so most charts line up. */
#define RIGHT_MARGIN 14
#define INSET 6        /* Keeps the first and the last point off the frame. */
#define BELOW_FRAME 54 /* From the frame to the first line of the legend. */
#define BELOW_LEGEND (-6)
#define LOWEST_FRAME 60
#define BOLD_LETTER 9

#define BARS 40

size_t tfev_svg_columns(size_t width)
{
	return width - USUAL_LEFT - RIGHT_MARGIN;
}

double tfev_svg_x(const struct tfev_drawing *drawing, double share)
{
	return drawing->left + INSET + share * (drawing->right - drawing->left - 2 * INSET);
}

double tfev_svg_y(const struct tfev_drawing *drawing, double share)
{
	return drawing->bottom - share * (drawing->bottom - drawing->top);
}

struct tfev_vertex tfev_svg_place(const struct tfev_drawing *drawing, struct tfev_vertex vertex)
{
	return (struct tfev_vertex){tfev_svg_x(drawing, tfev_axis_share(&drawing->x, vertex.x)),
	                            tfev_svg_y(drawing, tfev_axis_share(&drawing->y, vertex.y))};
}

static char *print_coordinate(char *out, double pixels)
{
	int64_t tenths = (int64_t)(10 * fabs(pixels) + 0.5);

	if (pixels < 0)
		*out++ = '-';
	out = tfev_print_integer(out, tenths / 10);
	if (tenths % 10) {
		*out++ = '.';
		*out++ = (char)('0' + tenths % 10);
	}
	return out;
}

void tfev_svg_add_pixel(struct tfev_buf *out, struct tfev_vertex pixel)
{
	char text[2 * TFEV_NUMBER_ROOM];
	char *end = print_coordinate(text, pixel.x);

	*end++ = ' ';
	tfev_buf_add(out, tfev_str_between(text, print_coordinate(end, pixel.y)));
}

/* Takes over `shown`. */
static void add_escaped(struct tfev_buf *out, struct tfev_buf *shown)
{
	tfev_escape_xml(out, tfev_buf_str(shown));
	out->failed |= shown->failed;
	tfev_buf_free(shown);
}

void tfev_svg_add_name(struct tfev_buf *out, struct tfev_str name, size_t letters)
{
	struct tfev_buf shown = {0};

	(void)tfev_add_name(&shown, name, letters, true);
	add_escaped(out, &shown);
}

size_t tfev_svg_add_trace_name(struct tfev_buf *out, const struct tfev_chart *chart,
                               const struct tfev_trace *trace, size_t letters)
{
	struct tfev_buf shown = {0};
	size_t width = tfev_add_trace_name(&shown, chart, trace, letters, true);

	tfev_buf_text(out, width ? "<tspan class=\"run\">" : "");
	add_escaped(out, &shown);
	tfev_buf_text(out, width ? "</tspan> " : "");
	return width + (width > 0);
}

void tfev_svg_add_heading(struct tfev_buf *out, const char *title, size_t width)
{
	tfev_buf_printf(out, "<text class=\"heading\" x=\"%zu\" y=\"%d\">", width / 2,
	                TFEV_SVG_HEADING_HEIGHT - 6);
	tfev_svg_add_name(out, tfev_str(title), width / BOLD_LETTER);
	tfev_buf_text(out, "</text>\n");
}

/* Returns the top of the frame. Charts that have their tag as the title all start at one height. */
static int draw_title(const struct tfev_drawing *drawing, const char *title, bool as_bars)
{
	struct tfev_buf *out = drawing->out;
	struct tfev_buf description = {0};
	size_t room = (size_t)(drawing->width - 2 * TFEV_SVG_EDGE);
	int y = title && !*title ? 3 : 19;

	tfev_buf_printf(out, "<text class=\"tag\" x=\"%d\" y=\"%d\"><title>", TFEV_SVG_EDGE, y);
	tfev_escape_xml(out, drawing->chart->tag);
	tfev_buf_text(out, "</title>");
	tfev_svg_add_name(out, title ? tfev_str(title) : drawing->chart->tag, room / BOLD_LETTER);
	tfev_buf_text(out, "</text>");

	tfev_chart_describe(drawing->chart, as_bars, TFEV_WORDING_UNICODE | TFEV_WORDING_BRIEF, &description);
	y += description.size || !title ? 16 : 0;
	tfev_buf_printf(out, "<text class=\"description\" x=\"%d\" y=\"%d\">", TFEV_SVG_EDGE, y);
	tfev_svg_add_name(out, tfev_buf_str(&description), room / (TFEV_SVG_LETTER - 1));
	tfev_buf_text(out, "</text>\n");
	out->failed |= description.failed;
	tfev_buf_free(&description);
	return y + 13;
}

/* Labels are mostly digits, which are wider than letters. */
static int width_of_label(const struct tfev_tick *tick)
{
	return (int)strlen(tick->label.text) * (TFEV_SVG_LETTER + 1) - 2;
}

static int left_of_frame(const struct tfev_axis *vertical)
{
	int left = USUAL_LEFT;

	for (size_t i = 0; i < vertical->tick_count; i++)
		left = TFEV_MAX(left, width_of_label(&vertical->ticks[i]) + Y_LABEL + 12);
	return left;
}

static void draw_grid(const struct tfev_drawing *drawing)
{
	struct tfev_buf *out = drawing->out;

	tfev_buf_printf(out, "<path class=\"grid\" d=\"M%d %dH%d", drawing->left, drawing->bottom,
	                drawing->right);
	for (size_t i = 0; i < drawing->y.tick_count; i++)
		tfev_buf_printf(out, "M%d %.1fH%d", drawing->left, tfev_svg_y(drawing, drawing->y.ticks[i].share),
		                drawing->right);
	for (size_t i = 0; i < drawing->x.tick_count; i++)
		tfev_buf_printf(out, "M%.1f %dV%d", tfev_svg_x(drawing, drawing->x.ticks[i].share), drawing->top,
		                drawing->bottom + 4);
	tfev_buf_printf(out, "\"/>\n<path class=\"frame\" d=\"M%d %dV%dH%d\"/>\n", drawing->left, drawing->top,
	                drawing->bottom, drawing->right);
}

static void draw_tick_labels(const struct tfev_drawing *drawing)
{
	double taken = 0;

	for (size_t i = 0; i < drawing->y.tick_count; i++)
		tfev_buf_printf(drawing->out, "<text class=\"y\" x=\"%d\" y=\"%.0f\">%s</text>", drawing->left - 5,
		                tfev_svg_y(drawing, drawing->y.ticks[i].share) + 4, drawing->y.ticks[i].label.text);
	for (size_t i = 0; i < drawing->x.tick_count; i++) {
		const struct tfev_tick *tick = &drawing->x.ticks[i];
		double half = width_of_label(tick) / 2.0;
		double middle = fmax(fmin(tfev_svg_x(drawing, tick->share), drawing->width - half), half);

		if (middle - half < taken)
			continue;
		tfev_buf_printf(drawing->out, "<text class=\"x\" x=\"%.0f\" y=\"%d\">%s</text>", middle,
		                drawing->bottom + 17, tick->label.text);
		taken = middle + half + 4;
	}
}

static void draw_axis_labels(const struct tfev_drawing *drawing, struct tfev_str across, struct tfev_str up)
{
	struct tfev_buf *out = drawing->out;
	int middle = (drawing->top + drawing->bottom) / 2;

	tfev_buf_printf(out, "\n<text class=\"axis-label\" x=\"%d\" y=\"%d\">",
	                (drawing->left + drawing->right) / 2, drawing->bottom + 34);
	tfev_svg_add_name(out, across, (size_t)(drawing->width - USUAL_LEFT) / TFEV_SVG_LETTER);
	tfev_buf_printf(out, "</text><text class=\"axis-label\" transform=\"translate(%d %d) rotate(-90)\">",
	                Y_LABEL, middle);
	tfev_svg_add_name(out, up, (size_t)(drawing->bottom - drawing->top + 20) / TFEV_SVG_LETTER);
	tfev_buf_text(out, "</text>\n");
}

static void draw_bars(const struct tfev_drawing *drawing, const struct tfev_bars *bars)
{
	double left = tfev_svg_x(drawing, 0);
	double width = (tfev_svg_x(drawing, 1) - left) / (double)bars->count;

	tfev_svg_start_path(drawing->out, "bar", drawing->chart->traces.items[0]);
	for (size_t i = 0; i < bars->count; i++) {
		double top = tfev_svg_y(drawing, tfev_axis_share(&drawing->y, bars->heights[i]));

		if (bars->heights[i] > 0)
			tfev_buf_printf(drawing->out, "M%.1f %dV%.1fh%.1fV%dz", left + width * (double)i + 0.5,
			                drawing->bottom, fmin(top, drawing->bottom - 1), width - 1, drawing->bottom);
	}
	tfev_buf_text(drawing->out, "\"/>\n");
}

/* The frame gets the height that the title and the legend leave, and as many ticks as suit its size. */
static void lay_out(struct tfev_drawing *drawing, const struct tfev_bars *bars, int height, int legend_height)
{
	const struct tfev_chart *chart = drawing->chart;
	int frame = height ? height - drawing->top - BELOW_FRAME - legend_height - BELOW_LEGEND
	                   : drawing->width * 19 / 42;
	size_t across = (size_t)drawing->width / (chart->x_axis == TFEV_X_TIME ? 105 : 60);
	size_t up = (size_t)TFEV_MAX(frame, LOWEST_FRAME) / 30;

	drawing->x = bars ? tfev_axis_exact(TFEV_AXIS_LINEAR, bars->bounds, across - 1)
	                  : tfev_axis_horizontal(chart, across, (double)INSET / drawing->width);
	drawing->y = bars ? tfev_bars_axis(bars, up) : tfev_axis_vertical(chart, up);
	drawing->bottom = drawing->top + TFEV_MAX(frame, LOWEST_FRAME);
	drawing->right = drawing->width - RIGHT_MARGIN;
	drawing->left = TFEV_MIN(left_of_frame(&drawing->y), drawing->right - LOWEST_FRAME);
}

size_t tfev_svg_draw(const struct tfev_chart *chart, bool as_bars, const struct tfev_svg_style *style,
                     struct tfev_buf *out)
{
	struct tfev_drawing drawing = {.chart = chart, .width = (int)style->width, .out = out};
	struct tfev_bars bars = tfev_bars_make(&chart->latest, BARS);
	struct tfev_buf legend = {0};
	int legend_height = tfev_svg_add_legend(chart, drawing.width, &legend);

	drawing.top = draw_title(&drawing, style->title, as_bars);
	lay_out(&drawing, as_bars ? &bars : NULL, (int)style->height, legend_height);
	draw_grid(&drawing);
	draw_tick_labels(&drawing);
	if (as_bars) {
		draw_axis_labels(&drawing, TFEV_STR("value"), TFEV_STR("count"));
		draw_bars(&drawing, &bars);
	} else {
		draw_axis_labels(&drawing, tfev_chart_x_label(chart), chart->y_label);
		tfev_svg_draw_traces(&drawing);
		tfev_svg_draw_limits(&drawing);
	}

	tfev_buf_printf(out, "<g class=\"keys\" transform=\"translate(0 %d)\">\n", drawing.bottom + BELOW_FRAME);
	tfev_buf_join(out, &legend);
	tfev_buf_text(out, "</g>\n");
	tfev_buf_free(&legend);

	/* Last, so that tips cover the rest, and the mouse still reaches the failures. */
	if (!as_bars) {
		tfev_svg_add_tips(&drawing, style->spots);
		tfev_svg_draw_failures(&drawing);
	} else if (2 * style->spots >= bars.count) {
		tfev_svg_add_bar_tips(&drawing, &bars);
	}
	return (size_t)drawing.bottom + (size_t)(BELOW_FRAME + legend_height + BELOW_LEGEND);
}
