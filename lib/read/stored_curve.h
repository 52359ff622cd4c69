/* The steps and values of a series, kept in a temporary file to be read back in order. */
#ifndef TFEV_READ_STORED_CURVE_H
#define TFEV_READ_STORED_CURVE_H

#include "array/batch.h"
#include "base/scratch.h"
#include "base/vec.h"

/* Zeroed, it is empty. Many curves can share a scratch file. */
struct tfev_stored_curve {
	uint64_t count;
	TFEV_VEC(uint64_t) block_offsets;
	struct tfev_buf newest; /* The block that is being filled. */
};

TFEV_MUST_USE enum tfev_status tfev_stored_curve_append(struct tfev_stored_curve *curve,
                                                        struct tfev_scratch *scratch,
                                                        const struct tfev_batch *points,
                                                        struct tfev_error *err);

/* After the last points. */
TFEV_MUST_USE enum tfev_status tfev_stored_curve_finish(struct tfev_stored_curve *curve,
                                                        struct tfev_scratch *scratch, struct tfev_error *err);

void tfev_stored_curve_free(struct tfev_stored_curve *curve); /* Leaves it empty. */

/* The part of a curve that a reader has in memory. Start it zeroed, and free `bytes`. */
struct tfev_stored_block {
	struct tfev_buf bytes;
	uint64_t number; /* From 1; 0 if none has been read. */
};

/* Reads a point of a finished curve, without its wall time. */
TFEV_MUST_USE enum tfev_status tfev_stored_curve_at(const struct tfev_stored_curve *curve,
                                                    const struct tfev_scratch *scratch, uint64_t index,
                                                    struct tfev_stored_block *block,
                                                    struct tfev_sample *sample, struct tfev_error *err);

#endif
