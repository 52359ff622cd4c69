#include "chart/svg.h"

#include "base/escape.h"
#include "chart/labels.h"
#include "chart/svg_parts.h"

#define EDGE 10       /* Pixels from the picture's edge to the title and the legend. */
#define USUAL_LEFT 50 /* Pixels for the labels at the left. Few need more, so most charts line up. */
#define INSET 6       /* Pixels that keep the first and the last point off the frame. */
#define LEGEND_TOP (TFEV_SVG_BOTTOM + 38)
#define LINE_LETTERS ((TFEV_SVG_WIDTH - 2 * EDGE) / TFEV_SVG_LETTER)
#define SHORTEST_NAME 10

/* Names are written in the colours of their runs, so each has a contrast of 4.5 or more with the page. */
const char tfev_svg_css[] =
	":root{color-scheme:light dark;--page:#fff;--ink:#1f2328;--faint:#59636e;--grid:#e3e6ea;--bad:#cf222e}\n"
	".c0{color:#0969da}.c1{color:#c75300}.c2{color:#1a7f37}.c3{color:#8250df}.c4{color:#bf3989}\n"
	".c5{color:#08818d}.c6{color:#7d5a1e}.c7{color:#57606a}.c8{color:#667d00}.c9{color:#28348a}\n"
	"@media(prefers-color-scheme:dark){\n"
	":root{--page:#0d1117;--ink:#e6edf3;--faint:#9aa4af;--grid:#2a313a;--bad:#ff7b72}\n"
	".c0{color:#58a6ff}.c1{color:#ffa657}.c2{color:#56d364}.c3{color:#bc8cff}.c4{color:#f778ba}\n"
	".c5{color:#39c5cf}.c6{color:#e8d44d}.c7{color:#b1bac4}.c8{color:#a5b85c}.c9{color:#c3cbff}}\n"
	"svg text{font:12px system-ui,sans-serif;fill:var(--faint)}\n"
	"svg .tag{font-size:13px;font-weight:600;fill:var(--ink)}\n"
	"svg .y{text-anchor:end}svg .x{text-anchor:middle}svg .run{fill:currentColor;font-weight:600}\n"
	"svg .grid{stroke:var(--grid);fill:none}svg .dot,svg .bar{fill:currentColor}\n"
	"svg .line{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round}\n"
	"svg .band{fill:currentColor;opacity:.22}svg .nan{fill:none;stroke:var(--bad);stroke-width:1.5}\n"
	"svg .spot>rect{fill:transparent}svg .tip{display:none;pointer-events:none}\n"
	"svg .spot:hover>rect{fill:var(--faint);opacity:.1}svg .spot:hover .tip{display:inline}\n"
	"svg .tip rect{fill:var(--page);stroke:var(--faint);opacity:.95}svg .tip text{fill:var(--ink)}\n"
	"svg .tip .dot{stroke:var(--page)}\n";

size_t tfev_svg_height(const struct tfev_chart *chart)
{
	return LEGEND_TOP + TFEV_SVG_LINE_HEIGHT * TFEV_MIN(chart->traces.count, TFEV_SVG_LISTED + 1) - 6;
}

double tfev_svg_x(const struct tfev_drawing *drawing, double share)
{
	return drawing->left + INSET + share * (TFEV_SVG_RIGHT - drawing->left - 2 * INSET);
}

double tfev_svg_y(double share)
{
	return TFEV_SVG_BOTTOM - share * (TFEV_SVG_BOTTOM - TFEV_SVG_TOP);
}

struct tfev_vertex tfev_svg_place(const struct tfev_drawing *drawing, struct tfev_vertex vertex)
{
	return (struct tfev_vertex){tfev_svg_x(drawing, tfev_axis_share(&drawing->x, vertex.x)),
	                            tfev_svg_y(tfev_axis_share(&drawing->y, vertex.y))};
}

static size_t add_name(struct tfev_buf *out, struct tfev_str name, size_t shared_prefix, size_t letters)
{
	struct tfev_buf shown = {0};
	size_t width = tfev_add_name(&shown, name, shared_prefix, letters, true);

	tfev_escape_xml(out, tfev_buf_str(&shown));
	out->failed |= shown.failed;
	tfev_buf_free(&shown);
	return width;
}

size_t tfev_svg_add_run(struct tfev_buf *out, const struct tfev_trace *trace, size_t letters)
{
	tfev_buf_printf(out, "<tspan class=\"run c%zu\">", trace->color % TFEV_SVG_COLORS);
	letters = add_name(out, trace->run, trace->shared_prefix, letters);
	tfev_buf_text(out, "</tspan> ");
	return letters + letters / 6 + 1;
}

static void draw_title(const struct tfev_drawing *drawing, bool as_bars)
{
	struct tfev_buf *out = drawing->out;

	tfev_buf_printf(out, "<text class=\"tag\" x=\"%d\" y=\"19\"><title>", EDGE);
	tfev_escape_xml(out, drawing->chart->tag);
	tfev_buf_text(out, "</title>");
	(void)add_name(out, drawing->chart->tag, 0, LINE_LETTERS * 4 / 5);
	tfev_buf_printf(out, "</text><text x=\"%d\" y=\"35\">", EDGE);
	tfev_chart_describe(drawing->chart, as_bars, out);
	tfev_buf_text(out, "</text>\n");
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
		left = TFEV_MAX(left, width_of_label(&vertical->ticks[i]) + 8);
	return left;
}

static void draw_grid(const struct tfev_drawing *drawing)
{
	struct tfev_buf *out = drawing->out;

	tfev_buf_printf(out, "<path class=\"grid\" d=\"M%d %dH%d", drawing->left, TFEV_SVG_BOTTOM,
	                TFEV_SVG_RIGHT);
	for (size_t i = 0; i < drawing->y.tick_count; i++)
		tfev_buf_printf(out, "M%d %.1fH%d", drawing->left, tfev_svg_y(drawing->y.ticks[i].share),
		                TFEV_SVG_RIGHT);
	for (size_t i = 0; i < drawing->x.tick_count; i++)
		tfev_buf_printf(out, "M%.1f %dV%d", tfev_svg_x(drawing, drawing->x.ticks[i].share), TFEV_SVG_TOP,
		                TFEV_SVG_BOTTOM + 4);
	tfev_buf_text(out, "\"/>\n");
}

static void draw_labels(const struct tfev_drawing *drawing)
{
	double taken = 0;

	for (size_t i = 0; i < drawing->y.tick_count; i++)
		tfev_buf_printf(drawing->out, "<text class=\"y\" x=\"%d\" y=\"%.0f\">%s</text>", drawing->left - 5,
		                tfev_svg_y(drawing->y.ticks[i].share) + 4, drawing->y.ticks[i].label.text);
	for (size_t i = 0; i < drawing->x.tick_count; i++) {
		const struct tfev_tick *tick = &drawing->x.ticks[i];
		double half = width_of_label(tick) / 2.0;
		double middle = fmax(fmin(tfev_svg_x(drawing, tick->share), TFEV_SVG_WIDTH - half), half);

		if (middle - half < taken)
			continue;
		tfev_buf_printf(drawing->out, "<text class=\"x\" x=\"%.0f\" y=\"%d\">%s</text>", middle,
		                TFEV_SVG_BOTTOM + 17, tick->label.text);
		taken = middle + half + 4;
	}
}

static void start_path(const struct tfev_drawing *drawing, const char *style, const struct tfev_trace *trace)
{
	tfev_buf_printf(drawing->out, "<path class=\"%s c%zu\" d=\"", style, trace->color % TFEV_SVG_COLORS);
}

static void add_vertex(const struct tfev_drawing *drawing, bool is_first, struct tfev_vertex vertex)
{
	struct tfev_vertex place = tfev_svg_place(drawing, vertex);

	tfev_buf_byte(drawing->out, is_first ? 'M' : ' ');
	tfev_buf_number(drawing->out, tfev_double(round(10 * place.x) / 10));
	tfev_buf_byte(drawing->out, ' ');
	tfev_buf_number(drawing->out, tfev_double(round(10 * place.y) / 10));
}

/* A point with no neighbour becomes a small ring, as a line of no length would hardly show. */
static void draw_line(const struct tfev_drawing *drawing, const struct tfev_trace *trace, size_t band)
{
	const struct tfev_bin *bins = trace->bins + band * trace->bin_count;
	struct tfev_vertex vertices[2];
	size_t joined = 0;

	start_path(drawing, "line", trace);
	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&bins[i], vertices); j < count; j++)
			add_vertex(drawing, joined++ == 0, vertices[j]);
		if (tfev_bin_is_gap(&bins[i]) || i + 1 == trace->bin_count) {
			tfev_buf_text(drawing->out, joined == 1 ? "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0" : "");
			joined = 0;
		}
	}
	tfev_buf_text(drawing->out, "\"/>\n");
}

static void draw_nonfinite(const struct tfev_drawing *drawing, const struct tfev_trace *trace)
{
	double previous = -INFINITY;

	tfev_buf_text(drawing->out, "<path class=\"nan\" d=\"");
	for (size_t i = 0; i < trace->bin_count; i++) {
		double x = tfev_svg_x(drawing, tfev_bin_share(trace, i));

		if (trace->bins[i].has_nonfinite && x >= previous + 4) {
			tfev_buf_printf(drawing->out, "M%.0f %dl6 6m0-6l-6 6", x - 3, TFEV_SVG_BOTTOM - 3);
			previous = x;
		}
	}
	tfev_buf_text(drawing->out, "\"><title>NaN or infinite</title></path>\n");
}

static void draw_band(const struct tfev_drawing *drawing, const struct tfev_trace *trace, size_t depth)
{
	const struct tfev_bin *lower = trace->bins + depth * trace->bin_count;
	const struct tfev_bin *upper = trace->bins + (TFEV_BAND_COUNT - 1 - depth) * trace->bin_count;
	size_t count = 0;

	start_path(drawing, "band", trace);
	for (size_t i = 0; i < trace->bin_count; i++)
		if (upper[i].has_points)
			add_vertex(drawing, count++ == 0, upper[i].highest);
	for (size_t i = trace->bin_count; count && i-- > 0;)
		if (lower[i].has_points)
			add_vertex(drawing, false, lower[i].lowest);
	tfev_buf_text(drawing->out, "\"/>\n");
}

static void draw_traces(const struct tfev_drawing *drawing)
{
	bool is_histogram = drawing->chart->kind == TFEV_HISTOGRAM;

	/* Backwards, so that the runs that a legend has room for are on top. */
	for (size_t i = drawing->chart->traces.count; i-- > 0;) {
		const struct tfev_trace *trace = drawing->chart->traces.items[i];

		for (size_t depth = 0; is_histogram && depth < TFEV_BAND_COUNT / 2; depth++)
			draw_band(drawing, trace, depth);
		draw_line(drawing, trace, is_histogram ? TFEV_BAND_COUNT / 2 : 0);
		if (trace->nonfinite)
			draw_nonfinite(drawing, trace);
	}
}

static void draw_bars(const struct tfev_drawing *drawing, const struct tfev_bars *bars)
{
	double left = tfev_svg_x(drawing, 0);
	double width = (tfev_svg_x(drawing, 1) - left) / (double)bars->count;

	start_path(drawing, "bar", drawing->chart->traces.items[0]);
	for (size_t i = 0; i < bars->count; i++) {
		double top = tfev_svg_y(tfev_axis_share(&drawing->y, bars->heights[i]));

		if (bars->heights[i] > 0)
			tfev_buf_printf(drawing->out, "M%.1f %dV%.1fh%.1fV%dz", left + width * (double)i + 0.5,
			                TFEV_SVG_BOTTOM, fmin(top, TFEV_SVG_BOTTOM - 1), width - 1, TFEV_SVG_BOTTOM);
	}
	tfev_buf_text(drawing->out, "\"/>\n");
}

/* The name gets the room that the remark leaves. */
static void add_legend_line(const struct tfev_drawing *drawing, const struct tfev_trace *trace)
{
	struct tfev_buf remark = {0};

	tfev_trace_describe(drawing->chart, trace, &remark);

	size_t room = (LINE_LETTERS - TFEV_MIN(remark.size, LINE_LETTERS)) * 7 / 8;

	if (drawing->chart->traces.count > 1 || !tfev_str_is(trace->run, "."))
		(void)tfev_svg_add_run(drawing->out, trace, TFEV_MAX(room, SHORTEST_NAME));
	tfev_buf_join(drawing->out, &remark);
	tfev_buf_free(&remark);
}

static void draw_legend(const struct tfev_drawing *drawing)
{
	size_t count = drawing->chart->traces.count;

	for (size_t i = 0; i < count && i <= TFEV_SVG_LISTED; i++) {
		tfev_buf_printf(drawing->out, "<text class=\"legend\" x=\"%d\" y=\"%zu\">", EDGE,
		                LEGEND_TOP + TFEV_SVG_LINE_HEIGHT * i);
		if (i == TFEV_SVG_LISTED && count > i + 1)
			tfev_buf_printf(drawing->out, "and %zu more", count - i);
		else
			add_legend_line(drawing, drawing->chart->traces.items[i]);
		tfev_buf_text(drawing->out, "</text>\n");
	}
}

void tfev_svg_draw(const struct tfev_chart *chart, bool as_bars, size_t spots, struct tfev_buf *out)
{
	struct tfev_drawing drawing = {.chart = chart, .out = out};
	struct tfev_bars bars = tfev_bars_make(&chart->latest, TFEV_SVG_BARS);

	drawing.x = as_bars ? tfev_axis_exact(TFEV_AXIS_LINEAR, bars.bounds, 6)
	                    : tfev_axis_horizontal(chart, chart->x_axis == TFEV_X_TIME ? 4 : 7);
	drawing.y = as_bars ? tfev_bars_axis(&bars, 6) : tfev_axis_vertical(chart, 6);
	drawing.left = left_of_frame(&drawing.y);

	draw_title(&drawing, as_bars);
	draw_grid(&drawing);
	draw_labels(&drawing);
	if (as_bars)
		draw_bars(&drawing, &bars);
	else
		draw_traces(&drawing);
	draw_legend(&drawing);

	/* Last, so that tips cover all else. */
	if (!as_bars)
		tfev_svg_add_tips(&drawing, spots);
	else if (2 * spots >= bars.count)
		tfev_svg_add_bar_tips(&drawing, &bars);
}
