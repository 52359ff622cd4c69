#include "expr/arguments.h"

#include "array/moments.h"

#define EXACT_INTEGERS 0x1p53

enum argument {
	FROM,
	TO,
	FIRST,
	LAST,
	DECAY,
	STEP,
	SHARE
};

static const char *const argument_names[] = {"from", "to", "first", "last", "decay", "step", "q", NULL};

/* The one that a function takes besides its window, or -1. */
static int own_argument(enum tfev_function function)
{
	return function == TFEV_FN_EMA        ? DECAY
	       : function == TFEV_FN_AT       ? STEP
	       : function == TFEV_FN_QUANTILE ? SHARE
	                                      : -1;
}

/* So that a step or a count may be written as 1e5. */
static struct tfev_number whole_if_possible(struct tfev_number number)
{
	double real = tfev_number_real(number);

	return real == trunc(real) && fabs(real) < EXACT_INTEGERS ? tfev_integer((int64_t)real) : number;
}

/* Returns what the value should have been, or NULL. */
static const char *set_argument(struct tfev_node *node, int argument, struct tfev_number number,
                                bool is_duration)
{
	struct tfev_window *window = &node->window;
	double real = tfev_number_real(number);

	if (argument == LAST && is_duration && real >= 0) {
		window->seconds = (struct tfev_optional_number){true, real};
		return NULL;
	}
	if (!is_duration)
		number = whole_if_possible(number);
	if (argument == FIRST || argument == LAST) {
		*(argument == FIRST ? &window->first : &window->last) = number.natural;
		return number.type == TFEV_INTEGER && real >= 1 ? NULL : "a count of 1 or more";
	}
	if (argument == FROM || argument == TO)
		*(argument == FROM ? &window->from : &window->to) =
			(struct tfev_optional_integer){true, number.integer};
	else
		node->number = number;
	if (argument == DECAY)
		return real >= 0 && real < 1 ? NULL : "a number of 0 or more, but below 1";
	if (argument == SHARE)
		return real >= 0 && real <= 1 ? NULL : "a number from 0 to 1";
	return number.type == TFEV_INTEGER ? NULL : "a step, which is a whole number";
}

static enum tfev_status parse_argument_name(struct tfev_lexer *lexer, const struct tfev_node *node,
                                            int *argument)
{
	const char *place = tfev_lexer_place(lexer);

	*argument = own_argument(node->function);
	for (int i = 0; argument_names[i]; i++) {
		if ((i <= LAST || i == *argument) && tfev_lexer_keyword(lexer, argument_names[i])) {
			*argument = i;
			return tfev_lexer_expect(lexer, "=");
		}
	}
	if (*argument >= 0 && lexer->rest.size && !tfev_is_letter(*place))
		return TFEV_OK;
	return tfev_syntax_error(lexer, place, "expected from=, to=, first= or last=%s",
	                         *argument == DECAY ? " or decay=" : "");
}

static enum tfev_status parse_argument(struct tfev_lexer *lexer, struct tfev_node *node, unsigned *seen)
{
	struct tfev_number number;
	bool is_duration;
	int argument;

	TFEV_TRY(parse_argument_name(lexer, node, &argument));

	const char *place = tfev_lexer_place(lexer);
	bool negative = tfev_lexer_sign(lexer, "-");

	if (*seen >> argument & 1)
		return tfev_syntax_error(lexer, place, "%s is given twice", argument_names[argument]);
	*seen |= 1U << argument;
	if (!tfev_lexer_number(lexer, &number, &is_duration))
		return tfev_syntax_error(lexer, place, "expected a number");
	if (negative)
		number = number.type == TFEV_INTEGER ? tfev_integer(-number.integer)
		         : number.real == 0x1p63     ? tfev_integer(INT64_MIN)
		                                     : tfev_double(-number.real);

	const char *wanted = set_argument(node, argument, number, is_duration);

	return wanted ? tfev_syntax_error(lexer, place, "expected %s", wanted) : TFEV_OK;
}

enum tfev_status tfev_parse_arguments(struct tfev_lexer *lexer, struct tfev_node *node)
{
	unsigned seen = 0;

	TFEV_TRY(tfev_lexer_name(lexer, true, "a tag", &node->name));
	if (node->function == TFEV_FN_EMA)
		node->number = tfev_double(TFEV_USUAL_DECAY);
	while (tfev_lexer_sign(lexer, ","))
		TFEV_TRY(parse_argument(lexer, node, &seen));

	const char *place = tfev_lexer_place(lexer);

	if (!tfev_str_starts(lexer->rest, ")"))
		return tfev_syntax_error(lexer, place, "expected \",\" or \")\"%s",
		                         lexer->rest.size && !seen ? "; a tag with spaces or brackets needs quotes"
		                                                   : "");
	if (own_argument(node->function) >= 0 && !node->number.type)
		return tfev_syntax_error(lexer, place, "expected a comma and %s",
		                         node->function == TFEV_FN_AT ? "a step" : "a share from 0 to 1");
	return TFEV_OK;
}
