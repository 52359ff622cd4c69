#include "chart/canvas.h"

#define RED 31
#define LONE_POINT U'•'
#define NO_EIGHTHS (U'▁' - 1) /* The blocks of one to eight eighths follow it. */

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

static size_t dots_across(const struct tfev_canvas *canvas)
{
	return canvas->style->unicode ? 2 : 1;
}

static size_t dots_down(const struct tfev_canvas *canvas)
{
	return canvas->style->unicode ? 4 : 1;
}

static struct dot dot_of_shares(const struct tfev_canvas *canvas, double across, double up)
{
	return (struct dot){lround(across * (double)(canvas->columns * dots_across(canvas) - 1)),
	                    lround((1 - up) * (double)(canvas->rows * dots_down(canvas) - 1))};
}

size_t tfev_canvas_column(const struct tfev_canvas *canvas, double share)
{
	return (size_t)dot_of_shares(canvas, share, 0).x / dots_across(canvas);
}

size_t tfev_canvas_row(const struct tfev_canvas *canvas, double share)
{
	return (size_t)dot_of_shares(canvas, 0, share).y / dots_down(canvas);
}

static struct tfev_canvas_cell *cell_at(const struct tfev_canvas *canvas, struct dot dot)
{
	return &canvas->cells[(size_t)dot.y / dots_down(canvas) * canvas->columns +
	                      (size_t)dot.x / dots_across(canvas)];
}

static void put(struct tfev_canvas *canvas, size_t row, size_t column, uint32_t glyph, uint8_t color)
{
	canvas->cells[row * canvas->columns + column] = (struct tfev_canvas_cell){.glyph = glyph, .color = color};
}

uint8_t tfev_canvas_color(const struct tfev_trace *trace)
{
	static const uint8_t colors[] = {36, 33, 35, 32, 34, 96, 93, 95, 92, 94}; /* Red is for NaN. */

	return colors[trace->color % TFEV_COUNT(colors)];
}

char tfev_canvas_mark(const struct tfev_canvas *canvas, const struct tfev_chart *chart, size_t index)
{
	static const char characters[] = "*o+x#@%&=~";

	if (!canvas->style->unicode)
		return characters[index % (sizeof characters - 1)];
	return (char)(canvas->style->color || chart->traces.count == 1 ? 0 : 'a' + index % 26);
}

static void move_pen(struct tfev_canvas *canvas, struct pen *pen, struct dot to)
{
	static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
	struct dot from = pen->joined++ ? pen->at : to;
	long length = TFEV_MAX(TFEV_MAX(labs(to.x - from.x), labs(to.y - from.y)), 1);

	for (long i = 0; i <= length; i++) {
		struct dot dot = {from.x + lround((double)((to.x - from.x) * i) / (double)length),
		                  from.y + lround((double)((to.y - from.y) * i) / (double)length)};
		struct tfev_canvas_cell *cell = cell_at(canvas, dot);

		cell->color = pen->color;
		if (canvas->style->unicode)
			cell->dots |= bits[dot.y % 4][dot.x % 2];
		else
			cell->glyph = (uint32_t)pen->mark;
	}
	pen->at = to;
}

/* One braille dot is easily missed. */
static void lift_pen(struct tfev_canvas *canvas, struct pen *pen)
{
	if (pen->joined == 1 && canvas->style->unicode)
		cell_at(canvas, pen->at)->glyph = LONE_POINT;
	pen->joined = 0;
}

static void paint_line(struct tfev_canvas *canvas, const struct tfev_trace *trace, char mark)
{
	struct pen pen = {.color = tfev_canvas_color(trace), .mark = mark, .at = {-1, -1}};
	struct tfev_vertex vertices[2];

	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&trace->bins[i], vertices); j < count; j++)
			move_pen(canvas, &pen,
			         dot_of_shares(canvas, tfev_axis_share(&canvas->x, vertices[j].x),
			                       tfev_axis_share(&canvas->y, vertices[j].y)));
		if (tfev_bin_is_gap(&trace->bins[i]))
			lift_pen(canvas, &pen);
	}
	lift_pen(canvas, &pen);
	if (mark && pen.at.x >= 0)
		cell_at(canvas, pen.at)->glyph = (uint32_t)mark;
}

/* The row of a band at a bin, on a straight line between the points on either side. False beyond its ends. */
static bool row_of_band(const struct tfev_canvas *canvas, const struct tfev_trace *trace, size_t band,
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

	double from = tfev_axis_share(&canvas->y, upper ? bins[left].highest.y : bins[left].lowest.y);
	double to = tfev_axis_share(&canvas->y, upper ? bins[right].highest.y : bins[right].lowest.y);
	double along = tfev_bounds_share((struct tfev_bounds){(double)left, (double)right}, (double)bin);

	*row = tfev_canvas_row(canvas, from + (to - from) * along);
	return true;
}

/* Depth 0 is from the minimum to the maximum, and the last is the median alone. */
static void paint_band(struct tfev_canvas *canvas, const struct tfev_trace *trace, size_t depth)
{
	static const uint32_t shades[2][3] = {{'.', ':', '#'}, {U'░', U'▒', U'█'}};
	size_t places = TFEV_MAX(trace->bin_count, canvas->columns);
	size_t top;
	size_t bottom;

	for (size_t place = 0; place < places; place++) {
		double share = (double)place / (double)(places - 1);
		size_t bin = (size_t)lround(share * (double)(trace->bin_count - 1));

		if (!row_of_band(canvas, trace, TFEV_BAND_COUNT - 1 - depth, bin, true, &top) ||
		    !row_of_band(canvas, trace, depth, bin, false, &bottom))
			continue;
		for (size_t row = top; row <= bottom; row++)
			put(canvas, row, tfev_canvas_column(canvas, share), shades[canvas->style->unicode][depth],
			    tfev_canvas_color(trace));
	}
}

void tfev_canvas_paint_traces(struct tfev_canvas *canvas, const struct tfev_chart *chart)
{
	/* Backwards, so that the runs that a legend has room for are on top. */
	for (size_t i = chart->traces.count; i-- > 0;) {
		const struct tfev_trace *trace = chart->traces.items[i];

		if (chart->kind == TFEV_SCALAR)
			paint_line(canvas, trace, tfev_canvas_mark(canvas, chart, i));
		for (size_t depth = 0; chart->kind == TFEV_HISTOGRAM && depth <= TFEV_BAND_COUNT / 2; depth++)
			paint_band(canvas, trace, depth);
		for (size_t bin = 0; bin < trace->bin_count; bin++)
			if (trace->bins[bin].has_nonfinite)
				put(canvas, canvas->rows, tfev_canvas_column(canvas, tfev_bin_share(trace, bin)), '!', RED);
	}
}

void tfev_canvas_paint_bars(struct tfev_canvas *canvas, const struct tfev_bars *bars, uint8_t color)
{
	for (size_t column = 0; column < canvas->columns; column++) {
		double height = bars->heights[(2 * column + 1) * bars->count / (2 * canvas->columns)];
		double share = height > 0 ? tfev_axis_share(&canvas->y, height) : 0;
		size_t left = (size_t)ceil(share * 8 * (double)canvas->rows);

		for (size_t row = canvas->rows; left > 0; left -= TFEV_MIN(left, 8)) {
			uint32_t eighths = (uint32_t)TFEV_MIN(left, 8);
			uint32_t ascii = eighths > 3 ? '#' : '_';

			put(canvas, --row, column, canvas->style->unicode ? NO_EIGHTHS + eighths : ascii, color);
		}
	}
}
