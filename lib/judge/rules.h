/* Conditions as the rules of a gate. */
#ifndef TFEV_JUDGE_RULES_H
#define TFEV_JUDGE_RULES_H

#include "expr/evaluate.h"
#include "judge/verdict.h"

/* Adds rules from arguments and from files, which have one a line. A file without any gives TFEV_USAGE. */
TFEV_MUST_USE enum tfev_status tfev_rules_load(struct tfev_exprs *rules, const struct tfev_words *texts,
                                               const struct tfev_words *files, struct tfev_error *err);

/* Gives the verdict a finding for each rule and each match of its globs. Parts between "and"s are judged by
 * themselves: each can fail, and there is one pass if none does. */
TFEV_MUST_USE enum tfev_status tfev_rules_judge(const struct tfev_exprs *rules,
                                                const struct tfev_scope *scope, struct tfev_str run,
                                                struct tfev_verdict *verdict, struct tfev_error *err);

#endif
