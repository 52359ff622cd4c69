/* What the parts of the evaluator share: evaluate.c has numbers and conditions, series_reader.c series, and
 * series_statistic.c makes numbers of series. Private to lib/expr. */
#ifndef TFEV_EXPR_EVALUATE_PARTS_H
#define TFEV_EXPR_EVALUATE_PARTS_H

#include "expr/evaluate.h"

/* For "%.*s", so that a long name leaves room for the rest of a message. */
#define TFEV_SHORT(text) (int)TFEV_MIN((text).size, 200), (text).data

struct tfev_evaluator {
	const struct tfev_binding *binding;
	const struct tfev_measured_run *run; /* The run that is evaluated, or its baseline. */
	struct tfev_error *err;
	bool is_lenient;
	bool is_negated; /* Within an odd number of "not"s. */
};

/* "run" or "baseline", for messages. */
const char *tfev_evaluator_owner(const struct tfev_evaluator *evaluator);

/* Gives the result a problem and no value. Returns TFEV_OK. */
TFEV_PRINTF(2, 3) enum tfev_status tfev_leave_open(struct tfev_result *result, const char *format, ...);

/* Makes an evaluator for the operand of baseline(...). If there is no baseline, it returns false and the
 * result has a problem. */
bool tfev_enter_baseline(struct tfev_evaluator *evaluator, struct tfev_result *result);

/* The tag that a node names. If that is missing or of the wrong kind: NULL, and the result has a problem. */
const struct tfev_measured_tag *tfev_find_tag(const struct tfev_evaluator *evaluator,
                                              const struct tfev_node *node, struct tfev_result *result);

/* The value of an aggregate that has one, for a node of that function. */
struct tfev_number tfev_value_of(const struct tfev_evaluator *evaluator,
                                 const struct tfev_aggregate *aggregate);

/* Evaluates a part that is no series, and that `user` needs as a number or a truth. Text is a problem. So is
 * a NaN, unless `user` is NULL. */
TFEV_MUST_USE enum tfev_status tfev_evaluate_operand(const struct tfev_evaluator *evaluator,
                                                     const struct tfev_node *node,
                                                     const struct tfev_node *user,
                                                     struct tfev_result *result);

/* Copies a function to *resolved, with its computed arguments set. The result changes only for a problem. */
TFEV_MUST_USE enum tfev_status tfev_resolve_arguments(const struct tfev_evaluator *evaluator,
                                                      const struct tfev_node *node,
                                                      struct tfev_node *resolved, struct tfev_result *result);

/* A comparison of a statistic with a number, and how it came out. */
struct tfev_limit {
	enum tfev_operation operation;
	struct tfev_number number;
	bool holds;
};

/* For a TFEV_OP_SERIES_STATISTIC. Given a limit, it finds instead the first step in the statistic's window
 * whose value compares with the limit as the statistic did. */
TFEV_MUST_USE enum tfev_status tfev_evaluate_series_statistic(const struct tfev_evaluator *evaluator,
                                                              const struct tfev_node *node,
                                                              const struct tfev_limit *limit,
                                                              struct tfev_result *result);

/* Lists the steps after the first at which the statistic's window has a point that compares so with the
 * limit. Without a limit, those are the steps at which the statistic's condition holds. */
TFEV_MUST_USE enum tfev_status tfev_list_later_steps(const struct tfev_evaluator *evaluator,
                                                     const struct tfev_node *node,
                                                     const struct tfev_limit *limit,
                                                     struct tfev_later_steps *later);

#endif
