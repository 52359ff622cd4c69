#include "view/grid.h"

#include "view/details.h"

enum tfev_status tfev_grid_add_row(struct tfev_grid *grid, struct tfev_str run, struct tfev_error *err)
{
	struct tfev_grid_row row = {.run = run, .first = grid->cells.count, .position = grid->rows.count};

	return TFEV_APPEND(grid->rows, row, err);
}

static struct tfev_str key_of(struct tfev_grid *grid, bool is_hparam, struct tfev_str name)
{
	grid->key.size = 0;
	tfev_buf_byte(&grid->key, is_hparam ? 'h' : 'v');
	tfev_buf_add(&grid->key, name);
	return tfev_buf_str(&grid->key);
}

enum tfev_status tfev_grid_add(struct tfev_grid *grid, size_t section, struct tfev_str name,
                               struct tfev_cell cell, struct tfev_error *err)
{
	struct tfev_grid_column *column =
		tfev_map_put(&grid->columns, key_of(grid, section == TFEV_GRID_HPARAMS, name), sizeof *column);

	if (!column || grid->key.failed)
		return tfev_no_memory(err);
	if (cell.text.size)
		TFEV_TRY(tfev_arena_keep(&grid->columns.arena, &cell.text, err));
	column->has_value |= cell.type != TFEV_CELL_EMPTY;

	if (!column->name.data) {
		column->index = grid->columns.count - 1;
		column->section = section;
		column->name = tfev_str_skip(TFEV_LAST(grid->columns).key, 1);
		column->is_shown = true;
	} else if (column->latest_cell >= TFEV_LAST(grid->rows).first) {
		grid->cells.items[column->latest_cell].cell = cell;
		return TFEV_OK;
	}

	struct tfev_grid_cell placed = {column->index, cell};

	column->latest_cell = grid->cells.count;
	TFEV_TRY(TFEV_APPEND(grid->cells, placed, err));
	TFEV_LAST(grid->rows).count++;
	return TFEV_OK;
}

const struct tfev_grid_column *tfev_grid_find_values(const struct tfev_grid *grid, struct tfev_str name)
{
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct tfev_grid_column *column = tfev_grid_column_at(grid, i);

		if (column->section != TFEV_GRID_HPARAMS && tfev_str_equal(column->name, name))
			return column;
	}
	return NULL;
}

enum tfev_status tfev_grid_add_hparams(struct tfev_grid *grid, const struct tfev_map *hparams,
                                       struct tfev_error *err)
{
	for (size_t i = 0; i < hparams->count; i++)
		TFEV_TRY(tfev_grid_add(grid, TFEV_GRID_HPARAMS, hparams->items[i].key,
		                       tfev_hparam_cell(hparams->items[i].value), err));
	return TFEV_OK;
}

bool tfev_cells_equal(const struct tfev_cell *a, const struct tfev_cell *b)
{
	return a->type == b->type && tfev_str_equal(a->text, b->text) && a->number.natural == b->number.natural;
}

enum tfev_status tfev_grid_hide_common_hparams(struct tfev_grid *grid, struct tfev_error *err)
{
	struct agreement {
		const struct tfev_cell *first;
		size_t count;
	} *agreements = tfev_calloc(grid->columns.count, sizeof *agreements);
	size_t rows_with_hparams = 0;
	size_t rows_with_own = 0;

	if (!agreements)
		return tfev_no_memory(err);
	for (size_t i = 0; i < grid->rows.count; i++) {
		const struct tfev_grid_row *row = &grid->rows.items[i];
		bool has_hparams = false;

		for (size_t j = row->first; j < row->first + row->count; j++) {
			const struct tfev_grid_cell *cell = &grid->cells.items[j];
			struct agreement *agreement = &agreements[cell->column];

			agreement->first = agreement->first ? agreement->first : &cell->cell;
			agreement->count += tfev_cells_equal(agreement->first, &cell->cell);
			has_hparams |= tfev_grid_column_at(grid, cell->column)->section == TFEV_GRID_HPARAMS;
		}
		rows_with_hparams += has_hparams;
		rows_with_own += has_hparams && !row->inherits_hparams;
	}
	for (size_t i = 0; i < grid->columns.count; i++) {
		struct tfev_grid_column *column = grid->columns.items[i].value;

		column->is_shown = column->section != TFEV_GRID_HPARAMS || agreements[i].count < rows_with_hparams ||
		                   (rows_with_own == 1 && grid->rows.count > 1);
	}
	free(agreements);
	return TFEV_OK;
}

/* Numbers sort first, then text, then NaN and empty cells. */
static int class_of(const struct tfev_cell *key)
{
	if (key->type == TFEV_CELL_TEXT || key->type == TFEV_CELL_JSON)
		return 1;
	return isnan(tfev_number_real(key->number)) ? 2 : 0;
}

int tfev_compare_keys(const struct tfev_cell *a, const struct tfev_cell *b, bool reverse)
{
	if (class_of(a) != class_of(b) || class_of(a) == 2)
		return class_of(a) - class_of(b);

	int order = class_of(a) ? tfev_str_compare(a->text, b->text) : tfev_number_compare(a->number, b->number);

	return reverse ? -order : order;
}

static int compare_rows(const void *left, const void *right)
{
	const struct tfev_grid_row *a = left;
	const struct tfev_grid_row *b = right;
	int order = tfev_compare_keys(&a->key, &b->key, a->reverse);

	return order ? order : TFEV_ORDER(a->position, b->position);
}

void tfev_grid_sort(struct tfev_grid *grid, bool reverse)
{
	for (size_t i = 0; i < grid->rows.count; i++)
		grid->rows.items[i].reverse = reverse;
	TFEV_SORT(grid->rows, compare_rows);
}

static int compare_columns(const void *left, const void *right)
{
	const struct tfev_grid_column *a = left;
	const struct tfev_grid_column *b = right;

	return a->section != b->section ? TFEV_ORDER(a->section, b->section) : tfev_str_compare(a->name, b->name);
}

enum tfev_status tfev_grid_list_shown(struct tfev_grid *grid, struct tfev_error *err)
{
	if (grid->shown.count)
		return TFEV_OK;
	for (size_t i = 0; i < grid->columns.count; i++)
		if (tfev_grid_column_at(grid, i)->is_shown)
			TFEV_TRY(TFEV_APPEND(grid->shown, *tfev_grid_column_at(grid, i), err));
	TFEV_SORT(grid->shown, compare_columns);
	return TFEV_OK;
}

static enum tfev_status name_column(struct tfev_grid *grid, const struct tfev_grid_column *column,
                                    struct tfev_cell *cell, struct tfev_error *err)
{
	bool is_hparam = column->section == TFEV_GRID_HPARAMS;

	*cell = tfev_text_cell(column->name);
	if (!tfev_str_is(column->name, "run") &&
	    !(is_hparam && tfev_map_find(&grid->columns, key_of(grid, false, column->name))))
		return tfev_buf_status(&grid->key, err);
	grid->key.size = 0;
	tfev_buf_printf(&grid->key, "%s(%s)", is_hparam ? "hparam" : "last", column->name.data);
	cell->text = tfev_buf_str(&grid->key);
	TFEV_TRY(tfev_buf_status(&grid->key, err));
	return tfev_arena_keep(&grid->columns.arena, &cell->text, err);
}

enum tfev_status tfev_grid_walk(struct tfev_grid *grid, tfev_grid_fn *header, tfev_grid_fn *row,
                                void *context, struct tfev_error *err)
{
	TFEV_TRY(tfev_grid_list_shown(grid, err));

	const struct tfev_grid_column *shown = grid->shown.items;
	size_t count = grid->shown.count;
	struct tfev_cell *cells = tfev_arena_alloc(&grid->columns.arena, count + 1, sizeof *cells);
	/* Each column's place in `cells`. Hidden columns have 0, where the run's name overwrites them. */
	size_t *places = tfev_arena_alloc(&grid->columns.arena, grid->columns.count + 1, sizeof *places);

	if (!cells || !places)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		places[shown[i].index] = i + 1;
		TFEV_TRY(name_column(grid, &shown[i], &cells[i + 1], err));
	}
	cells[0] = tfev_text_cell(TFEV_STR("run"));
	TFEV_TRY(header(context, cells, count + 1, err));

	for (size_t index = 0; index < grid->rows.count; index++) {
		const struct tfev_grid_row *at = &grid->rows.items[index];

		memset(cells, 0, (count + 1) * sizeof *cells);
		for (size_t i = at->first; i < at->first + at->count; i++)
			cells[places[grid->cells.items[i].column]] = grid->cells.items[i].cell;
		cells[0] = tfev_text_cell(at->run);
		TFEV_TRY(row(context, cells, count + 1, err));
	}
	return TFEV_OK;
}

void tfev_grid_free(struct tfev_grid *grid)
{
	free(grid->rows.items);
	free(grid->cells.items);
	free(grid->shown.items);
	tfev_map_free(&grid->columns);
	tfev_buf_free(&grid->key);
}
