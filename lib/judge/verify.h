/* Checks the integrity of a log. */
#ifndef TFEV_JUDGE_VERIFY_H
#define TFEV_JUDGE_VERIFY_H

#include "judge/verdict.h"

struct tfev_verify_options {
	struct tfev_query
		query; /* Every record of a selected run is checked; the other selectors narrow the lint. */
	bool live; /* An unfinished last record is only a note. */
	bool lint; /* Also report what judge/lint.h finds. */
};

/* Gives the verdict a failure for each problem, and a pass for each run that has none. */
TFEV_MUST_USE enum tfev_status tfev_verify(const struct tfev_verify_options *options,
                                           struct tfev_verdict *verdict, struct tfev_env *env,
                                           struct tfev_error *err);

#endif
