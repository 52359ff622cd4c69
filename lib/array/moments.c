#include "array/moments.h"

#include <math.h>

#include "array/sums.h"
#include "base/compiler.h"

#define BLOCK 1024 /* Values. It bounds the rounding error of each sum. */

static struct tfev_moments of_one(double value)
{
	return (struct tfev_moments){.count = 1,
	                             .zeros = value == 0,
	                             .positives = value > 0,
	                             .min = value,
	                             .max = value,
	                             .sum = value,
	                             .sum_squares = value * value,
	                             .positive_sum = fmax(value, 0),
	                             .negative_sum = fmin(value, 0)};
}

static double total(const double lanes[TFEV_LANES])
{
	return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/* The offsets are from one of the values, so the difference cancels no more bits than the count has. */
static double deviations_of(const struct tfev_sums *sums, size_t count)
{
	double offsets = total(sums->offsets);
	double squares = total(sums->offset_squares);

	return isinf(squares) ? squares : fmax(squares - offsets * (offsets / (double)count), 0);
}

/* For a multiple of TFEV_LANES. If any value is not finite, neither is the sum. */
static struct tfev_moments of_block(const double *values, size_t count)
{
	struct tfev_sums sums = tfev_sums_of(values, count);
	struct tfev_moments stats = {.count = count,
	                             .min = values[0],
	                             .max = values[0],
	                             .sum = total(sums.positive) + total(sums.other),
	                             .sum_squares = total(sums.squares),
	                             .positive_sum = total(sums.positive),
	                             .negative_sum = total(sums.other),
	                             .deviations = deviations_of(&sums, count)};

	for (size_t lane = 0; lane < TFEV_LANES; lane++) {
		stats.zeros += (uint64_t)sums.zero_count[lane];
		stats.positives += (uint64_t)sums.positive_count[lane];
		stats.min = TFEV_MIN(sums.min[lane], stats.min);
		stats.max = TFEV_MAX(sums.max[lane], stats.max);
	}
	return stats;
}

/* The deviations are joined by Chan's formula, which unlike a difference of squares does not cancel. */
static void join(struct tfev_moments *stats, struct tfev_moments part)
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

static void add_one(struct tfev_moments *stats, double value)
{
	if (isfinite(value)) {
		join(stats, of_one(value));
		return;
	}
	if (tfev_moments_nonfinite(stats) == 0)
		stats->first_nonfinite = stats->count;
	stats->nans += isnan(value) != 0;
	stats->infinities += value > 0;
	stats->negative_infinities += value < 0;
}

void tfev_moments_add(struct tfev_moments *stats, const double *values, size_t count)
{
	while (count >= TFEV_LANES) {
		size_t size = TFEV_MIN(count - count % TFEV_LANES, BLOCK);
		struct tfev_moments block = of_block(values, size);

		if (isfinite(block.sum))
			join(stats, block);
		else
			for (size_t i = 0; i < size; i++)
				add_one(stats, values[i]);
		values += size;
		count -= size;
	}
	for (size_t i = 0; i < count; i++)
		add_one(stats, values[i]);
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
