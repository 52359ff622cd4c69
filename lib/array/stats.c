#include "array/stats.h"

#include <math.h>
#include <string.h>

#include "base/vec.h"

#define BLOCK 1024 /* Values; a block is still in the first-level cache when it is read a second time. */

/* Two doubles, which every 64-bit processor handles at once. A comparison gives -1 or 0 in each lane. */
typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

static pair load_pair(const double *values)
{
	pair loaded;

	memcpy(&loaded, values, sizeof loaded);
	return loaded;
}

/* The smaller and the larger in each lane; b if either is NaN. */
static pair lower(pair a, pair b)
{
#ifdef __SSE2__
	return __builtin_ia32_minpd(a, b);
#else
	return (pair)(((a < b) & (pair_mask)a) | (~(a < b) & (pair_mask)b));
#endif
}

static pair higher(pair a, pair b)
{
#ifdef __SSE2__
	return __builtin_ia32_maxpd(a, b);
#else
	return (pair)(((a > b) & (pair_mask)a) | (~(a > b) & (pair_mask)b));
#endif
}

static struct tfev_stats of_one(double value)
{
	return (struct tfev_stats){.count = 1,
	                           .zeros = value == 0,
	                           .positives = value > 0,
	                           .min = value,
	                           .max = value,
	                           .sum = value,
	                           .sum_squares = value * value,
	                           .positive_sum = fmax(value, 0),
	                           .negative_sum = fmin(value, 0)};
}

/* For an even count. If any value is not finite, neither is the sum. */
static struct tfev_stats of_pairs(const double *values, size_t count)
{
	const pair zero = {0, 0};
	pair min = load_pair(values);
	pair max = min;
	pair above = zero;
	pair below = zero;
	pair squares = zero;
	pair deviations = zero;
	pair_mask zeros = {0, 0};
	pair_mask positives = {0, 0};

	for (size_t i = 0; i < count; i += 2) {
		pair x = load_pair(values + i);
		min = lower(x, min);
		max = higher(x, max);
		above += higher(zero, x);
		below += lower(zero, x);
		squares += x * x;
		zeros -= x == zero;
		positives -= x > zero;
	}

	struct tfev_stats stats = {.count = count,
	                           .zeros = (uint64_t)(zeros[0] + zeros[1]),
	                           .positives = (uint64_t)(positives[0] + positives[1]),
	                           .min = fmin(min[0], min[1]),
	                           .max = fmax(max[0], max[1]),
	                           .sum = (above[0] + below[0]) + (above[1] + below[1]),
	                           .sum_squares = squares[0] + squares[1],
	                           .positive_sum = above[0] + above[1],
	                           .negative_sum = below[0] + below[1]};
	double mean = stats.sum / (double)count;

	for (size_t i = 0; i < count; i += 2) {
		pair distance = load_pair(values + i) - mean;

		deviations += distance * distance;
	}
	stats.deviations = stats.min == stats.max ? 0 : deviations[0] + deviations[1];
	return stats;
}

/* The deviations are joined by Chan's formula, which unlike a difference of squares does not cancel. */
static void join(struct tfev_stats *stats, struct tfev_stats part)
{
	double before = (double)stats->count;
	double added = (double)part.count;

	stats->min = stats->count ? fmin(stats->min, part.min) : part.min;
	stats->max = stats->count ? fmax(stats->max, part.max) : part.max;
	if (stats->count && stats->min != stats->max) {
		double shift = part.sum / added - stats->sum / before;

		stats->deviations += shift * shift * before * added / (before + added);
	}
	stats->deviations += part.deviations;
	stats->count += part.count;
	stats->zeros += part.zeros;
	stats->positives += part.positives;
	stats->sum += part.sum;
	stats->sum_squares += part.sum_squares;
	stats->positive_sum += part.positive_sum;
	stats->negative_sum += part.negative_sum;
}

static void add_one(struct tfev_stats *stats, double value)
{
	if (isfinite(value)) {
		join(stats, of_one(value));
		return;
	}
	if (tfev_stats_nonfinite(stats) == 0)
		stats->first_nonfinite = stats->count;
	stats->nans += isnan(value) != 0;
	stats->infinities += value > 0;
	stats->negative_infinities += value < 0;
}

void tfev_stats_add(struct tfev_stats *stats, const double *values, size_t count)
{
	while (count >= 2) {
		size_t size = TFEV_MIN(count - count % 2, BLOCK);
		struct tfev_stats block = of_pairs(values, size);

		if (isfinite(block.sum))
			join(stats, block);
		else
			for (size_t i = 0; i < size; i++)
				add_one(stats, values[i]);
		values += size;
		count -= size;
	}
	if (count)
		add_one(stats, *values);
}

struct tfev_ema tfev_ema_resume(double decay, uint64_t count, double average)
{
	double weight = 1 - pow(decay, (double)count);

	return (struct tfev_ema){.decay = decay, .biased = count ? average * weight : 0, .weight = weight};
}

double tfev_ema_add(struct tfev_ema *ema, double value)
{
	ema->biased = ema->decay * ema->biased + (1 - ema->decay) * value;
	ema->weight = ema->decay * ema->weight + (1 - ema->decay);
	return ema->biased / ema->weight;
}

/* Quickselect: afterwards values[rank] is as if they were sorted, with nothing smaller after it. */
static void select_rank(double *values, size_t count, size_t rank)
{
	uint64_t chance = count;

	for (size_t low = 0, high = count; high - low > 1;) {
		chance = chance * 6364136223846793005U + 1442695040888963407U;

		double pivot = values[low + (chance >> 24) % (high - low)];
		size_t less = low;
		size_t more = high;

		for (size_t i = low; i < more;) {
			double value = values[i];
			size_t to = value < pivot ? less++ : value > pivot ? --more : i;

			values[i] = values[to];
			values[to] = value;
			i += !(value > pivot);
		}
		if (rank >= less && rank < more)
			return;
		low = rank < less ? low : more;
		high = rank < less ? less : high;
	}
}

double tfev_quantile(double *values, size_t count, double share)
{
	double position = share * (double)(count - 1);
	size_t rank = (size_t)position;
	double fraction = position - (double)rank;
	double next = INFINITY;

	select_rank(values, count, rank);
	for (size_t i = rank + 1; i < count; i++)
		next = TFEV_MIN(next, values[i]);

	double value = values[rank];

	if (fraction == 0 || value == next)
		return value;
	if (isinf(value) || isinf(next))
		return value + next;
	return fraction < 0.5 ? value + (next - value) * fraction : next - (next - value) * (1 - fraction);
}
