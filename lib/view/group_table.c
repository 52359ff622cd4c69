#include "view/group_table.h"

#include "view/details.h"

/* What a name in --sort or --where stands for. */
struct reference {
	enum {
		NOTHING,
		RUN_COUNT,
		GROUP_NAME,
		HPARAM,
		STATISTIC,
	} kind;
	size_t index; /* Of the groups' key, or of the grid's column. */
	enum tfev_reduction statistic;
};

/* The conditions of --where, for one group. */
struct condition_test {
	struct tfev_str group;
	struct tfev_tally *undecided;
	bool holds, has_missed;
};

struct shortfalls {
	struct tfev_tally missing, not_finite;
};

/* The statistic that stands for a column when none is named. */
static enum tfev_reduction leading_statistic(const struct tfev_group_table *table)
{
	for (size_t i = 0; i < table->statistics.count; i++)
		if (table->statistics.items[i] != TFEV_REDUCE_N &&
		    !tfev_reduction_is_spread(table->statistics.items[i]))
			return table->statistics.items[i];
	return TFEV_REDUCE_MEAN;
}

static struct reference resolve(const struct tfev_group_table *table, struct tfev_str name)
{
	enum tfev_reduction statistic = leading_statistic(table);

	if (tfev_str_is(name, "n"))
		return (struct reference){.kind = RUN_COUNT};
	for (size_t i = 0; i < table->groups->keys.count; i++)
		if (tfev_str_equal(name, table->groups->keys.items[i]))
			return (struct reference){.kind = HPARAM, .index = i};
	if (tfev_str_is(name, "group"))
		return (struct reference){.kind = GROUP_NAME};

	const struct tfev_grid_column *column = tfev_grid_find_values(table->grid, name);

	if (!column && tfev_take_reduction_suffix(&name, &statistic))
		column = tfev_grid_find_values(table->grid, name);
	return column ? (struct reference){STATISTIC, column->index, statistic} : (struct reference){0};
}

bool tfev_group_table_has_column(const struct tfev_group_table *table, struct tfev_str name)
{
	return resolve(table, name).kind != NOTHING;
}

/* The table's summary must be the row's. */
static struct tfev_cell cell_at(const struct tfev_group_table *table, const struct tfev_group_row *row,
                                struct reference reference)
{
	switch (reference.kind) {
	case RUN_COUNT:
		return tfev_count_cell(table->summary.count);
	case GROUP_NAME:
		return tfev_text_cell(row->group->name);
	case HPARAM:
		return tfev_hparam_cell(row->group->values.items[reference.index]);
	case STATISTIC:
		return tfev_summary_cell(&table->summary.columns.items[reference.index], reference.statistic);
	default:
		return (struct tfev_cell){0};
	}
}

enum tfev_status tfev_group_table_summarize(struct tfev_group_table *table, const struct tfev_group_row *row,
                                            struct tfev_error *err)
{
	return tfev_group_summary_fill(&table->summary, table->grid, row->runs, row->run_count, err);
}

/* An expression sees the cells of a group as the hparams of a run that has no tags. */
static enum tfev_status offer_cell(const struct tfev_group_table *table, const struct tfev_group_row *row,
                                   struct tfev_str name, struct tfev_map *hparams, struct tfev_error *err)
{
	struct tfev_cell cell = cell_at(table, row, resolve(table, name));

	if (cell.type == TFEV_CELL_EMPTY)
		return TFEV_OK;

	struct tfev_hparam *hparam = tfev_map_put(hparams, name, sizeof *hparam);

	if (!hparam)
		return tfev_no_memory(err);
	if (cell.type == TFEV_CELL_TEXT)
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_TEXT, .text = cell.text};
	else if (cell.type == TFEV_CELL_JSON)
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_BOOL, .number = tfev_cell_is_true(cell)};
	else
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_NUMBER, .number = tfev_number_real(cell.number)};
	return TFEV_OK;
}

static enum tfev_status test_binding(void *context, const struct tfev_binding *binding,
                                     struct tfev_error *err)
{
	struct condition_test *test = context;
	struct tfev_result result;

	TFEV_TRY(tfev_evaluate_leniently(binding, &result, err));
	test->holds &= tfev_result_is_true(&result);
	if (result.is_missing && !result.number.type && !test->has_missed) {
		test->has_missed = true;
		tfev_tally_add(test->undecided, "group %.*s is left out, as it has no \"%.*s\" for --where",
		               TFEV_FMT(test->group), TFEV_FMT(result.unusable));
	}
	return TFEV_OK;
}

static enum tfev_status take_key(void *key, const struct tfev_binding *binding, struct tfev_error *err)
{
	struct tfev_result result;

	TFEV_TRY(tfev_evaluate_leniently(binding, &result, err));
	*(struct tfev_cell *)key = tfev_result_cell(&result);
	return TFEV_OK;
}

static enum tfev_status evaluate_for_row(const struct tfev_group_table *table,
                                         const struct tfev_group_row *row, const struct tfev_expr *expr,
                                         tfev_binding_fn *each, void *context, struct tfev_error *err)
{
	struct tfev_measured_run cells = {0};
	struct tfev_scope scope = {.run = &cells, .names_may_be_hparams = true};
	enum tfev_status status = TFEV_OK;

	for (size_t i = 0; status == TFEV_OK && i < table->groups->keys.count; i++)
		status = offer_cell(table, row, table->groups->keys.items[i], &cells.hparams, err);
	for (size_t i = 0; status == TFEV_OK && i < expr->pattern_count; i++)
		status = offer_cell(table, row, expr->patterns[i].text, &cells.hparams, err);
	if (status == TFEV_OK)
		status = tfev_expr_each_binding(expr, &scope, each, context, err);
	tfev_measured_run_free(&cells);
	return status;
}

/* Adds the row, with its key, unless a condition leaves it out. */
static enum tfev_status add_row(struct tfev_group_table *table, struct tfev_group_row row,
                                const char *sort_column, struct tfev_error *err)
{
	struct condition_test test = {.group = row.group->name, .undecided = &table->undecided, .holds = true};

	TFEV_TRY(tfev_group_table_summarize(table, &row, err));
	for (size_t i = 0; i < table->conditions.count; i++)
		TFEV_TRY(evaluate_for_row(table, &row, &table->conditions.items[i], test_binding, &test, err));
	if (!test.holds)
		return TFEV_OK;

	if (table->key.count)
		TFEV_TRY(evaluate_for_row(table, &row, table->key.items, take_key, &row.key, err));
	else if (sort_column)
		row.key = cell_at(table, &row, resolve(table, tfev_str(sort_column)));
	else if (table->options->sort)
		row.key = tfev_summary_cell(&table->summary.key, leading_statistic(table));
	else
		row.key = tfev_count_cell(row.group->index);
	row.reverse = table->options->reverse;
	return TFEV_APPEND(table->rows, row, err);
}

/* `cells` is room for a pointer for each column. */
static void tally_run(const struct tfev_grid *grid, const struct tfev_grid_row *run,
                      const struct tfev_cell **cells, struct shortfalls *shortfalls)
{
	const struct tfev_grid_column *missing = NULL;
	const struct tfev_grid_column *not_finite = NULL;

	for (size_t i = 0; i < grid->columns.count; i++)
		cells[i] = NULL;
	for (size_t i = run->first; i < run->first + run->count; i++)
		cells[grid->cells.items[i].column] = &grid->cells.items[i].cell;

	for (size_t i = grid->columns.count; i-- > 0;) {
		const struct tfev_grid_column *column = tfev_grid_column_at(grid, i);

		if (column->section == TFEV_GRID_HPARAMS || !column->has_value)
			continue;
		if (!cells[i] || cells[i]->type == TFEV_CELL_EMPTY)
			missing = column;
		else if (cells[i]->type == TFEV_CELL_NUMBER && !isfinite(tfev_number_real(cells[i]->number)))
			not_finite = column;
	}
	if (missing)
		tfev_tally_add(&shortfalls->missing, "run %s has no value for \"%.*s\", and does not count in its n",
		               run->run.data, TFEV_FMT(missing->name));
	if (not_finite)
		tfev_tally_add(&shortfalls->not_finite, "run %s has %s for \"%.*s\", which no statistic leaves out",
		               run->run.data, tfev_show(cells[not_finite->index]->number).text,
		               TFEV_FMT(not_finite->name));
}

/* All runs count here: a run's missing value may be why a condition leaves its group out. */
static enum tfev_status warn_of_shortfalls(const struct tfev_grid *grid, struct tfev_env *env,
                                           struct tfev_error *err)
{
	const struct tfev_cell **cells = tfev_calloc(grid->columns.count, sizeof(const struct tfev_cell *));
	struct shortfalls shortfalls = {0};

	if (!cells)
		return tfev_no_memory(err);
	for (size_t i = 0; i < grid->rows.count; i++)
		tally_run(grid, &grid->rows.items[i], cells, &shortfalls);
	tfev_tally_remark(&shortfalls.missing, env, TFEV_WARNING, "run");
	tfev_tally_remark(&shortfalls.not_finite, env, TFEV_WARNING, "run");
	free(cells);
	return TFEV_OK;
}

/* A seed that never started leaves no run to warn of. */
static void note_small_groups(const struct tfev_run_groups *groups, struct tfev_env *env)
{
	struct tfev_tally small = {0};
	size_t most = 0;

	for (size_t i = 0; i < groups->count; i++)
		most = TFEV_MAX(most, groups->items[i]->runs.count);
	for (size_t i = 0; i < groups->count; i++) {
		const struct tfev_run_group *group = groups->items[i];

		if (group->runs.count < most)
			tfev_tally_add(&small, "group %.*s has %zu run%s, where another has %zu", TFEV_FMT(group->name),
			               group->runs.count, tfev_plural(group->runs.count), most);
	}
	tfev_tally_remark(&small, env, TFEV_NOTE, "group");
}

static int compare_runs_by_group(const void *left, const void *right)
{
	const struct tfev_grid_row *a = left;
	const struct tfev_grid_row *b = right;

	return a->group != b->group ? TFEV_ORDER(a->group, b->group) : TFEV_ORDER(a->position, b->position);
}

static int compare_rows(const void *left, const void *right)
{
	const struct tfev_group_row *a = left;
	const struct tfev_group_row *b = right;
	int order = tfev_compare_keys(&a->key, &b->key, a->reverse);

	return order ? order : TFEV_ORDER(a->group->index, b->group->index);
}

enum tfev_status tfev_group_table_fill(struct tfev_group_table *table, const char *sort_column,
                                       struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_grid *grid = table->grid;
	const struct tfev_grid_row *runs = grid->rows.items;

	TFEV_TRY(warn_of_shortfalls(grid, env, err));
	note_small_groups(table->groups, env);

	TFEV_SORT(grid->rows, compare_runs_by_group);
	for (size_t first = 0, end = 1; first < grid->rows.count; first = end++) {
		while (end < grid->rows.count && runs[end].group == runs[first].group)
			end++;

		struct tfev_group_row row = {
			.group = table->groups->items[runs[first].group], .runs = &runs[first], .run_count = end - first};

		TFEV_TRY(add_row(table, row, sort_column, err));
	}
	tfev_tally_remark(&table->undecided, env, TFEV_WARNING, "group");
	TFEV_SORT(table->rows, compare_rows);
	if (table->options->top)
		table->rows.count = TFEV_MIN(table->rows.count, table->options->top);
	return TFEV_OK;
}

void tfev_group_table_free(struct tfev_group_table *table)
{
	tfev_exprs_free(&table->conditions);
	tfev_exprs_free(&table->key);
	free(table->rows.items);
	tfev_group_summary_free(&table->summary);
}
