/* Rows as the CSV and JSON parsers give them, before anyone knows what their columns mean. */
#ifndef TFEV_TABLE_ROWS_H
#define TFEV_TABLE_ROWS_H

#include "base/arena.h"
#include "base/vec.h"

#define TFEV_TOO_MANY_COLUMNS "past the limit of 200000 columns"

struct tfev_column;

struct tfev_table_options;

/* Where a cell comes from. */
enum tfev_origin {
	TFEV_ORIGIN_CELL,
	TFEV_ORIGIN_LIST,         /* A list of numbers, left as text. The entry's `number` counts them. */
	TFEV_ORIGIN_ONLY_ELEMENT, /* The number in a list of one. */
	TFEV_ORIGIN_LIST_ELEMENT, /* One element of a list that --key asks for. */
	TFEV_ORIGIN_STEP_PAIR,    /* The second number of a step that is written [EPOCH, STEP]. */
	TFEV_ORIGIN_STEP_LIST,    /* The list of steps in a row that holds series (table/json_series.h). */
	TFEV_ORIGIN_REPEATED,     /* A member of such a row that is no series. */
};

/* One cell. */
struct tfev_entry {
	struct tfev_str key; /* The key's data is NULL if the position tells the column. */
	struct tfev_str text;
	bool is_number; /* The text is a plain number. Others, such as "37 %", are left to table/numeral.h. */
	enum tfev_origin origin;
	double number;
	struct tfev_column *column; /* Set by table/columns.h; NULL for an empty cell beyond the last column. */
};

struct tfev_row {
	struct tfev_str text;
	uint64_t line;
	size_t first, count;    /* The row's range in tfev_rows.entries. */
	const char *problem;    /* Why the row cannot be read, or NULL. */
	bool problem_has_place; /* The problem starts with its line. */
	bool ends_reading;      /* Nothing after the problem can be read. */
	bool ends_input;        /* The row has no line end. */
	bool unterminated;      /* No line end, closing quote or bracket shows that the row is whole. */

	/* For the lists in a JSON document. */
	struct tfev_str group; /* Goes before the row's tags. */
	bool starts_list;
};

/* The rows borrow from the parsed text and from the arena. Zeroed, there are none. */
struct tfev_rows {
	TFEV_VEC(struct tfev_row) rows;
	TFEV_VEC(struct tfev_entry) entries;
	struct tfev_arena arena;
	const struct tfev_table_options *options; /* If set, the lists within JSON rows are read too. */
};

static inline struct tfev_entry *tfev_row_entries(const struct tfev_rows *rows, const struct tfev_row *row)
{
	return row->count ? &rows->entries.items[row->first] : NULL;
}

/* Whether the line starts or ends a block of code in Markdown. */
static inline bool tfev_is_fence(struct tfev_str line)
{
	line = tfev_str_trim(line);
	return tfev_str_starts(line, "```") || tfev_str_starts(line, "~~~");
}

/* The number of rows at the start that fill one cell at most, as titles and fences do. */
size_t tfev_rows_count_titles(const struct tfev_rows *rows);

/* Starts a row; the entries added from here on are its own. */
TFEV_MUST_USE enum tfev_status tfev_rows_begin(struct tfev_rows *rows, struct tfev_str text, uint64_t line,
                                               struct tfev_error *err);

TFEV_MUST_USE static inline enum tfev_status tfev_rows_add_number(struct tfev_rows *rows, struct tfev_str key,
                                                                  struct tfev_str text, double number,
                                                                  struct tfev_error *err)
{
	struct tfev_entry entry = {.key = key, .text = text, .is_number = true, .number = number};

	TFEV_TRY(TFEV_APPEND(rows->entries, entry, err));
	TFEV_LAST(rows->rows).count++;
	return TFEV_OK;
}

/* Finds out for itself whether the text is a number. */
TFEV_MUST_USE enum tfev_status tfev_rows_add(struct tfev_rows *rows, struct tfev_str key,
                                             struct tfev_str text, struct tfev_error *err);

void tfev_rows_clear(struct tfev_rows *rows);
void tfev_rows_free(struct tfev_rows *rows);

#endif
