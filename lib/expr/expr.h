/* The expression language of get, check, compare and watch, as tfev-expressions(7) describes it. */
#ifndef TFEV_EXPR_EXPR_H
#define TFEV_EXPR_EXPR_H

#include "base/arena.h"
#include "base/number.h"
#include "base/optional.h"
#include "base/vec.h"

enum tfev_function {
	/* These need scalars. Up to TFEV_FN_SD, the result is in the unit of the values. */
	TFEV_FN_FIRST,
	TFEV_FN_LAST,
	TFEV_FN_MIN,
	TFEV_FN_MAX,
	TFEV_FN_MEAN,
	TFEV_FN_MEDIAN,
	TFEV_FN_SUM,
	TFEV_FN_AT,
	TFEV_FN_QUANTILE,
	TFEV_FN_EMA,
	TFEV_FN_STD,
	TFEV_FN_SD,
	TFEV_FN_SLOPE,
	TFEV_FN_NONFINITE,
	TFEV_FN_ARGMIN,
	TFEV_FN_ARGMAX,

	/* These take a tag of any kind. */
	TFEV_FN_COUNT,
	TFEV_FN_FIRST_STEP,
	TFEV_FN_LAST_STEP,
	TFEV_FN_DURATION,
	TFEV_FN_AGE,
};

static inline bool tfev_gives_value(enum tfev_function function)
{
	return function <= TFEV_FN_SD;
}

static inline bool tfev_needs_scalars(enum tfev_function function)
{
	return function < TFEV_FN_COUNT;
}

/* Which points of a series count. The steps are applied first. */
struct tfev_window {
	struct tfev_optional_integer from, to;
	uint64_t first, last;                /* So many points; 0 is all. */
	struct tfev_optional_number seconds; /* Back from the time of the last point. */
	double first_percent,
		last_percent; /* Shares of the points, to be turned into `first` and `last`; or 0. */
};

static inline bool tfev_window_has_share(const struct tfev_window *window)
{
	return window->first_percent > 0 || window->last_percent > 0;
}

/* What a number after a function's series is for. */
struct tfev_argument {
	enum tfev_argument_role {
		TFEV_ARG_FROM,
		TFEV_ARG_TO,
		TFEV_ARG_FIRST,
		TFEV_ARG_LAST,

		/* Each of these belongs to one function: ema, at, quantile, smooth and rolling. */
		TFEV_ARG_DECAY,
		TFEV_ARG_STEP,
		TFEV_ARG_SHARE,
		TFEV_ARG_WEIGHT,
		TFEV_ARG_LENGTH,
	} role;
	enum tfev_argument_unit {
		TFEV_NO_UNIT,
		TFEV_IN_SECONDS,
		TFEV_IN_PERCENT,
	} unit;
};

enum tfev_operation {
	TFEV_OP_NUMBER,
	TFEV_OP_STATISTIC,        /* Of a tag, with a window that is known, so that the scan computes it. */
	TFEV_OP_SERIES_STATISTIC, /* Any other: of the series `left`, with the computed arguments `right`. */
	TFEV_OP_ARGUMENT,         /* Its value is `left`, and the next one is `right`. */
	TFEV_OP_TAG,              /* A tag as a series. The scan stores its points. */
	TFEV_OP_HPARAM,
	TFEV_OP_BASELINE,

	/* Of the series `left`, with the computed argument `right` if there is one. */
	TFEV_OP_DELTA,
	TFEV_OP_RATE,
	TFEV_OP_CUMSUM,
	TFEV_OP_SMOOTH,
	TFEV_OP_ROLLING,
	TFEV_OP_STEP,
	TFEV_OP_ELAPSED,

	/* From here on they work on numbers, and on series point by point. */
	TFEV_OP_ABS,
	TFEV_OP_EXP,
	TFEV_OP_LOG,
	TFEV_OP_LOG2,
	TFEV_OP_LOG10,
	TFEV_OP_SQRT,
	TFEV_OP_ROUND,
	TFEV_OP_POW,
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
	bool is_series;                /* It has a value or a truth at each of some steps. */
	struct tfev_number number;     /* Also a function's own argument, such as the step of `at`. */
	struct tfev_argument argument; /* Of a TFEV_OP_ARGUMENT. A TFEV_OP_NUMBER has the unit. */

	struct tfev_str name;        /* A tag, a glob or an hparam, with a NUL after it. */
	bool is_bare;                /* It stood outside any function, so it may also be meant as text. */
	enum tfev_function function; /* A TFEV_OP_TAG has the one that it is given to directly, if any. */
	struct tfev_window window;
	size_t pattern; /* Its place among the expression's patterns. */
};

static inline bool tfev_is_statistic(const struct tfev_node *node)
{
	return node->operation == TFEV_OP_STATISTIC || node->operation == TFEV_OP_SERIES_STATISTIC;
}

static inline bool tfev_is_condition(const struct tfev_node *node)
{
	return node->operation >= TFEV_OP_LESS_OR_EQUAL;
}

static inline bool tfev_is_comparison(const struct tfev_node *node)
{
	return node->operation >= TFEV_OP_LESS_OR_EQUAL && node->operation <= TFEV_OP_GREATER;
}

static inline bool tfev_is_series_function(const struct tfev_node *node)
{
	return node->operation >= TFEV_OP_DELTA && node->operation <= TFEV_OP_ELAPSED;
}

/* Whether the node's name is one of the expression's patterns. */
static inline bool tfev_names_tag(const struct tfev_node *node)
{
	return node->operation == TFEV_OP_STATISTIC || node->operation == TFEV_OP_TAG;
}

static inline bool tfev_has_statistic(const struct tfev_node *node)
{
	return node &&
	       (tfev_is_statistic(node) || tfev_has_statistic(node->left) || tfev_has_statistic(node->right));
}

/* A tag or a glob. Wherever it occurs in one expression, it stands for the same tag. */
struct tfev_tag_pattern {
	struct tfev_str text;
	bool needs_scalars, is_in_baseline;
};

struct tfev_expr {
	struct tfev_str source;
	struct tfev_str name; /* Of a rule, or else the source. */
	const struct tfev_node *root;
	struct tfev_tag_pattern *patterns;
	size_t pattern_count;
};

static inline bool tfev_expr_is_named(const struct tfev_expr *expr)
{
	return expr->name.data != expr->source.data;
}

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
	TFEV_EXPR_SERIES = 4,    /* It is a series, as within a function; and it has no TFEV_OP_STATISTIC. */
};

/* Adds one, copying the text. A syntax error gives TFEV_USAGE, with an excerpt. */
TFEV_MUST_USE enum tfev_status tfev_exprs_add(struct tfev_exprs *exprs, struct tfev_str text, unsigned flags,
                                              struct tfev_error *err);

void tfev_exprs_free(struct tfev_exprs *exprs);

#endif
