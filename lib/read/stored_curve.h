/* A series kept in a temporary file, in blocks, to be read back. A point usually takes 8 bytes there, since
 * steps are usually evenly spaced and values of one type. */
#ifndef TFEV_READ_STORED_CURVE_H
#define TFEV_READ_STORED_CURVE_H

#include "base/scratch.h"
#include "read/curve.h"

#define TFEV_BLOCK_POINTS 256

struct tfev_block_place {
	uint64_t offset;
	size_t size;
	int64_t last_step;
};

/* Zeroed, it is empty. Many curves can share a scratch file. */
struct tfev_stored_curve {
	bool keeps_times; /* Set it before the first point, or the wall times read back as NaN. */
	uint64_t count;
	TFEV_VEC(struct tfev_block_place) blocks;
	struct tfev_curve newest; /* The block that is being filled. */
};

TFEV_MUST_USE enum tfev_status tfev_stored_curve_append(struct tfev_stored_curve *curve,
                                                        struct tfev_scratch *scratch,
                                                        const struct tfev_batch *points,
                                                        struct tfev_error *err);

/* After the last points. */
TFEV_MUST_USE enum tfev_status tfev_stored_curve_finish(struct tfev_stored_curve *curve,
                                                        struct tfev_scratch *scratch, struct tfev_error *err);

void tfev_stored_curve_free(struct tfev_stored_curve *curve); /* Leaves it empty, but for keeps_times. */

/* Reads a finished curve. Several readers may do so at once, on any threads. Set the first two members; the
 * rest start zeroed. */
struct tfev_curve_reader {
	const struct tfev_stored_curve *curve;
	const struct tfev_scratch *scratch;

	struct tfev_batch block; /* The points in memory. */
	uint64_t block_start;    /* The index of the first of them in the curve. */
	struct tfev_buf bytes, columns;
};

/* Brings the block with the point at `index` into memory. */
TFEV_MUST_USE enum tfev_status tfev_curve_reader_load(struct tfev_curve_reader *reader, uint64_t index,
                                                      struct tfev_error *err);

TFEV_MUST_USE static inline enum tfev_status tfev_curve_reader_at(struct tfev_curve_reader *reader,
                                                                  uint64_t index, struct tfev_sample *sample,
                                                                  struct tfev_error *err)
{
	if (index - reader->block_start >= reader->block.count)
		TFEV_TRY(tfev_curve_reader_load(reader, index, err));
	*sample = tfev_batch_at(&reader->block, (size_t)(index - reader->block_start));
	return TFEV_OK;
}

/* For a curve whose steps rise: the index of the first point at or after a step, or the count. */
TFEV_MUST_USE enum tfev_status tfev_curve_reader_search(struct tfev_curve_reader *reader, int64_t step,
                                                        uint64_t *index, struct tfev_error *err);

void tfev_curve_reader_free(struct tfev_curve_reader *reader);

#endif
