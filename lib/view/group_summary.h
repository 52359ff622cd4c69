/* The statistics of one group of a leaderboard, from the rows of its runs. Private to view/group_table. */
#ifndef TFEV_VIEW_GROUP_SUMMARY_H
#define TFEV_VIEW_GROUP_SUMMARY_H

#include "array/reduction.h"
#include "view/grid.h"

/* What the runs of a group have in one column. */
struct tfev_column_summary {
	size_t count;                            /* The runs that have a value. */
	bool has_text;                           /* A column with text has no statistics. */
	double statistics[TFEV_REDUCTION_COUNT]; /* By enum tfev_reduction. */
	struct tfev_cell common;                 /* The value of all runs, or empty if they differ. */
};

/* Zeroed, it is ready for use, and it can be filled again and again. */
struct tfev_group_summary {
	TFEV_VEC(struct tfev_column_summary) columns; /* By the index of the grid's column. */
	struct tfev_column_summary key;               /* Of the rows' keys. */
	size_t count;                                 /* The runs that have any value, hparams apart. */

	TFEV_VEC(struct tfev_grid_cell) cells;
	TFEV_VEC(double) values;
};

/* The rows are those of one group. */
TFEV_MUST_USE enum tfev_status tfev_group_summary_fill(struct tfev_group_summary *summary,
                                                       const struct tfev_grid *grid,
                                                       const struct tfev_grid_row *rows, size_t row_count,
                                                       struct tfev_error *err);

/* One statistic as a cell; or the common value, if the column has text. */
struct tfev_cell tfev_summary_cell(const struct tfev_column_summary *summary, enum tfev_reduction statistic);

void tfev_group_summary_free(struct tfev_group_summary *summary);

#endif
