/* Turns JSON values into rows. An object gives an entry for each key, with nested keys joined by "/"; a list
 * gives entries by position; anything else is one entry, "value". A list within a row is kept as the word
 * "[...]". If the rows have options, a list of one number is that number, a --key that matches NAME/0 makes
 * an entry of each element, and a row of series is unfolded (table/json_series.h). */
#ifndef TFEV_TABLE_JSON_ROWS_H
#define TFEV_TABLE_JSON_ROWS_H

#include "format/json.h"
#include "table/rows.h"

/* For a trimmed line above a document or between JSON Lines. */
static inline bool tfev_json_is_comment(struct tfev_str line)
{
	return line.size && (line.data[0] == '#' || tfev_str_starts(line, "```") ||
	                     (line.size > 1 && line.data[0] == '/' && line.data[1] == '/'));
}

/* The bytes of comments and blank lines above a JSON text. */
size_t tfev_json_comments_size(struct tfev_str text);

/* Whether the value is an object with a list and the bounds of buckets, under a name such as "bins". */
bool tfev_json_is_histogram(const cJSON *value);

/* The numbers at any depth within a value. */
size_t tfev_json_count_numbers(const cJSON *value);

/* Fills the last row from its text. Bad JSON becomes the row's problem. */
TFEV_MUST_USE enum tfev_status tfev_json_parse_row(struct tfev_rows *rows, struct tfev_error *err);

/* The two parsers behind that. The quick one takes only flat objects without escapes, and otherwise gives
 * TFEV_END, having added nothing; the plain one uses cJSON. */
TFEV_MUST_USE enum tfev_status tfev_json_row_quickly(struct tfev_rows *rows, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_json_row_plainly(struct tfev_rows *rows, struct tfev_error *err);

/* Add to the last row, copying what they need: a whole row, or one entry. */
TFEV_MUST_USE enum tfev_status tfev_json_add_row(struct tfev_rows *rows, const cJSON *value,
                                                 struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_json_add_entry(struct tfev_rows *rows, struct tfev_str key,
                                                   const cJSON *value, struct tfev_error *err);

/* Adds an object's members to the last row, and unfolds no series. */
TFEV_MUST_USE enum tfev_status tfev_json_add_members(struct tfev_rows *rows, const cJSON *object,
                                                     struct tfev_error *err);

#endif
