/* A table with a row for each run, whose columns turn up as the runs are read. */
#ifndef TFEV_VIEW_GRID_H
#define TFEV_VIEW_GRID_H

#include "base/map.h"
#include "view/sheet.h"

struct tfev_grid_cell {
	size_t column; /* An index into the grid's columns. */
	struct tfev_cell cell;
};

struct tfev_grid_row {
	struct tfev_str run;
	size_t first, count;   /* The row's part of the grid's cells. */
	size_t position;       /* The row's place before sorting, which breaks ties. */
	size_t group;          /* The index of the run's group, if there are groups. */
	struct tfev_cell key;  /* What the rows are sorted by. */
	bool inherits_hparams; /* The row's hparams are another run's. */
	bool reverse;          /* The direction of the sort, since qsort passes no context. */
};

struct tfev_grid_column {
	size_t index;
	size_t section; /* Columns are shown by section, and then by name. */
	struct tfev_str name;
	bool is_shown;
	bool has_value;       /* Some cell of the column is not empty. */
	size_t latest_cell;   /* An index into the grid's cells. */
	unsigned dispensable; /* As for a column of a sheet. The caller may set it in `shown`. */
};

/* A zeroed grid is empty. */
struct tfev_grid {
	TFEV_VEC(struct tfev_grid_row) rows;
	TFEV_VEC(struct tfev_grid_cell) cells;
	struct tfev_map columns; /* Each key is "h" for an hparam or else "v", and then the name. */
	TFEV_VEC(struct tfev_grid_column) shown; /* Copies, in order, once they have been listed. */
	struct tfev_buf key;                     /* Scratch room for a key of `columns`. */
};

/* The section of the hparams. */
#define TFEV_GRID_HPARAMS 0

static inline const struct tfev_grid_column *tfev_grid_column_at(const struct tfev_grid *grid, size_t index)
{
	return grid->columns.items[index].value;
}

/* The column of that name that is no hparam, or NULL. */
const struct tfev_grid_column *tfev_grid_find_values(const struct tfev_grid *grid, struct tfev_str name);

/* The run's name is borrowed. */
TFEV_MUST_USE enum tfev_status tfev_grid_add_row(struct tfev_grid *grid, struct tfev_str run,
                                                 struct tfev_error *err);

/* These add to the last row, and copy the text. A name that comes again keeps its first section and,
 * within a row, its last cell. An hparam never shares a column with a value of the same name. */
TFEV_MUST_USE enum tfev_status tfev_grid_add(struct tfev_grid *grid, size_t section, struct tfev_str name,
                                             struct tfev_cell cell, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_grid_add_hparams(struct tfev_grid *grid, const struct tfev_map *hparams,
                                                     struct tfev_error *err);

/* Hides the hparams that all rows agree on, unless only one of several rows has hparams of its own. */
TFEV_MUST_USE enum tfev_status tfev_grid_hide_common_hparams(struct tfev_grid *grid, struct tfev_error *err);

bool tfev_cells_equal(const struct tfev_cell *a, const struct tfev_cell *b);

/* Numbers come before text, each upwards unless `reverse`. Empty cells and NaN come last either way. */
int tfev_compare_keys(const struct tfev_cell *a, const struct tfev_cell *b, bool reverse);

/* Sorts the rows by their keys. */
void tfev_grid_sort(struct tfev_grid *grid, bool reverse);

/* Fills grid->shown, unless that has been done. */
TFEV_MUST_USE enum tfev_status tfev_grid_list_shown(struct tfev_grid *grid, struct tfev_error *err);

/* Gives a function the names of the shown columns, "run" first, and then the cells of each row. An hparam
 * with the name of another column is called hparam(NAME). */
typedef enum tfev_status tfev_grid_fn(void *context, const struct tfev_cell *cells, size_t count,
                                      struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_grid_walk(struct tfev_grid *grid, tfev_grid_fn *header, tfev_grid_fn *row,
                                              void *context, struct tfev_error *err);

void tfev_grid_free(struct tfev_grid *grid);

#endif
