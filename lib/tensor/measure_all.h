/* Measures many arrays on all threads, and a large one in pieces. */
#ifndef TFEV_TENSOR_MEASURE_ALL_H
#define TFEV_TENSOR_MEASURE_ALL_H

#include "tensor/measure.h"

/* The subarray is not empty, and suits the statistics. */
struct tfev_measure_request {
	const struct tfev_subarray *subarray; /* NULL if there is nothing to measure. */
	const struct tfev_subarray *other;    /* Of the same shape, if there are TFEV_DELTA_STATISTICS. */
	unsigned statistics;
};

struct tfev_measure_plan {
	void *context; /* The first argument of both functions. */
	size_t count;
	struct tfev_measure_request (*request)(void *context, size_t index);

	/* Called for each request, in order and one at a time. */
	enum tfev_status (*receive)(void *context, size_t index, const struct tfev_measures *measures,
	                            struct tfev_error *err);

	const struct tfev_bucket_rule *buckets; /* For histograms. */
	bool finds_nonfinite;                   /* stats.first_nonfinite is wanted, counted in row-major order. */
};

TFEV_MUST_USE enum tfev_status tfev_measure_all(const struct tfev_measure_plan *plan, struct tfev_env *env,
                                                struct tfev_error *err);

#endif
