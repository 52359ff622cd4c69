/* Finds the series that an item belongs to, in the run that is being scanned. Private to lib/read. */
#ifndef TFEV_READ_RUN_SERIES_H
#define TFEV_READ_RUN_SERIES_H

#include "read/run_scan.h"

/* The item must be from run_scan->file, whose folder is part of the tag in a folded run. A series that is new
 * is shown to the visitor, and joins the selection if the query selects it. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_find_series(struct tfev_run_scan *run_scan,
                                                         const struct tfev_item *item,
                                                         struct tfev_series **found, struct tfev_error *err);

#endif
