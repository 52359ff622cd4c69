#include "chart/screen.h"

#include "base/utf8.h"
#include "chart/cells.h"
#include "chart/labels.h"

#define USUAL_MARGIN 6 /* For the labels at the left. Few are wider, so most charts line up. */
#define FRAME 2        /* A space, and the vertical axis. */
#define GAP 2
#define NARROWEST_NAME 8
#define FEWEST_COLUMNS 6
#define BLANK_BRAILLE 0x2800
#define BOLD 1

struct screen {
	const struct tfev_chart *chart;
	const struct tfev_screen_style *style;
	struct tfev_cells grid;
	size_t margin;
	struct tfev_buf *out;
	struct tfev_buf text;
};

size_t tfev_screen_columns(const struct tfev_screen_style *style)
{
	return (style->width - USUAL_MARGIN - FRAME) * (style->unicode ? 2 : 1);
}

static uint32_t either(const struct screen *screen, uint32_t unicode, char ascii)
{
	return screen->style->unicode ? unicode : (uint32_t)ascii;
}

/* A legend starts below the frame, unless long labels have pushed that far to the right. */
static size_t indent_of(const struct screen *screen)
{
	return TFEV_MIN(screen->margin + FRAME, screen->style->width / 2);
}

static void set_color(const struct screen *screen, unsigned code)
{
	if (screen->style->color)
		tfev_buf_printf(screen->out, "\033[%um", code);
}

static void print_cells(const struct screen *screen, const struct tfev_character *cells)
{
	size_t end = screen->grid.columns;
	uint8_t color = 0;

	while (end > 0 && !cells[end - 1].glyph && !cells[end - 1].dots)
		end--;
	for (const struct tfev_character *cell = cells; cell < cells + end; cell++) {
		uint32_t dots = cell->dots ? BLANK_BRAILLE + (uint32_t)cell->dots : ' ';

		if (cell->color != color && (cell->glyph || cell->dots))
			set_color(screen, color = cell->color);
		tfev_utf8_add(screen->out, cell->glyph ? cell->glyph : dots);
	}
	if (color)
		set_color(screen, 0);
	tfev_buf_byte(screen->out, '\n');
}

static const char *label_of_row(const struct screen *screen, size_t row)
{
	const struct tfev_axis *axis = &screen->grid.y;

	for (const struct tfev_tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
		if (tfev_cells_row(&screen->grid, tick->share) == row && strlen(tick->label.text) <= screen->margin)
			return tick->label.text;
	return "";
}

static void print_rows(const struct screen *screen)
{
	for (size_t row = 0; row < screen->grid.rows; row++) {
		const char *label = label_of_row(screen, row);

		tfev_buf_printf(screen->out, "%*s ", (int)screen->margin, label);
		tfev_utf8_add(screen->out, *label ? either(screen, U'┤', '+') : either(screen, U'│', '|'));
		print_cells(screen, screen->grid.cells + row * screen->grid.columns);
	}
}

static void print_x_axis(struct screen *screen)
{
	const struct tfev_cells *grid = &screen->grid;
	struct tfev_character *line = grid->cells + grid->rows * grid->columns;
	struct tfev_buf *labels = &screen->text;

	labels->size = 0;
	for (size_t i = 0; i < grid->x.tick_count; i++) {
		const char *label = grid->x.ticks[i].label.text;
		size_t column = tfev_cells_column(grid, grid->x.ticks[i].share);
		size_t middle = screen->margin + FRAME + column;
		size_t start =
			TFEV_MIN(middle - TFEV_MIN(middle, strlen(label) / 2), screen->style->width - strlen(label));

		if (labels->size && start <= labels->size)
			continue;
		tfev_buf_printf(labels, "%*s%s", (int)(start - labels->size), "", label);
		if (!line[column].glyph)
			line[column].glyph = either(screen, U'┬', '+');
	}
	for (size_t i = 0; i < grid->columns; i++)
		if (!line[i].glyph)
			line[i].glyph = either(screen, U'─', '-');

	tfev_buf_repeat(screen->out, ' ', screen->margin + 1);
	tfev_utf8_add(screen->out, either(screen, U'└', '+'));
	print_cells(screen, line);
	tfev_buf_join(screen->out, labels);
	tfev_buf_text(screen->out, labels->size ? "\n" : "");
}

/* Ends a line with screen->text, which is ASCII, from a column on. What does not fit goes on further lines.
 */
static void print_remark(struct screen *screen, size_t column, size_t gap)
{
	struct tfev_str rest = tfev_buf_str(&screen->text);
	struct tfev_str phrase;

	while (rest.size && tfev_str_split(&rest, ',', &phrase)) {
		size_t comma = rest.size > 0;

		if (column + gap + phrase.size + comma > screen->style->width) {
			tfev_buf_byte(screen->out, '\n');
			phrase = tfev_str_skip(phrase, phrase.data[0] == ' ');
			phrase.size = TFEV_MIN(phrase.size, screen->style->width - comma);
			gap = TFEV_MIN(indent_of(screen) + GAP, screen->style->width - phrase.size - comma);
			column = 0;
		}
		tfev_buf_printf(screen->out, "%*s%.*s%s", (int)gap, "", (int)phrase.size, phrase.data,
		                comma ? "," : "");
		column += gap + phrase.size + comma;
		gap = 0;
	}
	tfev_buf_byte(screen->out, '\n');
}

static void print_title(struct screen *screen, bool as_bars)
{
	set_color(screen, BOLD);

	size_t width =
		tfev_add_name(screen->out, screen->chart->tag, 0, screen->style->width, screen->style->unicode);

	set_color(screen, 0);
	tfev_chart_describe(screen->chart, as_bars, &screen->text);
	print_remark(screen, width, GAP);
}

/* As wide as the widest name, but leaving room for the remarks if a name can still be read then. */
static size_t width_of_names(struct screen *screen, size_t listed)
{
	size_t room = screen->style->width - indent_of(screen) - 2 * (size_t)GAP;
	size_t names = 0;
	size_t remarks = 0;

	for (size_t i = 0; i < listed; i++) {
		const struct tfev_trace *trace = screen->chart->traces.items[i];
		size_t name =
			tfev_add_name(&screen->text, trace->run, trace->shared_prefix, room, screen->style->unicode);

		screen->text.size = 0;
		tfev_trace_describe(screen->chart, trace, &screen->text);
		names = TFEV_MAX(names, name);
		remarks = TFEV_MAX(remarks, screen->text.size);
	}
	return TFEV_MIN(names, TFEV_MAX(room - TFEV_MIN(room, remarks), TFEV_MAX(room / 3, NARROWEST_NAME)));
}

static void print_legend_line(struct screen *screen, size_t index, size_t name_width)
{
	const struct tfev_chart *chart = screen->chart;
	const struct tfev_trace *trace = chart->traces.items[index];
	char mark = tfev_cells_mark(&screen->grid, chart, index);
	size_t column = indent_of(screen);
	size_t gap = 0;

	tfev_buf_repeat(screen->out, ' ', column);
	if (chart->traces.count > 1 || !tfev_str_is(trace->run, ".")) {
		set_color(screen, tfev_cells_color(trace));
		if (chart->traces.count > 1) {
			tfev_utf8_add(screen->out, mark ? (uint32_t)mark : U'━');
			tfev_buf_byte(screen->out, ' ');
			column += 2;
		}

		size_t width =
			tfev_add_name(screen->out, trace->run, trace->shared_prefix, name_width, screen->style->unicode);

		set_color(screen, 0);
		column += width;
		gap = name_width - width + GAP;
	}
	screen->text.size = 0;
	tfev_trace_describe(chart, trace, &screen->text);
	print_remark(screen, column, gap);
}

static void print_legend(struct screen *screen)
{
	size_t count = screen->chart->traces.count;
	size_t listed = TFEV_MIN(count, TFEV_SCREEN_LISTED);
	size_t name_width = width_of_names(screen, listed);

	for (size_t i = 0; i < listed; i++)
		print_legend_line(screen, i, name_width);
	if (listed < count)
		tfev_buf_printf(screen->out, "%*sand %zu more\n", (int)indent_of(screen), "", count - listed);
}

static size_t margin_for(const struct tfev_axis *axis, size_t width)
{
	size_t margin = USUAL_MARGIN;

	for (size_t i = 0; i < axis->tick_count; i++)
		margin = TFEV_MAX(margin, strlen(axis->ticks[i].label.text));
	return TFEV_MIN(margin, width - FRAME - FEWEST_COLUMNS);
}

/* The vertical axis comes first, since its labels decide how many columns are left. */
static enum tfev_status paint(struct screen *screen, bool as_bars, struct tfev_error *err)
{
	const struct tfev_chart *chart = screen->chart;
	struct tfev_cells *grid = &screen->grid;
	struct tfev_bars bars = tfev_bars_make(&chart->latest, screen->style->width / 2 - FRAME);
	size_t parts = grid->rows / 2;

	grid->y = as_bars ? tfev_bars_upward(&bars, parts) : tfev_axis_upward(chart, parts);
	screen->margin = margin_for(&grid->y, screen->style->width);
	grid->columns = screen->style->width - screen->margin - FRAME;
	grid->cells = tfev_calloc(grid->columns * (grid->rows + 1), sizeof *grid->cells);
	if (!grid->cells)
		return tfev_no_memory(err);

	if (as_bars) {
		grid->x = tfev_axis_within(TFEV_AXIS_LINEAR, bars.bounds, grid->columns / 10);
		tfev_cells_paint_bars(grid, &bars, tfev_cells_color(chart->traces.items[0]));
	} else {
		grid->x = tfev_axis_across(chart, grid->columns / (chart->x_axis == TFEV_X_TIME ? 14 : 8));
		tfev_cells_paint_traces(grid, chart);
	}
	return TFEV_OK;
}

enum tfev_status tfev_screen_draw(const struct tfev_chart *chart, bool as_bars,
                                  const struct tfev_screen_style *style, struct tfev_buf *out,
                                  struct tfev_error *err)
{
	struct screen screen = {
		.chart = chart, .style = style, .grid = {.style = style, .rows = style->height}, .out = out};

	TFEV_TRY(paint(&screen, as_bars, err));
	print_title(&screen, as_bars);
	print_rows(&screen);
	print_x_axis(&screen);
	print_legend(&screen);

	out->failed |= screen.text.failed;
	free(screen.grid.cells);
	tfev_buf_free(&screen.text);
	return tfev_buf_status(out, err);
}
