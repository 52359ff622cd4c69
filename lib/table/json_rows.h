/* Turns JSON values into rows. An object gives an entry for each key, with nested keys joined by "/"; a list
 * gives entries by position; anything else is one entry, "value". A list within a row is kept as the word
 * "[...]". */
#ifndef TFEV_TABLE_JSON_ROWS_H
#define TFEV_TABLE_JSON_ROWS_H

#include "format/json.h"
#include "table/rows.h"

/* For a trimmed line above a document or between JSON Lines. */
static inline bool tfev_json_is_comment(struct tfev_str line)
{
	return line.size &&
	       (line.data[0] == '#' || (line.size > 1 && line.data[0] == '/' && line.data[1] == '/'));
}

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

#endif
