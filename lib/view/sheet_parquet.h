/* A sheet as a Parquet file. If every column has its type, the rows stream. Otherwise they wait in a
 * temporary file until all have been seen, since a file names its types once and the last row may be the
 * first with text. Private to view/sheet.c, except for tfev_sheet_parquet_writer. */
#ifndef TFEV_VIEW_SHEET_PARQUET_H
#define TFEV_VIEW_SHEET_PARQUET_H

#include "view/sheet.h"

/* Call this once all columns are there, and before the first of the others. */
TFEV_MUST_USE enum tfev_status tfev_sheet_parquet_start(struct tfev_sheet *sheet, struct tfev_error *err);

void tfev_sheet_parquet_add(struct tfev_sheet *sheet, struct tfev_cell cell);
TFEV_MUST_USE enum tfev_status tfev_sheet_parquet_end_row(struct tfev_sheet *sheet, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_sheet_parquet_complete(struct tfev_sheet *sheet, struct tfev_error *err);
void tfev_sheet_parquet_free(struct tfev_sheet *sheet);

/* For a caller that fills the columns itself, for speed. They must all have their types. */
TFEV_MUST_USE enum tfev_status
tfev_sheet_parquet_writer(struct tfev_sheet *sheet, struct tfev_parquet **writer, struct tfev_error *err);

/* Adds a cell to a column of that writer, as the sheet would. */
void tfev_sheet_parquet_put(struct tfev_sheet *sheet, size_t index, struct tfev_cell cell);

#endif
