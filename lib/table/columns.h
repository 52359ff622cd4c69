/* Ties cells to their columns. Private to lib/table. */
#ifndef TFEV_TABLE_COLUMNS_H
#define TFEV_TABLE_COLUMNS_H

#include "table/table.h"

/* Names the positions after --columns or the header, or else by number. Call before each pass over the rows.
 */
TFEV_MUST_USE enum tfev_status tfev_columns_start(struct tfev_table *table, struct tfev_error *err);

/* Sets each entry's column, or the row's problem. Gives TFEV_END for a row that is no data, such as a header.
 */
TFEV_MUST_USE enum tfev_status tfev_columns_bind(struct tfev_table *table, struct tfev_rows *rows,
                                                 struct tfev_row *row, struct tfev_error *err);

/* Finds the column that has this key, or adds it. */
TFEV_MUST_USE enum tfev_status tfev_columns_find(struct tfev_table *table, struct tfev_str key,
                                                 struct tfev_column **found, struct tfev_error *err);

#endif
