#include "view/group_summary.h"

/* The rows' keys go through as one more column. */
#define KEY_COLUMN SIZE_MAX

/* In an order that depends on nothing but the values, and so do the sums. */
static int compare_cells(const void *left, const void *right)
{
	const struct tfev_grid_cell *a = left;
	const struct tfev_grid_cell *b = right;

	return a->column != b->column ? TFEV_ORDER(a->column, b->column)
	                              : tfev_compare_keys(&a->cell, &b->cell, false);
}

static enum tfev_status collect_row(struct tfev_group_summary *summary, const struct tfev_grid *grid,
                                    const struct tfev_grid_row *row, struct tfev_error *err)
{
	bool has_value = false;

	for (size_t i = row->first; i < row->first + row->count; i++) {
		const struct tfev_grid_cell *cell = &grid->cells.items[i];

		if (cell->cell.type == TFEV_CELL_EMPTY)
			continue;
		has_value |= tfev_grid_column_at(grid, cell->column)->section != TFEV_GRID_HPARAMS;
		TFEV_TRY(TFEV_APPEND(summary->cells, *cell, err));
	}
	summary->count += has_value;

	struct tfev_grid_cell key = {KEY_COLUMN, row->key};

	return key.cell.type == TFEV_CELL_EMPTY ? TFEV_OK : TFEV_APPEND(summary->cells, key, err);
}

/* A float32 counts as the number that it shows, as in every statistic of a series. True is 1. */
static double value_of(const struct tfev_cell *cell)
{
	return cell->type == TFEV_CELL_JSON ? tfev_cell_is_true(*cell) : tfev_number_shown(cell->number);
}

static struct tfev_column_summary summarize(const struct tfev_grid_cell *cells, size_t count,
                                            size_t row_count, double *values)
{
	struct tfev_column_summary summary = {.count = count};
	struct tfev_reductions all = {0};
	bool agree = count == row_count;

	for (size_t i = 0; i < count; i++) {
		values[i] = value_of(&cells[i].cell);
		summary.has_text |= cells[i].cell.type == TFEV_CELL_TEXT;
		agree &= tfev_cells_equal(&cells[0].cell, &cells[i].cell);
	}
	if (agree)
		summary.common = cells[0].cell;
	for (int i = 0; i < TFEV_REDUCTION_COUNT; i++)
		tfev_reductions_add(&all, (enum tfev_reduction)i);
	tfev_reduce_values(&all, values, count, summary.statistics);
	return summary;
}

enum tfev_status tfev_group_summary_fill(struct tfev_group_summary *summary, const struct tfev_grid *grid,
                                         const struct tfev_grid_row *rows, size_t row_count,
                                         struct tfev_error *err)
{
	TFEV_TRY(TFEV_RESERVE(summary->columns, grid->columns.count, err));
	TFEV_TRY(TFEV_RESERVE(summary->values, row_count, err));
	for (size_t i = 0; i < grid->columns.count; i++)
		summary->columns.items[i] = (struct tfev_column_summary){0};
	summary->key = (struct tfev_column_summary){0};
	summary->count = summary->cells.count = 0;

	for (size_t i = 0; i < row_count; i++)
		TFEV_TRY(collect_row(summary, grid, &rows[i], err));
	TFEV_SORT(summary->cells, compare_cells);

	const struct tfev_grid_cell *cells = summary->cells.items;

	for (size_t first = 0, end = 1; first < summary->cells.count; first = end++) {
		size_t column = cells[first].column;

		while (end < summary->cells.count && cells[end].column == column)
			end++;
		*(column == KEY_COLUMN ? &summary->key : &summary->columns.items[column]) =
			summarize(&cells[first], end - first, row_count, summary->values.items);
	}
	return TFEV_OK;
}

struct tfev_cell tfev_summary_cell(const struct tfev_column_summary *summary, enum tfev_reduction statistic)
{
	if (statistic == TFEV_REDUCE_N)
		return tfev_count_cell(summary->count);
	if (summary->count == 0 || summary->has_text)
		return summary->common;
	return tfev_number_cell(tfev_double(summary->statistics[statistic]));
}

void tfev_group_summary_free(struct tfev_group_summary *summary)
{
	free(summary->columns.items);
	free(summary->cells.items);
	free(summary->values.items);
}
