/* New names for tags. */
#ifndef TFEV_REWRITE_RENAME_H
#define TFEV_REWRITE_RENAME_H

#include "base/env.h"
#include "base/match.h"
#include "base/regex.h"
#include "summary/kind.h"

struct tfev_rename {
	const char *text;
	bool is_regex, was_used;
	struct tfev_regex regex;
	struct tfev_str replacement;
	struct tfev_nearest nearest;
};

/* Zeroed, it renames nothing. */
struct tfev_renames {
	struct tfev_rename *items;
	size_t count;
	struct tfev_buf tag; /* A copy of the tag being renamed, with the NUL that a regular expression needs. */
};

/* Exact rules are [KIND:]OLD=NEW, and the others REGEX=REPLACEMENT. Free them even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_renames_parse(struct tfev_renames *renames,
                                                  const struct tfev_words *exact,
                                                  const struct tfev_words *regexes, struct tfev_error *err);

/* Adds the name that the first fitting rule gives a tag, or else the tag. */
TFEV_MUST_USE enum tfev_status tfev_renames_apply(struct tfev_renames *renames, struct tfev_str tag,
                                                  enum tfev_kind kind, struct tfev_buf *out,
                                                  struct tfev_error *err);

/* For flatten: adds a run's name and a slash, less any "." and "..". */
void tfev_add_run_prefix(struct tfev_buf *tag, struct tfev_str run);

/* Warns of the rules that fitted no tag. */
void tfev_renames_remark(const struct tfev_renames *renames, struct tfev_env *env);

void tfev_renames_free(struct tfev_renames *renames);

#endif
