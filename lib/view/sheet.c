#include "view/sheet.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/latex.h"
#include "view/aligned.h"
#include "view/prometheus.h"
#include "view/sheet_parquet.h"

static bool is_table(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_TABLE;
}

static bool is_latex(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_LATEX;
}

static bool is_parquet(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_PARQUET;
}

enum tfev_column_type tfev_cell_type(struct tfev_cell cell)
{
	if (cell.type == TFEV_CELL_EMPTY)
		return TFEV_COLUMN_UNKNOWN;
	if (cell.type == TFEV_CELL_JSON && (tfev_str_is(cell.text, "true") || tfev_str_is(cell.text, "false")))
		return TFEV_COLUMN_BOOLEAN;
	if (cell.type < TFEV_CELL_NUMBER)
		return TFEV_COLUMN_TEXT;
	if (cell.number.type == TFEV_INTEGER ||
	    (cell.number.type == TFEV_UNSIGNED && cell.number.natural <= INT64_MAX))
		return TFEV_COLUMN_INTEGER;
	return TFEV_COLUMN_REAL;
}

enum tfev_column_type tfev_common_type(enum tfev_column_type a, enum tfev_column_type b)
{
	return a != b && TFEV_MIN(a, b) == TFEV_COLUMN_BOOLEAN ? TFEV_COLUMN_TEXT : TFEV_MAX(a, b);
}

enum tfev_format tfev_format_named(const char *name)
{
	static const char *const names[] = {"table",   "csv",        "tsv",      "json",   "jsonl", "latex",
	                                    "parquet", "prometheus", "markdown", "events", "npz",   "text",
	                                    "junit",   "tap",        "github",   NULL};

	return (enum tfev_format)(tfev_str_index(tfev_str(name), names) + 1);
}

void tfev_sheet_start(struct tfev_sheet *sheet, struct tfev_sink *out, struct tfev_sheet_options options,
                      enum tfev_format usual)
{
	*sheet = (struct tfev_sheet){.out = out, .options = options};
	if (options.format == TFEV_FORMAT_UNSET)
		sheet->options.format = usual;
}

static void render_delimited(const struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_str text)
{
	struct tfev_buf for_terminal = {0};
	struct tfev_buf *escaped = sheet->out->terminal ? &for_terminal : out;

	if (sheet->options.format == TFEV_FORMAT_CSV)
		tfev_escape_csv(escaped, text, !sheet->options.verbatim);
	else
		tfev_escape_tsv(escaped, text);
	if (sheet->out->terminal) {
		tfev_escape_terminal(out, tfev_buf_str(&for_terminal));
		out->failed |= for_terminal.failed;
		tfev_buf_free(&for_terminal);
	}
}

static void render_text(const struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_str text)
{
	if (tfev_sheet_is_json(sheet))
		tfev_escape_json(out, text);
	else if (is_table(sheet))
		tfev_escape_terminal(out, text);
	else if (sheet->options.format == TFEV_FORMAT_MARKDOWN)
		tfev_escape_markdown(out, text);
	else if (is_latex(sheet))
		tfev_escape_latex(out, text);
	else
		render_delimited(sheet, out, text);
}

static void render_number(const struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_cell cell)
{
	bool readable = is_table(sheet) && sheet->out->terminal;

	if (tfev_sheet_is_json(sheet))
		tfev_json_add_number(out, cell.number);
	else if (readable && cell.type == TFEV_CELL_TIME)
		tfev_buf_text(out, tfev_show_time(cell.number.real).text);
	else if (readable && cell.type == TFEV_CELL_BYTES)
		tfev_buf_text(out, tfev_show_bytes(cell.number.natural).text);
	else
		tfev_buf_number(out, cell.number);
}

static void render(const struct tfev_sheet *sheet, struct tfev_buf *out, struct tfev_cell cell)
{
	if (cell.type >= TFEV_CELL_NUMBER)
		render_number(sheet, out, cell);
	else if (cell.type == TFEV_CELL_EMPTY)
		tfev_buf_text(out, tfev_sheet_is_json(sheet) ? "null" : is_table(sheet) ? "-" : "");
	else if (cell.type == TFEV_CELL_JSON && tfev_sheet_is_json(sheet))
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
	case TFEV_FORMAT_LATEX:
		return first ? "" : " & ";
	case TFEV_FORMAT_TABLE:
		return "";
	default:
		return first ? "{" : ",";
	}
}

void tfev_sheet_typed_column(struct tfev_sheet *sheet, struct tfev_str name, enum tfev_column_type type,
                             unsigned dispensable)
{
	struct tfev_sheet_column column = {name, type, .dispensable = dispensable};
	struct tfev_error ignored;

	if (!tfev_map_put(&sheet->names, name, 1) ||
	    tfev_arena_keep(&sheet->names.arena, &column.name, &ignored) != TFEV_OK)
		sheet->failed = true;
	tfev_buf_text(&column.lead, separator(sheet, sheet->columns.count == 0));
	if (tfev_sheet_is_json(sheet)) {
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

void tfev_sheet_column(struct tfev_sheet *sheet, struct tfev_str name, unsigned dispensable)
{
	tfev_sheet_typed_column(sheet, name, TFEV_COLUMN_UNKNOWN, dispensable);
}

void tfev_sheet_columns(struct tfev_sheet *sheet, const char *names)
{
	static const char *const types[] = {"boolean", "integer", "real", "text", NULL};
	struct tfev_str rest = tfev_str(names);

	for (struct tfev_str name; tfev_str_split(&rest, ' ', &name);) {
		struct tfev_str type = {0};

		(void)tfev_str_split_last(name, ':', &name, &type);
		tfev_sheet_typed_column(sheet, name, (enum tfev_column_type)(tfev_str_index(type, types) + 1), 0);
	}
}

bool tfev_sheet_has_column(const struct tfev_sheet *sheet, struct tfev_str name)
{
	return tfev_map_find(&sheet->names, name);
}

static void write_header(struct tfev_sheet *sheet)
{
	struct tfev_buf *out = tfev_sheet_holds_rows(sheet) ? &sheet->held : &sheet->out->buf;

	if (sheet->options.format == TFEV_FORMAT_JSON)
		tfev_buf_byte(out, '[');
	if (sheet->options.no_header || tfev_sheet_is_json(sheet))
		return;

	tfev_buf_join(out, &sheet->header);
	if (sheet->options.format == TFEV_FORMAT_MARKDOWN) {
		tfev_buf_text(out, " |\n|");
		for (size_t i = 0; i < sheet->columns.count; i++)
			tfev_buf_text(out, " --- |");
	}
	if (is_latex(sheet))
		tfev_buf_text(out, " \\\\\n\\hline");
	tfev_buf_repeat(out, '\n', !is_table(sheet));
}

struct tfev_str tfev_sheet_row_start(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_JSON ? TFEV_STR(",\n") : TFEV_STR("");
}

struct tfev_str tfev_sheet_row_end(const struct tfev_sheet *sheet)
{
	if (tfev_sheet_is_json(sheet))
		return sheet->options.format == TFEV_FORMAT_JSON ? TFEV_STR("}") : TFEV_STR("}\n");
	if (is_latex(sheet))
		return TFEV_STR(" \\\\\n");
	return sheet->options.format == TFEV_FORMAT_MARKDOWN ? TFEV_STR(" |\n") : TFEV_STR("\n");
}

void tfev_sheet_render_cell(const struct tfev_sheet *sheet, struct tfev_buf *out, size_t column,
                            struct tfev_cell cell)
{
	tfev_buf_join(out, &sheet->columns.items[column].lead);
	render(sheet, out, cell);
}

void tfev_sheet_render_numbers(const struct tfev_sheet *sheet, struct tfev_buf *out, size_t first_column,
                               const struct tfev_number *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct tfev_buf *lead = &sheet->columns.items[first_column + i].lead;
		char *room = tfev_buf_room(out, lead->size + TFEV_NUMBER_ROOM);

		if (!room)
			return;
		for (size_t j = 0; j < lead->size; j++)
			*room++ = lead->data[j];
		out->size = (size_t)(tfev_sheet_print_number(sheet, room, numbers[i]) - out->data);
	}
}

/* Returns the text that starts with a row, less the comma if it is the first of a JSON list. */
static struct tfev_str begin_rows(struct tfev_sheet *sheet, struct tfev_str text)
{
	if (sheet->has_rows)
		return text;
	write_header(sheet);
	sheet->has_rows = true;
	return tfev_str_skip(text, sheet->options.format == TFEV_FORMAT_JSON);
}

/* Starting can fail only for lack of memory. */
static void start_regrouping(struct tfev_sheet *sheet)
{
	struct tfev_error ignored;

	if (!sheet->failed && !sheet->parquet && !sheet->prometheus)
		sheet->failed = (is_parquet(sheet) ? tfev_sheet_parquet_start
		                                   : tfev_prometheus_start)(sheet, &ignored) != TFEV_OK;
}

static void add_regrouped(struct tfev_sheet *sheet, struct tfev_cell cell)
{
	start_regrouping(sheet);
	if (sheet->failed)
		return;
	(is_parquet(sheet) ? tfev_sheet_parquet_add : tfev_prometheus_add)(sheet, cell);
	sheet->has_rows = true;
	sheet->column++;
}

void tfev_sheet_add(struct tfev_sheet *sheet, struct tfev_cell cell)
{
	if (sheet->failed)
		return;
	if (tfev_sheet_regroups_cells(sheet)) {
		add_regrouped(sheet, cell);
		return;
	}
	if (sheet->column == 0)
		tfev_buf_add(&sheet->out->buf, begin_rows(sheet, tfev_sheet_row_start(sheet)));

	sheet->columns.items[sheet->column].numeric |= cell.type >= TFEV_CELL_ROUNDED;
	if (is_table(sheet)) {
		render(sheet, &sheet->held, cell);
		tfev_buf_byte(&sheet->held, '\n');
	} else {
		tfev_sheet_render_cell(sheet, is_latex(sheet) ? &sheet->held : &sheet->out->buf, sheet->column, cell);
	}
	sheet->column++;
}

static enum tfev_status check_memory(const struct tfev_sheet *sheet, struct tfev_error *err)
{
	return sheet->failed || sheet->header.failed || sheet->held.failed ? tfev_no_memory(err) : TFEV_OK;
}

static enum tfev_status write_held_latex(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_buf *out = &sheet->out->buf;

	if (!sheet->has_begun_tabular) {
		tfev_buf_text(out, "\\begin{tabular}{");
		for (size_t i = 0; i < sheet->columns.count; i++)
			tfev_buf_byte(out, sheet->columns.items[i].numeric ? 'r' : 'l');
		tfev_buf_text(out, "}\n\\hline\n");
		sheet->has_begun_tabular = true;
	}
	tfev_buf_join(out, &sheet->held);
	sheet->held.size = 0;
	return tfev_sink_drain(sheet->out, err);
}

static enum tfev_status write_held(struct tfev_sheet *sheet, struct tfev_error *err)
{
	if (is_latex(sheet))
		return sheet->held.size ? write_held_latex(sheet, err) : TFEV_OK;
	return tfev_aligned_flush(sheet, err);
}

enum tfev_status tfev_sheet_end_row(struct tfev_sheet *sheet, struct tfev_error *err)
{
	TFEV_TRY(check_memory(sheet, err));
	sheet->column = 0;
	if (tfev_sheet_regroups_cells(sheet))
		return is_parquet(sheet) ? tfev_sheet_parquet_end_row(sheet, err) : TFEV_OK;
	if (is_latex(sheet))
		tfev_buf_add(&sheet->held, tfev_sheet_row_end(sheet));
	if (tfev_sheet_holds_rows(sheet))
		return sheet->held.size > TFEV_ALIGNED_HELD ? write_held(sheet, err) : TFEV_OK;

	tfev_buf_add(&sheet->out->buf, tfev_sheet_row_end(sheet));
	return tfev_sink_drain(sheet->out, err);
}

enum tfev_status tfev_sheet_add_rendered(struct tfev_sheet *sheet, struct tfev_str rows,
                                         struct tfev_error *err)
{
	TFEV_TRY(check_memory(sheet, err));
	return rows.size ? tfev_sink_write(sheet->out, begin_rows(sheet, rows), err) : TFEV_OK;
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
	TFEV_TRY(write_held(sheet, err));
	return tfev_sink_flush(sheet->out, err);
}

static enum tfev_status complete(struct tfev_sheet *sheet, struct tfev_error *err)
{
	if (!sheet->has_rows && !sheet->failed)
		write_header(sheet);
	if (sheet->options.format == TFEV_FORMAT_JSON)
		tfev_buf_text(&sheet->out->buf, sheet->has_rows ? "\n]\n" : "]\n");
	if (is_latex(sheet))
		tfev_buf_text(&sheet->held, "\\hline\n\\end{tabular}\n");
	return tfev_sheet_flush(sheet, err);
}

static enum tfev_status complete_regrouped(struct tfev_sheet *sheet, struct tfev_error *err)
{
	start_regrouping(sheet);
	TFEV_TRY(check_memory(sheet, err));
	TFEV_TRY((is_parquet(sheet) ? tfev_sheet_parquet_complete : tfev_prometheus_complete)(sheet, err));
	return tfev_sink_flush(sheet->out, err);
}

enum tfev_status tfev_sheet_finish(struct tfev_sheet *sheet, enum tfev_status status, struct tfev_error *err)
{
	struct tfev_error later;

	if (status == TFEV_OK)
		status = (tfev_sheet_regroups_cells(sheet) ? complete_regrouped : complete)(sheet, err);
	else if (sheet->has_rows && status != TFEV_NOMEM && !tfev_sheet_regroups_cells(sheet))
		(void)complete(sheet, &later); /* The first failure is the one to report. */

	for (size_t i = 0; i < sheet->columns.count; i++)
		tfev_buf_free(&sheet->columns.items[i].lead);
	free(sheet->columns.items);
	tfev_map_free(&sheet->names);
	tfev_sheet_parquet_free(sheet);
	tfev_prometheus_free(sheet);
	tfev_buf_free(&sheet->header);
	tfev_buf_free(&sheet->held);
	return status;
}
