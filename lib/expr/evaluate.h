/* Evaluates expressions over what was measured of one run. */
#ifndef TFEV_EXPR_EVALUATE_H
#define TFEV_EXPR_EVALUATE_H

#include "event/hparams.h"
#include "expr/measure.h"

struct tfev_scope {
	const struct tfev_measured_run *run;
	const struct tfev_measured_run *baseline; /* NULL if the baseline has no such run. */
	double now;
	bool names_may_be_hparams; /* A bare name that is no tag may name an hparam. */

	/* NULL, or a time for each pattern. Unless that is 0, `age` counts from it if the tag has no point. */
	const double *awaited_since;
};

/* An expression with a tag for each pattern. A glob that matches nothing stands for itself, and is then a
 * missing tag. */
struct tfev_binding {
	const struct tfev_scope *scope;
	const struct tfev_expr *expr;
	const struct tfev_str *tags;
	struct tfev_str matched; /* The tag for the first glob that matched one; empty if none did. */
};

/* Calls a function for each way in which the globs match, in order of tag, and at least once. */
typedef enum tfev_status tfev_binding_fn(void *context, const struct tfev_binding *binding,
                                         struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_expr_each_binding(const struct tfev_expr *expr,
                                                      const struct tfev_scope *scope, tfev_binding_fn *each,
                                                      void *context, struct tfev_error *err);

/* The same for the globs in one part of an expression; only that part may then be evaluated. */
TFEV_MUST_USE enum tfev_status tfev_part_each_binding(const struct tfev_expr *expr,
                                                      const struct tfev_node *part,
                                                      const struct tfev_scope *scope, tfev_binding_fn *each,
                                                      void *context, struct tfev_error *err);

struct tfev_result {
	/* For a condition, 1 or 0; or nothing if what is missing or NaN leaves it open, as in SQL. */
	struct tfev_number number;
	struct tfev_str text; /* In place of the number, unless its data is NULL. */
	bool is_bool;         /* An hparam that is true or false. */

	/* Something was missing, or a comparison met a NaN. A gate fails then, whatever the number. */
	bool has_problem;
	bool only_met_nan;        /* A NaN was the only kind of problem. */
	bool is_missing;          /* The problem is that there is no such tag or hparam. The message names it. */
	struct tfev_str unusable; /* The tag, hparam or window that gave no value, if that is the problem. */

	/* The problem; or, for a condition, the comparison that decided it. For a number it is empty, or tells of
	 * the point that matters most. */
	char message[512];

	/* The tag, step, value and limit that the message is about, as far as they are known. */
	struct tfev_str tag;
	struct tfev_number step, value, limit;
};

/* The node is the expression's root, or a part of it. */
TFEV_MUST_USE enum tfev_status tfev_evaluate(const struct tfev_binding *binding, const struct tfev_node *node,
                                             struct tfev_result *result, struct tfev_error *err);

#define TFEV_LATER_STEPS 20 /* More marks would hide a curve. */

/* Some steps that are to blame for a failure, after the one that the result names. */
struct tfev_later_steps {
	int64_t items[TFEV_LATER_STEPS];
	size_t count;
};

/* As tfev_evaluate. If the node is a comparison that fails because of single points, as "count(a > 1) < 3"
 * and "max(a - b) < 1" can, it also fills `later`, which starts zeroed. */
TFEV_MUST_USE enum tfev_status
tfev_evaluate_with_steps(const struct tfev_binding *binding, const struct tfev_node *node,
                         struct tfev_result *result, struct tfev_later_steps *later, struct tfev_error *err);

/* For a caller that is no gate: a side that decides an "and" or an "or" hides a problem on the other, so the
 * result tells of the point that decided it. */
TFEV_MUST_USE enum tfev_status tfev_evaluate_leniently(const struct tfev_binding *binding,
                                                       struct tfev_result *result, struct tfev_error *err);

static inline bool tfev_result_is_true(const struct tfev_result *result)
{
	return result->number.type == TFEV_INTEGER && result->number.integer;
}

/* Adds the expression's source, with the tags that its globs stand for. */
void tfev_binding_describe(const struct tfev_binding *binding, const struct tfev_node *node,
                           struct tfev_buf *out);

#endif
