#include "expr/evaluate.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/match.h"
#include "expr/statistic.h"

struct evaluator {
	const struct tfev_binding *binding;
	const struct tfev_curves *curves; /* The run's or the baseline's. */
	struct tfev_error *err;
};

static enum tfev_status evaluate(const struct evaluator *evaluator, const struct tfev_node *node,
                                 struct tfev_result *result);

TFEV_PRINTF(2, 3) static enum tfev_status leave_open(struct tfev_result *result, const char *format, ...)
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

static const char *owner_of(const struct evaluator *evaluator)
{
	return evaluator->curves == evaluator->binding->scope->curves ? "run" : "baseline";
}

static enum tfev_status report_missing(const struct evaluator *evaluator, const struct tfev_map *names,
                                       const char *what, struct tfev_str name, struct tfev_result *result)
{
	struct tfev_nearest nearest = {.typed = name};

	for (size_t i = 0; i < names->count; i++)
		tfev_nearest_offer(&nearest, names->items[i].key);
	return leave_open(result, "the %s has no %s \"%.*s\"%s", owner_of(evaluator), what,
	                  (int)TFEV_MIN(name.size, 200), name.data, nearest.hint);
}

static enum tfev_status evaluate_hparam(const struct evaluator *evaluator, struct tfev_str name,
                                        struct tfev_result *result)
{
	const struct tfev_hparam *hparam = tfev_map_find(&evaluator->curves->hparams, name);

	if (!hparam)
		return report_missing(evaluator, &evaluator->curves->hparams, "hparam", name, result);
	result->is_bool = hparam->type == TFEV_HPARAM_BOOL;
	if (hparam->type == TFEV_HPARAM_TEXT)
		result->text = hparam->text.size ? hparam->text : TFEV_STR("");
	else
		result->number = tfev_double(hparam->number);
	return TFEV_OK;
}

static enum tfev_status evaluate_statistic(const struct evaluator *evaluator, const struct tfev_node *node,
                                           struct tfev_result *result)
{
	const struct tfev_scope *scope = evaluator->binding->scope;
	struct tfev_str tag = evaluator->binding->tags[node->pattern];
	const struct tfev_curve *curve = tfev_map_find(&evaluator->curves->tags, tag);

	if (!curve && node->is_bare && scope->names_may_be_hparams &&
	    tfev_map_find(&evaluator->curves->hparams, tag))
		return evaluate_hparam(evaluator, tag, result);
	result->tag = tag;
	if (!curve)
		return report_missing(
			evaluator, &evaluator->curves->tags,
			tfev_is_glob(tag) ? (node->function < TFEV_FN_COUNT ? "scalar that matches" : "tag that matches")
							  : "tag",
			tag, result);
	if (curve->kind != TFEV_SCALAR && node->function < TFEV_FN_COUNT)
		return leave_open(result, "the tag is of kind %s, and has no scalars", tfev_kind_names[curve->kind]);

	TFEV_TRY(tfev_statistic_compute(node, curve, scope->now, &result->number, &result->step, evaluator->err));
	if (result->number.type)
		return TFEV_OK;
	if (curve->count == 0)
		return leave_open(result, "the %s has no point of the tag in the selected range",
		                  owner_of(evaluator));
	return leave_open(result, "the window of %.*s is empty; the %s has steps %" PRId64 " to %" PRId64,
	                  (int)TFEV_MIN(node->source.size, 200), node->source.data, owner_of(evaluator),
	                  curve->items[0].step, TFEV_LAST(*curve).step);
}

/* Integers stay exact for as long as they can. */
static struct tfev_number calculate(enum tfev_operation operation, struct tfev_number a, struct tfev_number b)
{
	bool are_whole = a.type == TFEV_INTEGER && b.type == TFEV_INTEGER;
	double x = tfev_number_shown(a);
	double y = tfev_number_shown(b);
	int64_t whole;

	if (operation == TFEV_OP_ADD)
		return are_whole && !__builtin_add_overflow(a.integer, b.integer, &whole) ? tfev_integer(whole)
		                                                                          : tfev_double(x + y);
	if (operation == TFEV_OP_SUBTRACT)
		return are_whole && !__builtin_sub_overflow(a.integer, b.integer, &whole) ? tfev_integer(whole)
		                                                                          : tfev_double(x - y);
	if (operation == TFEV_OP_MULTIPLY)
		return are_whole && !__builtin_mul_overflow(a.integer, b.integer, &whole) ? tfev_integer(whole)
		                                                                          : tfev_double(x * y);
	return tfev_double(x / y);
}

static bool is_nan(const struct tfev_result *result)
{
	return result->number.type && isnan(tfev_number_real(result->number));
}

/* Which of two operands a message should be about: a problem, else a NaN, else one that comes from a tag. */
static bool right_matters_more(const struct tfev_result *left, const struct tfev_result *right)
{
	if (left->has_problem || right->has_problem)
		return !left->has_problem;
	if (is_nan(left) || is_nan(right))
		return !is_nan(left);
	return left->tag.size == 0 && right->tag.size > 0;
}

static enum tfev_status evaluate_arithmetic(const struct evaluator *evaluator, const struct tfev_node *node,
                                            struct tfev_result *result)
{
	struct tfev_result right = {.number = tfev_integer(-1)};

	TFEV_TRY(evaluate(evaluator, node->left, result));
	if (node->right)
		TFEV_TRY(evaluate(evaluator, node->right, &right));

	struct tfev_number left = result->number;
	bool has_text = result->text.data || right.text.data;

	if (right_matters_more(result, &right))
		*result = right;
	result->is_bool = false;
	if (result->has_problem)
		return TFEV_OK;
	if (has_text)
		return leave_open(result, "%.*s has an hparam that is text", (int)TFEV_MIN(node->source.size, 200),
		                  node->source.data);

	if (node->operation != TFEV_OP_ABS || signbit(tfev_number_real(left)))
		result->number = calculate(node->right ? node->operation : TFEV_OP_MULTIPLY, left, right.number);
	return TFEV_OK;
}

static bool holds(enum tfev_operation operation, int order)
{
	switch (operation) {
	case TFEV_OP_LESS:
		return order < 0;
	case TFEV_OP_LESS_OR_EQUAL:
		return order <= 0;
	case TFEV_OP_GREATER:
		return order > 0;
	case TFEV_OP_GREATER_OR_EQUAL:
		return order >= 0;
	default:
		return (order == 0) == (operation == TFEV_OP_EQUAL);
	}
}

static struct tfev_number as_seen(struct tfev_number number)
{
	return number.type == TFEV_FLOAT ? tfev_double(tfev_number_shown(number)) : number;
}

/* "last(loss) is 0.4", or just "0.3" for a constant. */
static void describe_side(const struct evaluator *evaluator, const struct tfev_node *node,
                          const struct tfev_result *side, bool is_subject, struct tfev_buf *out)
{
	const struct tfev_node *unsigned_part = node->operation == TFEV_OP_NEGATE ? node->left : node;

	tfev_binding_describe(evaluator->binding, node, out);
	if (unsigned_part->operation == TFEV_OP_NUMBER || (node->is_bare && side->text.data == node->name.data))
		tfev_buf_text(out, is_subject ? " is" : "");
	else if (side->text.data)
		tfev_buf_printf(out, is_subject ? " is \"%.*s\"," : " (\"%.*s\")", TFEV_FMT(side->text));
	else
		tfev_buf_printf(out, is_subject ? " is %s," : " (%s)", tfev_show(side->number).text);
}

static enum tfev_status describe_comparison(const struct evaluator *evaluator, const struct tfev_node *node,
                                            const struct tfev_result sides[2], struct tfev_result *result)
{
	struct tfev_buf text = {0};

	describe_side(evaluator, node->left, &sides[0], true, &text);
	tfev_buf_printf(&text, " %s%s ",
	                !result->number.type     ? "which cannot be compared: "
	                : result->number.integer ? ""
	                                         : "not ",
	                tfev_comparison_signs[node->operation - TFEV_OP_LESS_OR_EQUAL]);
	describe_side(evaluator, node->right, &sides[1], false, &text);
	(void)snprintf(result->message, sizeof result->message, "%s", tfev_buf_cstr(&text));

	enum tfev_status status = tfev_buf_status(&text, evaluator->err);

	tfev_buf_free(&text);
	return status;
}

static enum tfev_status evaluate_comparison(const struct evaluator *evaluator, const struct tfev_node *node,
                                            struct tfev_result *result)
{
	const struct tfev_node *operands[] = {node->left, node->right};
	struct tfev_result sides[2];
	bool is_equality = node->operation == TFEV_OP_EQUAL || node->operation == TFEV_OP_UNEQUAL;

	TFEV_TRY(evaluate(evaluator, node->left, &sides[0]));
	TFEV_TRY(evaluate(evaluator, node->right, &sides[1]));

	/* Beside an hparam that is text, a bare word is text too. */
	for (size_t i = 0; i < 2; i++)
		if (operands[i]->is_bare && !sides[i].text.data && sides[1 - i].text.data)
			sides[i] = (struct tfev_result){.text = operands[i]->name};

	bool about_right = right_matters_more(&sides[0], &sides[1]);
	int texts = (sides[0].text.data != NULL) + (sides[1].text.data != NULL);

	*result = sides[about_right];
	result->value = sides[about_right].number;
	result->limit = sides[!about_right].number;
	if (result->has_problem)
		return TFEV_OK;

	result->text.data = NULL;
	result->is_bool = false;
	result->has_problem = is_nan(result) || (texts && !is_equality);
	if (result->has_problem)
		result->number.type = TFEV_NO_NUMBER;
	else if (texts)
		result->number =
			tfev_integer(holds(node->operation, texts == 1 || !tfev_str_equal(sides[0].text, sides[1].text)));
	else
		result->number = tfev_integer(
			holds(node->operation, tfev_number_compare(as_seen(sides[0].number), as_seen(sides[1].number))));
	return describe_comparison(evaluator, node, sides, result);
}

/* Both sides are always evaluated, so that a problem on either is seen. */
static enum tfev_status evaluate_junction(const struct evaluator *evaluator, const struct tfev_node *node,
                                          struct tfev_result *result)
{
	int64_t decisive = node->operation == TFEV_OP_OR;
	struct tfev_result right;

	TFEV_TRY(evaluate(evaluator, node->left, result));
	TFEV_TRY(evaluate(evaluator, node->right, &right));

	bool left_decides = result->number.type && result->number.integer == decisive;
	bool right_decides = right.number.type && right.number.integer == decisive;
	bool takes_right = !left_decides && (right_decides || (!right.number.type && result->number.type));
	struct tfev_result other = takes_right ? *result : right;

	if (takes_right)
		*result = right;
	if (other.has_problem && !result->has_problem) {
		result->has_problem = true;
		memcpy(result->message, other.message, sizeof result->message);
	} else if (!left_decides && !right_decides) {
		size_t used = strlen(result->message);

		(void)snprintf(result->message + used, sizeof result->message - used, "; %.250s", other.message);
	}
	return TFEV_OK;
}

static enum tfev_status evaluate(const struct evaluator *evaluator, const struct tfev_node *node,
                                 struct tfev_result *result)
{
	struct evaluator in_baseline = {evaluator->binding, evaluator->binding->scope->baseline, evaluator->err};

	*result = (struct tfev_result){.number = node->operation == TFEV_OP_NUMBER
	                                             ? node->number
	                                             : (struct tfev_number){.type = TFEV_NO_NUMBER}};
	switch (node->operation) {
	case TFEV_OP_NUMBER:
		return TFEV_OK;
	case TFEV_OP_STATISTIC:
		return evaluate_statistic(evaluator, node, result);
	case TFEV_OP_HPARAM:
		return evaluate_hparam(evaluator, node->name, result);
	case TFEV_OP_BASELINE:
		return in_baseline.curves ? evaluate(&in_baseline, node->left, result)
		                          : leave_open(result, "the baseline has no run of this name");
	case TFEV_OP_NOT:
		TFEV_TRY(evaluate(evaluator, node->left, result));
		result->number.integer = !result->number.integer;
		return TFEV_OK;
	case TFEV_OP_AND:
	case TFEV_OP_OR:
		return evaluate_junction(evaluator, node, result);
	default:
		return tfev_is_condition(node) ? evaluate_comparison(evaluator, node, result)
		                               : evaluate_arithmetic(evaluator, node, result);
	}
}

enum tfev_status tfev_evaluate(const struct tfev_binding *binding, const struct tfev_node *node,
                               struct tfev_result *result, struct tfev_error *err)
{
	return evaluate(&(struct evaluator){binding, binding->scope->curves, err}, node, result);
}
