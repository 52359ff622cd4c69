#include "chart/plot_area.h"

#define RED 31
#define LONE_POINT U'•'
#define NO_EIGHTHS (U'▁' - 1) /* The character before the blocks of one to eight eighths. */

/* Braille has two dots across a cell and four down. In ASCII a cell is one dot. */
struct dot {
	long x, y;
};

struct pen {
	uint8_t color;
	char mark;
	struct dot at;
	size_t joined; /* The vertices since the line began or broke. */
};

static size_t dots_across(const struct tfev_plot_area *area)
{
	return area->style->unicode ? 2 : 1;
}

static size_t dots_down(const struct tfev_plot_area *area)
{
	return area->style->unicode ? 4 : 1;
}

static struct dot dot_of_shares(const struct tfev_plot_area *area, double across, double up)
{
	return (struct dot){lround(across * (double)(area->columns * dots_across(area) - 1)),
	                    lround((1 - up) * (double)(area->rows * dots_down(area) - 1))};
}

size_t tfev_area_column(const struct tfev_plot_area *area, double share)
{
	return (size_t)dot_of_shares(area, share, 0).x / dots_across(area);
}

size_t tfev_area_row(const struct tfev_plot_area *area, double share)
{
	return (size_t)dot_of_shares(area, 0, share).y / dots_down(area);
}

static struct tfev_character *cell_at(const struct tfev_plot_area *area, struct dot dot)
{
	return &area->cells[(size_t)dot.y / dots_down(area) * area->columns + (size_t)dot.x / dots_across(area)];
}

static void put(struct tfev_plot_area *area, size_t row, size_t column, uint32_t glyph, uint8_t color)
{
	area->cells[row * area->columns + column] = (struct tfev_character){.glyph = glyph, .color = color};
}

uint8_t tfev_trace_color(const struct tfev_trace *trace)
{
	static const uint8_t colors[] = {36, 33, 35, 32, 34, 96, 93, 95, 92, 94}; /* Red is for NaN. */

	return colors[trace->color % TFEV_COUNT(colors)];
}

char tfev_trace_mark(const struct tfev_plot_area *area, const struct tfev_chart *chart, size_t index)
{
	static const char characters[] = "*o+x#@%&=~";

	if (!area->style->unicode)
		return characters[index % (sizeof characters - 1)];
	return (char)(area->style->color || chart->traces.count == 1 ? 0 : 'a' + index % 26);
}

static void move_pen(struct tfev_plot_area *area, struct pen *pen, struct dot to)
{
	static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
	struct dot from = pen->joined++ ? pen->at : to;
	long length = TFEV_MAX(TFEV_MAX(labs(to.x - from.x), labs(to.y - from.y)), 1);

	for (long i = 0; i <= length; i++) {
		struct dot dot = {from.x + lround((double)((to.x - from.x) * i) / (double)length),
		                  from.y + lround((double)((to.y - from.y) * i) / (double)length)};
		struct tfev_character *cell = cell_at(area, dot);

		cell->color = pen->color;
		if (area->style->unicode)
			cell->dots |= bits[dot.y % 4][dot.x % 2];
		else
			cell->glyph = (uint32_t)pen->mark;
	}
	pen->at = to;
}

/* Ends a line. A line of one point gets a bullet, since one braille dot is easily missed. */
static void lift_pen(struct tfev_plot_area *area, struct pen *pen)
{
	if (pen->joined == 1 && area->style->unicode)
		cell_at(area, pen->at)->glyph = LONE_POINT;
	pen->joined = 0;
}

static void paint_line(struct tfev_plot_area *area, const struct tfev_trace *trace, char mark)
{
	struct pen pen = {.color = tfev_trace_color(trace), .mark = mark, .at = {-1, -1}};
	struct tfev_vertex vertices[2];

	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&trace->bins[i], vertices); j < count; j++)
			move_pen(area, &pen,
			         dot_of_shares(area, tfev_axis_share(&area->x, vertices[j].x),
			                       tfev_axis_share(&area->y, vertices[j].y)));
		if (tfev_bin_is_gap(&trace->bins[i]))
			lift_pen(area, &pen);
	}
	lift_pen(area, &pen);
	if (mark && pen.at.x >= 0)
		cell_at(area, pen.at)->glyph = (uint32_t)mark;
}

/* The row of a band at a bin, on a straight line between the points on either side. False beyond its ends. */
static bool row_of_band(const struct tfev_plot_area *area, const struct tfev_trace *trace, size_t band,
                        size_t bin, bool upper, size_t *row)
{
	const struct tfev_bin *bins = trace->bins + band * trace->bin_count;
	size_t left = bin;
	size_t right = bin;

	while (left > 0 && !bins[left].has_points)
		left--;
	while (right + 1 < trace->bin_count && !bins[right].has_points)
		right++;
	if (!bins[left].has_points || !bins[right].has_points)
		return false;

	double from = tfev_axis_share(&area->y, upper ? bins[left].highest.y : bins[left].lowest.y);
	double to = tfev_axis_share(&area->y, upper ? bins[right].highest.y : bins[right].lowest.y);
	double along = tfev_bounds_share((struct tfev_bounds){(double)left, (double)right}, (double)bin);

	*row = tfev_area_row(area, from + (to - from) * along);
	return true;
}

/* Depth 0 is from the minimum to the maximum, and the last is the median alone. */
static void paint_band(struct tfev_plot_area *area, const struct tfev_trace *trace, size_t depth)
{
	static const uint32_t shades[2][3] = {{'.', ':', '#'}, {U'░', U'▒', U'█'}};
	size_t places = TFEV_MAX(trace->bin_count, area->columns);
	size_t top;
	size_t bottom;

	for (size_t place = 0; place < places; place++) {
		double share = (double)place / (double)(places - 1);
		size_t bin = (size_t)lround(share * (double)(trace->bin_count - 1));

		if (!row_of_band(area, trace, TFEV_BAND_COUNT - 1 - depth, bin, true, &top) ||
		    !row_of_band(area, trace, depth, bin, false, &bottom))
			continue;
		for (size_t row = top; row <= bottom; row++)
			put(area, row, tfev_area_column(area, share), shades[area->style->unicode][depth],
			    tfev_trace_color(trace));
	}
}

void tfev_area_paint_traces(struct tfev_plot_area *area, const struct tfev_chart *chart)
{
	/* Backwards, so that the runs that a legend has room for are on top. */
	for (size_t i = chart->traces.count; i-- > 0;) {
		const struct tfev_trace *trace = chart->traces.items[i];

		if (chart->kind == TFEV_SCALAR)
			paint_line(area, trace, tfev_trace_mark(area, chart, i));
		for (size_t depth = 0; chart->kind == TFEV_HISTOGRAM && depth <= TFEV_BAND_COUNT / 2; depth++)
			paint_band(area, trace, depth);
		for (size_t bin = 0; bin < trace->bin_count; bin++)
			if (trace->bins[bin].has_nonfinite)
				put(area, area->rows, tfev_area_column(area, tfev_bin_share(trace, bin)), '!', RED);
	}
}

void tfev_area_paint_bars(struct tfev_plot_area *area, const struct tfev_bars *bars, uint8_t color)
{
	for (size_t column = 0; column < area->columns; column++) {
		double height = bars->heights[(2 * column + 1) * bars->count / (2 * area->columns)];
		double share = height > 0 ? tfev_axis_share(&area->y, height) : 0;
		size_t left = (size_t)ceil(share * 8 * (double)area->rows);

		for (size_t row = area->rows; left > 0; left -= TFEV_MIN(left, 8)) {
			uint32_t eighths = (uint32_t)TFEV_MIN(left, 8);
			uint32_t ascii = eighths > 3 ? '#' : '_';

			put(area, --row, column, area->style->unicode ? NO_EIGHTHS + eighths : ascii, color);
		}
	}
}
