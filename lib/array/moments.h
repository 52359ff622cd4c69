/* Counts, sums and extremes of values that arrive in blocks, from one pass and accumulated in double; also
 * moving averages and quantiles. */
#ifndef TFEV_ARRAY_MOMENTS_H
#define TFEV_ARRAY_MOMENTS_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct has seen nothing. The members above `nans` describe only the finite values. */
struct tfev_moments {
	uint64_t count;
	uint64_t zeros, positives;
	double min, max;
	double sum, sum_squares;
	double positive_sum, negative_sum;
	double deviations; /* The sum of squared distances from the mean. */

	uint64_t nans, infinities, negative_infinities;
	uint64_t first_nonfinite; /* The position of the first NaN or infinity among all values. */
};

/* Values are summed in blocks of this many, which bounds the rounding error. The result is the same to the
 * last bit however the values are divided among calls, if every call but the last has a multiple of it. */
#define TFEV_MOMENTS_BLOCK 1024

void tfev_moments_add(struct tfev_moments *moments, const double *values, size_t count);

/* Adds values[i] as often as times[i] says, and what another struct has seen. Neither sets first_nonfinite.
 */
void tfev_moments_add_counted(struct tfev_moments *moments, const double *values, const uint64_t *times,
                              size_t count);
void tfev_moments_join(struct tfev_moments *moments, const struct tfev_moments *part);

static inline uint64_t tfev_moments_nonfinite(const struct tfev_moments *moments)
{
	return moments->nans + moments->infinities + moments->negative_infinities;
}

/* The standard deviation that divides by n - 1. NaN for fewer than two values, or if any is not finite. */
double tfev_moments_sample_deviation(const struct tfev_moments *moments);

/* Zero-debiased exponential moving average, as tensorpack and TensorBoard's smoothing slider compute it. */
struct tfev_ema {
	double decay;
	double biased; /* The average before it is divided by the weight. */
	double weight; /* 1 - decay^t after t values. */
};

#define TFEV_USUAL_DECAY 0.95

/* The state after `count` values whose average was `average`. */
struct tfev_ema tfev_ema_resume(double decay, uint64_t count, double average);

/* Returns the new average. */
double tfev_ema_add(struct tfev_ema *ema, double value);

/* Interpolates as NumPy does by default, and reorders the values. There must be some, and none may be NaN. */
double tfev_quantile(double *values, size_t count, double share);

#endif
