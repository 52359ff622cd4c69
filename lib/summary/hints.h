/* Watches the tags that go by, to tell the user about a glob that matched nothing. */
#ifndef TFEV_SUMMARY_HINTS_H
#define TFEV_SUMMARY_HINTS_H

#include "base/env.h"
#include "summary/kind.h"

struct tfev_tag_hints;

/* For globs that select and globs that exclude. NULL if memory ran out. Release it with free. */
struct tfev_tag_hints *tfev_tag_hints_new(const struct tfev_words *globs, const struct tfev_words *excludes);

/* This and the next accept NULL. */
void tfev_tag_hints_see(struct tfev_tag_hints *hints, struct tfev_str tag, enum tfev_kind kind,
                        bool kind_selected);
/* Returns whether every glob that selects has matched. */
bool tfev_tag_hints_report(const struct tfev_tag_hints *hints, struct tfev_env *env);

#endif
