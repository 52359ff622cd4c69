/* What verify, check and diff conclude, as data. view/findings.h prints it. */
#ifndef TFEV_JUDGE_VERDICT_H
#define TFEV_JUDGE_VERDICT_H

#include "base/number.h"
#include "read/scan.h"

/* A finding is valid only during the call that receives it. Members that do not apply are zeroed. */
struct tfev_finding {
	bool passed;
	struct tfev_str run, rule, tag, file;
	struct tfev_number step, value;
	struct tfev_number limit; /* The bound that the value had to keep; for diff, the baseline's value. */
	struct tfev_number largest, largest_step; /* The largest difference that diff found, and its step. */
	struct tfev_number begin, end;            /* The range of bytes in `file` that the finding is about. */
	const char *message;
	bool message_names_tag; /* As in: the run has no tag "loss". A description need not repeat the tag. */
	const char *fix;        /* What the user can do about a failure. */
};

/* A finding that points at a record. */
struct tfev_finding tfev_finding_at(const struct tfev_point *point, const char *rule, const char *fix);

struct tfev_verdict {
	enum tfev_status (*take)(struct tfev_verdict *verdict, const struct tfev_finding *finding,
	                         struct tfev_error *err);
	uint64_t passed, failed;
};

TFEV_MUST_USE enum tfev_status tfev_verdict_pass(struct tfev_verdict *verdict, struct tfev_finding finding,
                                                 struct tfev_error *err);

/* The format gives the finding's message. */
TFEV_MUST_USE TFEV_PRINTF(4, 5) enum tfev_status
	tfev_verdict_fail(struct tfev_verdict *verdict, struct tfev_finding finding, struct tfev_error *err,
                      const char *format, ...);

/* The failure for selectors that leave nothing to judge. */
TFEV_MUST_USE enum tfev_status tfev_verdict_no_run(struct tfev_verdict *verdict, struct tfev_error *err);

/* A failure for a damaged range. */
TFEV_MUST_USE enum tfev_status tfev_verdict_damage(struct tfev_verdict *verdict, const struct tfev_run *run,
                                                   const struct tfev_file *file,
                                                   const struct tfev_damage *damage, struct tfev_error *err);

#endif
