/* The values that show on hover. A spot is a strip of the chart, and the style sheet reveals its tip. */
#include "chart/labels.h"
#include "chart/svg_parts.h"

#define MOST_SPOTS 80
#define MOST_TIP_LINES 8000 /* Lines in all the tips of a document; each takes about 170 bytes. */
#define LONGEST_NAME 18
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
	} items[TFEV_SVG_LISTED + 1];
};

size_t tfev_svg_spots(const struct tfev_map *charts)
{
	size_t lines = 0;

	for (size_t i = 0; i < charts->count; i++) {
		const struct tfev_chart *chart = charts->items[i].value;

		lines +=
			(1 + TFEV_MIN(chart->traces.count, TFEV_SVG_LISTED)) * (chart->kind == TFEV_HISTOGRAM ? 3 : 1);
	}
	return TFEV_MIN(MOST_TIP_LINES / TFEV_MAX(lines, 1), MOST_SPOTS);
}

static void start_line(struct tip *tip)
{
	tfev_buf_printf(&tip->lines, "<tspan x=\"%d\" dy=\"%d\">", PADDING, TFEV_SVG_LINE_HEIGHT);
}

static void end_line(struct tip *tip, size_t letters)
{
	tfev_buf_text(&tip->lines, "</tspan>");
	tip->letters = TFEV_MAX(tip->letters, letters);
	tip->line_count++;
}

/* Adds a spot with the tip, and frees the tip. The box goes on the side that has more room. */
static void add_spot(struct tfev_buf *out, double left, double right, struct tip *tip)
{
	double width = (double)(TFEV_SVG_LETTER * tip->letters + 2 * (size_t)PADDING);
	double box = tip->left > TFEV_SVG_WIDTH - tip->right ? tip->left - width - 8 : tip->right + 8;

	tfev_buf_printf(
		out, "<g class=\"spot\"><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/><g class=\"tip\">",
		left, TFEV_SVG_TOP, right - left, TFEV_SVG_BOTTOM - TFEV_SVG_TOP);
	tfev_buf_join(out, &tip->dots);
	tfev_buf_printf(
		out, "<g transform=\"translate(%.0f %d)\"><rect width=\"%.0f\" height=\"%zu\" rx=\"4\"/><text>",
		fmax(fmin(box, TFEV_SVG_WIDTH - width - 1), 1), TFEV_SVG_TOP - 24, width,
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

	tfev_buf_printf(&tip->dots, "<circle class=\"dot c%zu\" cx=\"%.0f\" cy=\"%.0f\" r=\"3.5\"/>",
	                trace->color % TFEV_SVG_COLORS, place.x, place.y);
	tip->left = fmin(tip->left, place.x);
	tip->right = fmax(tip->right, place.x);
	start_line(tip);

	size_t name = chart->traces.count > 1 ? tfev_svg_add_run(&tip->lines, trace, LONGEST_NAME) : 0;
	size_t start = tip->lines.size;

	tfev_buf_printf(&tip->lines, "%s%s at %s", chart->kind == TFEV_HISTOGRAM ? "median " : "",
	                tfev_show_briefly(vertex.y).text, tfev_show_place(chart, vertex.x).text);
	end_line(tip, name + tip->lines.size - start);
}

/* Keeps the points in falling order. Of too many, the middle one goes, so a run that stands out is named. */
static void add_point(struct tip_points *points, struct tip_point point)
{
	size_t at = points->count++;

	for (; at > 0 && points->items[at - 1].vertex.y < point.vertex.y; at--)
		points->items[at] = points->items[at - 1];
	points->items[at] = point;
	if (points->count <= TFEV_SVG_LISTED)
		return;
	points->count--;
	for (at = TFEV_SVG_LISTED / 2; at < points->count; at++)
		points->items[at] = points->items[at + 1];
}

/* The tip of one of `count` equal stretches of the bins. It has no lines if there is no point. */
static struct tip tip_of_stretch(const struct tfev_drawing *drawing, size_t stretch, size_t count)
{
	const struct tfev_chart *chart = drawing->chart;
	size_t band = chart->kind == TFEV_HISTOGRAM ? TFEV_BAND_COUNT / 2 : 0;
	struct tip tip = {.left = INFINITY, .right = -INFINITY};
	struct tip_points points = {0};

	for (size_t i = 0; i < chart->traces.count; i++) {
		struct tip_point point = {.trace = chart->traces.items[i]};
		size_t bins = point.trace->bin_count;
		size_t first = stretch * bins / count;
		size_t end = (stretch + 1) * bins / count;

		if (choose_vertex(point.trace->bins + band * bins + first, end - first, &point.vertex))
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

			add_spot(drawing->out, left, right, &previous);
			left = right;
		}
		previous = next;
	}
	if (previous.line_count)
		add_spot(drawing->out, left, TFEV_SVG_RIGHT, &previous);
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
		start_line(&tip);

		size_t start = tip.lines.size;

		tfev_buf_printf(&tip.lines, "%s from %s to %s", tfev_show_briefly(bars->heights[i]).text,
		                edge_of_bar(bars, i).text, edge_of_bar(bars, i + 1).text);
		end_line(&tip, tip.lines.size - start);
		add_spot(drawing->out, tip.left, tip.right, &tip);
	}
}
