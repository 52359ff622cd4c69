/* Cells that hold a number and something more: "10/438", "Epoch 3", "[0.5]" and "0.5 +/- 0.1". Private to
 * lib/table. */
#ifndef TFEV_TABLE_NUMBER_WITHIN_H
#define TFEV_TABLE_NUMBER_WITHIN_H

#include "table/table.h"

/* For a cell that has its column, and is no plain number. If it is such a cell, it becomes its number. */
TFEV_MUST_USE enum tfev_status tfev_find_number_within(struct tfev_table *table, struct tfev_entry *entry,
                                                       struct tfev_error *err);

#endif
