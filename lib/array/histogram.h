/* Counting values into buckets. */
#ifndef TFEV_ARRAY_HISTOGRAM_H
#define TFEV_ARRAY_HISTOGRAM_H

#include "array/moments.h"
#include "base/vec.h"

/* A histogram as a legacy summary stores it. Bucket i reaches from the limit before it up to limits[i]. */
struct tfev_histogram {
	double min, max, total, sum, sum_squares;
	size_t size;
	double *limits, *counts;
};

/* Which buckets to use. Zeroed, it means TensorFlow 1's, which grow by a tenth from 1e-12 in both signs. */
struct tfev_bucket_rule {
	size_t equal;           /* The number of equal buckets from the smallest value to the largest, or 0. */
	TFEV_VEC(double) edges; /* Rising edges, or none. Values outside them get a bucket at either end. */
};

/* "tensorflow", a count, or a comma-separated list of edges. Free rule->edges.items afterwards. */
TFEV_MUST_USE enum tfev_status tfev_bucket_rule_parse(const char *text, struct tfev_bucket_rule *rule,
                                                      struct tfev_error *err);

/* A zeroed counter is ready to be started, and can be started again. */
struct tfev_counter {
	const struct tfev_bucket_rule *rule;
	TFEV_VEC(double) edges;
	TFEV_VEC(uint64_t) counts;
	TFEV_VEC(double) result; /* The limits and the counts that tfev_counter_finish lends out. */
};

/* Equal buckets need `range`, the moments of an earlier pass over the values; the other rules ignore it. */
TFEV_MUST_USE enum tfev_status tfev_counter_start(struct tfev_counter *counter,
                                                  const struct tfev_bucket_rule *rule,
                                                  const struct tfev_moments *range, struct tfev_error *err);

/* NaN and infinity are left out. */
void tfev_counter_add(struct tfev_counter *counter, const double *values, size_t count);

/* Adds values[i] as often as times[i] says, and the counts of a counter that was started in the same way. */
void tfev_counter_add_counted(struct tfev_counter *counter, const double *values, const uint64_t *times,
                              size_t count);
void tfev_counter_join(struct tfev_counter *counter, const struct tfev_counter *part);

/* `moments` are of the counted values, of which one must be finite. The result borrows from the counter. */
TFEV_MUST_USE enum tfev_status tfev_counter_finish(struct tfev_counter *counter,
                                                   const struct tfev_moments *moments,
                                                   struct tfev_histogram *histogram, struct tfev_error *err);

void tfev_counter_free(struct tfev_counter *counter);

#endif
