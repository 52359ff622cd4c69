/* Regular expressions that match as those of Python's `re` do: by characters of UTF-8, with the first
 * alternative that fits. POSIX's [[:alpha:]] and its like work too. Flags, named groups, conditions and
 * possessive repeats are refused. The C library's matcher takes the longest alternative, so it cannot serve.
 */
#ifndef TFEV_BASE_REGEX_H
#define TFEV_BASE_REGEX_H

#include "base/buf.h"
#include "base/vec.h"

#define TFEV_REGEX_GROUPS 10 /* The whole match, and \1 to \9. */

/* A zeroed regex can be freed. */
struct tfev_regex {
	size_t group_count;  /* The groups that capture, up to 9, not counting the whole match. */
	uint64_t most_steps; /* When a match gives up: TFEV_MAX_REGEX_STEPS, unless the caller lowers it. */

	/* Private; see base/regex_program.h. */
	TFEV_VEC(struct tfev_regex_step) steps;
	TFEV_VEC(struct tfev_regex_member) members;
	size_t loop_count;
};

/* A wrong pattern gives TFEV_USAGE, and leaves nothing to free. */
TFEV_MUST_USE enum tfev_status tfev_regex_compile(struct tfev_regex *regex, struct tfev_str pattern,
                                                  struct tfev_error *err);

/* Python's search and fullmatch. Unless there is a match, groups[0].data is NULL. They give TFEV_INVALID
 * rather than backtrack for ever. */
TFEV_MUST_USE enum tfev_status tfev_regex_search(const struct tfev_regex *regex, struct tfev_str text,
                                                 struct tfev_str groups[TFEV_REGEX_GROUPS],
                                                 struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_regex_match_whole(const struct tfev_regex *regex, struct tfev_str text,
                                                      struct tfev_str groups[TFEV_REGEX_GROUPS],
                                                      struct tfev_error *err);

/* Gives TFEV_USAGE if a replacement names a group that the regex lacks, or has an escape such as \n. */
TFEV_MUST_USE enum tfev_status tfev_regex_check_replacement(const struct tfev_regex *regex,
                                                            struct tfev_str replacement,
                                                            struct tfev_error *err);

/* Adds the replacement, with \1, \g<1> or $1 and so on standing for groups. */
void tfev_regex_expand(struct tfev_buf *out, struct tfev_str replacement,
                       const struct tfev_str groups[TFEV_REGEX_GROUPS]);

void tfev_regex_free(struct tfev_regex *regex);

#endif
