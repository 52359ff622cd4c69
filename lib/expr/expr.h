/* The expression language of get, check, compare and watch, as tfev-expressions(7) describes it. */
#ifndef TFEV_EXPR_EXPR_H
#define TFEV_EXPR_EXPR_H

#include "base/arena.h"
#include "base/number.h"
#include "base/optional.h"
#include "base/vec.h"

enum tfev_function {
	/* These need scalars. */
	TFEV_FN_FIRST,
	TFEV_FN_LAST,
	TFEV_FN_MIN,
	TFEV_FN_MAX,
	TFEV_FN_MEAN,
	TFEV_FN_MEDIAN,
	TFEV_FN_STD,
	TFEV_FN_SUM,
	TFEV_FN_NONFINITE,
	TFEV_FN_ARGMIN,
	TFEV_FN_ARGMAX,
	TFEV_FN_AT,
	TFEV_FN_QUANTILE,
	TFEV_FN_EMA,

	/* These take a tag of any kind. */
	TFEV_FN_COUNT,
	TFEV_FN_FIRST_STEP,
	TFEV_FN_LAST_STEP,
	TFEV_FN_AGE,
};

/* Which points of a series count. The steps are applied first. */
struct tfev_window {
	struct tfev_optional_integer from, to;
	uint64_t first, last;                /* So many points; 0 is all. */
	struct tfev_optional_number seconds; /* Back from the time of the last point. */
};

enum tfev_operation {
	TFEV_OP_NUMBER,
	TFEV_OP_STATISTIC,
	TFEV_OP_HPARAM,
	TFEV_OP_BASELINE,
	TFEV_OP_ABS,
	TFEV_OP_NEGATE,
	TFEV_OP_ADD,
	TFEV_OP_SUBTRACT,
	TFEV_OP_MULTIPLY,
	TFEV_OP_DIVIDE,

	/* From here on they give a truth. */
	TFEV_OP_LESS_OR_EQUAL,
	TFEV_OP_GREATER_OR_EQUAL,
	TFEV_OP_EQUAL,
	TFEV_OP_UNEQUAL,
	TFEV_OP_LESS,
	TFEV_OP_GREATER,
	TFEV_OP_NOT,
	TFEV_OP_AND,
	TFEV_OP_OR,
};

/* From TFEV_OP_LESS_OR_EQUAL to TFEV_OP_GREATER. */
extern const char *const tfev_comparison_signs[];

struct tfev_node {
	enum tfev_operation operation;
	struct tfev_str source;
	const struct tfev_node *left, *right;
	struct tfev_number number; /* Also the step of `at`, the share of `quantile` and the decay of `ema`. */

	struct tfev_str name; /* A tag, a glob or an hparam, with a NUL after it. */
	bool is_bare;         /* It stood outside any function, so it may also be meant as text. */
	enum tfev_function function;
	struct tfev_window window;
	size_t pattern; /* Its place among the expression's patterns. */
};

static inline bool tfev_is_condition(const struct tfev_node *node)
{
	return node->operation >= TFEV_OP_LESS_OR_EQUAL;
}

/* A tag or a glob. Wherever it occurs in one expression, it stands for the same tag. */
struct tfev_pattern {
	struct tfev_str text;
	bool needs_scalars, is_in_baseline;
};

struct tfev_expr {
	struct tfev_str source;
	struct tfev_str name; /* Of a rule, or else the source. */
	const struct tfev_node *root;
	struct tfev_pattern *patterns;
	size_t pattern_count;
};

/* A list of expressions. Zeroed, it is empty. */
struct tfev_exprs {
	struct tfev_expr *items;
	size_t count, capacity;
	bool uses_baseline;
	struct tfev_arena arena;
};

enum tfev_expr_flags {
	TFEV_EXPR_CONDITION = 1, /* A mere number is an error. */
	TFEV_EXPR_NAMED = 2,     /* It may start with "NAME: ". */
};

/* Adds one, copying the text. A syntax error gives TFEV_USAGE, with an excerpt. */
TFEV_MUST_USE enum tfev_status tfev_exprs_add(struct tfev_exprs *exprs, struct tfev_str text, unsigned flags,
                                              struct tfev_error *err);

void tfev_exprs_free(struct tfev_exprs *exprs);

#endif
