/* POSIX extended regular expressions, which may also use Python's \d, \w, \s and (?:...). */
#ifndef TFEV_BASE_REGEX_H
#define TFEV_BASE_REGEX_H

#include <regex.h>

#include "base/buf.h"

#define TFEV_REGEX_GROUPS 10 /* The whole match, and \1 to \9. */

/* A zeroed regex can be freed. */
struct tfev_regex {
	regex_t compiled;
	bool is_compiled;
	size_t group_count;                  /* The groups that capture, not counting the whole match. */
	size_t positions[TFEV_REGEX_GROUPS]; /* Each group's number among all parentheses, (?: included. */
};

/* A wrong pattern gives TFEV_USAGE. */
TFEV_MUST_USE enum tfev_status tfev_regex_compile(struct tfev_regex *regex, struct tfev_str pattern,
                                                  struct tfev_error *err);

/* Finds the leftmost, longest match in text, which must have a NUL after it. Unless there is one,
 * groups[0].data is NULL. */
TFEV_MUST_USE enum tfev_status tfev_regex_search(const struct tfev_regex *regex, struct tfev_str text,
                                                 struct tfev_str groups[TFEV_REGEX_GROUPS],
                                                 struct tfev_error *err);

/* Adds the replacement, with \1 or $1 and so on standing for groups. */
void tfev_regex_expand(struct tfev_buf *out, struct tfev_str replacement,
                       const struct tfev_str groups[TFEV_REGEX_GROUPS]);

void tfev_regex_free(struct tfev_regex *regex);

#endif
