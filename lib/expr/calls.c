/* Calls of functions. */
#include "base/match.h"
#include "expr/parse_parts.h"

/* In the order of enum tfev_function. */
static const char *const statistic_names[] = {
	"first",    "last",       "min",       "max",      "mean",  "median",    "sum",    "at",
	"quantile", "ema",        "std",       "sd",       "slope", "nonfinite", "argmin", "argmax",
	"count",    "first_step", "last_step", "duration", "age",   NULL};

/* From TFEV_OP_HPARAM to TFEV_OP_POW. */
static const char *const operation_names[] = {"hparam",  "baseline", "delta",   "rate",  "cumsum", "smooth",
                                              "rolling", "step",     "elapsed", "abs",   "exp",    "log",
                                              "log2",    "log10",    "sqrt",    "round", "pow",    NULL};

static enum tfev_status refuse_function(const struct tfev_parser *parser, const char *place,
                                        struct tfev_str name)
{
	static const char *const tests_for_nan[] = {"isnan", "isinf", "isfinite", "nan", "finite", NULL};
	struct tfev_nearest nearest = {.typed = name};
	const char *hint = nearest.hint;

	for (const char *const *known = statistic_names; *known; known++)
		tfev_nearest_offer(&nearest, tfev_str(*known));
	for (const char *const *known = operation_names; *known; known++)
		tfev_nearest_offer(&nearest, tfev_str(*known));
	if (tfev_str_index(name, tests_for_nan) >= 0)
		hint = "; nonfinite(TAG) counts the NaNs and infinities";
	if (strpbrk(name.data, "-*/+<>="))
		hint = parser->in_series ? "; in a series, an operator needs a space on each side"
		                         : "; after a bare tag, an operator needs a space before it";
	return tfev_syntax_error(&parser->lexer, place, "there is no function \"%.*s\"%s", TFEV_FMT(name), hint);
}

/* A lone word is a tag whatever it looks like, as in max(1), max(-loss) and max(a+b). Sets *tag to NULL, and
 * reads nothing, if there is more to the argument. */
static enum tfev_status take_lone_tag(struct tfev_parser *parser, struct tfev_node **tag)
{
	struct tfev_lexer ahead = parser->lexer;
	const char *start = tfev_lexer_place(&ahead);
	struct tfev_str name;

	*tag = NULL;
	if (tfev_str_starts(ahead.rest, "("))
		return TFEV_OK;
	TFEV_TRY(tfev_lexer_name(&ahead, true, "a tag", &name));
	if (!tfev_lexer_ends_argument(&ahead))
		return TFEV_OK;

	/* It does not count towards the limit of nodes, since a plain statistic will do without it. */
	parser->lexer = ahead;
	*tag = tfev_arena_alloc(ahead.arena, 1, sizeof **tag);
	if (!*tag)
		return tfev_no_memory(ahead.err);
	**tag = (struct tfev_node){.operation = TFEV_OP_TAG,
	                           .source = tfev_str_between(start, ahead.rest.data),
	                           .is_series = true,
	                           .name = name};
	return TFEV_OK;
}

/* `function` says whether a lone tag must be a scalar. */
static enum tfev_status parse_series(struct tfev_parser *parser, enum tfev_function function,
                                     const struct tfev_node **series)
{
	struct tfev_node *node;

	TFEV_TRY(take_lone_tag(parser, &node));
	if (node) {
		node->function = function;
		TFEV_TRY(tfev_add_pattern(parser, node));
	} else {
		TFEV_TRY(tfev_parse_inner(parser, true, &node));
	}
	*series = node;
	return tfev_check_series(parser, node);
}

static enum tfev_status parse_statistic(struct tfev_parser *parser, struct tfev_node *node)
{
	node->operation = TFEV_OP_SERIES_STATISTIC;
	TFEV_TRY(parse_series(parser, node->function, &node->left));
	TFEV_TRY(tfev_parse_arguments(parser, node));

	const struct tfev_node *series = node->left;

	if (series->operation == TFEV_OP_TAG && !node->right && !tfev_window_has_share(&node->window) &&
	    !parser->stores_every_tag) {
		node->operation = TFEV_OP_STATISTIC;
		node->name = series->name;
		node->pattern = series->pattern;
		node->left = NULL;
	}
	return TFEV_OK;
}

/* An operand of a function that works on numbers and on series alike. */
static enum tfev_status parse_value(struct tfev_parser *parser, struct tfev_node *node,
                                    const struct tfev_node **operand)
{
	struct tfev_node *value;

	TFEV_TRY(tfev_parse_inner(parser, parser->in_series, &value));
	*operand = value;
	node->is_series |= value->is_series;
	return tfev_check_type(parser, value, false);
}

static enum tfev_status parse_baseline(struct tfev_parser *parser, struct tfev_node *node)
{
	bool was_in_baseline = parser->in_baseline;

	parser->in_baseline = parser->uses_baseline = true;
	TFEV_TRY(parse_value(parser, node, &node->left));
	parser->in_baseline = was_in_baseline;
	return TFEV_OK;
}

static enum tfev_status parse_operation(struct tfev_parser *parser, struct tfev_node *node)
{
	if (node->operation == TFEV_OP_HPARAM)
		return tfev_lexer_name(&parser->lexer, true, "the name of an hparam", &node->name);
	if (node->operation == TFEV_OP_BASELINE)
		return parse_baseline(parser, node);
	if (tfev_is_series_function(node)) {
		node->is_series = true;
		TFEV_TRY(parse_series(parser, TFEV_FN_LAST, &node->left));
		return tfev_parse_arguments(parser, node);
	}

	TFEV_TRY(parse_value(parser, node, &node->left));
	if (node->operation == TFEV_OP_POW)
		TFEV_TRY(tfev_lexer_expect(&parser->lexer, ","));
	else if (node->operation != TFEV_OP_ROUND || !tfev_lexer_sign(&parser->lexer, ","))
		return TFEV_OK;
	return parse_value(parser, node, &node->right);
}

enum tfev_status tfev_parse_call(struct tfev_parser *parser, const char *start, struct tfev_node **node)
{
	struct tfev_node *call = *node;
	int statistic = tfev_str_index(call->name, statistic_names);
	int operation = tfev_str_index(call->name, operation_names);

	if (statistic >= 0) {
		call->function = (enum tfev_function)statistic;
		TFEV_TRY(parse_statistic(parser, call));
	} else if (operation >= 0) {
		call->operation = (enum tfev_operation)(TFEV_OP_HPARAM + operation);
		TFEV_TRY(parse_operation(parser, call));
	} else {
		return refuse_function(parser, start, call->name);
	}
	TFEV_TRY(tfev_lexer_expect(&parser->lexer, ")"));
	call->source = tfev_str_between(start, parser->lexer.rest.data);

	/* Where a number is wanted, delta(loss) means its last value, as a bare tag does. */
	return call->is_series && !parser->in_series ? tfev_take_last_value(parser, node) : TFEV_OK;
}
