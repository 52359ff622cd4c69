/* Reads JSON with cJSON, around its traps. Numbers keep their text, so that 64-bit integers stay exact; NaN
 * and Infinity are accepted, as Python writes them; strings may hold \u0000; half a surrogate pair becomes
 * U+FFFD; and text after the value is an error. Use the functions here, not cJSON's own, on numbers, strings
 * and keys. */
#ifndef TFEV_FORMAT_JSON_H
#define TFEV_FORMAT_JSON_H

#include <cJSON.h>

#include "base/arena.h"
#include "base/buf.h"

/* Free *root with cJSON_Delete. On TFEV_INVALID the message starts with the line, counted from `line`. */
TFEV_MUST_USE enum tfev_status tfev_json_parse(struct tfev_str text, uint64_t line, cJSON **root,
                                               struct tfev_error *err);

/* For an object that is too large to have as a tree: calls a function with the key and the text of each
 * member, in order. The function must check the value, as by parsing it. Gives TFEV_END if the text is
 * another JSON value. */
struct tfev_json_member {
	struct tfev_str key; /* As UTF-8. */
	struct tfev_str value;
	uint64_t line; /* The value's. */
};
typedef enum tfev_status tfev_json_member_fn(void *context, const struct tfev_json_member *member,
                                             struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_json_each_member(struct tfev_str text, uint64_t line,
                                                     tfev_json_member_fn *each, void *context,
                                                     struct tfev_error *err);

/* Adds the text of a JSON string as UTF-8. Gives TFEV_END for any other valid value. */
TFEV_MUST_USE enum tfev_status tfev_json_read_string(struct tfev_str text, uint64_t line,
                                                     struct tfev_buf *out, struct tfev_error *err);

/* Fails unless the text is valid JSON. */
TFEV_MUST_USE enum tfev_status tfev_json_check(struct tfev_str text, uint64_t line, struct tfev_error *err);

/* Whether the item is a number, and then its text. */
bool tfev_json_number(const cJSON *item, struct tfev_str *text);

bool tfev_json_is_string(const cJSON *item);

/* Adds an item's valuestring, or its key, as UTF-8. */
void tfev_json_add_string(struct tfev_buf *out, const char *string);

/* Adds any item as compact JSON, but with numbers as they were written. */
void tfev_json_print(struct tfev_buf *out, const cJSON *item);

/* The size of the value that text starts with, going only by brackets and quotes; 0 if it is not all there. A
 * bare word or number counts as whole only if something follows it. */
size_t tfev_json_value_size(struct tfev_str text);

/* Whether text starts as a JSON object or array would. */
bool tfev_looks_like_json(struct tfev_str text);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define TFEV_JSON_EACH(child_, parent) \
	for (const cJSON *child_ = (parent)->child; child_; (child_) = (child_)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
