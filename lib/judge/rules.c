#include "judge/rules.h"

#include "format/text.h"

struct judge {
	struct tfev_str run;
	struct tfev_verdict *verdict;
	const struct tfev_scope *scope;
	const struct tfev_node *part;
	struct tfev_result last_failure; /* The previous failure of the current rule. */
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

static enum tfev_status judge_binding(void *context, const struct tfev_binding *binding,
                                      struct tfev_error *err)
{
	struct judge *judge = context;
	struct tfev_result result;

	TFEV_TRY(tfev_evaluate(binding, judge->part, &result, err));

	struct tfev_finding finding = {.run = judge->run,
	                               .rule = binding->expr->name,
	                               .tag = result.tag,
	                               .step = result.step,
	                               .value = result.value,
	                               .limit = result.limit,
	                               .message_names_tag = result.is_missing};

	if (!result.has_problem && tfev_result_is_true(&result))
		return judge->part == binding->expr->root ? tfev_verdict_pass(judge->verdict, finding, err) : TFEV_OK;

	if (is_repeat(&result, &judge->last_failure))
		return TFEV_OK;
	judge->last_failure = result;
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

enum tfev_status tfev_rules_judge(const struct tfev_exprs *rules, const struct tfev_scope *scope,
                                  struct tfev_str run, struct tfev_verdict *verdict, struct tfev_error *err)
{
	for (size_t i = 0; i < rules->count; i++) {
		const struct tfev_expr *rule = &rules->items[i];
		struct judge judge = {.run = run, .verdict = verdict, .scope = scope};
		uint64_t failed = verdict->failed;

		TFEV_TRY(judge_parts(&judge, rule, rule->root, err));
		if (rule->root->operation == TFEV_OP_AND && verdict->failed == failed)
			TFEV_TRY(tfev_verdict_pass(verdict, (struct tfev_finding){.run = run, .rule = rule->name}, err));
	}
	return TFEV_OK;
}
