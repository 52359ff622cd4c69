#include "view/compare.h"

#include "base/clock.h"
#include "base/match.h"
#include "expr/evaluate.h"
#include "read/baseline.h"
#include "read/fold.h"
#include "view/grid.h"

/* For a warning about an expression that has a value in no run. */
struct outcome {
	bool has_value;
	struct tfev_result first_problem;
};

struct comparer {
	const struct tfev_compare_options *options;
	struct tfev_log log;
	struct tfev_measurer measurer;
	struct tfev_grid grid;
	struct tfev_sheet sheet;
	struct tfev_buf name;

	/* The conditions, then the columns, and last of those the one to sort by. */
	struct tfev_exprs exprs;
	struct outcome *outcomes;
	bool sorts_by_expr, run_is_wanted;
	size_t bindings;
};

static enum tfev_status evaluate(struct comparer *comparer, const struct tfev_binding *binding,
                                 struct tfev_result *result, struct tfev_error *err)
{
	struct outcome *outcome = &comparer->outcomes[binding->expr - comparer->exprs.items];

	TFEV_TRY(tfev_evaluate_leniently(binding, result, err));
	outcome->has_value |= result->number.type || result->text.data;
	if (!outcome->first_problem.has_problem)
		outcome->first_problem = *result;
	return TFEV_OK;
}

static enum tfev_status test_condition(void *context, const struct tfev_binding *binding,
                                       struct tfev_error *err)
{
	struct comparer *comparer = context;
	struct tfev_result result;

	TFEV_TRY(evaluate(comparer, binding, &result, err));
	comparer->run_is_wanted &= tfev_result_is_true(&result);
	return TFEV_OK;
}

static struct tfev_cell cell_of(const struct tfev_result *result)
{
	if (result->is_bool)
		return tfev_json_cell(result->number.real != 0 ? TFEV_STR("true") : TFEV_STR("false"));
	return result->text.data ? tfev_text_cell(result->text) : tfev_number_cell(result->number);
}

static enum tfev_status set_key(struct comparer *comparer, const struct tfev_binding *binding,
                                struct tfev_cell cell, struct tfev_error *err)
{
	struct tfev_grid_row *row = &TFEV_LAST(comparer->grid.rows);

	if (comparer->bindings++)
		return tfev_fail(err, TFEV_USAGE, "--sort: %.*s has more than one value in run %s",
		                 TFEV_FMT(binding->expr->source), row->run.data);
	row->key = cell;
	return cell.text.size ? tfev_arena_keep(&comparer->exprs.arena, &row->key.text, err) : TFEV_OK;
}

static enum tfev_status add_cell(void *context, const struct tfev_binding *binding, struct tfev_error *err)
{
	struct comparer *comparer = context;
	const struct tfev_expr *expr = binding->expr;
	bool is_key = comparer->sorts_by_expr && expr == &TFEV_LAST(comparer->exprs);
	struct tfev_result result;

	TFEV_TRY(evaluate(comparer, binding, &result, err));
	if (is_key)
		TFEV_TRY(set_key(comparer, binding, cell_of(&result), err));

	/* A glob without a match has no column, and an hparam to sort by has one already. */
	if ((result.has_problem && (is_key || tfev_is_glob(result.tag))) || (is_key && result.tag.size == 0))
		return TFEV_OK;

	comparer->name.size = 0;
	if (expr->name.data != expr->source.data && binding->matched.size == 0)
		tfev_buf_add(&comparer->name, expr->name);
	else
		tfev_binding_describe(binding, expr->root, &comparer->name);
	TFEV_TRY(tfev_buf_status(&comparer->name, err));
	return tfev_grid_add(&comparer->grid, 1 + (size_t)(expr - comparer->exprs.items),
	                     tfev_buf_str(&comparer->name), cell_of(&result), err);
}

static enum tfev_status add_run(void *context, const struct tfev_run *run, struct tfev_measured_run *measured,
                                struct tfev_error *err)
{
	struct comparer *comparer = context;
	struct tfev_scope scope = {.run = measured,
	                           .baseline =
	                               tfev_baseline_for(&comparer->measurer.baseline, &comparer->log, run),
	                           .now = tfev_now(),
	                           .names_may_be_hparams = true};
	size_t conditions = comparer->options->conditions.count;

	comparer->run_is_wanted = true;
	for (size_t i = 0; i < conditions; i++)
		TFEV_TRY(tfev_expr_each_binding(&comparer->exprs.items[i], &scope, test_condition, comparer, err));
	if (!comparer->run_is_wanted)
		return TFEV_OK;

	TFEV_TRY(tfev_grid_add_row(&comparer->grid, run->name, err));
	TFEV_LAST(comparer->grid.rows).key =
		comparer->sorts_by_expr ? (struct tfev_cell){0} : tfev_text_cell(run->name);
	TFEV_LAST(comparer->grid.rows).inherits_hparams = measured->inherits_hparams;
	TFEV_TRY(tfev_grid_add_hparams(&comparer->grid, &measured->hparams, err));
	comparer->bindings = 0;
	for (size_t i = conditions; i < comparer->exprs.count; i++)
		TFEV_TRY(tfev_expr_each_binding(&comparer->exprs.items[i], &scope, add_cell, comparer, err));
	return TFEV_OK;
}

static enum tfev_status parse_expressions(struct comparer *comparer, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;

	for (size_t i = 0; i < options->conditions.count; i++)
		TFEV_TRY(tfev_exprs_add(&comparer->exprs, tfev_str(options->conditions.items[i]), TFEV_EXPR_CONDITION,
		                        err));
	for (size_t i = 0; i < options->expressions.count; i++)
		TFEV_TRY(
			tfev_exprs_add(&comparer->exprs, tfev_str(options->expressions.items[i]), TFEV_EXPR_NAMED, err));
	if (options->expressions.count == 0)
		TFEV_TRY(tfev_exprs_add(&comparer->exprs, TFEV_STR("*"), 0, err));

	struct tfev_str sort = tfev_str(options->sort);
	unsigned flags = 0;

	/* It may be the name that a column was given. */
	for (size_t i = options->conditions.count; i < comparer->exprs.count && options->sort; i++) {
		const struct tfev_expr *expr = &comparer->exprs.items[i];

		if (tfev_str_is(expr->name, options->sort) && expr->name.data != expr->source.data) {
			sort = tfev_str_between(expr->name.data, expr->source.data + expr->source.size);
			flags = TFEV_EXPR_NAMED;
		}
	}
	comparer->sorts_by_expr = options->sort && !tfev_str_is(sort, "run");
	if (comparer->sorts_by_expr)
		TFEV_TRY(tfev_exprs_add(&comparer->exprs, sort, flags, err));

	comparer->outcomes =
		tfev_arena_alloc(&comparer->exprs.arena, comparer->exprs.count, sizeof *comparer->outcomes);
	return comparer->outcomes ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status write_header(void *context, const struct tfev_cell *cells, size_t count,
                                     struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++)
		tfev_sheet_column(context, cells[i].text, 0);
	return TFEV_OK;
}

static enum tfev_status write_row(void *context, const struct tfev_cell *cells, size_t count,
                                  struct tfev_error *err)
{
	return tfev_sheet_row(context, cells, count, err);
}

static enum tfev_status report_valueless(const struct comparer *comparer, struct tfev_env *env,
                                         struct tfev_error *err)
{
	for (size_t i = 0; i < comparer->exprs.count; i++) {
		const struct outcome *outcome = &comparer->outcomes[i];
		bool is_key = comparer->sorts_by_expr && i + 1 == comparer->exprs.count;

		if (outcome->has_value || !outcome->first_problem.has_problem)
			continue;
		tfev_error_set(err, "%.*s has a value in no run: %s", TFEV_FMT(comparer->exprs.items[i].source),
		               outcome->first_problem.message);

		/* The best runs by a key that none has would be just any. */
		if (is_key && comparer->options->top)
			return TFEV_INVALID;
		tfev_remark(env, TFEV_WARNING, "%s", err->message);
	}
	return TFEV_OK;
}

static enum tfev_status compare(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;
	struct tfev_grid *grid = &comparer->grid;

	TFEV_TRY(parse_expressions(comparer, err));
	TFEV_TRY(tfev_measurer_start(&comparer->measurer, &comparer->exprs, &options->query, options->baseline,
	                             env, err));
	TFEV_TRY(
		tfev_log_open(&comparer->log, &options->query, TFEV_LOG_REREAD | TFEV_LOG_TRIALS_ONLY, env, err));
	TFEV_TRY(tfev_suggest_fold(&comparer->log, &options->query, env, err));
	comparer->measurer.wants_hparams = true;
	TFEV_TRY(tfev_measure_log(&comparer->measurer, &comparer->log, add_run, comparer, err));

	TFEV_TRY(report_valueless(comparer, env, err));
	if (!options->all_hparams)
		TFEV_TRY(tfev_grid_hide_common_hparams(grid, err));
	tfev_grid_sort(grid, options->reverse);
	grid->rows.count = options->top ? TFEV_MIN(grid->rows.count, options->top) : grid->rows.count;
	return tfev_grid_walk(grid, write_header, write_row, &comparer->sheet, err);
}

enum tfev_status tfev_compare(const struct tfev_compare_options *options, struct tfev_sink *out,
                              struct tfev_env *env, struct tfev_error *err)
{
	struct comparer comparer = {.options = options};

	tfev_sheet_start(&comparer.sheet, out, options->sheet, TFEV_FORMAT_TABLE);

	enum tfev_status status = tfev_sheet_finish(&comparer.sheet, compare(&comparer, env, err), err);

	tfev_grid_free(&comparer.grid);
	tfev_exprs_free(&comparer.exprs);
	tfev_measurer_free(&comparer.measurer);
	tfev_log_free(&comparer.log);
	tfev_buf_free(&comparer.name);
	return status;
}
