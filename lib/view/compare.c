#include "view/compare.h"

#include "base/clock.h"
#include "base/match.h"
#include "expr/evaluate.h"
#include "read/baseline.h"
#include "read/fold.h"
#include "view/compare_parts.h"
#include "view/rounded.h"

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

static enum tfev_status set_key(struct comparer *comparer, const struct tfev_binding *binding,
                                struct tfev_cell cell, struct tfev_error *err)
{
	struct tfev_grid_row *row = &TFEV_LAST(comparer->grid.rows);

	if (comparer->key_count++)
		return tfev_fail(err, TFEV_USAGE, "--sort: %.*s has more than one value in run %s",
		                 TFEV_FMT(binding->expr->source), row->run.data);
	row->key = cell;
	return cell.text.size ? tfev_arena_keep(&comparer->exprs.arena, &row->key.text, err) : TFEV_OK;
}

static enum tfev_status add_cell(void *context, const struct tfev_binding *binding, struct tfev_error *err)
{
	struct comparer *comparer = context;
	const struct tfev_expr *expr = binding->expr;
	size_t index = (size_t)(expr - comparer->exprs.items);
	bool is_key = tfev_comparer_is_key(comparer, index);
	struct tfev_result result;

	TFEV_TRY(evaluate(comparer, binding, &result, err));
	if (is_key)
		TFEV_TRY(set_key(comparer, binding, tfev_result_cell(&result), err));

	/* A glob without a match has no column, and an hparam to sort by has one already. */
	if ((result.has_problem && (is_key || tfev_is_glob(result.tag))) || (is_key && result.tag.size == 0))
		return TFEV_OK;

	comparer->name.size = 0;
	if (tfev_expr_is_named(expr) && binding->matched.size == 0)
		tfev_buf_add(&comparer->name, expr->name);
	else
		tfev_binding_describe(binding, expr->root, &comparer->name);
	TFEV_TRY(tfev_buf_status(&comparer->name, err));
	TFEV_TRY(tfev_grid_add(&comparer->grid, 1 + index, tfev_buf_str(&comparer->name),
	                       tfev_result_cell(&result), err));
	if (is_key && !comparer->key_column)
		comparer->key_column =
			1 + tfev_grid_find_values(&comparer->grid, tfev_buf_str(&comparer->name))->index;
	return TFEV_OK;
}

static enum tfev_status add_run(void *context, const struct tfev_run *run, struct tfev_measured_run *measured,
                                struct tfev_error *err)
{
	struct comparer *comparer = context;
	struct tfev_scope scope = {.run = measured,
	                           .baseline =
	                               tfev_baseline_for(&comparer->measurer.baseline, comparer->log, run),
	                           .now = tfev_now(),
	                           .names_may_be_hparams = true};
	const struct tfev_run_group *group = comparer->has_groups ? tfev_group_of(&comparer->groups, run) : NULL;
	size_t conditions = comparer->condition_count;

	if (comparer->has_groups && !group)
		return TFEV_OK;
	comparer->run_is_wanted = true;
	for (size_t i = 0; i < conditions; i++)
		TFEV_TRY(tfev_expr_each_binding(&comparer->exprs.items[i], &scope, test_condition, comparer, err));
	if (!comparer->run_is_wanted)
		return TFEV_OK;

	TFEV_TRY(tfev_grid_add_row(&comparer->grid, run->name, err));
	TFEV_LAST(comparer->grid.rows).key =
		comparer->sorts_by_expr ? (struct tfev_cell){0} : tfev_text_cell(run->name);
	TFEV_LAST(comparer->grid.rows).group = group ? group->index : 0;
	TFEV_LAST(comparer->grid.rows).inherits_hparams = measured->inherits_hparams;
	TFEV_TRY(tfev_grid_add_hparams(&comparer->grid, &measured->hparams, err));
	comparer->key_count = 0;
	for (size_t i = conditions; i < comparer->exprs.count; i++)
		TFEV_TRY(tfev_expr_each_binding(&comparer->exprs.items[i], &scope, add_cell, comparer, err));
	return TFEV_OK;
}

static enum tfev_status report_valueless(const struct comparer *comparer, struct tfev_env *env,
                                         struct tfev_error *err)
{
	for (size_t i = 0; i < comparer->exprs.count; i++) {
		const struct outcome *outcome = &comparer->outcomes[i];

		if (outcome->has_value || !outcome->first_problem.has_problem)
			continue;
		tfev_error_set(err, "%.*s has a value in no run: %s", TFEV_FMT(comparer->exprs.items[i].source),
		               outcome->first_problem.message);

		/* The best runs by a key that none has would be just any. */
		if (tfev_comparer_is_key(comparer, i) && comparer->options->top)
			return TFEV_INVALID;
		tfev_remark(env, TFEV_WARNING, "%s", err->message);
	}
	return TFEV_OK;
}

/* In a narrow window, columns go from the right: first the hparams if -e chose the values, and otherwise
 * first the values. The first value stays, and so does what the rows are sorted by. */
static enum tfev_status rank_columns(struct comparer *comparer, struct tfev_error *err)
{
	struct tfev_grid *grid = &comparer->grid;
	struct tfev_str sort = tfev_str(comparer->options->sort);
	struct tfev_str sort_stem = sort;
	enum tfev_reduction statistic;
	size_t first_value = 0;

	TFEV_TRY(tfev_grid_list_shown(grid, err));
	tfev_take_reduction_suffix(&sort_stem, &statistic);
	while (first_value < grid->shown.count && grid->shown.items[first_value].section == TFEV_GRID_HPARAMS)
		first_value++;

	/* Groups show their hparams only on request. */
	bool values_first = comparer->options->expressions.count || comparer->has_groups;

	for (size_t rank = 0; rank < grid->shown.count; rank++) {
		size_t place = (rank + (values_first ? first_value : 0)) % grid->shown.count;
		struct tfev_grid_column *column = &grid->shown.items[place];
		bool is_key = column->index + 1 == comparer->key_column || tfev_str_equal(column->name, sort) ||
		              tfev_str_equal(column->name, sort_stem);

		column->dispensable = is_key || place == first_value ? 0 : (unsigned)rank + 1;
	}
	return TFEV_OK;
}

static enum tfev_status write_header(void *context, const struct tfev_cell *cells, size_t count,
                                     struct tfev_error *err)
{
	struct comparer *comparer = context;

	for (size_t i = 0; i < count; i++)
		tfev_sheet_typed_column(&comparer->sheet, cells[i].text, i ? TFEV_COLUMN_UNKNOWN : TFEV_COLUMN_TEXT,
		                        i ? comparer->grid.shown.items[i - 1].dispensable : 0);
	return TFEV_OK;
}

/* Hparams keep all their digits, or two settings might look the same. */
static enum tfev_status write_row(void *context, const struct tfev_cell *cells, size_t count,
                                  struct tfev_error *err)
{
	struct comparer *comparer = context;

	for (size_t i = 0; i < count; i++) {
		bool is_value = i && comparer->grid.shown.items[i - 1].section != TFEV_GRID_HPARAMS;

		tfev_sheet_add_rounded(&comparer->sheet, cells[i], is_value ? comparer->options->digits : 0);
	}
	return tfev_sheet_end_row(&comparer->sheet, err);
}

static enum tfev_status choose_runs(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;
	struct tfev_grid *grid = &comparer->grid;

	TFEV_TRY(report_valueless(comparer, env, err));
	if (!options->all_hparams)
		TFEV_TRY(tfev_grid_hide_common_hparams(grid, err));
	tfev_grid_sort(grid, options->reverse);
	grid->rows.count = options->top ? TFEV_MIN(grid->rows.count, options->top) : grid->rows.count;
	return TFEV_OK;
}

static enum tfev_status choose_groups(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_group_table *table = &comparer->group_table;
	const char *sort = comparer->options->sort;

	if (sort && tfev_str_is(tfev_str(sort), "run"))
		sort = "group";

	/* Only now are the columns of a glob known, so "loss/sd" has been tried as a tag. */
	if (comparer->sorts_by_expr && tfev_group_table_has_column(table, tfev_str(sort))) {
		comparer->outcomes[comparer->exprs.count - 1].first_problem.has_problem = false;
		comparer->sorts_by_expr = false;
	}
	TFEV_TRY(report_valueless(comparer, env, err));
	TFEV_TRY(tfev_group_table_fill(table, comparer->sorts_by_expr ? NULL : sort, env, err));
	if (!comparer->sorts_by_expr && table->rows.count && table->rows.items[0].key.type == TFEV_CELL_EMPTY) {
		tfev_error_set(err, "%s has a value in no group", sort);
		if (comparer->options->top)
			return TFEV_INVALID;
		tfev_remark_send(env, TFEV_WARNING, err);
	}
	return TFEV_OK;
}

static enum tfev_status note_hidden_columns(struct tfev_sheet *sheet, struct tfev_env *env,
                                            struct tfev_error *err)
{
	size_t hidden = 0;

	if (sheet->options.format != TFEV_FORMAT_TABLE)
		return TFEV_OK;
	TFEV_TRY(tfev_sheet_flush(sheet, err));
	for (size_t i = 0; i < sheet->columns.count; i++)
		hidden += sheet->columns.items[i].hidden;
	if (hidden)
		tfev_note(env, "the window has no room for %zu more column%s; choose with -e, or pipe to less -S",
		          hidden, tfev_plural(hidden));
	return TFEV_OK;
}

static enum tfev_status read_options(struct comparer *comparer, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;

	comparer->has_groups = tfev_query_groups(&options->query) || options->statistics.count;
	comparer->group_table =
		(struct tfev_group_table){.options = options, .groups = &comparer->groups, .grid = &comparer->grid};
	TFEV_TRY(tfev_reductions_parse(&options->statistics, "mean,sd", &comparer->group_table.statistics, err));
	return tfev_comparer_parse(comparer, err);
}

static enum tfev_status start(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;

	TFEV_TRY(read_options(comparer, err));
	TFEV_TRY(tfev_measurer_start(&comparer->measurer, &comparer->exprs, &options->query, options->baseline,
	                             env, err));
	comparer->measurer.wants_hparams = true;
	return TFEV_OK;
}

/* Leaves the rows to show, in order, in the table of groups or else in the grid. */
static enum tfev_status choose_rows(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	if (comparer->has_groups)
		TFEV_TRY(tfev_run_groups_find(&comparer->groups, comparer->log, &comparer->options->query, env, err));
	TFEV_TRY(tfev_measure_log(&comparer->measurer, comparer->log, add_run, comparer, err));
	TFEV_TRY((comparer->has_groups ? choose_groups : choose_runs)(comparer, env, err));
	tfev_comparer_note_if_best_are_cut(comparer, env);
	return TFEV_OK;
}

static void free_comparer(struct comparer *comparer)
{
	tfev_group_table_free(&comparer->group_table);
	tfev_run_groups_free(&comparer->groups);
	tfev_grid_free(&comparer->grid);
	tfev_exprs_free(&comparer->exprs);
	tfev_measurer_free(&comparer->measurer);
	tfev_buf_free(&comparer->name);
}

static enum tfev_status compare(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_query *query = &comparer->options->query;

	TFEV_TRY(start(comparer, env, err));
	TFEV_TRY(tfev_log_open(comparer->log, query, TFEV_LOG_REREAD | TFEV_LOG_TRIALS_ONLY, env, err));
	TFEV_TRY(tfev_suggest_fold(comparer->log, query, NULL, env, err));
	TFEV_TRY(choose_rows(comparer, env, err));
	TFEV_TRY(rank_columns(comparer, err));
	TFEV_TRY(comparer->has_groups ? tfev_group_table_write(&comparer->group_table, &comparer->sheet, err)
	                              : tfev_grid_walk(&comparer->grid, write_header, write_row, comparer, err));
	return note_hidden_columns(&comparer->sheet, env, err);
}

enum tfev_status tfev_compare(const struct tfev_compare_options *options, struct tfev_sink *out,
                              struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_log log = {0};
	struct comparer comparer = {.options = options, .log = &log};

	tfev_sheet_start(&comparer.sheet, out, options->sheet, TFEV_FORMAT_TABLE);

	enum tfev_status status = tfev_sheet_finish(&comparer.sheet, compare(&comparer, env, err), err);

	free_comparer(&comparer);
	tfev_log_free(&log);
	return status;
}

static enum tfev_status add_names(struct tfev_map *names, const struct tfev_grid_row *runs, size_t count,
                                  struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++)
		if (!tfev_map_put(names, runs[i].run, 1))
			return tfev_no_memory(err);
	return TFEV_OK;
}

static enum tfev_status list_runs(struct comparer *comparer, struct tfev_map *names, struct tfev_env *env,
                                  struct tfev_error *err)
{
	const struct tfev_group_table *groups = &comparer->group_table;

	TFEV_TRY(start(comparer, env, err));
	TFEV_TRY(choose_rows(comparer, env, err));
	if (!comparer->has_groups)
		return add_names(names, comparer->grid.rows.items, comparer->grid.rows.count, err);
	for (size_t i = 0; i < groups->rows.count; i++)
		TFEV_TRY(add_names(names, groups->rows.items[i].runs, groups->rows.items[i].run_count, err));
	return TFEV_OK;
}

enum tfev_status tfev_compare_list_runs(const struct tfev_compare_options *options, struct tfev_log *log,
                                        struct tfev_map *names, struct tfev_env *env, struct tfev_error *err)
{
	struct comparer comparer = {.options = options, .log = log};
	enum tfev_status status = list_runs(&comparer, names, env, err);

	free_comparer(&comparer);
	return status;
}
