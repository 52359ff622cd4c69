/* Matching names: globs, and the nearest name for a "did you mean" hint. */
#ifndef TFEV_BASE_MATCH_H
#define TFEV_BASE_MATCH_H

#include "base/str.h"
#include "base/vec.h"

/* `*` is any run of characters, slashes too; `?` is one character; `[a-z]` and `[!a-z]` are sets; a backslash
 * quotes the next character. A pattern also matches its own exact text. */
bool tfev_glob_match(struct tfev_str pattern, struct tfev_str name);
bool tfev_glob_match_any(const struct tfev_words *patterns, struct tfev_str name);

/* Whether the pattern matches some name that starts with `start`. */
bool tfev_glob_may_extend(struct tfev_str pattern, struct tfev_str start);

bool tfev_is_glob(struct tfev_str pattern);

/* What every name that matches the pattern starts with. */
struct tfev_str tfev_glob_prefix(struct tfev_str pattern);

/* Start one as {.typed = name}, offer it every known name, then read `hint`. */
struct tfev_nearest {
	struct tfev_str typed;
	size_t distance; /* The edits between `typed` and the name in the hint. */
	char hint[160];  /* `; did you mean "NAME"?`, or empty while nothing has come close. */
};

void tfev_nearest_offer(struct tfev_nearest *nearest, struct tfev_str name);

/* Finds word among the NULL-terminated choices, or fails with TFEV_USAGE and lists them. `what` is a noun. */
TFEV_MUST_USE enum tfev_status tfev_choose(struct tfev_str word, const char *const *choices, const char *what,
                                           int *index, struct tfev_error *err);

#endif
