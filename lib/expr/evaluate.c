#include "expr/evaluate.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/match.h"
#include "base/parse.h"
#include "expr/arithmetic.h"
#include "expr/evaluate_parts.h"

static enum tfev_status evaluate(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                 struct tfev_result *result);

enum tfev_status tfev_leave_open(struct tfev_result *result, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(result->message, sizeof result->message, format, arguments);
	va_end(arguments);
	result->has_problem = true;
	result->number.type = TFEV_NO_NUMBER;
	result->text.data = NULL;
	return TFEV_OK;
}

const char *tfev_evaluator_owner(const struct tfev_evaluator *evaluator)
{
	return evaluator->run == evaluator->binding->scope->run ? "run" : "baseline";
}

bool tfev_enter_baseline(struct tfev_evaluator *evaluator, struct tfev_result *result)
{
	evaluator->run = evaluator->binding->scope->baseline;
	if (!evaluator->run)
		(void)tfev_leave_open(result, "the baseline has no run of this name");
	return evaluator->run != NULL;
}

static bool is_operand(const struct tfev_map *names, struct tfev_str text)
{
	double number;

	return tfev_map_find(names, text) || tfev_parse_double(text, &number);
}

/* Whether a missing name, such as loss*2 or -loss, was probably meant as a calculation. */
static bool looks_like_operation(const struct tfev_map *names, struct tfev_str name)
{
	for (size_t i = 0; i + 1 < name.size; i++) {
		if (!tfev_str_has(TFEV_STR("+-*/<>=!"), name.data[i]))
			continue;
		if ((i ? is_operand(names, tfev_str_head(name, i)) : name.data[0] == '-') &&
		    is_operand(names, tfev_str_skip(name, i + 1 + (name.data[i + 1] == '='))))
			return true;
	}
	return false;
}

static enum tfev_status report_missing(const struct tfev_evaluator *evaluator, const struct tfev_map *names,
                                       const char *what, struct tfev_str name, struct tfev_result *result)
{
	struct tfev_nearest nearest = {.typed = name};

	for (size_t i = 0; i < names->count; i++)
		tfev_nearest_offer(&nearest, names->items[i].key);
	result->is_missing = true;
	result->unusable = name;
	return tfev_leave_open(
		result, "the %s has no %s \"%.*s\"%s", tfev_evaluator_owner(evaluator), what, TFEV_SHORT(name),
		looks_like_operation(names, name) ? "; an operator needs a space on each side" : nearest.hint);
}

static enum tfev_status evaluate_hparam(const struct tfev_evaluator *evaluator, struct tfev_str name,
                                        struct tfev_result *result)
{
	const struct tfev_hparam *hparam = tfev_map_find(&evaluator->run->hparams, name);

	if (!hparam)
		return report_missing(evaluator, &evaluator->run->hparams, "hparam", name, result);
	result->is_bool = hparam->type == TFEV_HPARAM_BOOL;
	if (hparam->type == TFEV_HPARAM_TEXT)
		result->text = hparam->text.size ? hparam->text : TFEV_STR("");
	else
		result->number = tfev_double(hparam->number);
	return TFEV_OK;
}

static struct tfev_number age_of(const struct tfev_scope *scope, double time)
{
	return tfev_double(round((scope->now - time) * 1000) / 1000);
}

struct tfev_number tfev_value_of(const struct tfev_evaluator *evaluator,
                                 const struct tfev_aggregate *aggregate)
{
	return aggregate->node->function == TFEV_FN_AGE ? age_of(evaluator->binding->scope, aggregate->value.real)
	                                                : aggregate->value;
}

const struct tfev_measured_tag *tfev_find_tag(const struct tfev_evaluator *evaluator,
                                              const struct tfev_node *node, struct tfev_result *result)
{
	struct tfev_str tag = result->tag = evaluator->binding->tags[node->pattern];
	const struct tfev_measured_tag *measured = tfev_measured_tag_named(evaluator->run, tag);
	bool needs_scalars = tfev_needs_scalars(node->function);

	if (!measured) {
		(void)report_missing(evaluator, &evaluator->run->tags,
		                     !tfev_is_glob(tag) ? "tag"
		                     : needs_scalars    ? "scalar that matches"
		                                        : "tag that matches",
		                     tag, result);
	} else if (measured->kind != TFEV_SCALAR && needs_scalars) {
		result->unusable = tag;
		(void)tfev_leave_open(result, "the tag is of kind %s, and has no scalars",
		                      tfev_kind_names[measured->kind]);
		return NULL;
	}
	return measured;
}

static enum tfev_status evaluate_statistic(const struct tfev_evaluator *evaluator,
                                           const struct tfev_node *node, struct tfev_result *result)
{
	const struct tfev_scope *scope = evaluator->binding->scope;
	struct tfev_str tag = evaluator->binding->tags[node->pattern];
	const struct tfev_measured_tag *measured = tfev_measured_tag_named(evaluator->run, tag);

	if (!measured && node->is_bare && scope->names_may_be_hparams &&
	    tfev_map_find(&evaluator->run->hparams, tag))
		return evaluate_hparam(evaluator, tag, result);
	result->tag = tag;
	if (node->function == TFEV_FN_AGE && scope->awaited_since && scope->awaited_since[node->pattern] > 0 &&
	    (!measured || measured->count == 0)) {
		result->number = age_of(scope, scope->awaited_since[node->pattern]);
		return TFEV_OK;
	}
	measured = tfev_find_tag(evaluator, node, result);
	if (!measured)
		return TFEV_OK;

	const struct tfev_aggregate *aggregate = tfev_measured_aggregate(measured, node);

	if (aggregate->value.type) {
		result->step = tfev_integer(aggregate->step);
		result->number = tfev_value_of(evaluator, aggregate);
		return TFEV_OK;
	}
	result->unusable = measured->count ? node->source : tag;
	if (measured->count == 0)
		return tfev_leave_open(result, "the %s has no point of the tag in the selected range",
		                       tfev_evaluator_owner(evaluator));
	if (node->function == TFEV_FN_AT && !node->window.from.given && !node->window.to.given)
		return tfev_leave_open(
			result,
			"there is no point at step %" PRId64 "; the tag spans steps %" PRId64 " to %" PRId64 " in the %s",
			node->number.integer, measured->first_step, measured->last_step, tfev_evaluator_owner(evaluator));
	return tfev_leave_open(result, "the window of %.*s is empty; the %s has steps %" PRId64 " to %" PRId64,
	                       TFEV_SHORT(node->source), tfev_evaluator_owner(evaluator), measured->first_step,
	                       measured->last_step);
}

static bool is_nan(const struct tfev_result *result)
{
	return tfev_is_nan(result->number);
}

/* How much a message should be about an operand. */
static int importance(const struct tfev_node *node, const struct tfev_result *result)
{
	if (result->has_problem)
		return result->only_met_nan ? 4 : 5;
	if (is_nan(result))
		return 3;
	return result->tag.size ? 2 : node->operation == TFEV_OP_HPARAM;
}

/* YAML reads 1e-3 as text, so many an hparam that is meant as a number is stored that way. */
static void read_text_as_number(struct tfev_result *result)
{
	double number;

	if (result->text.data && tfev_parse_double(result->text, &number)) {
		result->number = tfev_double(number);
		result->text = (struct tfev_str){0};
	}
}

enum tfev_status tfev_evaluate_operand(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                       const struct tfev_node *user, struct tfev_result *result)
{
	TFEV_TRY(evaluate(evaluator, node, result));
	read_text_as_number(result);
	if (result->text.data)
		return tfev_leave_open(result, "%.*s is text, where a number is needed", TFEV_SHORT(node->source));
	if (!user || !is_nan(result))
		return TFEV_OK;
	result->only_met_nan = true;
	return tfev_leave_open(result, "%.*s is undecided, as %.*s is NaN", TFEV_SHORT(user->source),
	                       TFEV_SHORT(node->source));
}

static enum tfev_status evaluate_arithmetic(const struct tfev_evaluator *evaluator,
                                            const struct tfev_node *node, struct tfev_result *result)
{
	struct tfev_result right = {0};

	TFEV_TRY(evaluate(evaluator, node->left, result));
	if (node->right)
		TFEV_TRY(evaluate(evaluator, node->right, &right));
	read_text_as_number(result);
	read_text_as_number(&right);

	struct tfev_number left = result->number;
	bool has_text = result->text.data || right.text.data;

	if (node->right && importance(node->right, &right) > importance(node->left, result))
		*result = right;
	result->is_bool = false;
	if (result->has_problem)
		return TFEV_OK;
	if (has_text)
		return tfev_leave_open(result, "%.*s has an hparam that is text", TFEV_SHORT(node->source));

	result->number = tfev_calculate(node->operation, left, right.number);
	return TFEV_OK;
}

/* A comparison, turned round if need be so that it begins with the operand that it is about. */
struct comparison {
	enum tfev_operation operation;
	const struct tfev_node *operands[2];
	struct tfev_result sides[2];
};

static struct comparison turn_round(const struct comparison *comparison)
{
	static const enum tfev_operation mirrored[] = {
		[TFEV_OP_LESS] = TFEV_OP_GREATER, [TFEV_OP_LESS_OR_EQUAL] = TFEV_OP_GREATER_OR_EQUAL,
		[TFEV_OP_GREATER] = TFEV_OP_LESS, [TFEV_OP_GREATER_OR_EQUAL] = TFEV_OP_LESS_OR_EQUAL,
		[TFEV_OP_EQUAL] = TFEV_OP_EQUAL,  [TFEV_OP_UNEQUAL] = TFEV_OP_UNEQUAL,
	};

	return (struct comparison){mirrored[comparison->operation],
	                           {comparison->operands[1], comparison->operands[0]},
	                           {comparison->sides[1], comparison->sides[0]}};
}

static void add_value(struct tfev_buf *out, const struct tfev_result *side)
{
	if (side->text.data)
		tfev_buf_printf(out, "\"%.*s\"", TFEV_SHORT(side->text));
	else
		tfev_buf_number(out, side->number);
}

static bool is_literal(const struct tfev_node *node, const struct tfev_result *side)
{
	return (node->operation == TFEV_OP_NEGATE ? node->left : node)->operation == TFEV_OP_NUMBER ||
	       (node->is_bare && side->text.data == node->name.data);
}

/* Such as "last(loss) is 0.4, not < first(loss) (0.3)". */
static enum tfev_status describe_comparison(const struct tfev_evaluator *evaluator,
                                            const struct comparison *comparison, struct tfev_result *result)
{
	const char *sign = tfev_comparison_signs[comparison->operation - TFEV_OP_LESS_OR_EQUAL];
	struct tfev_buf text = {0};

	tfev_binding_describe(evaluator->binding, comparison->operands[0], &text);
	tfev_buf_text(&text, " is ");
	add_value(&text, &comparison->sides[0]);
	if (result->has_problem)
		tfev_buf_text(&text, ", which cannot be compared with ");
	else if (tfev_result_is_true(result))
		tfev_buf_printf(&text, evaluator->is_negated ? ", but must not be %s " : ", which is %s ", sign);
	else
		tfev_buf_printf(&text, ", not %s ", sign);
	tfev_binding_describe(evaluator->binding, comparison->operands[1], &text);
	if (!is_literal(comparison->operands[1], &comparison->sides[1])) {
		tfev_buf_text(&text, " (");
		add_value(&text, &comparison->sides[1]);
		tfev_buf_byte(&text, ')');
	}
	if (result->message[0])
		tfev_buf_printf(&text, "; %s", result->message);
	(void)snprintf(result->message, sizeof result->message, "%s", tfev_buf_cstr(&text));

	enum tfev_status status = tfev_buf_status(&text, evaluator->err);

	tfev_buf_free(&text);
	return status;
}

static enum tfev_status evaluate_sides(const struct tfev_evaluator *evaluator, struct comparison *comparison)
{
	const struct tfev_node **operands = comparison->operands;
	struct tfev_result *sides = comparison->sides;

	TFEV_TRY(evaluate(evaluator, operands[0], &sides[0]));
	TFEV_TRY(evaluate(evaluator, operands[1], &sides[1]));

	/* Beside an hparam that is text, a bare word is text too. */
	for (size_t i = 0; i < 2; i++) {
		if (sides[i].text.data || !sides[1 - i].text.data)
			continue;
		if (operands[i]->is_bare)
			sides[i] = (struct tfev_result){.text = operands[i]->name};
		else
			read_text_as_number(&sides[1 - i]);
	}
	if (importance(operands[1], &sides[1]) > importance(operands[0], &sides[0]))
		*comparison = turn_round(comparison);
	return TFEV_OK;
}

/* Whether some single points are to blame for a comparison, as for max(a - b) < 0.2 when that is false. */
static bool has_offenders(const struct tfev_evaluator *evaluator, const struct comparison *comparison,
                          bool truth)
{
	const struct tfev_node *node = comparison->operands[0];
	enum tfev_operation operation = comparison->operation;
	bool is_upper_limit = operation == TFEV_OP_LESS || operation == TFEV_OP_LESS_OR_EQUAL;

	if (node->operation != TFEV_OP_SERIES_STATISTIC || truth != evaluator->is_negated ||
	    evaluator->is_lenient || operation == TFEV_OP_EQUAL || operation == TFEV_OP_UNEQUAL)
		return false;
	return node->function == (is_upper_limit != truth ? TFEV_FN_MAX : TFEV_FN_MIN);
}

static enum tfev_status name_first_offender(const struct tfev_evaluator *evaluator,
                                            const struct comparison *comparison, struct tfev_result *result)
{
	struct tfev_limit limit = {comparison->operation, tfev_as_seen(result->limit),
	                           tfev_result_is_true(result)};
	struct tfev_result first;

	if (result->has_problem || !result->limit.type || !has_offenders(evaluator, comparison, limit.holds))
		return TFEV_OK;
	TFEV_TRY(tfev_evaluate_series_statistic(evaluator, comparison->operands[0], &limit, &first));
	if (first.step.integer == result->step.integer)
		(void)snprintf(result->message, sizeof result->message, "it first fails at step %s",
		               tfev_show(first.step).text);
	else
		(void)snprintf(result->message, sizeof result->message,
		               "it first fails at step %s, and is worst at step %s", tfev_show(first.step).text,
		               tfev_show(result->step).text);
	result->step = first.step;
	return TFEV_OK;
}

static enum tfev_status list_later_offenders(const struct tfev_evaluator *evaluator,
                                             const struct comparison *comparison,
                                             const struct tfev_result *result, struct tfev_later_steps *later)
{
	const struct tfev_node *node = comparison->operands[0];
	struct tfev_limit limit = {comparison->operation, tfev_as_seen(result->limit), false};

	if (result->has_problem || !result->limit.type || tfev_result_is_true(result))
		return TFEV_OK;
	if (has_offenders(evaluator, comparison, false))
		return tfev_list_later_steps(evaluator, node, &limit, later);

	bool counts_too_many = node->operation == TFEV_OP_SERIES_STATISTIC && node->function == TFEV_FN_COUNT &&
	                       tfev_is_condition(node->left) &&
	                       tfev_number_compare(result->value, result->limit) >= 0;

	return counts_too_many ? tfev_list_later_steps(evaluator, node, NULL, later) : TFEV_OK;
}

/* `later` may be NULL. */
static enum tfev_status evaluate_comparison(const struct tfev_evaluator *evaluator,
                                            const struct tfev_node *node, struct tfev_result *result,
                                            struct tfev_later_steps *later)
{
	struct comparison comparison = {.operation = node->operation, .operands = {node->left, node->right}};
	const struct tfev_result *sides = comparison.sides;
	bool is_equality = node->operation == TFEV_OP_EQUAL || node->operation == TFEV_OP_UNEQUAL;

	TFEV_TRY(evaluate_sides(evaluator, &comparison));
	*result = sides[0];
	if (result->has_problem)
		return TFEV_OK;

	int texts = (sides[0].text.data != NULL) + (sides[1].text.data != NULL);
	int order = texts ? texts == 1 || !tfev_str_equal(sides[0].text, sides[1].text)
	                  : tfev_number_compare(tfev_as_seen(sides[0].number), tfev_as_seen(sides[1].number));

	result->value = sides[0].number;
	result->limit = sides[1].number;
	result->text.data = NULL;
	result->is_bool = false;
	result->only_met_nan = is_nan(&sides[0]);
	result->has_problem = result->only_met_nan || (texts && !is_equality);
	result->number = result->has_problem ? (struct tfev_number){.type = TFEV_NO_NUMBER}
	                                     : tfev_integer(tfev_order_holds(comparison.operation, order));
	TFEV_TRY(name_first_offender(evaluator, &comparison, result));
	if (later)
		TFEV_TRY(list_later_offenders(evaluator, &comparison, result, later));
	return describe_comparison(evaluator, &comparison, result);
}

/* Both sides are always evaluated, so that a problem on either is seen. */
static enum tfev_status evaluate_junction(const struct tfev_evaluator *evaluator,
                                          const struct tfev_node *node, struct tfev_result *result)
{
	int64_t decisive = node->operation == TFEV_OP_OR;
	struct tfev_result right;

	TFEV_TRY(evaluate(evaluator, node->left, result));
	TFEV_TRY(evaluate(evaluator, node->right, &right));

	bool left_decides = result->number.type && result->number.integer == decisive;
	bool right_decides = right.number.type && right.number.integer == decisive;
	struct tfev_number truth =
		left_decides || (!right_decides && !result->number.type) ? result->number : right.number;
	bool ignores_problems = (left_decides || right_decides) && evaluator->is_lenient;

	if ((result->has_problem || right.has_problem) && !ignores_problems) {
		if (importance(node->right, &right) > importance(node->left, result))
			*result = right;
	} else if (!left_decides && !right_decides) {
		size_t used = strlen(result->message);

		(void)snprintf(result->message + used, sizeof result->message - used, "; %.250s", right.message);
	} else if (!left_decides) {
		*result = right;
	}
	result->number = truth;
	return TFEV_OK;
}

static enum tfev_status evaluate(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                 struct tfev_result *result)
{
	struct tfev_evaluator inner = *evaluator;

	*result = (struct tfev_result){0};
	switch (node->operation) {
	case TFEV_OP_NUMBER:
		result->number = node->number;
		return TFEV_OK;
	case TFEV_OP_STATISTIC:
		return evaluate_statistic(evaluator, node, result);
	case TFEV_OP_SERIES_STATISTIC:
		return tfev_evaluate_series_statistic(evaluator, node, NULL, result);
	case TFEV_OP_HPARAM:
		return evaluate_hparam(evaluator, node->name, result);
	case TFEV_OP_BASELINE:
		return tfev_enter_baseline(&inner, result) ? evaluate(&inner, node->left, result) : TFEV_OK;
	case TFEV_OP_NOT:
		inner.is_negated = !inner.is_negated;
		TFEV_TRY(evaluate(&inner, node->left, result));
		result->number.integer = !result->number.integer;
		return TFEV_OK;
	case TFEV_OP_AND:
	case TFEV_OP_OR:
		return evaluate_junction(evaluator, node, result);
	default:
		return tfev_is_condition(node) ? evaluate_comparison(evaluator, node, result, NULL)
		                               : evaluate_arithmetic(evaluator, node, result);
	}
}

enum tfev_status tfev_evaluate(const struct tfev_binding *binding, const struct tfev_node *node,
                               struct tfev_result *result, struct tfev_error *err)
{
	struct tfev_evaluator evaluator = {.binding = binding, .run = binding->scope->run, .err = err};

	return evaluate(&evaluator, node, result);
}

enum tfev_status tfev_evaluate_with_steps(const struct tfev_binding *binding, const struct tfev_node *node,
                                          struct tfev_result *result, struct tfev_later_steps *later,
                                          struct tfev_error *err)
{
	struct tfev_evaluator evaluator = {.binding = binding, .run = binding->scope->run, .err = err};

	return tfev_is_comparison(node) ? evaluate_comparison(&evaluator, node, result, later)
	                                : evaluate(&evaluator, node, result);
}

enum tfev_status tfev_evaluate_leniently(const struct tfev_binding *binding, struct tfev_result *result,
                                         struct tfev_error *err)
{
	struct tfev_evaluator evaluator = {
		.binding = binding, .run = binding->scope->run, .err = err, .is_lenient = true};

	return evaluate(&evaluator, binding->expr->root, result);
}
