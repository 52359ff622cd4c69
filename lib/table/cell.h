/* Reads one cell of a planned table, in the spelling of its column. Each function gives TFEV_END for a
 * missing value, and a failure without its place. Private to lib/table. */
#ifndef TFEV_TABLE_CELL_H
#define TFEV_TABLE_CELL_H

#include "table/table.h"

TFEV_MUST_USE enum tfev_status tfev_cell_numeral(const struct tfev_entry *cell, double *value,
                                                 struct tfev_error *err);

/* The same, but quick for a plain number. */
TFEV_MUST_USE static TFEV_INLINE enum tfev_status tfev_cell_number(const struct tfev_entry *cell,
                                                                   double *value, struct tfev_error *err)
{
	*value = cell->number;
	return cell->is_number && cell->column->decimal != TFEV_DECIMAL_COMMA
	           ? TFEV_OK
	           : tfev_cell_numeral(cell, value, err);
}

TFEV_MUST_USE enum tfev_status tfev_cell_step(const struct tfev_entry *cell, int64_t *step,
                                              struct tfev_error *err);

/* In Unix seconds. `clock` is a cell with the time of day, or NULL. */
TFEV_MUST_USE enum tfev_status tfev_cell_time(const struct tfev_table *table, const struct tfev_entry *cell,
                                              const struct tfev_entry *clock, double *time,
                                              struct tfev_error *err);

/* Whether the cell is only the start of a number or a date, as "1e-" is. */
bool tfev_cell_is_cut_short(const struct tfev_table *table, const struct tfev_entry *cell);

#endif
