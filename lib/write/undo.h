/* Takes back what a failed write has put into a run, so that the write can be tried again. */
#ifndef TFEV_WRITE_UNDO_H
#define TFEV_WRITE_UNDO_H

#include <stdint.h>

#include "base/error.h"

/* A zeroed undo has nothing to take back. */
struct tfev_undo {
	char *path;        /* The event file that is being added to. */
	uint64_t old_size; /* The file's size before; 0 if the file is new. */
	uint64_t new_size; /* The file's size after a write that succeeded; 0 until then. */
};

/* Call it before the file is touched. */
TFEV_MUST_USE enum tfev_status tfev_undo_begin(struct tfev_undo *undo, const char *path, uint64_t old_size,
                                               struct tfev_error *err);

/* Removes a new file, or cuts an old one back. Hold the run's lock. Fails if someone else has added to the
 * file since.
 *
 * A running TensorBoard may have read some of what is cut off, and would misread other bytes in their place.
 * So a file that was cut is made read-only, and the next writer starts a new one. */
TFEV_MUST_USE enum tfev_status tfev_undo_apply(const struct tfev_undo *undo, struct tfev_error *err);

/* Leaves the file as it is, and the undo zeroed. */
void tfev_undo_forget(struct tfev_undo *undo);

#endif
