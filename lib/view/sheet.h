/* Rows and columns in any of the output formats. Name the columns, add each row's cells from left to right,
 * and finish. Nothing is written before the first row, so a command that fails early prints no header. */
#ifndef TFEV_VIEW_SHEET_H
#define TFEV_VIEW_SHEET_H

#include <float.h>

#include "base/number.h"
#include "base/sink.h"
#include "base/vec.h"
#include "format/json_writer.h"
#include "format/parquet.h"

enum tfev_format {
	TFEV_FORMAT_UNSET,
	TFEV_FORMAT_TABLE,
	TFEV_FORMAT_CSV,
	TFEV_FORMAT_TSV,
	TFEV_FORMAT_JSON,
	TFEV_FORMAT_JSONL,
	TFEV_FORMAT_LATEX,
	TFEV_FORMAT_PARQUET,
	TFEV_FORMAT_PROMETHEUS,
	TFEV_FORMAT_MARKDOWN,

	/* Not sheets: dump has the first two, and view/findings.h the rest. */
	TFEV_FORMAT_EVENTS,
	TFEV_FORMAT_NPZ,
	TFEV_FORMAT_TEXT,
	TFEV_FORMAT_JUNIT,
	TFEV_FORMAT_TAP,
	TFEV_FORMAT_GITHUB,
};

/* TFEV_FORMAT_UNSET if there is none of that name. */
enum tfev_format tfev_format_named(const char *name);

struct tfev_sheet_options {
	enum tfev_format format;
	bool verbatim; /* No guard against spreadsheet formulas in CSV. */
	bool no_header;
};

struct tfev_cell {
	enum {
		TFEV_CELL_EMPTY,
		TFEV_CELL_TEXT,
		TFEV_CELL_JSON,    /* Text that the JSON formats take as it is. */
		TFEV_CELL_ROUNDED, /* The text of a rounded number, aligned as a number. Only in formats for people.
		                    */
		TFEV_CELL_NUMBER,
		TFEV_CELL_TIME, /* Times and bytes are numbers, but made readable in a table on a terminal. */
		TFEV_CELL_BYTES,
	} type;
	struct tfev_str text;
	struct tfev_number number;
};

static inline struct tfev_cell tfev_text_cell(struct tfev_str text)
{
	return (struct tfev_cell){.type = TFEV_CELL_TEXT, .text = text};
}

static inline struct tfev_cell tfev_json_cell(struct tfev_str json)
{
	return (struct tfev_cell){.type = TFEV_CELL_JSON, .text = json};
}

static inline struct tfev_cell tfev_bool_cell(bool value)
{
	return tfev_json_cell(value ? TFEV_STR("true") : TFEV_STR("false"));
}

static inline bool tfev_cell_is_true(struct tfev_cell cell)
{
	return cell.type == TFEV_CELL_JSON && tfev_str_is(cell.text, "true");
}

static inline struct tfev_cell tfev_number_cell(struct tfev_number number)
{
	return (struct tfev_cell){.type = number.type == TFEV_NO_NUMBER ? TFEV_CELL_EMPTY : TFEV_CELL_NUMBER,
	                          .number = number};
}

static inline struct tfev_cell tfev_count_cell(uint64_t count)
{
	return tfev_number_cell(tfev_unsigned(count));
}

static inline struct tfev_cell tfev_time_cell(double time)
{
	return (struct tfev_cell){.type = TFEV_CELL_TIME, .number = tfev_double(time)};
}

static inline struct tfev_cell tfev_bytes_cell(uint64_t bytes)
{
	return (struct tfev_cell){.type = TFEV_CELL_BYTES, .number = tfev_unsigned(bytes)};
}

/* The narrowest type of column that holds the cell; TFEV_COLUMN_UNKNOWN if that is empty. */
enum tfev_column_type tfev_cell_type(struct tfev_cell cell);

/* The narrowest type of column that holds the cells of both. */
enum tfev_column_type tfev_common_type(enum tfev_column_type a, enum tfev_column_type b);

/* Whether the number is an integer that a column of reals cannot hold exactly. */
static inline bool tfev_is_rounded_as_real(struct tfev_number number)
{
	if (number.type != TFEV_INTEGER && number.type != TFEV_UNSIGNED)
		return false;

	uint64_t size = number.type == TFEV_INTEGER && number.integer < 0 ? -number.natural : number.natural;

	return size && size >> __builtin_ctzll(size) >> DBL_MANT_DIG;
}

struct tfev_sheet_column {
	struct tfev_str name;
	enum tfev_column_type type; /* For Parquet. */
	struct tfev_buf lead;       /* What goes before each of its cells: a separator, and in JSON the key. */

	/* For the table format. */
	unsigned dispensable; /* In a narrow window, columns with higher numbers go first; 0 stays. */
	size_t width;
	bool hidden;

	bool numeric; /* A table and LaTeX align it to the right. */
};

struct tfev_sheet {
	struct tfev_sink *out;
	struct tfev_sheet_options options;
	TFEV_VEC(struct tfev_sheet_column) columns;
	size_t column; /* The next to be filled. */
	bool has_rows, has_begun_tabular, failed;
	struct tfev_buf header;
	struct tfev_buf
		held; /* Rows that wait for the layout to be known. In a table, each cell ends in a newline. */
	uint64_t table_lines;
	struct tfev_map names; /* The names of the columns, as a set. */

	bool is_of_points; /* The caller sets this if the columns are those of `dump`, for Prometheus. */
	struct tfev_prometheus *prometheus;
	struct tfev_sheet_parquet *parquet;
	uint64_t rounded_integers; /* How many lost digits in a Parquet column of reals. */
};

void tfev_sheet_start(struct tfev_sheet *sheet, struct tfev_sink *out, struct tfev_sheet_options options,
                      enum tfev_format usual);

/* A column with a type takes only cells that fit it, though any cell fits text. In Parquet, a column without
 * one gets the type of its cells, and no row is written until all are there. */
void tfev_sheet_typed_column(struct tfev_sheet *sheet, struct tfev_str name, enum tfev_column_type type,
                             unsigned dispensable);
void tfev_sheet_column(struct tfev_sheet *sheet, struct tfev_str name, unsigned dispensable);

/* Several at once, none dispensable, each perhaps with a type: "run:text step:integer value:real note". */
void tfev_sheet_columns(struct tfev_sheet *sheet, const char *names);

bool tfev_sheet_has_column(const struct tfev_sheet *sheet, struct tfev_str name);

void tfev_sheet_add(struct tfev_sheet *sheet, struct tfev_cell cell);
TFEV_MUST_USE enum tfev_status tfev_sheet_end_row(struct tfev_sheet *sheet, struct tfev_error *err);

/* A whole row. */
TFEV_MUST_USE enum tfev_status tfev_sheet_row(struct tfev_sheet *sheet, const struct tfev_cell *cells,
                                              size_t count, struct tfev_error *err);

/* Writes out the rows so far. */
TFEV_MUST_USE enum tfev_status tfev_sheet_flush(struct tfev_sheet *sheet, struct tfev_error *err);

/* Completes the output, also after a failure if any has been written, and frees the sheet. After a failure
 * Parquet and Prometheus stay incomplete, since no person will see that rows are missing. `status` is the
 * outcome so far, and is returned unless finishing fails. */
TFEV_MUST_USE enum tfev_status tfev_sheet_finish(struct tfev_sheet *sheet, enum tfev_status status,
                                                 struct tfev_error *err);

/* Whether the layout of the columns depends on their cells, so that the sheet must see those one by one. */
static inline bool tfev_sheet_holds_rows(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_TABLE || sheet->options.format == TFEV_FORMAT_LATEX;
}

/* Whether the format does not put a row's cells one after another. */
static inline bool tfev_sheet_regroups_cells(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_PARQUET || sheet->options.format == TFEV_FORMAT_PROMETHEUS;
}

static inline bool tfev_sheet_takes_rendered_rows(const struct tfev_sheet *sheet)
{
	return !tfev_sheet_holds_rows(sheet) && !tfev_sheet_regroups_cells(sheet);
}

static inline bool tfev_sheet_is_for_people(const struct tfev_sheet *sheet)
{
	return tfev_sheet_holds_rows(sheet) || sheet->options.format == TFEV_FORMAT_MARKDOWN;
}

/* For callers that render rows on threads, if the sheet takes those. A row is its start, each of its
 * cells, and its end. None of these changes the sheet, until the rows are added. */
struct tfev_str tfev_sheet_row_start(const struct tfev_sheet *sheet);
void tfev_sheet_render_cell(const struct tfev_sheet *sheet, struct tfev_buf *out, size_t column,
                            struct tfev_cell cell);
void tfev_sheet_render_numbers(const struct tfev_sheet *sheet, struct tfev_buf *out, size_t first_column,
                               const struct tfev_number *numbers, size_t count);
struct tfev_str tfev_sheet_row_end(const struct tfev_sheet *sheet);
TFEV_MUST_USE enum tfev_status tfev_sheet_add_rendered(struct tfev_sheet *sheet, struct tfev_str rows,
                                                       struct tfev_error *err);

static inline bool tfev_sheet_is_json(const struct tfev_sheet *sheet)
{
	return sheet->options.format == TFEV_FORMAT_JSON || sheet->options.format == TFEV_FORMAT_JSONL;
}

/* The text of a number's cell without its lead, as tfev_print_number gives it. */
static inline char *tfev_sheet_print_number(const struct tfev_sheet *sheet, char *out,
                                            struct tfev_number number)
{
	return tfev_sheet_is_json(sheet) ? tfev_json_print_number(out, number) : tfev_print_number(out, number);
}

#endif
