#include "view/aligned.h"

#include "base/utf8.h"

#define GAP 2
#define WIDEST_PADDED 60 /* One longer cell should not push a whole column out. */
#define READABLE_TEXT 32
#define NARROWEST_TEXT 10

/* Takes the next held cell from *rest, and returns its width. Nearly all are short and in ASCII. */
static size_t take_cell(struct tfev_str *rest, struct tfev_str *cell)
{
	const char *end = rest->data;

	while ((signed char)*end > '\n')
		end++;
	if (*end != '\n')
		return tfev_str_split(rest, '\n', cell) ? tfev_utf8_width(*cell) : 0;
	*cell = tfev_str_between(rest->data, end);
	*rest = tfev_str_skip(*rest, cell->size + 1);
	return cell->size;
}

static void measure(struct tfev_sheet *sheet)
{
	struct tfev_str rest = tfev_buf_str(&sheet->held);
	struct tfev_str cell;

	for (size_t i = 0; rest.size; i = i + 1 < sheet->columns.count ? i + 1 : 0) {
		struct tfev_sheet_column *column = &sheet->columns.items[i];
		size_t width = take_cell(&rest, &cell);

		if (sheet->out->columns || width <= WIDEST_PADDED)
			column->width = TFEV_MAX(column->width, width);
	}
}

static size_t total_width(const struct tfev_sheet *sheet)
{
	size_t total = 0;

	for (size_t i = 0; i < sheet->columns.count; i++)
		if (!sheet->columns.items[i].hidden)
			total += (total ? GAP : 0) + sheet->columns.items[i].width;
	return total;
}

static bool narrow_widest_text(struct tfev_sheet *sheet, size_t narrowest)
{
	struct tfev_sheet_column *widest = NULL;

	for (size_t i = 0; i < sheet->columns.count; i++) {
		struct tfev_sheet_column *column = &sheet->columns.items[i];

		if (!column->numeric && !column->hidden && column->width > (widest ? widest->width : narrowest))
			widest = column;
	}
	if (widest)
		widest->width = TFEV_MIN(widest->width - 1, sheet->out->columns);
	return widest;
}

static bool hide_a_column(struct tfev_sheet *sheet)
{
	struct tfev_sheet_column *choice = NULL;

	for (size_t i = 0; i < sheet->columns.count; i++) {
		struct tfev_sheet_column *column = &sheet->columns.items[i];

		if (!column->hidden && column->dispensable > (choice ? choice->dispensable : 0))
			choice = column;
	}
	if (choice)
		choice->hidden = true;
	return choice;
}

static void fit_window(struct tfev_sheet *sheet)
{
	/* Hiding many thousand columns one by one would take long. A column with so high a number has too many
	 * others before it to fit. */
	for (size_t i = 0; i < sheet->columns.count; i++)
		sheet->columns.items[i].hidden |= sheet->columns.items[i].dispensable > sheet->out->columns;

	while (total_width(sheet) > sheet->out->columns)
		if (!narrow_widest_text(sheet, READABLE_TEXT) && !hide_a_column(sheet) &&
		    !narrow_widest_text(sheet, NARROWEST_TEXT))
			return;
}

/* Takes one row from *rest. Padding waits for the next cell that has text, so that no line ends in spaces. */
static void write_row(struct tfev_sheet *sheet, struct tfev_str *rest)
{
	struct tfev_sink *out = sheet->out;
	size_t pending = 0;
	struct tfev_str cell;

	for (size_t i = 0; i < sheet->columns.count && rest->size; i++) {
		const struct tfev_sheet_column *column = &sheet->columns.items[i];
		size_t width = take_cell(rest, &cell);
		size_t spare = column->width - TFEV_MIN(width, column->width);

		if (column->hidden)
			continue;
		tfev_buf_repeat(&out->buf, ' ', cell.size ? pending + (column->numeric ? spare : 0) : 0);
		if (out->columns && width > column->width)
			spare = column->width -
			        tfev_utf8_add_fitted(&out->buf, cell, column->width, out->unicode ? "…" : "~");
		else
			tfev_buf_add(&out->buf, cell);
		pending = GAP + (cell.size ? (column->numeric ? 0 : spare) : pending + spare);
	}
}

enum tfev_status tfev_aligned_flush(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&sheet->held);

	measure(sheet);
	if (sheet->out->columns)
		fit_window(sheet);

	sheet->held.size = 0;
	while (rest.size) {
		bool bold = sheet->table_lines++ == 0 && !sheet->options.no_header && sheet->out->color;

		tfev_buf_text(&sheet->out->buf, bold ? "\033[1m" : "");
		write_row(sheet, &rest);
		tfev_buf_text(&sheet->out->buf, bold ? "\033[0m\n" : "\n");
		TFEV_TRY(tfev_sink_drain(sheet->out, err));
	}
	return TFEV_OK;
}
