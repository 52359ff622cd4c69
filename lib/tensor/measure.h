/* The statistics that summarize can take of a tensor. */
#ifndef TFEV_TENSOR_MEASURE_H
#define TFEV_TENSOR_MEASURE_H

#include "array/histogram.h"
#include "array/paint.h"
#include "tensor/elements.h"

enum tfev_statistic {
	TFEV_STAT_SCALAR,
	TFEV_STAT_HISTOGRAM,
	TFEV_STAT_MEAN,
	TFEV_STAT_RMS,
	TFEV_STAT_SPARSITY,
	TFEV_STAT_MIN,
	TFEV_STAT_MAX,
	TFEV_STAT_STD,
	TFEV_STAT_VAR,
	TFEV_STAT_NORM,
	TFEV_STAT_NONFINITE,
	TFEV_STAT_POS_MEAN,
	TFEV_STAT_NEG_MEAN,
	TFEV_STAT_BATCH_VAR,
	TFEV_STAT_MONTAGE,
	TFEV_STATISTIC_COUNT,
};

/* Sets of statistics are bit masks. */
#define TFEV_STAT(name) (1U << TFEV_STAT_##name)

extern const char *const tfev_statistic_names[TFEV_STATISTIC_COUNT + 1];

/* Adds a comma-separated list of names to *statistics. */
TFEV_MUST_USE enum tfev_status tfev_statistics_parse(struct tfev_str list, unsigned *statistics,
                                                     struct tfev_error *err);

/* What NumPy gives for the values, NaN and infinity included. For those up to TFEV_STAT_NEG_MEAN. */
double tfev_statistic_of(const struct tfev_stats *stats, enum tfev_statistic statistic);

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
	struct tfev_stats stats;
	struct tfev_histogram histogram; /* Only if stats.count is not 0. */
	double batch_variance;
	struct tfev_canvas montage;
	struct tfev_buf png;

	struct tfev_counter counter;
	struct tfev_spread spread;
	unsigned statistics;
};

/* The subject is not empty, and suits the statistics. stats.first_nonfinite is right only `in_order`. Touches
 * nothing but the result, so threads can measure different subjects. */
TFEV_MUST_USE enum tfev_status tfev_measure(const struct tfev_subject *subject, unsigned statistics,
                                            const struct tfev_bucket_rule *buckets, bool in_order,
                                            struct tfev_measures *result, struct tfev_error *err);

void tfev_measures_free(struct tfev_measures *result);

#endif
