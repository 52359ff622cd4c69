/* Follows a log, and tells the caller when something happens in it. */
#ifndef TFEV_JUDGE_WATCH_H
#define TFEV_JUDGE_WATCH_H

#include "base/env.h"
#include "base/number.h"
#include "read/query.h"

struct tfev_watch_options {
	struct tfev_query query;
	const char *when; /* A condition, for each run and each match of its globs by itself. */
	size_t every;     /* 0 is every step if there is no condition, and otherwise none. */
	bool before;
	struct tfev_optional_number interval;
	void (*on_first_decision)(void); /* Unless NULL, called when the condition is first true or false. */
};

/* Members that do not apply are zeroed. */
struct tfev_trigger {
	const char *reason; /* "before", "step" or "when". */
	struct tfev_str run, tag;
	struct tfev_number step, value;
};

/* Runs until the function gives TFEV_END, something fails, or a pipe that is the only input ends. Steps that
 * are there at the start are not new, but a condition that holds then has turned true. While no run has a
 * point of a tag, the tag's age counts from the start. A condition that stays undecided gets a warning. */
typedef enum tfev_status tfev_trigger_fn(void *context, const struct tfev_trigger *trigger,
                                         struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_watch(const struct tfev_watch_options *options, tfev_trigger_fn *each,
                                          void *context, struct tfev_env *env, struct tfev_error *err);

#endif
