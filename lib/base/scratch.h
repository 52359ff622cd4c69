/* A temporary file for what would take too much memory: add to its end, and read any part back. */
#ifndef TFEV_BASE_SCRATCH_H
#define TFEV_BASE_SCRATCH_H

#include "base/buf.h"

/* Zeroed, it is empty. No file is made until the first megabyte is full. */
struct tfev_scratch {
	uint64_t size;          /* Of all that was added. */
	struct tfev_buf newest; /* The bytes at the end, which are not in the file yet. */
	bool is_open;
	int fd;
};

/* After a failure add nothing more; the `size` bytes that are held can still be read. */
TFEV_MUST_USE enum tfev_status tfev_scratch_add(struct tfev_scratch *scratch, struct tfev_str bytes,
                                                struct tfev_error *err);

/* Appends to a buffer the `size` bytes that were added at `offset`. */
TFEV_MUST_USE enum tfev_status tfev_scratch_read(const struct tfev_scratch *scratch, uint64_t offset,
                                                 size_t size, struct tfev_buf *into, struct tfev_error *err);

void tfev_scratch_free(struct tfev_scratch *scratch);

#endif
