/* The statistics that summarize can take of a tensor. */
#ifndef TFEV_TENSOR_MEASURE_H
#define TFEV_TENSOR_MEASURE_H

#include "array/histogram.h"
#include "array/paint.h"
#include "array/statistic.h"
#include "tensor/elements.h"

/* The mean and variance of each position over rows of one size, by Welford's method. Start it zeroed. */
struct tfev_spread {
	size_t size, at;
	uint64_t rows;
	double *means, *deviations;
};

TFEV_MUST_USE enum tfev_status tfev_spread_start(struct tfev_spread *spread, uint64_t size,
                                                 struct tfev_error *err);
void tfev_spread_add(void *spread_state, const double *values, size_t count); /* A tfev_block_fn. */
double tfev_spread_mean_variance(const struct tfev_spread *spread);
void tfev_spread_free(struct tfev_spread *spread);

/* A zeroed result is ready for use, and can be measured into again and again. */
struct tfev_measures {
	struct tfev_moments stats;
	struct tfev_histogram histogram; /* Set only if stats.count is not 0. */
	double batch_variance;
	struct tfev_canvas montage;
	struct tfev_buf png;
	struct tfev_delta delta; /* Only tensor/measure_all.h sets this. */

	struct tfev_bit_counts patterns;
	struct tfev_counter counter;
	struct tfev_spread spread;
	unsigned statistics;
};

/* The subarray is not empty, and suits the statistics. stats.first_nonfinite is right only `in_order`.
 * Touches nothing but the result, so threads can measure different subarrays. */
TFEV_MUST_USE enum tfev_status tfev_measure(const struct tfev_subarray *subarray, unsigned statistics,
                                            const struct tfev_bucket_rule *buckets, bool in_order,
                                            struct tfev_measures *result, struct tfev_error *err);

/* For a piece of an array: sets only the moments and, unless `buckets` is NULL, the counter. Equal buckets
 * need `range`, the moments of the whole array. */
TFEV_MUST_USE enum tfev_status tfev_measure_part(const struct tfev_subarray *subarray,
                                                 const struct tfev_bucket_rule *buckets,
                                                 const struct tfev_moments *range,
                                                 struct tfev_measures *result, struct tfev_error *err);

/* The position in row-major order of the first NaN or infinity, or else the number of elements. */
TFEV_MUST_USE enum tfev_status tfev_find_first_nonfinite(const struct tfev_subarray *subarray,
                                                         uint64_t *position, struct tfev_error *err);

/* A statistic that was measured and is a number, unlike a histogram or a montage. */
double tfev_measured(const struct tfev_measures *measures, enum tfev_statistic statistic);

void tfev_measures_free(struct tfev_measures *result);

#endif
