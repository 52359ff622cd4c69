/* The values that show on hover. A spot is a strip of the chart, and the style sheet reveals its tip. */
#include "chart/labels.h"
#include "chart/svg_parts.h"

#define MOST_SPOTS 80
#define MOST_TIP_LINES 8000 /* Lines in all the tips of a document; each takes about 170 bytes. */
#define MOST_VALUES 6       /* In one tip. */
#define LONGEST_NAME 24
#define PADDING 6

struct tip {
	struct tfev_buf dots, lines;
	size_t line_count;
	size_t letters;     /* The width of the longest line. */
	double left, right; /* The pixels between which the tip's points lie; its box must not cover them. */
};

/* The points whose values a tip shows. */
struct tip_points {
	size_t count;
	struct tip_point {
		const struct tfev_trace *trace;
		struct tfev_vertex vertex;
	} items[MOST_VALUES + 1];
};

size_t tfev_svg_spots(const struct tfev_chart_set *set)
{
	size_t lines = 0;

	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = tfev_chart_at(set, i);

		lines += (1 + TFEV_MIN(chart->traces.count, MOST_VALUES)) * (chart->kind == TFEV_HISTOGRAM ? 3 : 1);
	}
	return TFEV_MIN(MOST_TIP_LINES / TFEV_MAX(lines, 1), MOST_SPOTS);
}

static void start_line(struct tip *tip, const struct tfev_owner *owner)
{
	tfev_buf_text(&tip->lines, "<tspan class=\"value");
	tfev_svg_add_owner_class(&tip->lines, owner);
	tfev_buf_printf(&tip->lines, "\" x=\"%d\" dy=\"%d\">", PADDING, TFEV_SVG_LINE_HEIGHT);
}

static void end_line(struct tip *tip, size_t letters)
{
	tfev_buf_text(&tip->lines, "</tspan>");
	tip->letters = TFEV_MAX(tip->letters, letters);
	tip->line_count++;
}

/* Adds a spot with the tip, and frees the tip. The box goes on the side that has more room. */
static void add_spot(const struct tfev_drawing *drawing, double left, double right, struct tip *tip)
{
	struct tfev_buf *out = drawing->out;
	double width = (double)(TFEV_SVG_LETTER * tip->letters + 2 * (size_t)PADDING);
	double box = tip->left > drawing->width - tip->right ? tip->left - width - 8 : tip->right + 8;

	tfev_buf_printf(out,
	                "<g class=\"spot\"><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"none\"/>"
	                "<g class=\"tip\" display=\"none\">",
	                left, drawing->top, right - left, drawing->bottom - drawing->top);
	tfev_buf_join(out, &tip->dots);
	tfev_buf_printf(
		out, "<g transform=\"translate(%.0f %d)\"><rect width=\"%.0f\" height=\"%zu\" rx=\"4\"/><text>",
		fmax(fmin(box, drawing->width - width - 1), 1), TFEV_MAX(drawing->top - 24, 1), width,
		TFEV_SVG_LINE_HEIGHT * tip->line_count + 8);
	tfev_buf_join(out, &tip->lines);
	tfev_buf_text(out, "</text></g></g></g>\n");
	tfev_buf_free(&tip->dots);
	tfev_buf_free(&tip->lines);
}

/* The point of a stretch of bins that lies furthest from their middle, which is the spike if there is one. */
static bool choose_vertex(const struct tfev_bin *bins, size_t count, struct tfev_vertex *chosen)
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
			*chosen = vertex;
		}
	}
	return filled > 0;
}

static void add_value(struct tip *tip, const struct tfev_drawing *drawing, const struct tfev_trace *trace,
                      struct tfev_vertex vertex)
{
	const struct tfev_chart *chart = drawing->chart;
	struct tfev_vertex place = tfev_svg_place(drawing, vertex);

	tfev_svg_start_path(&tip->dots, "dot", trace);
	tfev_buf_byte(&tip->dots, 'M');
	tfev_svg_add_pixel(&tip->dots, place);
	tfev_buf_text(&tip->dots, "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0\"/>");
	tip->left = fmin(tip->left, place.x);
	tip->right = fmax(tip->right, place.x);
	start_line(tip, trace->owner);

	size_t name =
		chart->traces.count > 1 ? tfev_svg_add_trace_name(&tip->lines, chart, trace, LONGEST_NAME) : 0;
	size_t start = tip->lines.size;

	tfev_buf_printf(&tip->lines, "%s%s at %s", chart->kind == TFEV_HISTOGRAM ? "median " : "",
	                tfev_show_briefly(vertex.y).text, tfev_show_place(chart, vertex.x).text);
	end_line(tip, name + name / 6 + tip->lines.size - start);
}

/* Keeps the points in falling order. Of too many, the middle one goes, so a run that stands out is named. */
static void add_point(struct tip_points *points, struct tip_point point)
{
	size_t at = points->count++;

	for (; at > 0 && points->items[at - 1].vertex.y < point.vertex.y; at--)
		points->items[at] = points->items[at - 1];
	points->items[at] = point;
	if (points->count <= MOST_VALUES)
		return;
	points->count--;
	for (at = MOST_VALUES / 2; at < points->count; at++)
		points->items[at] = points->items[at + 1];
}

/* The tip of one of `count` equal stretches of the bins. It has no lines if there is no point. */
static struct tip tip_of_stretch(const struct tfev_drawing *drawing, size_t stretch, size_t count)
{
	const struct tfev_chart *chart = drawing->chart;
	struct tip tip = {.left = INFINITY, .right = -INFINITY};
	struct tip_points points = {0};

	for (size_t i = 0; i < chart->traces.count; i++) {
		struct tip_point point = {.trace = chart->traces.items[i]};
		size_t bins = point.trace->bin_count;
		size_t first = stretch * bins / count;
		size_t end = (stretch + 1) * bins / count;

		if (choose_vertex(tfev_trace_line(point.trace) + first, end - first, &point.vertex))
			add_point(&points, point);
	}
	for (size_t i = 0; i < points.count; i++)
		add_value(&tip, drawing, points.items[i].trace, points.items[i].vertex);
	return tip;
}

/* Spots meet halfway between their points, so that anywhere in the frame shows the nearest. */
void tfev_svg_add_tips(const struct tfev_drawing *drawing, size_t spots)
{
	size_t count = TFEV_MIN(spots, drawing->chart->traces.items[0]->bin_count);
	struct tip previous = {0};
	double left = drawing->left;

	for (size_t stretch = 0; stretch < count; stretch++) {
		struct tip next = tip_of_stretch(drawing, stretch, count);

		if (next.line_count == 0)
			continue;
		if (previous.line_count) {
			double right = round(5 * (previous.right + next.left)) / 10;

			add_spot(drawing, left, right, &previous);
			left = right;
		}
		previous = next;
	}
	if (previous.line_count)
		add_spot(drawing, left, drawing->right, &previous);
}

static struct tfev_shown edge_of_bar(const struct tfev_bars *bars, size_t bar)
{
	double share = (double)bar / (double)bars->count;

	return tfev_show_briefly(bars->bounds.low * (1 - share) + bars->bounds.high * share);
}

void tfev_svg_add_bar_tips(const struct tfev_drawing *drawing, const struct tfev_bars *bars)
{
	for (size_t i = 0; i < bars->count; i++) {
		struct tip tip = {.left = tfev_svg_x(drawing, (double)i / (double)bars->count),
		                  .right = tfev_svg_x(drawing, (double)(i + 1) / (double)bars->count)};

		if (bars->heights[i] == 0)
			continue;
		start_line(&tip, NULL);

		size_t start = tip.lines.size;

		tfev_buf_printf(&tip.lines, "%s from %s to %s", tfev_show_briefly(bars->heights[i]).text,
		                edge_of_bar(bars, i).text, edge_of_bar(bars, i + 1).text);
		end_line(&tip, tip.lines.size - start);
		add_spot(drawing, tip.left, tip.right, &tip);
	}
}
