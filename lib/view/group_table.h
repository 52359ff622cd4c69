/* The leaderboard with a row for each group: statistics of the values that its runs have in a grid. */
#ifndef TFEV_VIEW_GROUP_TABLE_H
#define TFEV_VIEW_GROUP_TABLE_H

#include "base/tally.h"
#include "read/run_groups.h"
#include "view/compare.h"
#include "view/group_summary.h"

struct tfev_group_row {
	const struct tfev_run_group *group;
	const struct tfev_grid_row *runs;
	size_t run_count;
	struct tfev_cell key;
	bool reverse; /* The direction of the sort, since qsort passes no context. */
};

/* Set the first four members, and add any expressions; the rest start zeroed. */
struct tfev_group_table {
	const struct tfev_compare_options *options;
	const struct tfev_run_groups *groups;
	struct tfev_grid *grid; /* Each row has its group, and its key if the rows are sorted by an expression. */
	struct tfev_reductions statistics;

	/* Expressions over the names that tfev_group_table_has_column knows. The table frees them. */
	struct tfev_exprs conditions;
	struct tfev_exprs key; /* At most one, to sort by. */

	TFEV_VEC(struct tfev_group_row) rows;
	struct tfev_group_summary summary; /* Of the row at hand. */
	struct tfev_tally undecided;       /* The groups that lack what a condition names. */
};

/* Whether a name stands for "n", "group", an hparam of --by, a column of the grid, or COLUMN/STATISTIC. */
bool tfev_group_table_has_column(const struct tfev_group_table *table, struct tfev_str name);

/* Chooses and sorts the rows, and warns of runs whose values are missing or not finite. The rows go by the
 * first of these that there is: table->key; `sort_column`, which is a name as above; the keys of their runs;
 * the groups' own order. */
TFEV_MUST_USE enum tfev_status tfev_group_table_fill(struct tfev_group_table *table, const char *sort_column,
                                                     struct tfev_env *env, struct tfev_error *err);

/* Makes table->summary that of a row. */
TFEV_MUST_USE enum tfev_status tfev_group_table_summarize(struct tfev_group_table *table,
                                                          const struct tfev_group_row *row,
                                                          struct tfev_error *err);

/* Writes the grid's shown columns, which must have been listed. */
TFEV_MUST_USE enum tfev_status tfev_group_table_write(struct tfev_group_table *table,
                                                      struct tfev_sheet *sheet, struct tfev_error *err);

void tfev_group_table_free(struct tfev_group_table *table);

#endif
