/* Reads some rows of an array that is stored in another order, such as a transposed one. Streaming would have
 * to hold all of it to go through it by rows. Private to lib/tensor. */
#ifndef TFEV_TENSOR_BAND_H
#define TFEV_TENSOR_BAND_H

#include "tensor/elements.h"

/* Zeroed, it can be freed. It must not move once it is read. */
struct tfev_band {
	struct tfev_subarray subarray; /* The rows, in memory. */
	struct tfev_member member;
	struct tfev_view view;
	struct tfev_buf bytes;
};

/* Reads `count` indices of one axis, from `first` on. The subarray is a whole member that is not deflated,
 * with no gaps and no negative stride. No checksum is checked. */
TFEV_MUST_USE enum tfev_status tfev_band_read(struct tfev_band *band, const struct tfev_subarray *whole,
                                              size_t axis, uint64_t first, uint64_t count,
                                              struct tfev_error *err);

void tfev_band_free(struct tfev_band *band);

#endif
