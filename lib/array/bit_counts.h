/* Counts how often each bit pattern occurs among elements of 8 or 16 bits. That is one increment for each
 * element, and gives every statistic and any histogram, which then take a time that depends only on the
 * number of patterns. */
#ifndef TFEV_ARRAY_BIT_COUNTS_H
#define TFEV_ARRAY_BIT_COUNTS_H

#include "array/array.h"

#define TFEV_BIT_PATTERNS 65536

/* Zeroed, it is ready to be started, and can be started again. Free `counts`. */
struct tfev_bit_counts {
	enum tfev_dtype dtype;
	uint64_t *counts;
};

/* Whether it pays to count the patterns of so many elements. */
static inline bool tfev_bit_counts_suit(enum tfev_dtype dtype, uint64_t count)
{
	return tfev_dtype_size(dtype) <= 2 && count >= TFEV_BIT_PATTERNS;
}

TFEV_MUST_USE enum tfev_status tfev_bit_counts_start(struct tfev_bit_counts *patterns, enum tfev_dtype dtype,
                                                     struct tfev_error *err);
void tfev_bit_counts_add(struct tfev_bit_counts *patterns, const char *elements, size_t count);

/* Gives the values that occurred, in blocks, each with how often. A value may come more than once. */
typedef void tfev_counted_fn(void *context, const double *values, const uint64_t *times, size_t count);
void tfev_bit_counts_each(const struct tfev_bit_counts *patterns, tfev_counted_fn *each, void *context);

#endif
