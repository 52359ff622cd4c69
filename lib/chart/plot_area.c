#include "chart/plot_area.h"

#include "chart/path.h"

#define RED 31
#define GREY 90
#define LONE_POINT U'•'
#define NO_EIGHTHS (U'▁' - 1) /* The character before the blocks of one to eight eighths. */

/* Braille has two dots across a cell and four down. In ASCII a cell is one dot. */
struct dot {
	long x, y;
};

struct line {
	struct tfev_plot_area *area;
	uint8_t color;
	char mark;
	struct dot end; /* Of what has been painted. x is -1 before the first dot. */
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

	return colors[trace->look.color % TFEV_COUNT(colors)];
}

char tfev_trace_mark(const struct tfev_plot_area *area, const struct tfev_chart *chart, size_t index)
{
	static const char characters[TFEV_SCREEN_LISTED + 1] = "*o+x#@%&=~ABCDEFGHIJKLMNOP";

	if (index >= TFEV_SCREEN_LISTED)
		return area->style->unicode ? 0 : '\'';
	if (!area->style->unicode)
		return characters[index];
	return (char)(chart->traces.count == 1 ? 0 : 'a' + index);
}

static void paint_dot(const struct line *line, struct dot dot)
{
	static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
	struct tfev_character *cell = cell_at(line->area, dot);

	cell->is_shared |= (cell->dots || cell->glyph) && cell->mark != line->mark;
	cell->mark = line->mark;
	cell->color = line->color;
	if (line->area->style->unicode)
		cell->dots |= bits[dot.y % 4][dot.x % 2];
	else
		cell->glyph = (uint32_t)line->mark;
}

/* Halves round away from zero. The divisor is positive. */
static long divide_rounding(long dividend, long divisor)
{
	return (2 * dividend + (dividend < 0 ? -divisor : divisor)) / (2 * divisor);
}

static void paint_to(void *context, struct tfev_vertex shares, bool starts_path)
{
	struct line *line = context;
	struct dot to = dot_of_shares(line->area, shares.x, shares.y);
	struct dot from = starts_path ? to : line->end;
	long length = TFEV_MAX(TFEV_MAX(labs(to.x - from.x), labs(to.y - from.y)), 1);

	for (long i = 0; i <= length; i++)
		paint_dot(line, (struct dot){from.x + divide_rounding((to.x - from.x) * i, length),
		                             from.y + divide_rounding((to.y - from.y) * i, length)});
	line->end = to;
}

/* One braille dot is easily missed. */
static void paint_bullet(void *context)
{
	const struct line *line = context;

	if (line->area->style->unicode)
		cell_at(line->area, line->end)->glyph = LONE_POINT;
}

static struct line paint_line(struct tfev_plot_area *area, const struct tfev_chart *chart, size_t index)
{
	const struct tfev_trace *trace = chart->traces.items[index];
	struct line line = {area,
	                    index < TFEV_SCREEN_LISTED ? tfev_trace_color(trace) : GREY,
	                    tfev_trace_mark(area, chart, index),
	                    {-1, -1}};
	struct tfev_pen pen = {chart, &area->x, &area->y, paint_to, paint_bullet, &line};

	tfev_pen_draw_line(&pen, trace);
	return line;
}

/* The cell farthest to the right through which only this line runs, or NULL. */
static struct tfev_character *find_own_cell(const struct line *line)
{
	const struct tfev_plot_area *area = line->area;

	if (!cell_at(area, line->end)->is_shared)
		return cell_at(area, line->end);
	for (size_t column = area->columns; column-- > 0;) {
		for (size_t row = 0; row < area->rows; row++) {
			struct tfev_character *cell = &area->cells[row * area->columns + column];

			if (cell->mark == line->mark && !cell->is_shared)
				return cell;
		}
	}
	return NULL;
}

/* Puts a line's mark where it cannot be taken for another line's. A line that runs under others all the way
 * gets the nearest cell to its end that has no such mark yet. */
static void put_mark(const struct line *line)
{
	const struct tfev_plot_area *area = line->area;
	struct tfev_character *cell = find_own_cell(line);
	struct dot dot = line->end;
	long step = (long)dots_across(area) * (2 * (size_t)dot.x < area->columns * dots_across(area) ? 1 : -1);

	for (size_t tried = 0; !cell && tried < area->columns / 2; tried++, dot.x += step)
		if (!cell_at(area, dot)->names_line)
			cell = cell_at(area, dot);
	if (cell)
		*cell = (struct tfev_character){
			.glyph = (uint32_t)line->mark, .color = line->color, .is_shared = true, .names_line = true};
}

/* Backwards, so that the first in the legend is on top. */
static void paint_lines(struct tfev_plot_area *area, const struct tfev_chart *chart)
{
	struct line lines[TFEV_SCREEN_LISTED];
	size_t listed = TFEV_MIN(chart->traces.count, TFEV_SCREEN_LISTED);

	for (size_t i = listed; i < chart->traces.count; i++)
		(void)paint_line(area, chart, i);
	for (size_t i = listed; i-- > 0;)
		lines[i] = paint_line(area, chart, i);
	for (size_t i = 0; i < listed; i++)
		if (lines[i].mark && lines[i].end.x >= 0)
			put_mark(&lines[i]);
}

/* The place of a level at a bin, on a straight line between the points on either side. False beyond its ends
 * and in its gaps. */
static bool place_of_level(const struct tfev_plot_area *area, const struct tfev_trace *trace, size_t level,
                           size_t bin, bool upper, double *place)
{
	const struct tfev_bin *bins = tfev_trace_level(trace, level);
	size_t left = bin;
	size_t right = bin;

	while (left > 0 && !bins[left].has_points && !bins[left].has_nonfinite)
		left--;
	while (right + 1 < trace->bin_count && !bins[right].has_points && !bins[right].has_nonfinite)
		right++;
	if (!bins[left].has_points || !bins[right].has_points)
		return false;

	double from = tfev_axis_place(&area->y, upper ? bins[left].highest.y : bins[left].lowest.y);
	double to = tfev_axis_place(&area->y, upper ? bins[right].highest.y : bins[right].lowest.y);
	double along = tfev_bounds_share((struct tfev_bounds){(double)left, (double)right}, (double)bin);

	*place = from + (to - from) * along;
	return true;
}

/* Depth 0 is between the outermost levels, and each further depth is darker. */
static void paint_band(struct tfev_plot_area *area, const struct tfev_trace *trace, size_t depth)
{
	static const uint32_t shades[2][3] = {{'.', ':', '#'}, {U'░', U'▒', U'█'}};
	size_t places = TFEV_MAX(trace->bin_count, area->columns);
	double top;
	double bottom;

	for (size_t place = 0; place < places; place++) {
		double share = (double)place / (double)(places - 1);
		size_t bin = (size_t)lround(share * (double)(trace->bin_count - 1));

		if (!place_of_level(area, trace, trace->level_count - 1 - depth, bin, true, &top) ||
		    !place_of_level(area, trace, depth, bin, false, &bottom))
			continue;
		if (!tfev_is_within_axis(fmin(top, 1)) || !tfev_is_within_axis(fmax(bottom, 0)))
			continue;
		for (size_t row = tfev_area_row(area, fmin(fmax(top, 0), 1));
		     row <= tfev_area_row(area, fmin(fmax(bottom, 0), 1)); row++)
			area->cells[row * area->columns + tfev_area_column(area, share)] = (struct tfev_character){
				.shade = shades[area->style->unicode][depth], .color = tfev_trace_color(trace)};
	}
}

void tfev_area_paint_traces(struct tfev_plot_area *area, const struct tfev_chart *chart)
{
	/* A histogram's median is painted as the darkest band, and not as a line. */
	bool has_lines = chart->kind != TFEV_HISTOGRAM;

	for (size_t i = chart->traces.count; i-- > 0;) {
		const struct tfev_trace *trace = chart->traces.items[i];

		for (size_t depth = 0; i < TFEV_SCREEN_LISTED && depth < trace->level_count / 2 + !has_lines; depth++)
			paint_band(area, trace, depth);
		for (size_t bin = 0; bin < trace->bin_count; bin++)
			if (tfev_trace_line(trace)[bin].has_nonfinite)
				put(area, area->rows, tfev_area_column(area, tfev_bin_share(trace, bin)), '!', RED);
	}
	if (has_lines)
		paint_lines(area, chart);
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
