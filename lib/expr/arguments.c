#include "expr/arguments.h"

#include "array/smoother.h"
#include "expr/parse_parts.h"

#define EXACT_INTEGERS 0x1p53

/* In the order of enum tfev_argument_role. */
static const char *const role_names[] = {"from", "to", "first",  "last", "decay",
                                         "step", "q",  "weight", "n",    NULL};

/* The argument that a function takes besides its window, or -1. */
static int own_role(const struct tfev_node *node)
{
	if (!tfev_is_statistic(node))
		return node->operation == TFEV_OP_SMOOTH    ? TFEV_ARG_WEIGHT
		       : node->operation == TFEV_OP_ROLLING ? TFEV_ARG_LENGTH
		                                            : -1;
	return node->function == TFEV_FN_EMA        ? TFEV_ARG_DECAY
	       : node->function == TFEV_FN_AT       ? TFEV_ARG_STEP
	       : node->function == TFEV_FN_QUANTILE ? TFEV_ARG_SHARE
	                                            : -1;
}

/* So that a step or a count may be written as 1e5. */
static struct tfev_number whole_if_possible(struct tfev_number number)
{
	double real = tfev_number_real(number);

	return real == trunc(real) && fabs(real) < EXACT_INTEGERS ? tfev_integer((int64_t)real) : number;
}

static struct tfev_number rounded_for(enum tfev_argument_role role, struct tfev_number number)
{
	if (number.type == TFEV_INTEGER || (role > TFEV_ARG_LAST && role != TFEV_ARG_LENGTH))
		return number;
	return tfev_double(role == TFEV_ARG_TO ? floor(tfev_number_shown(number))
	                                       : ceil(tfev_number_shown(number)));
}

static const char *set_percent(struct tfev_window *window, enum tfev_argument_role role, double percent)
{
	if (role != TFEV_ARG_FIRST && role != TFEV_ARG_LAST)
		return "a number without %; only first= and last= take a share";
	*(role == TFEV_ARG_FIRST ? &window->first_percent : &window->last_percent) = percent;
	return percent > 0 && percent <= 100 ? NULL : "a share above 0% and up to 100%";
}

const char *tfev_set_argument(struct tfev_node *function, struct tfev_argument argument,
                              struct tfev_number number, bool is_computed)
{
	struct tfev_window *window = &function->window;
	enum tfev_argument_role role = argument.role;
	double real = tfev_number_shown(number);

	if (argument.unit == TFEV_IN_PERCENT)
		return set_percent(window, role, real);
	if (role == TFEV_ARG_LAST && argument.unit == TFEV_IN_SECONDS && real >= 0) {
		window->seconds = (struct tfev_optional_number){true, real};
		return NULL;
	}
	number = number.type == TFEV_FLOAT ? tfev_double(real) : number;
	if (argument.unit == TFEV_NO_UNIT)
		number = whole_if_possible(is_computed ? rounded_for(role, number) : number);

	if (role == TFEV_ARG_FIRST || role == TFEV_ARG_LAST)
		*(role == TFEV_ARG_FIRST ? &window->first : &window->last) = number.natural;
	else if (role == TFEV_ARG_FROM || role == TFEV_ARG_TO)
		*(role == TFEV_ARG_FROM ? &window->from : &window->to) =
			(struct tfev_optional_integer){true, number.integer};
	else
		function->number = number;

	switch (role) {
	case TFEV_ARG_FIRST:
	case TFEV_ARG_LAST:
	case TFEV_ARG_LENGTH:
		return number.type == TFEV_INTEGER && number.integer >= 1 ? NULL : "a count of 1 or more";
	case TFEV_ARG_DECAY:
	case TFEV_ARG_WEIGHT:
		return real >= 0 && real < 1 ? NULL : "a number of 0 or more, but below 1";
	case TFEV_ARG_SHARE:
		return real >= 0 && real <= 1 ? NULL : "a number from 0 to 1";
	default:
		return number.type == TFEV_INTEGER ? NULL : "a step, which is a whole number";
	}
}

/* Takes `name=`. Without the sign the word may be a function, as in at(tokens, last(best_step)). */
static bool take_role(struct tfev_lexer *lexer, const char *name)
{
	struct tfev_lexer ahead = *lexer;

	if (!tfev_lexer_keyword(&ahead, name) || !tfev_lexer_sign(&ahead, "="))
		return false;
	*lexer = ahead;
	return true;
}

static bool starts_with_assignment(struct tfev_str rest)
{
	while (rest.size && (tfev_is_letter(rest.data[0]) || rest.data[0] == '_' || tfev_is_space(rest.data[0])))
		rest = tfev_str_skip(rest, 1);
	return tfev_str_starts(rest, "=");
}

static enum tfev_status parse_role(struct tfev_lexer *lexer, const struct tfev_node *node,
                                   enum tfev_argument_role *role)
{
	const char *place = tfev_lexer_place(lexer);
	int own = own_role(node);

	for (int i = 0; role_names[i]; i++) {
		*role = (enum tfev_argument_role)i;
		if (((i <= TFEV_ARG_LAST && tfev_is_statistic(node)) || i == own) && take_role(lexer, role_names[i]))
			return TFEV_OK;
	}
	if (own >= 0 && lexer->rest.size && !starts_with_assignment(lexer->rest)) {
		*role = (enum tfev_argument_role)own;
		return TFEV_OK;
	}
	if (!tfev_is_statistic(node))
		return tfev_syntax_error(
			lexer, place,
			"this function has no such argument; a window belongs to a statistic such as mean(...)");
	return tfev_syntax_error(lexer, place, "expected from=, to=, first= or last=%s",
	                         own == TFEV_ARG_DECAY ? " or decay=" : "");
}

/* Takes a number if that is all there is to the argument. */
static bool take_literal(struct tfev_lexer *lexer, struct tfev_number *number, enum tfev_argument_unit *unit)
{
	struct tfev_lexer ahead = *lexer;
	bool negative = tfev_lexer_sign(&ahead, "-");
	bool is_duration;

	if (!tfev_lexer_number(&ahead, number, &is_duration))
		return false;
	*unit = is_duration ? TFEV_IN_SECONDS : tfev_lexer_sign(&ahead, "%") ? TFEV_IN_PERCENT : TFEV_NO_UNIT;
	if (!tfev_lexer_ends_argument(&ahead))
		return false;
	if (negative)
		*number = number->type == TFEV_INTEGER ? tfev_integer(-number->integer)
		          : number->real == 0x1p63     ? tfev_integer(INT64_MIN)
		                                       : tfev_double(-number->real);
	*lexer = ahead;
	return true;
}

/* Whether a number is a time, as 2 * 5m and duration(loss) / 2 are, but duration(loss) / 1m is not. */
static bool is_in_seconds(const struct tfev_node *node)
{
	switch (node->operation) {
	case TFEV_OP_NUMBER:
		return node->argument.unit == TFEV_IN_SECONDS;
	case TFEV_OP_ELAPSED:
		return true;
	case TFEV_OP_STATISTIC:
	case TFEV_OP_SERIES_STATISTIC:
		return node->function == TFEV_FN_AGE || node->function == TFEV_FN_DURATION ||
		       (node->left && tfev_gives_value(node->function) && is_in_seconds(node->left));
	case TFEV_OP_DIVIDE:
		return is_in_seconds(node->left) && !is_in_seconds(node->right);
	case TFEV_OP_ADD:
	case TFEV_OP_SUBTRACT:
	case TFEV_OP_MULTIPLY:
		return is_in_seconds(node->left) || is_in_seconds(node->right);
	default:
		return node->left && node->operation != TFEV_OP_STEP && is_in_seconds(node->left);
	}
}

/* *link is where the function's list of computed arguments goes on, and is moved along. */
static enum tfev_status parse_computed(struct tfev_parser *parser, enum tfev_argument_role role,
                                       const struct tfev_node ***link)
{
	const char *start = tfev_lexer_place(&parser->lexer);
	struct tfev_node *value, *argument;

	TFEV_TRY(tfev_parse_inner(parser, false, &value));
	TFEV_TRY(tfev_check_type(parser, value, false));
	TFEV_TRY(tfev_make_node(parser, TFEV_OP_ARGUMENT, start, &argument));
	argument->left = value;
	argument->argument.role = role;
	if (tfev_lexer_sign(&parser->lexer, "%"))
		argument->argument.unit = TFEV_IN_PERCENT;
	else if (role == TFEV_ARG_LAST && is_in_seconds(value))
		argument->argument.unit = TFEV_IN_SECONDS;
	**link = argument;
	*link = &argument->right;
	return TFEV_OK;
}

static enum tfev_status parse_argument(struct tfev_parser *parser, struct tfev_node *node,
                                       const struct tfev_node ***link, unsigned *seen)
{
	struct tfev_lexer *lexer = &parser->lexer;
	struct tfev_argument argument;
	struct tfev_number number;

	TFEV_TRY(parse_role(lexer, node, &argument.role));

	const char *place = tfev_lexer_place(lexer);

	if (*seen >> argument.role & 1)
		return tfev_syntax_error(lexer, place, "%s is given twice", role_names[argument.role]);
	*seen |= 1U << argument.role;
	if (!take_literal(lexer, &number, &argument.unit))
		return parse_computed(parser, argument.role, link);

	const char *wanted = tfev_set_argument(node, argument, number, false);

	return wanted ? tfev_syntax_error(lexer, place, "expected %s", wanted) : TFEV_OK;
}

enum tfev_status tfev_parse_arguments(struct tfev_parser *parser, struct tfev_node *node)
{
	struct tfev_lexer *lexer = &parser->lexer;
	const struct tfev_node **link = &node->right;
	int own = own_role(node);
	unsigned seen = 0;

	if (own == TFEV_ARG_DECAY || own == TFEV_ARG_WEIGHT)
		node->number = tfev_double(own == TFEV_ARG_DECAY ? TFEV_USUAL_DECAY : TFEV_USUAL_SMOOTHING);
	while (tfev_lexer_sign(lexer, ","))
		TFEV_TRY(parse_argument(parser, node, &link, &seen));

	const char *place = tfev_lexer_place(lexer);

	if (!tfev_str_starts(lexer->rest, ")"))
		return tfev_syntax_error(
			lexer, place, "expected \",\" or \")\"%s",
			lexer->rest.size && !seen
				? "; a tag with spaces or brackets needs quotes, and an operator a space on each side"
				: "");
	if (own >= 0 && !node->number.type && !(seen >> own & 1))
		return tfev_syntax_error(lexer, place, "expected a comma and %s",
		                         own == TFEV_ARG_STEP     ? "a step"
		                         : own == TFEV_ARG_LENGTH ? "a number of points"
		                                                  : "a share from 0 to 1");
	return TFEV_OK;
}
