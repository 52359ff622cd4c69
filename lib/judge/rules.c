#include "judge/rules.h"

#include "format/text.h"

#define LONGEST_EVIDENCE 1000

struct judge {
	struct tfev_str run;
	struct tfev_verdict *verdict;
	const struct tfev_scope *scope;
	const struct tfev_node *part;
	struct tfev_result last_failure; /* The previous failure of the current rule. */
	struct tfev_buf evidence;        /* Why the current rule's parts between "and"s hold. */
};

static enum tfev_status add_rule(void *rules, struct tfev_str text, struct tfev_error *err)
{
	return tfev_exprs_add(rules, text, TFEV_EXPR_CONDITION | TFEV_EXPR_NAMED, err);
}

enum tfev_status tfev_rules_load(struct tfev_exprs *rules, const struct tfev_words *texts,
                                 const struct tfev_words *files, struct tfev_error *err)
{
	for (size_t i = 0; i < texts->count; i++)
		TFEV_TRY(add_rule(rules, tfev_str(texts->items[i]), err));
	for (size_t i = 0; i < files->count; i++) {
		size_t before = rules->count;

		TFEV_TRY(tfev_file_each_line(files->items[i], add_rule, rules, err));
		if (rules->count == before)
			return tfev_fail(err, TFEV_USAGE, "%s: there is no rule in the file", files->items[i]);
	}
	return TFEV_OK;
}

/* A missing tag would come up once for each part of the rule that uses it, and for each match of a glob. */
static bool is_repeat(const struct tfev_result *result, const struct tfev_result *before)
{
	return result->has_problem && result->unusable.size &&
	       tfev_str_equal(result->unusable, before->unusable) && tfev_str_equal(result->tag, before->tag);
}

/* Whether the node is the tag as a series, or a statistic of just that. */
static bool is_about(const struct tfev_node *node, const struct tfev_binding *binding, struct tfev_str tag)
{
	if (node->operation == TFEV_OP_SERIES_STATISTIC)
		node = node->left;
	return (node->operation == TFEV_OP_STATISTIC || node->operation == TFEV_OP_TAG) &&
	       tfev_str_equal(binding->tags[node->pattern], tag);
}

static bool gives_average(enum tfev_function function)
{
	return function == TFEV_FN_MEAN || function == TFEV_FN_MEDIAN || function == TFEV_FN_QUANTILE ||
	       function == TFEV_FN_EMA;
}

static bool gives_point(enum tfev_function function)
{
	return function == TFEV_FN_FIRST || function == TFEV_FN_LAST || function == TFEV_FN_MIN ||
	       function == TFEV_FN_MAX || function == TFEV_FN_AT;
}

/* Finds the limit on the tag's values: 3 in "max(loss) < 3", and 10 in "count(grad_norm > 10) <= 3". */
static struct tfev_finding_marks marks_of(const struct tfev_node *part, const struct tfev_binding *binding,
                                          const struct tfev_result *result)
{
	struct tfev_finding_marks marks = {0};

	if (!tfev_is_comparison(part))
		return marks;

	/* A result is about the left side of a comparison, unless that is a mere number. */
	const struct tfev_node *side = part->left->operation == TFEV_OP_NUMBER ? part->right : part->left;
	const struct tfev_node *series = side->operation == TFEV_OP_SERIES_STATISTIC ? side->left : NULL;

	if (is_about(side, binding, result->tag) &&
	    (gives_point(side->function) || gives_average(side->function)))
		marks.limit = result->limit;
	if (is_about(side, binding, result->tag) && gives_average(side->function))
		marks.value = result->value;
	if (series && tfev_is_comparison(series) && series->left->operation == TFEV_OP_TAG &&
	    is_about(series->left, binding, result->tag) && series->right->operation == TFEV_OP_NUMBER)
		marks.limit = series->right->number;
	return marks;
}

static enum tfev_status pass_part(struct judge *judge, const struct tfev_expr *rule,
                                  struct tfev_finding finding, const char *evidence, struct tfev_error *err)
{
	finding.evidence = evidence;
	if (judge->part == rule->root)
		return tfev_verdict_pass(judge->verdict, finding, err);
	if (judge->evidence.size < LONGEST_EVIDENCE)
		tfev_buf_printf(&judge->evidence, "%s%s", judge->evidence.size ? "; " : "", evidence);
	return TFEV_OK;
}

static enum tfev_status judge_binding(void *context, const struct tfev_binding *binding,
                                      struct tfev_error *err)
{
	struct judge *judge = context;
	struct tfev_result result;
	struct tfev_later_steps later = {0};

	TFEV_TRY(tfev_evaluate_with_steps(binding, judge->part, &result, &later, err));

	struct tfev_finding finding = {.run = judge->run,
	                               .rule = binding->expr->name,
	                               .tag = result.tag,
	                               .step = result.step,
	                               .value = result.value,
	                               .limit = result.limit,
	                               .message_names_tag = result.is_missing,
	                               .marks = marks_of(judge->part, binding, &result)};

	if (!result.has_problem && tfev_result_is_true(&result))
		return pass_part(judge, binding->expr, finding, result.message, err);

	if (is_repeat(&result, &judge->last_failure))
		return TFEV_OK;
	judge->last_failure = result;
	finding.marks.later_steps = later.items;
	finding.marks.later_step_count = later.count;
	return tfev_verdict_fail(judge->verdict, finding, err, "%s", result.message);
}

static enum tfev_status judge_parts(struct judge *judge, const struct tfev_expr *rule,
                                    const struct tfev_node *node, struct tfev_error *err)
{
	if (node->operation == TFEV_OP_AND) {
		TFEV_TRY(judge_parts(judge, rule, node->left, err));
		return judge_parts(judge, rule, node->right, err);
	}
	judge->part = node;
	return tfev_part_each_binding(rule, node, judge->scope, judge_binding, judge, err);
}

static enum tfev_status judge_rule(struct judge *judge, const struct tfev_expr *rule, struct tfev_error *err)
{
	uint64_t failed = judge->verdict->failed;

	TFEV_TRY(judge_parts(judge, rule, rule->root, err));
	if (rule->root->operation != TFEV_OP_AND || judge->verdict->failed > failed)
		return TFEV_OK;

	struct tfev_finding finding = {
		.run = judge->run, .rule = rule->name, .evidence = tfev_buf_cstr(&judge->evidence)};

	TFEV_TRY(tfev_buf_status(&judge->evidence, err));
	return tfev_verdict_pass(judge->verdict, finding, err);
}

enum tfev_status tfev_rules_judge(const struct tfev_exprs *rules, const struct tfev_scope *scope,
                                  struct tfev_str run, struct tfev_verdict *verdict, struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	for (size_t i = 0; i < rules->count && status == TFEV_OK; i++) {
		struct judge judge = {.run = run, .verdict = verdict, .scope = scope};

		status = judge_rule(&judge, &rules->items[i], err);
		tfev_buf_free(&judge.evidence);
	}
	return status;
}
