#include "view/compare.h"

#include "base/clock.h"
#include "base/match.h"
#include "expr/evaluate.h"
#include "read/baseline.h"
#include "read/fold.h"
#include "view/group_table.h"
#include "view/rounded.h"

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

	bool has_groups;
	struct tfev_run_groups groups;
	struct tfev_group_table group_table;

	/* The conditions on runs, then the columns, and last of those the one to sort by. */
	struct tfev_exprs exprs;
	size_t condition_count;
	struct outcome *outcomes;
	bool sorts_by_expr, run_is_wanted;
	size_t bindings;
	size_t key_column; /* One more than the index of the grid's column that has the keys, or 0. */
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
		TFEV_TRY(set_key(comparer, binding, tfev_result_cell(&result), err));

	/* A glob without a match has no column, and an hparam to sort by has one already. */
	if ((result.has_problem && (is_key || tfev_is_glob(result.tag))) || (is_key && result.tag.size == 0))
		return TFEV_OK;

	comparer->name.size = 0;
	if (expr->name.data != expr->source.data && binding->matched.size == 0)
		tfev_buf_add(&comparer->name, expr->name);
	else
		tfev_binding_describe(binding, expr->root, &comparer->name);
	TFEV_TRY(tfev_buf_status(&comparer->name, err));
	TFEV_TRY(tfev_grid_add(&comparer->grid, 1 + (size_t)(expr - comparer->exprs.items),
	                       tfev_buf_str(&comparer->name), tfev_result_cell(&result), err));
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
	                               tfev_baseline_for(&comparer->measurer.baseline, &comparer->log, run),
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
	comparer->bindings = 0;
	for (size_t i = conditions; i < comparer->exprs.count; i++)
		TFEV_TRY(tfev_expr_each_binding(&comparer->exprs.items[i], &scope, add_cell, comparer, err));
	return TFEV_OK;
}

static bool has_given_name(const struct tfev_expr *expr)
{
	return expr->name.data != expr->source.data;
}

/* Whether a name is a column of the table of groups by the options alone: "n", the name that -e gave, or
 * COLUMN/STATISTIC. A bare tag stands for the values of single runs. */
static bool names_group_column(const struct tfev_exprs *columns, struct tfev_str name)
{
	struct tfev_str stem = name;
	enum tfev_reduction statistic;
	bool has_statistic = tfev_take_reduction_suffix(&stem, &statistic);

	for (size_t i = 0; i < columns->count; i++) {
		const struct tfev_expr *column = &columns->items[i];

		if (tfev_str_equal(column->name, name))
			return has_given_name(column);
	}
	for (size_t i = 0; has_statistic && i < columns->count; i++)
		if (tfev_str_equal(columns->items[i].name, stem))
			return true;
	return tfev_str_is(name, "n");
}

static enum tfev_status parse_columns(const struct tfev_compare_options *options, struct tfev_exprs *exprs,
                                      struct tfev_error *err)
{
	for (size_t i = 0; i < options->expressions.count; i++)
		TFEV_TRY(tfev_exprs_add(exprs, tfev_str(options->expressions.items[i]), TFEV_EXPR_NAMED, err));
	return options->expressions.count ? TFEV_OK : tfev_exprs_add(exprs, TFEV_STR("*"), 0, err);
}

/* A function has no series to work on in an expression about groups, and would quietly have no value. */
static enum tfev_status refuse_parts_of_runs(const struct tfev_expr *expr, const struct tfev_node *node,
                                             struct tfev_error *err)
{
	if (!node)
		return TFEV_OK;
	if (node->operation == TFEV_OP_BASELINE || node->operation == TFEV_OP_SERIES_STATISTIC ||
	    (node->operation == TFEV_OP_STATISTIC && !node->is_bare))
		return tfev_fail(
			err, TFEV_USAGE,
			"\"%.*s\" mixes the columns of groups with %.*s, which is of one run; name that with -e",
			TFEV_FMT(expr->source), TFEV_FMT(node->source));
	TFEV_TRY(refuse_parts_of_runs(expr, node->left, err));
	return refuse_parts_of_runs(expr, node->right, err);
}

static bool is_about_groups(const struct comparer *comparer, const struct tfev_exprs *columns,
                            const struct tfev_expr *expr)
{
	for (size_t i = 0; comparer->has_groups && i < expr->pattern_count; i++) {
		struct tfev_str name = expr->patterns[i].text;

		if (names_group_column(columns, name) ||
		    (comparer->options->query.group_by && tfev_str_is(name, "group")))
			return true;
	}
	return false;
}

/* An expression that names a column of the groups goes to `of_groups`. Any other is about runs. So that a
 * condition can be about both, each side of its "and" is placed by itself. */
static enum tfev_status parse_for_runs_or_groups(struct comparer *comparer, const struct tfev_exprs *columns,
                                                 struct tfev_str text, unsigned flags,
                                                 struct tfev_exprs *of_groups, struct tfev_error *err)
{
	struct tfev_exprs parsed = {0};
	enum tfev_status status = tfev_exprs_add(&parsed, text, flags, err);
	const struct tfev_expr *expr = parsed.items;

	if (status != TFEV_OK) {
		tfev_exprs_free(&parsed);
		return status;
	}

	if (!is_about_groups(comparer, columns, expr)) {
		status = tfev_exprs_add(&comparer->exprs, text, flags, err);
	} else if ((flags & TFEV_EXPR_CONDITION) && expr->root->operation == TFEV_OP_AND) {
		status = parse_for_runs_or_groups(comparer, columns, expr->root->left->source, flags, of_groups, err);
		if (status == TFEV_OK)
			status =
				parse_for_runs_or_groups(comparer, columns, expr->root->right->source, flags, of_groups, err);
	} else {
		status = refuse_parts_of_runs(expr, expr->root, err);
		if (status == TFEV_OK)
			status = tfev_exprs_add(of_groups, text, flags, err);
	}
	tfev_exprs_free(&parsed);
	return status;
}

static enum tfev_status parse_sort(struct comparer *comparer, const struct tfev_exprs *columns,
                                   struct tfev_error *err)
{
	struct tfev_str sort = tfev_str(comparer->options->sort);

	if (!sort.data || tfev_str_is(sort, "run") || tfev_is_grouping_key(&comparer->options->query, sort))
		return TFEV_OK;
	if (comparer->has_groups && (tfev_str_is(sort, "group") || names_group_column(columns, sort)))
		return TFEV_OK;

	/* It may be the name that a column was given. */
	for (size_t i = columns->count; i-- > 0;) {
		const struct tfev_expr *column = &columns->items[i];

		if (tfev_str_equal(column->name, sort) && has_given_name(column))
			return tfev_exprs_add(
				&comparer->exprs,
				tfev_str_between(column->name.data, column->source.data + column->source.size),
				TFEV_EXPR_NAMED, err);
	}
	return parse_for_runs_or_groups(comparer, columns, sort, 0, &comparer->group_table.key, err);
}

/* The columns are parsed first into a list of their own, as the other expressions may name them. */
static enum tfev_status parse_expressions(struct comparer *comparer, struct tfev_exprs *columns,
                                          struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;

	TFEV_TRY(parse_columns(options, columns, err));
	for (size_t i = 0; i < options->conditions.count; i++)
		TFEV_TRY(parse_for_runs_or_groups(comparer, columns, tfev_str(options->conditions.items[i]),
		                                  TFEV_EXPR_CONDITION, &comparer->group_table.conditions, err));
	comparer->condition_count = comparer->exprs.count;
	TFEV_TRY(parse_columns(options, &comparer->exprs, err));
	TFEV_TRY(parse_sort(comparer, columns, err));
	comparer->sorts_by_expr = comparer->exprs.count > comparer->condition_count + columns->count;

	comparer->outcomes =
		tfev_arena_alloc(&comparer->exprs.arena, comparer->exprs.count, sizeof *comparer->outcomes);
	return comparer->outcomes ? TFEV_OK : tfev_no_memory(err);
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

static enum tfev_status write_runs(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;
	struct tfev_grid *grid = &comparer->grid;

	TFEV_TRY(report_valueless(comparer, env, err));
	if (!options->all_hparams)
		TFEV_TRY(tfev_grid_hide_common_hparams(grid, err));
	tfev_grid_sort(grid, options->reverse);
	grid->rows.count = options->top ? TFEV_MIN(grid->rows.count, options->top) : grid->rows.count;
	TFEV_TRY(rank_columns(comparer, err));
	return tfev_grid_walk(grid, write_header, write_row, comparer, err);
}

static enum tfev_status write_groups(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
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
	TFEV_TRY(rank_columns(comparer, err));
	return tfev_group_table_write(table, &comparer->sheet, err);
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
	struct tfev_exprs columns = {0};

	comparer->has_groups = tfev_query_groups(&options->query) || options->statistics.count;
	comparer->group_table =
		(struct tfev_group_table){.options = options, .groups = &comparer->groups, .grid = &comparer->grid};
	TFEV_TRY(tfev_reductions_parse(&options->statistics, "mean,sd", &comparer->group_table.statistics, err));

	enum tfev_status status = parse_expressions(comparer, &columns, err);

	tfev_exprs_free(&columns);
	return status;
}

static enum tfev_status compare(struct comparer *comparer, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_compare_options *options = comparer->options;
	const struct tfev_query *query = &options->query;

	TFEV_TRY(read_options(comparer, err));
	TFEV_TRY(tfev_measurer_start(&comparer->measurer, &comparer->exprs, query, options->baseline, env, err));
	TFEV_TRY(tfev_log_open(&comparer->log, query, TFEV_LOG_REREAD | TFEV_LOG_TRIALS_ONLY, env, err));
	TFEV_TRY(tfev_suggest_fold(&comparer->log, query, NULL, env, err));
	if (comparer->has_groups)
		TFEV_TRY(tfev_run_groups_find(&comparer->groups, &comparer->log, query, env, err));

	comparer->measurer.wants_hparams = true;
	TFEV_TRY(tfev_measure_log(&comparer->measurer, &comparer->log, add_run, comparer, err));
	TFEV_TRY((comparer->has_groups ? write_groups : write_runs)(comparer, env, err));
	return note_hidden_columns(&comparer->sheet, env, err);
}

enum tfev_status tfev_compare(const struct tfev_compare_options *options, struct tfev_sink *out,
                              struct tfev_env *env, struct tfev_error *err)
{
	struct comparer comparer = {.options = options};

	tfev_sheet_start(&comparer.sheet, out, options->sheet, TFEV_FORMAT_TABLE);

	enum tfev_status status = tfev_sheet_finish(&comparer.sheet, compare(&comparer, env, err), err);

	tfev_group_table_free(&comparer.group_table);
	tfev_run_groups_free(&comparer.groups);
	tfev_grid_free(&comparer.grid);
	tfev_exprs_free(&comparer.exprs);
	tfev_measurer_free(&comparer.measurer);
	tfev_log_free(&comparer.log);
	tfev_buf_free(&comparer.name);
	return status;
}
