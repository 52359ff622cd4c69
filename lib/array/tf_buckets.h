/* TensorFlow 1's buckets, whose limits grow by a tenth from 1e-12 in both signs. Values are first counted
 * into slots, which are the same ranges in the order of their bits. Private to lib/array. */
#ifndef TFEV_ARRAY_TF_BUCKETS_H
#define TFEV_ARRAY_TF_BUCKETS_H

#include <stddef.h>
#include <stdint.h>

#define TFEV_TF_BUCKETS 1551
#define TFEV_TF_SLOTS 1553

void tfev_tf_slots_add(uint64_t slots[TFEV_TF_SLOTS], const double *values, size_t count);
void tfev_tf_slots_add_counted(uint64_t slots[TFEV_TF_SLOTS], const double *values, const uint64_t *times,
                               size_t count);

/* Sets each bucket's count, leaving out NaN and infinity, and returns the buckets' upper limits. A value lies
 * in the first bucket whose limit is above it, and DBL_MAX in the last. */
const double *tfev_tf_buckets_of(const uint64_t slots[TFEV_TF_SLOTS], uint64_t counts[TFEV_TF_BUCKETS]);

#endif
