/* What verify, check and diff conclude, as data. view/findings.h prints it. */
#ifndef TFEV_JUDGE_VERDICT_H
#define TFEV_JUDGE_VERDICT_H

#include "base/number.h"
#include "read/scan.h"

/* What the chart of a finding's tag shows of the finding. Its own value and limit may be counts or ages,
 * which have no place there. Members that do not apply are zeroed. */
struct tfev_finding_marks {
	struct tfev_number value; /* What failed at the finding's step, if that is not the series' own point. */
	struct tfev_number limit;
	bool limit_is_local;        /* It holds only at the finding's step. */
	const int64_t *later_steps; /* Some more steps that fail. */
	size_t later_step_count;
};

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

	const char *evidence; /* Of a pass, for people: "last(loss) is 0.2, which is < 1". */
	struct tfev_finding_marks marks;
};

/* A finding that points at a record. */
struct tfev_finding tfev_finding_at(const struct tfev_point *point, const char *rule, const char *fix);

struct tfev_verdict {
	enum tfev_status (*take)(struct tfev_verdict *verdict, const struct tfev_finding *finding,
	                         struct tfev_error *err);
	uint64_t passed, failed;

	/* Of the failures, those for damage that the command read past. Alone, they do not make the answer no. */
	uint64_t damage_skipped;
};

static inline bool tfev_verdict_is_no(const struct tfev_verdict *verdict)
{
	return verdict->failed > verdict->damage_skipped;
}

TFEV_MUST_USE enum tfev_status tfev_verdict_pass(struct tfev_verdict *verdict, struct tfev_finding finding,
                                                 struct tfev_error *err);

/* The format gives the finding's evidence. */
TFEV_MUST_USE TFEV_PRINTF(4, 5) enum tfev_status
	tfev_verdict_pass_because(struct tfev_verdict *verdict, struct tfev_finding finding,
                              struct tfev_error *err, const char *format, ...);

/* The format gives the finding's message. */
TFEV_MUST_USE TFEV_PRINTF(4, 5) enum tfev_status
	tfev_verdict_fail(struct tfev_verdict *verdict, struct tfev_finding finding, struct tfev_error *err,
                      const char *format, ...);

/* A failure for each part of a log that was asked for but will not be read: whatever is unreadable or half
 * edited, and each glob of --run that matches no run. Every shard gets them, since they change which runs it
 * is dealt. */
TFEV_MUST_USE enum tfev_status tfev_verdict_unread(struct tfev_verdict *verdict, const struct tfev_log *log,
                                                   struct tfev_error *err);

/* A failure for each of log->left_out that has this `is_gap_or_nan`. tfev_verdict_unread gives those without.
 */
TFEV_MUST_USE enum tfev_status tfev_verdict_left_out(struct tfev_verdict *verdict, const struct tfev_log *log,
                                                     bool gaps_or_nans, struct tfev_error *err);

/* The failure for a TFEV_DAMAGE remark that has no finding of its own. */
TFEV_MUST_USE enum tfev_status tfev_verdict_remarked_damage(struct tfev_verdict *verdict,
                                                            struct tfev_error *err);

/* A failure for a damaged range. */
TFEV_MUST_USE enum tfev_status tfev_verdict_damage(struct tfev_verdict *verdict, const struct tfev_run *run,
                                                   const struct tfev_file *file,
                                                   const struct tfev_damage *damage, struct tfev_error *err);

#endif
