/* The aligned table format of a sheet. Private to lib/view. */
#ifndef TFEV_VIEW_TABLE_H
#define TFEV_VIEW_TABLE_H

#include "view/sheet.h"

/* Rows are held back until there are this many bytes of them. Later rows can only widen a column. */
#define TFEV_TABLE_HELD (4 * TFEV_MIB)

/* Lays out the held rows, fitted to the window if there is one, and sends them to the sink. */
TFEV_MUST_USE enum tfev_status tfev_table_release(struct tfev_sheet *sheet, struct tfev_error *err);

#endif
