#include "judge/rules.h"

#include "format/text.h"

struct judge {
	struct tfev_str run;
	struct tfev_verdict *verdict;
	struct tfev_finding last_pass;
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

static enum tfev_status judge_part(struct judge *judge, const struct tfev_binding *binding,
                                   const struct tfev_node *node, struct tfev_error *err)
{
	struct tfev_result result;

	if (node->operation == TFEV_OP_AND) {
		TFEV_TRY(judge_part(judge, binding, node->left, err));
		return judge_part(judge, binding, node->right, err);
	}
	TFEV_TRY(tfev_evaluate(binding, node, &result, err));

	struct tfev_finding finding = {.run = judge->run,
	                               .rule = binding->expr->name,
	                               .tag = result.tag,
	                               .step = result.step,
	                               .value = result.value,
	                               .limit = result.limit};

	if (result.has_problem || !tfev_result_is_true(&result))
		return tfev_verdict_fail(judge->verdict, finding, err, "%s", result.message);
	judge->last_pass = finding;
	return TFEV_OK;
}

static enum tfev_status judge_binding(void *context, const struct tfev_binding *binding,
                                      struct tfev_error *err)
{
	struct judge *judge = context;
	uint64_t failed = judge->verdict->failed;

	TFEV_TRY(judge_part(judge, binding, binding->expr->root, err));
	return judge->verdict->failed == failed ? tfev_verdict_pass(judge->verdict, judge->last_pass, err)
	                                        : TFEV_OK;
}

enum tfev_status tfev_rules_judge(const struct tfev_exprs *rules, const struct tfev_scope *scope,
                                  struct tfev_str run, struct tfev_verdict *verdict, struct tfev_error *err)
{
	struct judge judge = {.run = run, .verdict = verdict};

	for (size_t i = 0; i < rules->count; i++)
		TFEV_TRY(tfev_expr_each_binding(&rules->items[i], scope, judge_binding, &judge, err));
	return TFEV_OK;
}
