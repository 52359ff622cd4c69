#include "chart/svg.h"

#include <stdio.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "chart/bars.h"
#include "chart/labels.h"

#define LEFT 62
#define RIGHT (TFEV_SVG_WIDTH - 18)
#define TOP 44
#define BOTTOM 232
#define LEGEND_TOP (BOTTOM + 38)
#define LINE_HEIGHT 16
#define LETTER_WIDTH 6.4
#define MOST_LISTED 6 /* Runs in a legend, and in a tip. */
#define BARS 40
#define MOST_SPOTS 80
#define MOST_TIP_LINES 8000 /* Of about 170 bytes. */

const char tfev_svg_css[] =
	":root{color-scheme:light dark;--page:#fff;--ink:#1f2328;--faint:#59636e;--grid:#e3e6ea;--bad:#cf222e}\n"
	".c0{color:#0969da}.c1{color:#d9730d}.c2{color:#1a7f37}.c3{color:#8250df}.c4{color:#bf3989}\n"
	".c5{color:#0a8f9c}.c6{color:#9a6700}.c7{color:#57606a}.c8{color:#6f8f00}.c9{color:#3346a8}\n"
	"@media(prefers-color-scheme:dark){\n"
	":root{--page:#0d1117;--ink:#e6edf3;--faint:#9aa4af;--grid:#2a313a;--bad:#ff7b72}\n"
	".c0{color:#58a6ff}.c1{color:#ffa657}.c2{color:#56d364}.c3{color:#bc8cff}.c4{color:#f778ba}\n"
	".c5{color:#39c5cf}.c6{color:#e3b341}.c7{color:#b1bac4}.c8{color:#b4d455}.c9{color:#9aa7ff}}\n"
	"svg text{font:11px system-ui,sans-serif;fill:var(--faint)}\n"
	"svg .tag{font-size:13px;font-weight:600;fill:var(--ink)}\n"
	"svg .y{text-anchor:end}svg .x{text-anchor:middle}svg .run{fill:currentColor;font-weight:600}\n"
	"svg .grid{stroke:var(--grid);fill:none}svg .dot,svg .bar{fill:currentColor}\n"
	"svg .line{fill:none;stroke:currentColor;stroke-width:1.4;stroke-linejoin:round;stroke-linecap:round}\n"
	"svg .band{fill:currentColor;opacity:.22}svg .nan{fill:none;stroke:var(--bad);stroke-width:1.5}\n"
	"svg .spot>rect{fill:transparent}svg .tip{display:none;pointer-events:none}\n"
	"svg .spot:hover>rect{fill:var(--faint);opacity:.15}svg .spot:hover .tip{display:inline}\n"
	"svg .tip rect{fill:var(--page);stroke:var(--faint);opacity:.95}svg .tip text{fill:var(--ink)}\n";

struct drawing {
	const struct tfev_chart *chart;
	struct tfev_axis x, y;
	struct tfev_buf *out;
	struct tfev_buf text, tip;
};

size_t tfev_svg_height(const struct tfev_chart *chart)
{
	return LEGEND_TOP + LINE_HEIGHT * TFEV_MIN(chart->traces.count, MOST_LISTED + 1) - 6;
}

static double across(double share)
{
	return LEFT + share * (RIGHT - LEFT);
}

static double down(double share)
{
	return BOTTOM - share * (BOTTOM - TOP);
}

static double x_of(const struct drawing *drawing, struct tfev_vertex vertex)
{
	return across(tfev_axis_share(&drawing->x, vertex.x));
}

static double y_of(const struct drawing *drawing, struct tfev_vertex vertex)
{
	return down(tfev_axis_share(&drawing->y, vertex.y));
}

static void add_vertex(const struct drawing *drawing, const char *command, struct tfev_vertex vertex)
{
	tfev_buf_text(drawing->out, command);
	tfev_buf_number(drawing->out, tfev_double(round(10 * x_of(drawing, vertex)) / 10));
	tfev_buf_byte(drawing->out, ' ');
	tfev_buf_number(drawing->out, tfev_double(round(10 * y_of(drawing, vertex)) / 10));
}

/* Text from a log, cut from the front if it is wider than that. Returns its width. */
static size_t add_name(struct tfev_buf *out, struct tfev_str name, size_t width)
{
	bool is_cut = tfev_utf8_width(name) > width;

	tfev_buf_text(out, is_cut ? "\xE2\x80\xA6" : "");
	tfev_escape_xml(out, is_cut ? tfev_utf8_tail(name, width - 1) : name);
	return is_cut ? width : tfev_utf8_width(name);
}

static size_t class_of(const struct tfev_trace *trace)
{
	return trace->color % TFEV_SVG_COLORS;
}

static void draw_frame(struct drawing *drawing, bool as_bars)
{
	struct tfev_buf *out = drawing->out;

	tfev_buf_text(out, "<text class=\"tag\" x=\"8\" y=\"17\"><title>");
	tfev_escape_xml(out, drawing->chart->tag);
	tfev_buf_text(out, "</title>");
	(void)add_name(out, drawing->chart->tag, 56);
	tfev_buf_text(out, "</text><text x=\"8\" y=\"32\">");
	tfev_chart_describe(drawing->chart, as_bars, out);

	tfev_buf_printf(out, "</text>\n<path class=\"grid\" d=\"M%d %dV%dH%d", LEFT, TOP, BOTTOM, RIGHT);
	for (size_t i = 0; i < drawing->y.tick_count; i++)
		tfev_buf_printf(out, "M%d %.1fH%d", LEFT, down(drawing->y.ticks[i].share), RIGHT);
	for (size_t i = 0; i < drawing->x.tick_count; i++)
		tfev_buf_printf(out, "M%.1f %dV%d", across(drawing->x.ticks[i].share), TOP, BOTTOM + 4);
	tfev_buf_text(out, "\"/>\n");

	for (const struct tfev_tick *tick = drawing->y.ticks; tick < drawing->y.ticks + drawing->y.tick_count;
	     tick++)
		tfev_buf_printf(out, "<text class=\"y\" x=\"%d\" y=\"%.0f\">%s</text>", LEFT - 6,
		                down(tick->share) + 4, tick->label.text);
	for (const struct tfev_tick *tick = drawing->x.ticks; tick < drawing->x.ticks + drawing->x.tick_count;
	     tick++)
		tfev_buf_printf(
			out, "<text class=\"x\" x=\"%.0f\" y=\"%d\">%s</text>",
			fmin(across(tick->share), TFEV_SVG_WIDTH - LETTER_WIDTH * (double)strlen(tick->label.text) / 2),
			BOTTOM + 17, tick->label.text);
}

/* A point with no neighbour becomes a small ring, as a line of no length would hardly show. */
static void draw_line(const struct drawing *drawing, const struct tfev_trace *trace, size_t band)
{
	const struct tfev_bin *bins = trace->bins + band * trace->bin_count;
	struct tfev_vertex vertices[2];
	size_t joined = 0;

	tfev_buf_printf(drawing->out, "<path class=\"line c%zu\" d=\"", class_of(trace));
	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&bins[i], vertices); j < count; j++)
			add_vertex(drawing, joined++ ? " " : "M", vertices[j]);
		if ((bins[i].has_nonfinite && !bins[i].has_points) || i + 1 == trace->bin_count) {
			tfev_buf_text(drawing->out, joined == 1 ? "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0" : "");
			joined = 0;
		}
	}
	tfev_buf_text(drawing->out, "\"/>\n");
}

static void draw_nonfinite(const struct drawing *drawing, const struct tfev_trace *trace)
{
	double previous = -INFINITY;

	tfev_buf_text(drawing->out, "<path class=\"nan\" d=\"");
	for (size_t i = 0; i < trace->bin_count; i++) {
		double x = across((double)i / (double)(trace->bin_count - 1));

		if (trace->bins[i].has_nonfinite && x >= previous + 4) {
			tfev_buf_printf(drawing->out, "M%.0f %dl6 6m0-6l-6 6", x - 3, BOTTOM - 3);
			previous = x;
		}
	}
	tfev_buf_text(drawing->out, "\"><title>NaN or infinite</title></path>\n");
}

static void draw_band(const struct drawing *drawing, const struct tfev_trace *trace, size_t depth)
{
	const struct tfev_bin *lower = trace->bins + depth * trace->bin_count;
	const struct tfev_bin *upper = trace->bins + (TFEV_BAND_COUNT - 1 - depth) * trace->bin_count;
	size_t count = 0;

	tfev_buf_printf(drawing->out, "<path class=\"band c%zu\" d=\"", class_of(trace));
	for (size_t i = 0; i < trace->bin_count; i++)
		if (upper[i].has_points)
			add_vertex(drawing, count++ ? " " : "M", upper[i].highest);
	for (size_t i = trace->bin_count; count && i-- > 0;)
		if (lower[i].has_points)
			add_vertex(drawing, " ", lower[i].lowest);
	tfev_buf_text(drawing->out, "\"/>\n");
}

/* The point of a stretch of bins that lies furthest from their middle, which is the spike if there is one. */
static bool pick_vertex(const struct tfev_bin *bins, size_t count, struct tfev_vertex *picked)
{
	double sum = 0;
	size_t filled = 0;

	for (const struct tfev_bin *bin = bins; bin < bins + count; bin++) {
		sum += bin->has_points ? bin->lowest.y / 2 + bin->highest.y / 2 : 0;
		filled += bin->has_points;
	}

	double middle = sum / (double)TFEV_MAX(filled, 1);
	double furthest = -1;

	for (const struct tfev_bin *bin = bins; bin < bins + count; bin++) {
		struct tfev_vertex vertex =
			middle - bin->lowest.y > bin->highest.y - middle ? bin->lowest : bin->highest;

		if (bin->has_points && !(fabs(vertex.y - middle) < furthest)) {
			furthest = fabs(vertex.y - middle);
			*picked = vertex;
		}
	}
	return filled > 0;
}

/* drawing->tip has the lines of the tip, and drawing->text what else appears with it. The box goes on the far
 * side. */
static void add_spot(struct drawing *drawing, double left, double right, size_t lines, size_t letters)
{
	double width = LETTER_WIDTH * (double)letters + 12;
	double box =
		left > (LEFT + RIGHT) / 2.0 ? fmax(left - width - 8, 1) : fmin(right + 8, TFEV_SVG_WIDTH - width - 1);

	tfev_buf_printf(
		drawing->out,
		"<g class=\"spot\"><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/><g class=\"tip\">", left,
		TOP, right - left, BOTTOM - TOP);
	tfev_buf_join(drawing->out, &drawing->text);
	tfev_buf_printf(
		drawing->out,
		"<g transform=\"translate(%.0f %d)\"><rect width=\"%.0f\" height=\"%zu\" rx=\"4\"/><text>", box, TOP,
		width, LINE_HEIGHT * lines + 7);
	tfev_buf_join(drawing->out, &drawing->tip);
	tfev_buf_text(drawing->out, "</text></g></g></g>\n");
}

/* Returns the line's length in letters. */
static size_t add_tip_line(struct drawing *drawing, const struct tfev_trace *trace, struct tfev_vertex vertex)
{
	struct tfev_buf *tip = &drawing->tip;
	size_t letters = 0;

	tfev_buf_printf(&drawing->text, "<circle class=\"dot c%zu\" cx=\"%.0f\" cy=\"%.0f\" r=\"3\"/>",
	                class_of(trace), x_of(drawing, vertex), y_of(drawing, vertex));
	tfev_buf_printf(tip, "<tspan x=\"6\" dy=\"%d\">", LINE_HEIGHT);
	if (drawing->chart->traces.count > 1) {
		tfev_buf_printf(tip, "<tspan class=\"run c%zu\">", class_of(trace));
		letters = add_name(tip, trace->run, 20) + 3;
		tfev_buf_text(tip, "</tspan> ");
	}

	size_t start = tip->size;

	tfev_buf_printf(tip, "%s%s at %s", drawing->chart->kind == TFEV_HISTOGRAM ? "median " : "",
	                tfev_show_briefly(vertex.y).text, tfev_show_place(drawing->chart, vertex.x).text);
	letters += tip->size - start;
	tfev_buf_text(tip, "</tspan>");
	return letters;
}

static void draw_spots(struct drawing *drawing, size_t spots)
{
	const struct tfev_chart *chart = drawing->chart;
	size_t bins = chart->traces.items[0]->bin_count;
	size_t band = chart->kind == TFEV_HISTOGRAM ? TFEV_BAND_COUNT / 2 : 0;
	struct tfev_vertex vertex = {0};

	spots = TFEV_MIN(spots, bins);
	for (size_t spot = 0; spot < spots; spot++) {
		size_t first = spot * bins / spots;
		size_t end = (spot + 1) * bins / spots;
		size_t lines = 0;
		size_t letters = 0;

		drawing->text.size = drawing->tip.size = 0;
		for (size_t i = 0; i < chart->traces.count && lines < MOST_LISTED; i++) {
			if (pick_vertex(chart->traces.items[i]->bins + band * bins + first, end - first, &vertex)) {
				size_t length = add_tip_line(drawing, chart->traces.items[i], vertex);

				letters = TFEV_MAX(letters, length);
				lines++;
			}
		}
		if (lines)
			add_spot(drawing, across(((double)first - 0.5) / (double)(bins - 1)),
			         across(((double)end - 0.5) / (double)(bins - 1)), lines, letters);
	}
}

static void draw_bars(struct drawing *drawing, bool has_spots)
{
	struct tfev_bars bars = tfev_bars_make(&drawing->chart->latest, BARS);
	double count = (double)bars.count;
	double width = bars.bounds.high / count - bars.bounds.low / count;

	drawing->x = tfev_axis_within(TFEV_AXIS_LINEAR, bars.bounds, 6);
	drawing->y = tfev_bars_upward(&bars, 6);
	draw_frame(drawing, true);

	tfev_buf_printf(drawing->out, "<path class=\"bar c%zu\" d=\"", class_of(drawing->chart->traces.items[0]));
	for (size_t i = 0; i < bars.count; i++)
		if (bars.heights[i] > 0)
			tfev_buf_printf(drawing->out, "M%.1f %dV%.1fh%.1fV%dz", across((double)i / count), BOTTOM,
			                fmin(down(tfev_axis_share(&drawing->y, bars.heights[i])), BOTTOM - 1),
			                (RIGHT - LEFT) / count - 1, BOTTOM);
	tfev_buf_text(drawing->out, "\"/>\n");

	for (size_t i = 0; i < bars.count && has_spots; i++) {
		char line[3 * TFEV_NUMBER_ROOM + 16];
		int letters = snprintf(line, sizeof line, "%s from %s to %s", tfev_show_briefly(bars.heights[i]).text,
		                       tfev_show_briefly(bars.bounds.low + width * (double)i).text,
		                       tfev_show_briefly(bars.bounds.low + width * (double)(i + 1)).text);

		drawing->text.size = drawing->tip.size = 0;
		tfev_buf_printf(&drawing->tip, "<tspan x=\"6\" dy=\"%d\">%s</tspan>", LINE_HEIGHT, line);
		if (bars.heights[i] > 0)
			add_spot(drawing, across((double)i / count), across((double)(i + 1) / count), 1, (size_t)letters);
	}
}

static void draw_legend(const struct drawing *drawing)
{
	const struct tfev_chart *chart = drawing->chart;
	size_t listed = chart->traces.count > MOST_LISTED + 1 ? MOST_LISTED : chart->traces.count;
	struct tfev_buf *out = drawing->out;

	for (size_t i = 0; i < listed; i++) {
		const struct tfev_trace *trace = chart->traces.items[i];

		tfev_buf_printf(out, "<text x=\"%d\" y=\"%zu\">", LEFT, LEGEND_TOP + LINE_HEIGHT * i);
		if (chart->traces.count > 1 || !tfev_str_is(trace->run, ".")) {
			tfev_buf_printf(out, "<tspan class=\"run c%zu\">", class_of(trace));
			(void)add_name(out, trace->run, trace->nonfinite ? 20 : 30);
			tfev_buf_text(out, "</tspan> ");
		}
		tfev_trace_describe(chart, trace, out);
		tfev_buf_text(out, "</text>\n");
	}
	if (listed < chart->traces.count)
		tfev_buf_printf(out, "<text x=\"%d\" y=\"%zu\">and %zu more runs</text>\n", LEFT,
		                LEGEND_TOP + LINE_HEIGHT * listed, chart->traces.count - listed);
}

static void draw_traces(struct drawing *drawing, size_t spots)
{
	const struct tfev_chart *chart = drawing->chart;
	bool is_histogram = chart->kind == TFEV_HISTOGRAM;

	drawing->x = tfev_axis_across(chart, chart->x_axis == TFEV_X_TIME ? 4 : 6);
	drawing->y = tfev_axis_upward(chart, 6);
	draw_frame(drawing, false);
	for (size_t i = 0; i < chart->traces.count; i++) {
		for (size_t depth = 0; is_histogram && depth < TFEV_BAND_COUNT / 2; depth++)
			draw_band(drawing, chart->traces.items[i], depth);
		draw_line(drawing, chart->traces.items[i], is_histogram ? TFEV_BAND_COUNT / 2 : 0);
		if (chart->traces.items[i]->nonfinite)
			draw_nonfinite(drawing, chart->traces.items[i]);
	}
	draw_spots(drawing, spots);
}

void tfev_svg_draw(const struct tfev_chart *chart, bool as_bars, size_t spots, struct tfev_buf *out)
{
	struct drawing drawing = {.chart = chart, .out = out};

	if (as_bars)
		draw_bars(&drawing, spots > 0);
	else
		draw_traces(&drawing, spots);
	draw_legend(&drawing);
	tfev_buf_free(&drawing.text);
	tfev_buf_free(&drawing.tip);
}

size_t tfev_svg_spots(const struct tfev_map *charts)
{
	size_t lines = 0;

	for (size_t i = 0; i < charts->count; i++) {
		const struct tfev_chart *chart = charts->items[i].value;

		lines += (1 + TFEV_MIN(chart->traces.count, MOST_LISTED)) * (chart->kind == TFEV_HISTOGRAM ? 2 : 1);
	}
	return TFEV_MIN(MOST_TIP_LINES / TFEV_MAX(lines, 1), MOST_SPOTS);
}
