/* Splits delimited text into rows and cells. Quotes are as in RFC 4180, but only at the start of a cell. */
#ifndef TFEV_TABLE_CSV_H
#define TFEV_TABLE_CSV_H

#include "table/rows.h"

/* Delimiters that are not one byte. */
#define TFEV_SPACES ' ' /* Any run of spaces and tabs. */
#define TFEV_GAPS '\r'  /* Two or more spaces, so that a cell may hold single ones. */
#define TFEV_NO_DELIMITER '\n'

struct tfev_dialect {
	char delimiter;
	bool has_comments;     /* Lines that start with # are comments. */
	bool hash_may_be_data; /* A comment also needs a space after the #, or no delimiter. */
	bool is_dump;          /* tfev wrote the file, so cells are unescaped and not trimmed. */
};

static inline bool tfev_dialect_is_aligned(const struct tfev_dialect *dialect)
{
	return dialect->delimiter == TFEV_SPACES || dialect->delimiter == TFEV_GAPS;
}

/* The size of the whole rows, each with its line end, that text starts with. */
size_t tfev_csv_whole_rows(const struct tfev_dialect *dialect, struct tfev_str text);

/* Adds up to `most` rows, leaving out comments, blank rows and ruled lines. `line` numbers the first line. */
TFEV_MUST_USE enum tfev_status tfev_csv_parse(const struct tfev_dialect *dialect, struct tfev_str text,
                                              uint64_t line, size_t most, struct tfev_rows *rows,
                                              struct tfev_error *err);

#endif
