/* The scan of a sweep. Where read/scan.c shares out the pieces of a file but visits all points on one thread
 * at a time, this gives each thread a whole run. Private to lib/read. */
#ifndef TFEV_READ_ABREAST_H
#define TFEV_READ_ABREAST_H

#include "read/scan.h"

/* Whether the visitor allows it, and the runs are many and even enough for it to be quicker. */
bool tfev_suits_abreast(const struct tfev_scan *scan, const struct tfev_log *log);

/* Has the same effects as tfev_scan_runs, in the same order. */
TFEV_MUST_USE enum tfev_status tfev_scan_abreast(struct tfev_scan *scan, const struct tfev_log *log,
                                                 struct tfev_error *err);

#endif
