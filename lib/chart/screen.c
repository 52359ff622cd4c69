#include "chart/screen.h"

#include "base/utf8.h"
#include "chart/labels.h"
#include "chart/plot_area.h"

#define USUAL_MARGIN 6 /* Columns for the labels at the left. Few need more, so most charts line up. */
#define FRAME 2        /* Columns for a space and the vertical axis. */
#define GAP 2
#define NARROWEST_NAME 8
#define FEWEST_COLUMNS 6
#define BLANK_BRAILLE 0x2800
#define BOLD 1

struct screen {
	const struct tfev_chart *chart;
	const struct tfev_screen_style *style;
	struct tfev_plot_area area;
	size_t margin; /* Columns for the labels at the left. */
	struct tfev_buf *out;
	struct tfev_buf text; /* Scratch room for text that is measured before it is printed. */
};

size_t tfev_screen_columns(const struct tfev_screen_style *style)
{
	return (style->width - USUAL_MARGIN - FRAME) * (style->unicode ? 2 : 1);
}

static uint32_t glyph_for(const struct screen *screen, uint32_t unicode, char ascii)
{
	return screen->style->unicode ? unicode : (uint32_t)ascii;
}

static unsigned wording_of(const struct screen *screen)
{
	return screen->style->unicode ? TFEV_WORDING_UNICODE : 0;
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

static uint32_t glyph_of(const struct tfev_character *cell)
{
	if (cell->glyph)
		return cell->glyph;
	if (cell->dots)
		return BLANK_BRAILLE + (uint32_t)cell->dots;
	return cell->shade ? cell->shade : ' ';
}

static void print_cells(const struct screen *screen, const struct tfev_character *cells)
{
	size_t end = screen->area.columns;
	uint8_t color = 0;

	while (end > 0 && glyph_of(&cells[end - 1]) == ' ')
		end--;
	for (const struct tfev_character *cell = cells; cell < cells + end; cell++) {
		if (cell->color != color && glyph_of(cell) != ' ')
			set_color(screen, color = cell->color);
		tfev_utf8_add(screen->out, glyph_of(cell));
	}
	if (color)
		set_color(screen, 0);
	tfev_buf_byte(screen->out, '\n');
}

static const char *label_of_row(const struct screen *screen, size_t row)
{
	const struct tfev_axis *axis = &screen->area.y;

	for (const struct tfev_tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
		if (tfev_area_row(&screen->area, tick->share) == row && strlen(tick->label.text) <= screen->margin)
			return tick->label.text;
	return "";
}

static void print_rows(const struct screen *screen)
{
	for (size_t row = 0; row < screen->area.rows; row++) {
		const char *label = label_of_row(screen, row);

		tfev_buf_printf(screen->out, "%*s ", (int)screen->margin, label);
		tfev_utf8_add(screen->out, *label ? glyph_for(screen, U'┤', '+') : glyph_for(screen, U'│', '|'));
		print_cells(screen, screen->area.cells + row * screen->area.columns);
	}
}

static void print_x_axis(struct screen *screen)
{
	const struct tfev_plot_area *area = &screen->area;
	struct tfev_character *line = area->cells + area->rows * area->columns;
	struct tfev_buf *labels = &screen->text;

	labels->size = 0;
	for (size_t i = 0; i < area->x.tick_count; i++) {
		const char *label = area->x.ticks[i].label.text;
		size_t column = tfev_area_column(area, area->x.ticks[i].share);
		size_t middle = screen->margin + FRAME + column;
		size_t start =
			TFEV_MIN(middle - TFEV_MIN(middle, strlen(label) / 2), screen->style->width - strlen(label));

		if (labels->size && start <= labels->size)
			continue;
		tfev_buf_printf(labels, "%*s%s", (int)(start - labels->size), "", label);
		if (!line[column].glyph)
			line[column].glyph = glyph_for(screen, U'┬', '+');
	}
	for (size_t i = 0; i < area->columns; i++)
		if (!line[i].glyph)
			line[i].glyph = glyph_for(screen, U'─', '-');

	tfev_buf_repeat(screen->out, ' ', screen->margin + 1);
	tfev_utf8_add(screen->out, glyph_for(screen, U'└', '+'));
	print_cells(screen, line);
	tfev_buf_join(screen->out, labels);
	tfev_buf_text(screen->out, labels->size ? "\n" : "");
}

/* Ends a line with screen->text, from a column on. It wraps at commas if it does not fit. */
static void print_wrapped(struct screen *screen, size_t column, size_t gap)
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

void tfev_screen_add_heading(const char *title, const struct tfev_screen_style *style, struct tfev_buf *out)
{
	struct screen screen = {.style = style, .out = out};

	set_color(&screen, BOLD);
	(void)tfev_add_name(out, tfev_str(title), style->width, style->unicode);
	set_color(&screen, 0);
	tfev_buf_byte(out, '\n');
}

static void print_title(struct screen *screen, bool as_bars)
{
	set_color(screen, BOLD);

	size_t width =
		tfev_add_name(screen->out, screen->chart->tag, screen->style->width, screen->style->unicode);

	set_color(screen, 0);
	tfev_chart_describe(screen->chart, as_bars, wording_of(screen), &screen->text);
	print_wrapped(screen, width, GAP);
}

/* Leaves the text in screen->text. */
static void describe(struct screen *screen, const struct tfev_trace *trace)
{
	screen->text.size = 0;
	tfev_trace_describe(screen->chart, trace, wording_of(screen), &screen->text);
}

/* The width of the widest name, less what the shortest remark needs if a name can still be read then. */
static size_t width_of_names(struct screen *screen, size_t listed)
{
	size_t room = screen->style->width - indent_of(screen) - 2 * (size_t)GAP;
	size_t names = 0;
	size_t remarks = SIZE_MAX;

	for (size_t i = 0; i < listed; i++) {
		const struct tfev_trace *trace = screen->chart->traces.items[i];
		size_t name = tfev_add_trace_name(&screen->text, screen->chart, trace, room, screen->style->unicode);

		describe(screen, trace);
		names = TFEV_MAX(names, name);
		remarks = TFEV_MIN(remarks, screen->text.size);
	}
	return TFEV_MIN(names, TFEV_MAX(room - TFEV_MIN(room, remarks), TFEV_MAX(room / 3, NARROWEST_NAME)));
}

static void print_legend_line(struct screen *screen, size_t index, size_t name_width)
{
	const struct tfev_chart *chart = screen->chart;
	const struct tfev_trace *trace = chart->traces.items[index];
	char mark = tfev_trace_mark(&screen->area, chart, index);
	size_t column = indent_of(screen);
	size_t gap = 0;

	tfev_buf_repeat(screen->out, ' ', column);
	if (name_width) {
		set_color(screen, tfev_trace_color(trace));
		if (chart->traces.count > 1) {
			tfev_buf_byte(screen->out, mark);
			tfev_buf_byte(screen->out, ' ');
			column += 2;
		}

		size_t width = tfev_add_trace_name(screen->out, chart, trace, name_width, screen->style->unicode);

		set_color(screen, 0);
		column += width;
		gap = name_width - width + GAP;
	}
	describe(screen, trace);
	print_wrapped(screen, column, gap);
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
	struct tfev_plot_area *area = &screen->area;
	struct tfev_bars bars = tfev_bars_make(&chart->latest, screen->style->width / 2 - FRAME);
	size_t parts = area->rows / 2;

	area->y = as_bars ? tfev_bars_axis(&bars, parts) : tfev_axis_vertical(chart, parts);
	screen->margin = margin_for(&area->y, screen->style->width);
	area->columns = screen->style->width - screen->margin - FRAME;
	area->cells = tfev_calloc(area->columns * (area->rows + 1), sizeof *area->cells);
	if (!area->cells)
		return tfev_no_memory(err);

	if (as_bars) {
		area->x = tfev_axis_exact(TFEV_AXIS_LINEAR, bars.bounds, area->columns / 10);
		tfev_area_paint_bars(area, &bars, tfev_trace_color(chart->traces.items[0]));
	} else {
		area->x = tfev_axis_horizontal(chart, area->columns / (chart->x_axis == TFEV_X_TIME ? 14 : 8), 0);
		tfev_area_paint_traces(area, chart);
	}
	return TFEV_OK;
}

enum tfev_status tfev_screen_draw(const struct tfev_chart *chart, bool as_bars,
                                  const struct tfev_screen_style *style, struct tfev_buf *out,
                                  struct tfev_error *err)
{
	struct screen screen = {
		.chart = chart, .style = style, .area = {.style = style, .rows = style->height}, .out = out};

	TFEV_TRY(paint(&screen, as_bars, err));
	print_title(&screen, as_bars);
	print_rows(&screen);
	print_x_axis(&screen);
	print_legend(&screen);

	out->failed |= screen.text.failed;
	free(screen.area.cells);
	tfev_buf_free(&screen.text);
	return tfev_buf_status(out, err);
}
