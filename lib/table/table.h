/* A table of metrics in any of the text formats, read in three stages:
 *
 *     tfev_table_open   finds the syntax and the header             (open.c)
 *     tfev_table_plan   surveys the rows, and gives columns a role  (table/plan.h)
 *     tfev_table_read   turns each row into steps and values        (table/metrics.h)
 *
 * The last two go over the rows with tfev_table_each_row (each_row.c), which ties cells to columns
 * (table/columns.h). Memory does not grow with the rows, except for a JSON document that is a single object.
 */
#ifndef TFEV_TABLE_TABLE_H
#define TFEV_TABLE_TABLE_H

#include "base/env.h"
#include "base/map.h"
#include "format/text.h"
#include "table/document.h"
#include "table/options.h"
#include "table/sniff.h"

enum tfev_role {
	TFEV_ROLE_OPEN, /* The column has had nothing in it yet. */
	TFEV_ROLE_SERIES,
	TFEV_ROLE_STEP,
	TFEV_ROLE_TIME,
	TFEV_ROLE_CLOCK, /* The time of day, beside a column of dates. */
	TFEV_ROLE_RUN,
	TFEV_ROLE_TAG,      /* The tags of a long table. */
	TFEV_ROLE_VALUE,    /* The values of a long table. */
	TFEV_ROLE_TEXT,     /* Left out, as it holds no numbers. */
	TFEV_ROLE_UNWANTED, /* Left out for another reason. */
	TFEV_ROLE_COUNT,
};

/* What the survey saw in a column. The counts are of cells. */
struct tfev_evidence {
	uint64_t cells; /* All that are not missing. */
	uint64_t numbers, words, dates, clocks;
	uint64_t fractions;          /* Numbers that are surely not whole. */
	uint64_t possible_fractions; /* Fractions, and numbers like 1.234, which may be 1234. */
	uint64_t falls;              /* Numbers that are lower than the one before. */
	uint64_t restarts;           /* Falls to the lowest number so far. */
	uint64_t jumps;              /* Numbers that are neither one more than the last, nor the lowest. */
	uint64_t changes;            /* Numbers that differ from the one before. */
	uint64_t uneven_rises;       /* Rises that differ from the rise before. */
	double last_rise;
	uint64_t variety;         /* A bit for each cell, by its hash. */
	unsigned origins;         /* A bit for each enum tfev_origin that a cell had. */
	bool starts_with_heading; /* The first cell is a word with a colon after it, such as "Mem:". */
	double lowest, highest, previous;
	uint64_t first_hash;     /* The hash of the first cell. */
	bool starts_steady;      /* The first two cells are the same. */
	uint64_t points, commas; /* Numbers that fit only this decimal mark. */
	uint64_t days_first, months_first;
	bool dates_have_times;
	char ambiguous[32];      /* The first cell with two readings, such as 1,234 or 1/2/2026. */
	uint64_t ambiguous_line; /* 0 if no cell has two readings. */
};

static inline bool tfev_evidence_has(const struct tfev_evidence *evidence, enum tfev_origin origin)
{
	return evidence->origins >> origin & 1;
}

/* Whether a few values, up to about 30, keep coming up: each at least so many times on average. */
static inline bool tfev_evidence_has_few_values(const struct tfev_evidence *evidence, uint64_t times)
{
	uint64_t different = (uint64_t)__builtin_popcountll(evidence->variety);

	return different <= 24 && times * different <= evidence->cells;
}

struct tfev_column {
	struct tfev_str key;  /* The name as the file has it. */
	struct tfev_str name; /* The name as UTF-8. */
	bool is_nameless;
	uint64_t header_number;        /* The last header that named the column, counted from 1. */
	struct tfev_column *successor; /* The column whose key last followed this one's. */
	struct tfev_evidence evidence;

	/* While the columns that name runs are sought. */
	bool holds_measurements;
	double highest_step;

	/* From the plan. */
	struct tfev_str run, tag; /* The parts of a name "RUN - TAG". Their data is NULL for any other. */
	enum tfev_role role;
	enum tfev_decimal decimal;
	enum tfev_date_order date_order;

	/* While the rows are read. */
	const struct tfev_unit *unit; /* The first unit that a cell had. */
	bool guessed_thousands;       /* A cell such as "300 K" was multiplied, though K may have meant kelvin. */
	bool has_spreads;             /* A cell such as "0.5 +/- 0.1" gave its first number. */
	uint64_t points, ignored_numbers;
	uint64_t listed_numbers;   /* Numbers in lists that were left out. */
	uint64_t unwanted_numbers; /* Numbers that were left out with the whole column. */
	int64_t last_step;
	double sum;                  /* The sum of the points. */
	uint64_t last_hash, changes; /* For a column of text: its last cell's hash, and how often that changed. */
	uint64_t step_repeats;       /* Changes of text that came with a step that did not rise. */
	void *state;                 /* Free for whoever reads the rows. */
	const void *state_owner;     /* Lets the reader tell what `state` was set for. */
};

/* How the text is written. tfev_table_open sets this. */
struct tfev_table_syntax {
	enum tfev_table_form {
		TFEV_DELIMITED,
		TFEV_PRINTED_LINES,
		TFEV_JSON_LINES,
		TFEV_JSON_VALUES,
		TFEV_JSON_DOCUMENT
	} form;
	bool is_fenced;    /* JSON stands in a Markdown fence. */
	bool holds_events; /* Each row is an event in JSON, and is not split into cells. */
	struct tfev_csv_head head;
	struct tfev_document document;
};

/* Lines of one kind that a pass over the rows took for no data. */
struct tfev_passed_lines {
	uint64_t count, first;
};

/* The columns that the rows so far have had. table/columns.h keeps this up to date. */
struct tfev_columns {
	struct tfev_map all;                      /* From keys to columns, in the order they appeared. */
	TFEV_VEC(struct tfev_column *) positions; /* The columns of a row whose cells have no keys. */
	struct tfev_column *previous;             /* The column of the last cell that had a key. */
	bool has_header;
	uint64_t header_count;

	/* From table/asides.h, for the current pass. */
	struct tfev_passed_lines totals, titles;
	struct tfev_title_date date; /* The last date that stood above rows. */
	bool is_past_fence;
	struct tfev_buf title; /* The row before the current one, if that was a title. */

	/* In a report of several tables, a name that tells the current one from the others; empty for the first.
	 */
	struct tfev_str section;
};

/* The rows that the survey saw. */
struct tfev_row_counts {
	uint64_t good, misfits;
	uint64_t first_line;
};

#define TFEV_MOST_RUN_COLUMNS 6

/* What the columns mean. tfev_table_plan sets this. */
struct tfev_plan {
	struct tfev_column *step, *time, *clock, *tag, *value; /* NULL where no column has the role. */
	struct tfev_column *runs[TFEV_MOST_RUN_COLUMNS];       /* Their cells, joined by "/", name a row's run. */
	size_t run_count;
	bool names_hold_runs;           /* Some columns are called "RUN - TAG". */
	const struct tfev_column *lone; /* The only series, or NULL. */
	struct tfev_str lone_tag;       /* The tag of the only series; its data is NULL if that is its name. */
	const struct tfev_column
		*epoch;        /* A column of epochs, in each of which steps may start again; or NULL. */
	bool has_labels;   /* Some column has a name such as "seed" or "split". */
	bool seeks_step;   /* No option settles the step. */
	bool counts_days;  /* The times are a spreadsheet's numbers for dates. */
	bool is_premature; /* The table may grow, and has too few rows so far for a plan that will last. */
	enum tfev_decimal usual_decimal;
};

struct tfev_table {
	const struct tfev_table_options *options;
	struct tfev_env *env;
	const char *name; /* For messages. */
	struct tfev_text text;
	double wait_ends; /* When looking ahead in a pipe stops, by the monotonic clock; 0 before it starts. */

	struct tfev_table_syntax syntax;
	struct tfev_columns columns;
	struct tfev_row_counts surveyed;
	struct tfev_plan plan;

	uint64_t *unfinished_line; /* If set, gets the number of an unfinished last line, in place of a note. */
};

/* Takes over an open text, and zeroes it. Options and env are borrowed. Close the table even after a failure.
 * `sniffed` is NULL, or what table/likeness.h found, which may be taken over too. */
TFEV_MUST_USE enum tfev_status tfev_table_open(struct tfev_table *table, struct tfev_text *text,
                                               struct tfev_csv_head *sniffed,
                                               const struct tfev_table_options *options, struct tfev_env *env,
                                               struct tfev_error *err);

/* Calls a function for each row of data, from the first, until it gives TFEV_END. A row that has a problem
 * has no usable entries. */
typedef enum tfev_status tfev_row_fn(void *context, const struct tfev_row *row,
                                     const struct tfev_entry *entries, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_table_each_row(struct tfev_table *table, tfev_row_fn *each, void *context,
                                                   size_t threads, struct tfev_error *err);

/* For looking ahead in a pipe once it has given some data: whether to stop waiting for more. */
bool tfev_table_waited_enough(struct tfev_table *table);

/* Puts "FILE: line N, column "NAME": " before the message of a failure. column may be NULL. */
enum tfev_status tfev_table_locate(const struct tfev_table *table, uint64_t line,
                                   const struct tfev_column *column, enum tfev_status status,
                                   struct tfev_error *err);

static inline struct tfev_column *tfev_column_at(const struct tfev_table *table, size_t index)
{
	return table->columns.all.items[index].value;
}

void tfev_table_close(struct tfev_table *table); /* Accepts a zeroed table. */

#endif
