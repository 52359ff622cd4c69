/* What the files of compare share. Private to lib/view. */
#ifndef TFEV_VIEW_COMPARE_PARTS_H
#define TFEV_VIEW_COMPARE_PARTS_H

#include "view/group_table.h"

/* For a warning about an expression that has a value in no run. */
struct outcome {
	bool has_value;
	struct tfev_result first_problem;
};

struct comparer {
	const struct tfev_compare_options *options;
	struct tfev_log *log;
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
	bool sorts_by_expr;
	bool run_is_wanted; /* The current run meets the conditions so far. */
	size_t key_count;   /* How many values the key has had in the current run. */
	size_t key_column;  /* One more than the index of the grid's column that has the keys, or 0. */
};

/* Whether the rows are sorted by the expression at this index of `exprs`. */
static inline bool tfev_comparer_is_key(const struct comparer *comparer, size_t index)
{
	return comparer->sorts_by_expr && index + 1 == comparer->exprs.count;
}

/* Fills `exprs` and the expressions of the table of groups from the options. */
TFEV_MUST_USE enum tfev_status tfev_comparer_parse(struct comparer *comparer, struct tfev_error *err);

/* "--sort 'max(val/acc)' --top 5" reads like the five best, and gives the five worst. */
void tfev_comparer_note_if_best_are_cut(const struct comparer *comparer, struct tfev_env *env);

#endif
