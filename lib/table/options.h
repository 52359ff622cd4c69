/* The options that say how to read tables and files of arrays. */
#ifndef TFEV_TABLE_OPTIONS_H
#define TFEV_TABLE_OPTIONS_H

#include "base/date.h"
#include "base/match.h"
#include "base/optional.h"
#include "table/numeral.h"
#include "table/rows.h"

enum tfev_input_format {
	TFEV_INPUT_ANY,
	TFEV_INPUT_CSV,
	TFEV_INPUT_TSV,
	TFEV_INPUT_JSON,
	TFEV_INPUT_JSONL,
	TFEV_INPUT_EVENTS,
	TFEV_INPUT_NPZ,
	TFEV_INPUT_LINES,
};

/* Fills the last row with the named numbers in its text. */
typedef enum tfev_status tfev_printed_row_fn(struct tfev_rows *rows, struct tfev_error *err);

/* With zeroed options, everything is worked out from the content. */
struct tfev_table_options {
	enum tfev_input_format format;
	const char *delimiter;
	struct tfev_optional_integer header_line;
	const char *columns;                                /* Names of the columns, separated by commas. */
	const char *step_column, *time_column, *run_column; /* A column's name, its number from 1, or "none". */
	struct tfev_words keys, excludes;                   /* Globs for the tags. */
	const char *key_option; /* What messages call --key, if a command has another. */
	const char *name;       /* The tag, for an input of one series. */
	enum tfev_decimal decimal;
	enum tfev_date_order date_order;
	tfev_printed_row_fn
		*parse_printed_row; /* From console/named_rows.h. If NULL, printed lines are no table. */
	bool skip_bad;
	bool holds_arrays;  /* The cells are the elements of arrays, so only a name makes a column the step. */
	bool has_booleans;  /* The words true and false are the numbers 1 and 0. */
	bool may_grow;      /* The file is still being written, so a last line without a line end is left out. */
	bool step_is_given; /* --step is given, so no step column is looked for. */
	bool time_is_given; /* --time is given, so no time column is looked for. */
};

/* Whether the value of --step-col, --time-col or --run-col names a column or an array. */
static inline bool tfev_names_column(const char *option)
{
	return option && strcmp(option, "none") != 0;
}

/* Whether --key and --exclude let a name through. */
static inline bool tfev_table_wants(const struct tfev_table_options *options, struct tfev_str name)
{
	return (options->keys.count == 0 || tfev_glob_match_any(&options->keys, name)) &&
	       !tfev_glob_match_any(&options->excludes, name);
}

/* The failure for --name with an input that has more than one "series" or "array", as `noun` says. */
#define tfev_refuse_name(err, file, noun)                                                            \
	tfev_suggest_option(                                                                             \
		err, tfev_fail(err, TFEV_USAGE, "%s: --name is for one %s, but there are more", file, noun), \
		"pick one with --key, or use --prefix")

#endif
