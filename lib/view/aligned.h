/* Writes a sheet in aligned columns, for --format table. Private to lib/view. */
#ifndef TFEV_VIEW_ALIGNED_H
#define TFEV_VIEW_ALIGNED_H

#include "view/sheet.h"

/* Rows are held back until there are this many bytes of them. Later rows can only widen a column. */
#define TFEV_ALIGNED_HELD (4 * TFEV_MIB)

/* Lays out the held rows, fitted to the window if there is one, and sends them to the sink. Each held
 * cell must end in a newline. */
TFEV_MUST_USE enum tfev_status tfev_aligned_flush(struct tfev_sheet *sheet, struct tfev_error *err);

#endif
