/* The gate: judges each run by itself, and fails whatever it cannot see to be good. */
#ifndef TFEV_JUDGE_CHECK_H
#define TFEV_JUDGE_CHECK_H

#include "judge/trend.h"

struct tfev_check_options {
	struct tfev_query query; /* Its LOGs may also be files of arrays, for `finite`. */
	struct tfev_words expressions, rule_files;
	const char *baseline;
	bool baseline_is_optional; /* It is no error if no rule reads the baseline. */
	bool finite;               /* Also if there is no other rule. */
	struct tfev_words required;
	struct tfev_optional_number max_age;
	bool strict; /* An unfinished last record is a failure. */
	struct tfev_trend_options trend;
};

/* Whether anything but the query and the baseline is set. */
bool tfev_check_has_rules(const struct tfev_check_options *options);

TFEV_MUST_USE enum tfev_status tfev_check(const struct tfev_check_options *options,
                                          struct tfev_verdict *verdict, struct tfev_env *env,
                                          struct tfev_error *err);

/* The same for event files alone: a log that is open already or, for NULL, the query's LOGs, which are opened
 * only once the rules have been found to be sound. */
TFEV_MUST_USE enum tfev_status tfev_check_log(const struct tfev_check_options *options,
                                              const struct tfev_log *log, struct tfev_verdict *verdict,
                                              struct tfev_env *env, struct tfev_error *err);

#endif
