#include "view/get.h"

#include "base/clock.h"
#include "base/escape.h"
#include "expr/evaluate.h"
#include "read/baseline.h"

struct getter {
	struct tfev_env *env;
	struct tfev_exprs exprs;
	struct tfev_log log;
	struct tfev_measurer measurer;
	struct tfev_buf lines;
	bool is_missing;

	/* For one expression. */
	struct tfev_str first_match;
	size_t bindings;
	bool holds, has_remarked;
};

static void add_line(struct tfev_buf *lines, const struct tfev_result *result)
{
	if (result->text.data)
		tfev_escape_terminal(lines, result->text);
	else if (result->is_bool)
		tfev_buf_text(lines, result->number.real != 0 ? "true" : "false");
	else
		tfev_buf_number(lines, result->number);
	tfev_buf_byte(lines, '\n');
}

static enum tfev_status get_binding(void *context, const struct tfev_binding *binding, struct tfev_error *err)
{
	struct getter *getter = context;
	const struct tfev_expr *expr = binding->expr;
	bool is_condition = tfev_is_condition(expr->root);
	struct tfev_result result;

	if (getter->bindings++ && !is_condition)
		return tfev_fail(err, TFEV_USAGE,
		                 "%.*s has more than one value, as it matches \"%.*s\" and \"%.*s\"; `tfev compare` "
		                 "shows them all",
		                 TFEV_FMT(expr->source), TFEV_FMT(getter->first_match), TFEV_FMT(binding->matched));
	getter->first_match = binding->matched;
	TFEV_TRY(tfev_evaluate(binding, expr->root, &result, err));

	/* A condition that meets a NaN is false; one that lacks a tag has no value. */
	if (result.has_problem && !(result.only_met_nan && is_condition) && !getter->has_remarked) {
		tfev_remark(getter->env, TFEV_REFUSAL, "%.*s: %s", TFEV_FMT(expr->source), result.message);
		getter->is_missing = getter->has_remarked = true;
	}
	if (is_condition)
		getter->holds &= !result.has_problem && tfev_result_is_true(&result);
	else
		add_line(&getter->lines, &result);
	return TFEV_OK;
}

static enum tfev_status get_from_run(void *context, const struct tfev_run *run,
                                     struct tfev_measured_run *measured, struct tfev_error *err)
{
	struct getter *getter = context;
	struct tfev_scope scope = {.run = measured,
	                           .baseline = tfev_baseline_for(&getter->measurer.baseline, &getter->log, run),
	                           .now = tfev_now()};

	for (size_t i = 0; i < getter->exprs.count; i++) {
		getter->bindings = 0;
		getter->holds = true;
		getter->has_remarked = false;
		TFEV_TRY(tfev_expr_each_binding(&getter->exprs.items[i], &scope, get_binding, getter, err));
		if (tfev_is_condition(getter->exprs.items[i].root))
			tfev_buf_text(&getter->lines, getter->holds ? "1\n" : "0\n");
	}
	return TFEV_OK;
}

static enum tfev_status get(struct getter *getter, const struct tfev_get_options *options,
                            struct tfev_error *err)
{
	const struct tfev_log *log = &getter->log;

	for (size_t i = 0; i < options->expressions.count; i++)
		TFEV_TRY(tfev_exprs_add(&getter->exprs, tfev_str(options->expressions.items[i]), 0, err));
	TFEV_TRY(tfev_measurer_start(&getter->measurer, &getter->exprs, &options->query, options->baseline,
	                             getter->env, err));
	TFEV_TRY(tfev_log_open(&getter->log, &options->query, TFEV_LOG_REREAD | TFEV_LOG_TRIALS_ONLY, getter->env,
	                       err));

	if (log->runs.count > 1)
		return tfev_fail(err, TFEV_USAGE,
		                 "%s has %zu runs, such as \"%s\" and \"%s\"; pick one with --run, or see them all "
		                 "with `tfev compare`",
		                 options->query.logs.items[0], log->runs.count, log->runs.items[0].name.data,
		                 log->runs.items[1].name.data);
	if (log->runs.count == 0) {
		tfev_remark(getter->env, TFEV_REFUSAL, "no run is selected");
		getter->is_missing = true;
	}
	return tfev_measure_log(&getter->measurer, log, get_from_run, getter, err);
}

enum tfev_status tfev_get(const struct tfev_get_options *options, struct tfev_sink *out, bool *is_missing,
                          struct tfev_env *env, struct tfev_error *err)
{
	struct getter getter = {.env = env};
	enum tfev_status status = get(&getter, options, err);

	*is_missing = getter.is_missing;
	if (status == TFEV_OK && !getter.is_missing)
		tfev_buf_join(&out->buf, &getter.lines);
	tfev_exprs_free(&getter.exprs);
	tfev_log_free(&getter.log);
	tfev_measurer_free(&getter.measurer);
	tfev_buf_free(&getter.lines);
	return status;
}
