#include "chart/screen.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "chart/axis.h"

#define MARGIN 10 /* Columns for the labels at the left, and then one for the frame. */
#define MOST_LEGEND_LINES 12
#define BRAILLE 0x2800

/* A cell shows the glyph if it has one, and otherwise its dots. */
struct cell {
	uint32_t glyph;
	uint8_t dots;
	uint8_t color; /* 0, or an ANSI colour. */
};

struct screen {
	const struct tfev_chart *chart;
	const struct tfev_screen_style *style;
	size_t columns, rows;
	size_t dots_across, dots_down; /* In a cell. */
	struct cell *cells;            /* With one more row, for the axis. */
	struct tfev_axis x, y;
	struct tfev_buf *out;
	struct tfev_buf text;
};

struct dot {
	long x, y;
};

static size_t columns_within_frame(const struct tfev_screen_style *style)
{
	return style->width - MARGIN - 2;
}

size_t tfev_screen_columns(const struct tfev_screen_style *style)
{
	return columns_within_frame(style) * (style->unicode ? 2 : 1);
}

static uint8_t color_of(const struct tfev_trace *trace)
{
	static const uint8_t colors[] = {36, 33, 35, 32, 34, 96, 93, 95, 92, 94}; /* Red is for NaN. */

	return colors[trace->color % TFEV_COUNT(colors)];
}

/* What tells a run from the others without colour: its character in ASCII, or the letter at its line's end.
 */
static char mark_of(const struct screen *screen, size_t index)
{
	return (char)(screen->style->unicode ? 'a' + (int)(index % 26) : "*o+x#@%&"[index % 8]);
}

static struct dot dot_at(const struct screen *screen, double x, double y)
{
	return (struct dot){
		lround(tfev_axis_share(&screen->x, x) * (double)(screen->columns * screen->dots_across - 1)),
		lround((1 - tfev_axis_share(&screen->y, y)) * (double)(screen->rows * screen->dots_down - 1))};
}

static struct cell *cell_at(const struct screen *screen, struct dot dot)
{
	return &screen->cells[(size_t)dot.y / screen->dots_down * screen->columns +
	                      (size_t)dot.x / screen->dots_across];
}

static void draw_line(struct screen *screen, struct dot from, struct dot to, size_t index)
{
	static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
	long length = TFEV_MAX(TFEV_MAX(labs(to.x - from.x), labs(to.y - from.y)), 1);

	for (long i = 0; i <= length; i++) {
		struct dot dot = {from.x + lround((double)((to.x - from.x) * i) / (double)length),
		                  from.y + lround((double)((to.y - from.y) * i) / (double)length)};
		struct cell *cell = cell_at(screen, dot);

		cell->color = color_of(screen->chart->traces.items[index]);
		if (screen->style->unicode)
			cell->dots |= bits[dot.y % 4][dot.x % 2];
		else
			cell->glyph = (uint32_t)mark_of(screen, index);
	}
}

static size_t column_of_bin(const struct screen *screen, const struct tfev_trace *trace, size_t bin)
{
	size_t dots = screen->columns * screen->dots_across;

	return (size_t)lround((double)bin / (double)(trace->bin_count - 1) * (double)(dots - 1)) /
	       screen->dots_across;
}

static void mark_nonfinite(struct screen *screen, const struct tfev_trace *trace)
{
	for (size_t i = 0; i < trace->bin_count; i++)
		if (trace->bins[i].has_nonfinite)
			screen->cells[screen->rows * screen->columns + column_of_bin(screen, trace, i)] =
				(struct cell){.glyph = '!', .color = 31};
}

static void draw_trace(struct screen *screen, size_t index)
{
	const struct tfev_trace *trace = screen->chart->traces.items[index];
	struct tfev_vertex vertices[2];
	struct dot pen = {-1, -1};
	bool is_lifted = true;

	for (size_t i = 0; i < trace->bin_count; i++) {
		for (size_t j = 0, count = tfev_bin_vertices(&trace->bins[i], vertices); j < count; j++) {
			struct dot dot = dot_at(screen, vertices[j].x, vertices[j].y);

			draw_line(screen, is_lifted ? dot : pen, dot, index);
			pen = dot;
			is_lifted = false;
		}
		is_lifted |= trace->bins[i].has_nonfinite && !trace->bins[i].has_points;
	}
	if (pen.x >= 0 && screen->chart->traces.count > 1 && screen->style->unicode && !screen->style->color)
		cell_at(screen, pen)->glyph = (uint32_t)mark_of(screen, index);
}

/* A band's value at x, on a straight line between the points on either side; NaN beyond its ends. */
static double band_at(const struct tfev_trace *trace, size_t band, size_t bin, double x)
{
	const struct tfev_bin *bins = trace->bins + band * trace->bin_count;
	size_t left = bin;
	size_t right = bin;

	while (left > 0 && !bins[left].has_points)
		left--;
	while (right + 1 < trace->bin_count && !bins[right].has_points)
		right++;
	if (!bins[left].has_points || !bins[right].has_points)
		return NAN;

	struct tfev_vertex a = band <= TFEV_BAND_COUNT / 2 ? bins[left].lowest : bins[left].highest;
	struct tfev_vertex b = band <= TFEV_BAND_COUNT / 2 ? bins[right].lowest : bins[right].highest;
	double share = tfev_bounds_share((struct tfev_bounds){a.x, b.x}, x);

	return a.y * (1 - share) + b.y * share;
}

static void draw_bands(struct screen *screen)
{
	static const uint32_t shades[2][3] = {{'.', ':', '#'}, {0x2591, 0x2592, 0x2588}};
	const struct tfev_trace *trace = screen->chart->traces.items[0];
	size_t dots = screen->columns * screen->dots_across;

	for (size_t depth = 0; depth < 3; depth++) {
		for (size_t across = 0; across < dots; across++) {
			double share = (double)across / (double)(dots - 1);
			size_t bin = (size_t)lround(share * (double)(trace->bin_count - 1));
			double x = screen->chart->x.low * (1 - share) + screen->chart->x.high * share;
			double low = band_at(trace, depth, bin, x);
			double high = band_at(trace, TFEV_BAND_COUNT - 1 - depth, bin, x);

			for (long y = dot_at(screen, x, high).y; !isnan(low + high) && y <= dot_at(screen, x, low).y; y++)
				*cell_at(screen, (struct dot){(long)across, y}) =
					(struct cell){.glyph = shades[screen->style->unicode][depth], .color = color_of(trace)};
		}
	}
}

static enum tfev_status draw_bars(struct screen *screen, struct tfev_error *err)
{
	const struct tfev_distribution *latest = &screen->chart->latest;
	size_t width = screen->columns >= 40 ? 2 : 1;
	size_t count = (screen->columns + width - 1) / width;
	double *bars = tfev_calloc(count, sizeof *bars);

	if (!bars)
		return tfev_no_memory(err);

	double tallest = tfev_distribution_bars(latest, bars, count);

	screen->x = tfev_axis_make(TFEV_AXIS_LINEAR,
	                           (struct tfev_bounds){latest->min, latest->size ? latest->max : -INFINITY},
	                           screen->columns / 12);
	screen->y = tfev_axis_make(TFEV_AXIS_LINEAR, (struct tfev_bounds){0, tallest}, screen->rows / 3);
	for (size_t column = 0; column < screen->columns && tallest > 0; column++) {
		size_t eighths =
			(size_t)ceil(tfev_axis_share(&screen->y, bars[column / width]) * 8 * (double)screen->rows);

		for (size_t row = screen->rows; eighths > 0; eighths -= TFEV_MIN(eighths, 8))
			screen->cells[--row * screen->columns + column] =
				(struct cell){.glyph = screen->style->unicode ? 0x2580 + (uint32_t)TFEV_MIN(eighths, 8)
			                           : eighths > 3          ? '#'
			                                                  : '_',
			                  .color = color_of(screen->chart->traces.items[0])};
	}
	free(bars);
	return TFEV_OK;
}

static void set_color(const struct screen *screen, unsigned code)
{
	if (screen->style->color)
		tfev_buf_printf(screen->out, "\033[%um", code);
}

static void print_cells(const struct screen *screen, const struct cell *cells)
{
	size_t end = screen->columns;
	uint8_t color = 0;

	while (end > 0 && !cells[end - 1].glyph && !cells[end - 1].dots)
		end--;
	for (const struct cell *cell = cells; cell < cells + end; cell++) {
		if (cell->color != color && (cell->glyph || cell->dots))
			set_color(screen, color = cell->color);
		tfev_utf8_add(screen->out, cell->glyph  ? cell->glyph
		                           : cell->dots ? BRAILLE + (uint32_t)cell->dots
		                                        : ' ');
	}
	if (color)
		set_color(screen, 0);
	tfev_buf_byte(screen->out, '\n');
}

static void print_rows(const struct screen *screen)
{
	bool unicode = screen->style->unicode;

	for (size_t row = 0; row < screen->rows; row++) {
		const char *label = NULL;

		for (const struct tfev_tick *tick = screen->y.ticks; tick < screen->y.ticks + screen->y.tick_count;
		     tick++)
			if ((size_t)lround((1 - tick->share) * (double)(screen->rows * screen->dots_down - 1)) /
			            screen->dots_down ==
			        row &&
			    strlen(tick->label.text) <= MARGIN)
				label = tick->label.text;
		tfev_buf_printf(screen->out, "%*s ", MARGIN, label ? label : "");
		tfev_utf8_add(screen->out, unicode ? (label ? 0x2524 : 0x2502) : label ? '+' : '|');
		print_cells(screen, screen->cells + row * screen->columns);
	}
}

static void print_x_axis(struct screen *screen)
{
	struct cell *line = screen->cells + screen->rows * screen->columns;
	struct tfev_buf *labels = &screen->text;
	bool unicode = screen->style->unicode;

	labels->size = 0;
	for (const struct tfev_tick *tick = screen->x.ticks; tick < screen->x.ticks + screen->x.tick_count;
	     tick++) {
		size_t column = (size_t)lround(tick->share * (double)(screen->columns * screen->dots_across - 1)) /
		                screen->dots_across;
		size_t size = TFEV_MIN(strlen(tick->label.text), 2 * (size_t)MARGIN);
		size_t start = TFEV_MIN(MARGIN + 2 + column - size / 2, screen->style->width - size);

		if (start <= labels->size)
			continue;
		tfev_buf_printf(labels, "%*s%.*s", (int)(start - labels->size), "", (int)size, tick->label.text);
		line[column].glyph = line[column].glyph ? line[column].glyph : unicode ? 0x252C : '+';
	}
	for (size_t i = 0; i < screen->columns; i++)
		line[i].glyph = line[i].glyph ? line[i].glyph : unicode ? 0x2500 : '-';

	tfev_buf_repeat(screen->out, ' ', MARGIN + 1);
	tfev_utf8_add(screen->out, unicode ? 0x2514 : '+');
	print_cells(screen, line);
	tfev_buf_join(screen->out, labels);
	tfev_buf_byte(screen->out, '\n');
}

/* Text from a log, cut from the front if it is wider than that. */
static void print_name(struct screen *screen, struct tfev_str name, size_t width)
{
	struct tfev_buf safe = {0};

	tfev_escape_terminal(&safe, name);

	struct tfev_str text = tfev_buf_str(&safe);
	bool is_cut = tfev_utf8_width(text) > width;

	tfev_buf_text(screen->out, is_cut ? "..." : "");
	tfev_buf_add(screen->out, is_cut ? tfev_utf8_tail(text, width - 3) : text);
	screen->out->failed |= safe.failed;
	tfev_buf_free(&safe);
}

/* A name and a remark after it, within a width. The name gets at least half. */
static void print_named(struct screen *screen, struct tfev_str name, unsigned code, size_t width)
{
	struct tfev_str remark = tfev_buf_str(&screen->text);
	size_t room = TFEV_MAX(width - TFEV_MIN(width, remark.size + 2), width / 2);

	set_color(screen, code);
	print_name(screen, name, room);
	set_color(screen, 0);
	if (remark.size)
		tfev_buf_printf(screen->out, "%s%.*s", name.size ? "  " : "",
		                (int)TFEV_MIN(remark.size, width - 2 - (name.size ? room : 0)), remark.data);
	tfev_buf_byte(screen->out, '\n');
}

static void print_legend(struct screen *screen)
{
	size_t count = screen->chart->traces.count;
	bool needs_marks = count > 1 && !(screen->style->unicode && screen->style->color);

	for (size_t i = 0; i < count && i < MOST_LEGEND_LINES; i++) {
		const struct tfev_trace *trace = screen->chart->traces.items[i];

		screen->text.size = 0;
		tfev_trace_describe(screen->chart, trace, &screen->text);
		tfev_buf_repeat(screen->out, ' ', MARGIN - 1);
		tfev_buf_printf(screen->out, "%c  ", needs_marks ? mark_of(screen, i) : ' ');
		print_named(screen, count == 1 && tfev_str_is(trace->run, ".") ? TFEV_STR("") : trace->run,
		            color_of(trace), screen->columns);
	}
	if (count > MOST_LEGEND_LINES)
		tfev_buf_printf(screen->out, "%*s  and %zu more runs\n", MARGIN, "", count - MOST_LEGEND_LINES);
}

static enum tfev_status draw(struct screen *screen, bool as_bars, struct tfev_error *err)
{
	const struct tfev_chart *chart = screen->chart;

	screen->x = tfev_axis_across(chart, screen->columns / (chart->x_axis == TFEV_X_TIME ? 16 : 10));
	screen->y = tfev_axis_upward(chart, screen->rows / 2);
	for (size_t i = 0; i < chart->traces.count && !as_bars; i++) {
		if (chart->kind == TFEV_SCALAR)
			draw_trace(screen, i);
		else
			draw_bands(screen);
		mark_nonfinite(screen, chart->traces.items[i]);
	}
	if (as_bars)
		TFEV_TRY(draw_bars(screen, err));

	tfev_chart_describe(chart, as_bars, &screen->text);
	print_named(screen, chart->tag, 1, screen->style->width);
	print_rows(screen);
	print_x_axis(screen);
	print_legend(screen);
	return tfev_buf_status(&screen->text, err);
}

enum tfev_status tfev_screen_draw(const struct tfev_chart *chart, bool as_bars,
                                  const struct tfev_screen_style *style, struct tfev_buf *out,
                                  struct tfev_error *err)
{
	struct screen screen = {.chart = chart,
	                        .style = style,
	                        .columns = columns_within_frame(style),
	                        .rows = style->height,
	                        .dots_across = style->unicode ? 2 : 1,
	                        .dots_down = style->unicode ? 4 : 1,
	                        .out = out};

	screen.cells = tfev_calloc(screen.columns * (screen.rows + 1), sizeof *screen.cells);

	enum tfev_status status = screen.cells ? draw(&screen, as_bars, err) : tfev_no_memory(err);

	free(screen.cells);
	tfev_buf_free(&screen.text);
	return status;
}
