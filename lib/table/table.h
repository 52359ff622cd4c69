/* A table of metrics in any of the text formats, read in three stages:
 *
 *     tfev_table_open   finds the format and the header             (open.c)
 *     tfev_table_plan   surveys the rows, and gives columns a role  (table/plan.h)
 *     tfev_table_read   turns each row into steps and values        (table/observation.h)
 *
 * The last two go over the rows with tfev_table_each_row (stream.c), which ties cells to columns
 * (headings.c). Memory does not grow with the rows, except for a JSON document that is a single object. */
#ifndef TFEV_TABLE_TABLE_H
#define TFEV_TABLE_TABLE_H

#include "base/env.h"
#include "base/map.h"
#include "format/text.h"
#include "table/document.h"
#include "table/options.h"
#include "table/sniff.h"

enum tfev_role {
	TFEV_ROLE_OPEN, /* It has had nothing in it yet. */
	TFEV_ROLE_SERIES,
	TFEV_ROLE_STEP,
	TFEV_ROLE_TIME,
	TFEV_ROLE_CLOCK, /* The time of day, beside a column of dates. */
	TFEV_ROLE_RUN,
	TFEV_ROLE_TAG, /* This and the next make a long table. */
	TFEV_ROLE_VALUE,
	TFEV_ROLE_TEXT, /* This and the next are left out. */
	TFEV_ROLE_UNWANTED,
};

/* What the survey saw in a column. */
struct tfev_evidence {
	uint64_t numbers, words, dates, clocks;
	uint64_t fractions, possible_fractions; /* The second also counts 1.234, which may be a whole number. */
	uint64_t falls, restarts;               /* The second counts the falls back to the lowest. */
	uint64_t jumps;                         /* Neither up by one, nor to the lowest. */
	double lowest, highest, previous;
	uint64_t cells, first_hash; /* Of those that are not missing. */
	bool starts_steady;         /* The first two are the same. */
	uint64_t points, commas;    /* Numbers that fit only that decimal mark. */
	uint64_t days_first, months_first;
	bool dates_have_times;
	uint64_t doubt_line; /* Of the first 1,234 or 1/2/2026; 0 if none. */
	char doubt[32];
};

struct tfev_heading {
	struct tfev_str key, name; /* As in the file, and as UTF-8. */
	bool is_nameless;
	struct tfev_evidence evidence;

	enum tfev_role role;
	enum tfev_decimal decimal;
	enum tfev_date_order date_order;
	const struct tfev_unit *unit; /* The first that it had. */

	uint64_t points, ignored_numbers;
	uint64_t last_hash, changes; /* Of text. */
	uint64_t setbacks;           /* The changes that came with a step that did not rise. */
	int64_t last_step;
	void *state;             /* Free for whoever reads the rows. */
	const void *state_owner; /* Also free, to tell what `state` was set for. */

	/* Private. */
	struct tfev_heading *successor;
	uint64_t header_number;
};

struct tfev_table {
	const struct tfev_table_options *options;
	struct tfev_env *env;
	const char *name; /* For messages. */
	struct tfev_text text;

	enum tfev_table_form {
		TFEV_DELIMITED,
		TFEV_LABELLED_LINES,
		TFEV_JSON_LINES,
		TFEV_JSON_VALUES,
		TFEV_JSON_DOCUMENT
	} form;
	bool holds_events; /* The rows have only their source. */
	struct tfev_csv_head head;
	struct tfev_document document;

	struct tfev_map headings;
	TFEV_VEC(struct tfev_heading *) positions;
	bool has_header;

	/* The plan. */
	struct tfev_heading *step, *time, *clock, *run, *tag, *value;
	const struct tfev_heading *lone;  /* The only series, or NULL. */
	struct tfev_str lone_tag;         /* Replaces its name, unless the data is NULL. */
	const struct tfev_heading *epoch; /* With each of which the steps may start again, or NULL. */
	bool seeks_step;
	bool counts_days;  /* The times are a spreadsheet's numbers for dates. */
	bool is_premature; /* It may grow, and has too few rows so far for a plan that will last. */
	enum tfev_decimal usual_decimal;

	/* Private. */
	struct tfev_heading *previous;
	uint64_t header_count, bytes_done;
	double patience_ends;
};

/* Takes over an open text, and zeroes it. Options and env are borrowed. Close the table even after a failure.
 */
TFEV_MUST_USE enum tfev_status tfev_table_open(struct tfev_table *table, struct tfev_text *text,
                                               const struct tfev_table_options *options, struct tfev_env *env,
                                               struct tfev_error *err);

/* Calls a function for each row of data, from the first, until it gives TFEV_END. A row that has a problem
 * has no usable entries. */
typedef enum tfev_status tfev_row_fn(void *context, const struct tfev_row *row,
                                     const struct tfev_entry *entries, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_table_each_row(struct tfev_table *table, tfev_row_fn *each, void *context,
                                                   size_t threads, struct tfev_error *err);

/* For looking ahead in a pipe once it has given some data: whether to stop waiting for more. */
bool tfev_table_is_impatient(struct tfev_table *table);

/* Puts "FILE: line N, column "NAME": " before the message of a failure. heading may be NULL. */
enum tfev_status tfev_table_locate(const struct tfev_table *table, uint64_t line,
                                   const struct tfev_heading *heading, enum tfev_status status,
                                   struct tfev_error *err);

static inline struct tfev_heading *tfev_heading_at(const struct tfev_table *table, size_t index)
{
	return table->headings.items[index].value;
}

void tfev_table_close(struct tfev_table *table); /* Accepts a zeroed table. */

#endif
