#include "view/sheet.h"

#include "base/clock.h"
#include "base/escape.h"
#include "format/json_text.h"
#include "view/aligned.h"

static bool is_json(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_JSON || sheet->options.format == TFEV_FORMAT_JSONL;
}

static bool is_table(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_TABLE;
}

enum tfev_format tfev_format_named(const char *name)
{
	static const char *const names[] = {"table", "csv",  "tsv",   "json", "jsonl",  "markdown", "events",
	                                    "npz",   "text", "junit", "tap",  "github", NULL};

	return (enum tfev_format)(tfev_str_index(tfev_str(name), names) + 1);
}

void tfev_sheet_start(struct tfev_sheet *sheet, struct tfev_sink *out, struct tfev_sheet_options options,
                      enum tfev_format usual)
{
	*sheet = (struct tfev_sheet){.out = out, .options = options};
	if (options.format == TFEV_FORMAT_UNSET)
		sheet->options.format = usual;
}

static void render_delimited(struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_str text)
{
	struct tfev_buf *escaped = sheet->out->terminal ? &sheet->scratch : out;

	sheet->scratch.size = 0;
	if (sheet->options.format == TFEV_FORMAT_CSV)
		tfev_escape_csv(escaped, text, !sheet->options.verbatim);
	else
		tfev_escape_tsv(escaped, text);
	if (sheet->out->terminal)
		tfev_escape_terminal(out, tfev_buf_str(escaped));
}

static void render_text(struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_str text)
{
	if (is_json(sheet))
		tfev_escape_json(out, text);
	else if (is_table(sheet))
		tfev_escape_terminal(out, text);
	else if (sheet->options.format == TFEV_FORMAT_MARKDOWN)
		tfev_escape_markdown(out, text);
	else
		render_delimited(sheet, out, text);
}

static void render_number(struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_cell cell)
{
	bool readable = is_table(sheet) && sheet->out->terminal;

	if (is_json(sheet))
		tfev_json_add_number(out, cell.number);
	else if (readable && cell.type == TFEV_CELL_TIME)
		tfev_buf_text(out, tfev_show_time(cell.number.real).text);
	else if (readable && cell.type == TFEV_CELL_BYTES)
		tfev_buf_text(out, tfev_show_bytes(cell.number.natural).text);
	else
		tfev_buf_number(out, cell.number);
}

void tfev_sheet_render(struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_cell cell)
{
	if (cell.type >= TFEV_CELL_NUMBER)
		render_number(sheet, out, cell);
	else if (cell.type == TFEV_CELL_EMPTY)
		tfev_buf_text(out, is_json(sheet) ? "null" : is_table(sheet) ? "-" : "");
	else if (cell.type == TFEV_CELL_JSON && is_json(sheet))
		tfev_buf_add(out, cell.text);
	else
		render_text(sheet, out, cell.text);
}

static const char *separator(const struct tfev_sheet *sheet, bool first)
{
	switch (sheet->options.format) {
	case TFEV_FORMAT_CSV:
		return first ? "" : ",";
	case TFEV_FORMAT_TSV:
		return first ? "" : "\t";
	case TFEV_FORMAT_MARKDOWN:
		return first ? "| " : " | ";
	case TFEV_FORMAT_TABLE:
		return "";
	default:
		return first ? "{" : ",";
	}
}

void tfev_sheet_column(struct tfev_sheet *sheet, struct tfev_str name, unsigned dispensable)
{
	struct tfev_column column = {.dispensable = dispensable};
	struct tfev_error ignored;

	tfev_buf_text(&column.lead, separator(sheet, sheet->columns.count == 0));
	if (is_json(sheet)) {
		tfev_escape_json(&column.lead, name);
		tfev_buf_byte(&column.lead, ':');
	} else {
		tfev_buf_join(&sheet->header, &column.lead);
		render_text(sheet, &sheet->header, name);
		tfev_buf_repeat(&sheet->header, '\n', is_table(sheet));
	}

	if (column.lead.failed || TFEV_APPEND(sheet->columns, column, &ignored) != TFEV_OK) {
		tfev_buf_free(&column.lead);
		sheet->failed = true;
	}
}

void tfev_sheet_columns(struct tfev_sheet *sheet, const char *names)
{
	struct tfev_str rest = tfev_str(names);

	for (struct tfev_str name; tfev_str_split(&rest, ' ', &name);)
		tfev_sheet_column(sheet, name, 0);
}

static void write_header(struct tfev_sheet *sheet)
{
	struct tfev_buf *out = is_table(sheet) ? &sheet->held : &sheet->out->buf;

	if (sheet->options.format == TFEV_FORMAT_JSON)
		tfev_buf_byte(out, '[');
	if (sheet->options.no_header || is_json(sheet))
		return;

	tfev_buf_join(out, &sheet->header);
	if (sheet->options.format == TFEV_FORMAT_MARKDOWN) {
		tfev_buf_text(out, " |\n|");
		for (size_t i = 0; i < sheet->columns.count; i++)
			tfev_buf_text(out, " --- |");
	}
	tfev_buf_repeat(out, '\n', !is_table(sheet));
}

void tfev_sheet_begin_row(struct tfev_sheet *sheet)
{
	if (sheet->rows == 0)
		write_header(sheet);
	if (sheet->options.format == TFEV_FORMAT_JSON)
		tfev_buf_text(&sheet->out->buf, sheet->rows ? ",\n" : "\n");
}

void tfev_sheet_add(struct tfev_sheet *sheet, struct tfev_cell cell)
{
	if (sheet->failed)
		return;
	if (sheet->column == 0)
		tfev_sheet_begin_row(sheet);

	struct tfev_column *column = &sheet->columns.items[sheet->column++];

	if (is_table(sheet)) {
		column->numeric |= cell.type >= TFEV_CELL_NUMBER;
		tfev_sheet_render(sheet, &sheet->held, cell);
		tfev_buf_byte(&sheet->held, '\n');
	} else {
		tfev_buf_join(&sheet->out->buf, &column->lead);
		tfev_sheet_render(sheet, &sheet->out->buf, cell);
	}
}

static enum tfev_status check_memory(const struct tfev_sheet *sheet, struct tfev_error *err)
{
	return sheet->failed || sheet->header.failed || sheet->scratch.failed || sheet->held.failed
	           ? tfev_no_memory(err)
	           : TFEV_OK;
}

enum tfev_status tfev_sheet_end_row(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_buf *out = &sheet->out->buf;

	TFEV_TRY(check_memory(sheet, err));
	sheet->column = 0;
	sheet->rows++;
	if (is_table(sheet))
		return sheet->held.size > TFEV_ALIGNED_HELD ? tfev_aligned_flush(sheet, err) : TFEV_OK;

	if (is_json(sheet))
		tfev_buf_byte(out, '}');
	else if (sheet->options.format == TFEV_FORMAT_MARKDOWN)
		tfev_buf_text(out, " |");
	if (sheet->options.format != TFEV_FORMAT_JSON)
		tfev_buf_byte(out, '\n');
	return tfev_sink_drain(sheet->out, err);
}

enum tfev_status tfev_sheet_row(struct tfev_sheet *sheet, const struct tfev_cell *cells, size_t count,
                                struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++)
		tfev_sheet_add(sheet, cells[i]);
	return tfev_sheet_end_row(sheet, err);
}

enum tfev_status tfev_sheet_flush(struct tfev_sheet *sheet, struct tfev_error *err)
{
	TFEV_TRY(check_memory(sheet, err));
	TFEV_TRY(tfev_aligned_flush(sheet, err));
	return tfev_sink_flush(sheet->out, err);
}

static enum tfev_status complete(struct tfev_sheet *sheet, struct tfev_error *err)
{
	if (sheet->rows == 0 && !sheet->failed)
		write_header(sheet);
	if (sheet->options.format == TFEV_FORMAT_JSON)
		tfev_buf_text(&sheet->out->buf, sheet->rows ? "\n]\n" : "]\n");
	return tfev_sheet_flush(sheet, err);
}

enum tfev_status tfev_sheet_finish(struct tfev_sheet *sheet, enum tfev_status status, struct tfev_error *err)
{
	struct tfev_error later;

	if (status == TFEV_OK)
		status = complete(sheet, err);
	else if (sheet->rows && status != TFEV_NOMEM)
		(void)complete(sheet, &later); /* The first failure is the one to report. */

	for (size_t i = 0; i < sheet->columns.count; i++)
		tfev_buf_free(&sheet->columns.items[i].lead);
	free(sheet->columns.items);
	tfev_buf_free(&sheet->header);
	tfev_buf_free(&sheet->scratch);
	tfev_buf_free(&sheet->held);
	return status;
}
