/* The expressions of compare: which are about runs and which about groups, and what the rows are sorted by.
 */
#include "base/match.h"
#include "view/compare_parts.h"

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
			return tfev_expr_is_named(column);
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

		if (tfev_str_equal(column->name, sort) && tfev_expr_is_named(column))
			return tfev_exprs_add(
				&comparer->exprs,
				tfev_str_between(column->name.data, column->source.data + column->source.size),
				TFEV_EXPR_NAMED, err);
	}
	return parse_for_runs_or_groups(comparer, columns, sort, 0, &comparer->group_table.key, err);
}

/* The columns are parsed first into a list of their own, as the other expressions may name them. */
static enum tfev_status parse_all(struct comparer *comparer, struct tfev_exprs *columns,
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

enum tfev_status tfev_comparer_parse(struct comparer *comparer, struct tfev_error *err)
{
	struct tfev_exprs columns = {0};
	enum tfev_status status = parse_all(comparer, &columns, err);

	tfev_exprs_free(&columns);
	return status;
}

/* Whether the best runs probably have the highest values of an expression. */
static bool is_better_when_higher(const struct tfev_node *node)
{
	static const char *const words[] = {"*[Aa]cc*", "*[Rr]eward*", "*[Ss]core*", "*[Ff]1*", "*auc*"};

	if (!tfev_is_statistic(node))
		return false;
	for (size_t i = 0; tfev_gives_value(node->function) && i < TFEV_COUNT(words); i++)
		if (tfev_glob_match(tfev_str(words[i]), node->name))
			return true;
	return node->function == TFEV_FN_MAX;
}

static bool sorts_by(const struct comparer *comparer, size_t index)
{
	if (comparer->sorts_by_expr)
		return tfev_comparer_is_key(comparer, index);
	return tfev_str_is(comparer->exprs.items[index].name, comparer->options->sort);
}

void tfev_comparer_note_if_best_are_cut(const struct comparer *comparer, struct tfev_env *env)
{
	const struct tfev_compare_options *options = comparer->options;

	if (!options->top || !options->sort || options->reverse)
		return;
	for (size_t i = comparer->condition_count; i < comparer->exprs.count; i++)
		if (sorts_by(comparer, i) && is_better_when_higher(comparer->exprs.items[i].root))
			tfev_note(env, "--top keeps the lowest values of %s; add --reverse for the highest",
			          options->sort);
}
