#include "chart/cells.h"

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

static size_t dots_across(const struct tfev_cells *grid)
{
	return grid->style->unicode ? 2 : 1;
}

static size_t dots_down(const struct tfev_cells *grid)
{
	return grid->style->unicode ? 4 : 1;
}

static struct dot dot_of_shares(const struct tfev_cells *grid, double across, double up)
{
	return (struct dot){lround(across * (double)(grid->columns * dots_across(grid) - 1)),
	                    lround((1 - up) * (double)(grid->rows * dots_down(grid) - 1))};
}

size_t tfev_cells_column(const struct tfev_cells *grid, double share)
{
	return (size_t)dot_of_shares(grid, share, 0).x / dots_across(grid);
}

size_t tfev_cells_row(const struct tfev_cells *grid, double share)
{
	return (size_t)dot_of_shares(grid, 0, share).y / dots_down(grid);
}

static struct tfev_character *cell_at(const struct tfev_cells *grid, struct dot dot)
{
	return &grid->cells[(size_t)dot.y / dots_down(grid) * grid->columns + (size_t)dot.x / dots_across(grid)];
}

static void put(struct tfev_cells *grid, size_t row, size_t column, uint32_t glyph, uint8_t color)
{
	grid->cells[row * grid->columns + column] = (struct tfev_character){.glyph = glyph, .color = color};
}

uint8_t tfev_cells_color(const struct tfev_trace *trace)
{
	static const uint8_t colors[] = {36, 33, 35, 32, 34, 96, 93, 95, 92, 94}; /* Red is for NaN. */

	return colors[trace->color % TFEV_COUNT(colors)];
}

char tfev_cells_mark(const struct tfev_cells *grid, const struct tfev_chart *chart, size_t index)
{
	static const char characters[] = "*o+x#@%&=~";

	if (!grid->style->unicode)
		return characters[index % (sizeof characters - 1)];
	return (char)(grid->style->color || chart->traces.count == 1 ? 0 : 'a' + index % 26);
}

static void move_pen(struct tfev_cells *grid, struct pen *pen, struct dot to)
{
	static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
	struct dot from = pen->joined++ ? pen->at : to;
	long length = TFEV_MAX(TFEV_MAX(labs(to.x - from.x), labs(to.y - from.y)), 1);

	for (long i = 0; i <= length; i++) {
		struct dot dot = {from.x + lround((double)((to.x - from.x) * i) / (double)length),
		                  from.y + lround((double)((to.y - from.y) * i) / (double)length)};
		struct tfev_character *cell = cell_at(grid, dot);

		cell->color = pen->color;
		if (grid->style->unicode)
			cell->dots |= bits[dot.y % 4][dot.x % 2];
		else
			cell->glyph = (uint32_t)pen->mark;
	}
	pen->at = to;
}

/* One braille dot is easily missed. */
static void lift_pen(struct tfev_cells *grid, struct pen *pen)
{
	if (pen->joined == 1 && grid->style->unicode)
		cell_at(grid, pen->at)->glyph = LONE_POINT;
	pen->joined = 0;
}

static void paint_line(struct tfev_cells *grid, const struct tfev_trace *trace, char mark)
{
	struct pen pen = {.color = tfev_cells_color(trace), .mark = mark, .at = {-1, -1}};
	struct tfev_vertex vertices[2];

	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&trace->bins[i], vertices); j < count; j++)
			move_pen(grid, &pen,
			         dot_of_shares(grid, tfev_axis_share(&grid->x, vertices[j].x),
			                       tfev_axis_share(&grid->y, vertices[j].y)));
		if (tfev_bin_is_gap(&trace->bins[i]))
			lift_pen(grid, &pen);
	}
	lift_pen(grid, &pen);
	if (mark && pen.at.x >= 0)
		cell_at(grid, pen.at)->glyph = (uint32_t)mark;
}

/* The row of a band at a bin, on a straight line between the points on either side. False beyond its ends. */
static bool row_of_band(const struct tfev_cells *grid, const struct tfev_trace *trace, size_t band,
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

	double from = tfev_axis_share(&grid->y, upper ? bins[left].highest.y : bins[left].lowest.y);
	double to = tfev_axis_share(&grid->y, upper ? bins[right].highest.y : bins[right].lowest.y);
	double along = tfev_bounds_share((struct tfev_bounds){(double)left, (double)right}, (double)bin);

	*row = tfev_cells_row(grid, from + (to - from) * along);
	return true;
}

/* Depth 0 is from the minimum to the maximum, and the last is the median alone. */
static void paint_band(struct tfev_cells *grid, const struct tfev_trace *trace, size_t depth)
{
	static const uint32_t shades[2][3] = {{'.', ':', '#'}, {U'░', U'▒', U'█'}};
	size_t places = TFEV_MAX(trace->bin_count, grid->columns);
	size_t top;
	size_t bottom;

	for (size_t place = 0; place < places; place++) {
		double share = (double)place / (double)(places - 1);
		size_t bin = (size_t)lround(share * (double)(trace->bin_count - 1));

		if (!row_of_band(grid, trace, TFEV_BAND_COUNT - 1 - depth, bin, true, &top) ||
		    !row_of_band(grid, trace, depth, bin, false, &bottom))
			continue;
		for (size_t row = top; row <= bottom; row++)
			put(grid, row, tfev_cells_column(grid, share), shades[grid->style->unicode][depth],
			    tfev_cells_color(trace));
	}
}

void tfev_cells_paint_traces(struct tfev_cells *grid, const struct tfev_chart *chart)
{
	/* Backwards, so that the runs that a legend has room for are on top. */
	for (size_t i = chart->traces.count; i-- > 0;) {
		const struct tfev_trace *trace = chart->traces.items[i];

		if (chart->kind == TFEV_SCALAR)
			paint_line(grid, trace, tfev_cells_mark(grid, chart, i));
		for (size_t depth = 0; chart->kind == TFEV_HISTOGRAM && depth <= TFEV_BAND_COUNT / 2; depth++)
			paint_band(grid, trace, depth);
		for (size_t bin = 0; bin < trace->bin_count; bin++)
			if (trace->bins[bin].has_nonfinite)
				put(grid, grid->rows, tfev_cells_column(grid, tfev_bin_share(trace, bin)), '!', RED);
	}
}

void tfev_cells_paint_bars(struct tfev_cells *grid, const struct tfev_bars *bars, uint8_t color)
{
	for (size_t column = 0; column < grid->columns; column++) {
		double height = bars->heights[(2 * column + 1) * bars->count / (2 * grid->columns)];
		double share = height > 0 ? tfev_axis_share(&grid->y, height) : 0;
		size_t left = (size_t)ceil(share * 8 * (double)grid->rows);

		for (size_t row = grid->rows; left > 0; left -= TFEV_MIN(left, 8)) {
			uint32_t eighths = (uint32_t)TFEV_MIN(left, 8);
			uint32_t ascii = eighths > 3 ? '#' : '_';

			put(grid, --row, column, grid->style->unicode ? NO_EIGHTHS + eighths : ascii, color);
		}
	}
}
