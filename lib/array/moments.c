#include "array/moments.h"

#include <math.h>

#include "array/sums.h"
#include "base/compiler.h"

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

static double add_lanes(const double lanes[TFEV_LANES])
{
	return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/* The offsets are from one of the values, so the difference cancels no more bits than the count has. */
static double deviations_of(const struct tfev_sums *sums, size_t count)
{
	double offsets = add_lanes(sums->offsets);
	double squares = add_lanes(sums->offset_squares);

	return isinf(squares) ? squares : fmax(squares - offsets * (offsets / (double)count), 0);
}

/* count is a multiple of TFEV_LANES. If any value is not finite, neither is the result's sum. */
static struct tfev_moments of_block(const double *values, size_t count)
{
	struct tfev_sums sums = tfev_sums_of(values, count);
	struct tfev_moments moments = {.count = count,
	                               .min = values[0],
	                               .max = values[0],
	                               .sum = add_lanes(sums.positive) + add_lanes(sums.other),
	                               .sum_squares = add_lanes(sums.squares),
	                               .positive_sum = add_lanes(sums.positive),
	                               .negative_sum = add_lanes(sums.other),
	                               .deviations = deviations_of(&sums, count)};

	for (size_t lane = 0; lane < TFEV_LANES; lane++) {
		moments.zeros += (uint64_t)sums.zero_count[lane];
		moments.positives += (uint64_t)sums.positive_count[lane];
		moments.min = TFEV_MIN(sums.min[lane], moments.min);
		moments.max = TFEV_MAX(sums.max[lane], moments.max);
	}
	return moments;
}

/* The deviations are joined by Chan's formula, which unlike a difference of squares does not cancel. */
static void join(struct tfev_moments *moments, struct tfev_moments part)
{
	double before = (double)moments->count;
	double added = (double)part.count;

	moments->min = moments->count ? fmin(moments->min, part.min) : part.min;
	moments->max = moments->count ? fmax(moments->max, part.max) : part.max;
	if (moments->count && moments->min != moments->max) {
		double shift = part.sum / added - moments->sum / before;

		moments->deviations += shift * shift * before * added / (before + added);
	}
	moments->deviations += part.deviations;
	moments->count += part.count;
	moments->zeros += part.zeros;
	moments->positives += part.positives;
	moments->sum += part.sum;
	moments->sum_squares += part.sum_squares;
	moments->positive_sum += part.positive_sum;
	moments->negative_sum += part.negative_sum;
}

static void add_one(struct tfev_moments *moments, double value)
{
	if (isfinite(value)) {
		join(moments, of_one(value));
		return;
	}
	if (tfev_moments_nonfinite(moments) == 0)
		moments->first_nonfinite = moments->count;
	moments->nans += isnan(value) != 0;
	moments->infinities += value > 0;
	moments->negative_infinities += value < 0;
}

void tfev_moments_add(struct tfev_moments *moments, const double *values, size_t count)
{
	while (count >= TFEV_LANES) {
		size_t size = TFEV_MIN(count - count % TFEV_LANES, TFEV_MOMENTS_BLOCK);
		struct tfev_moments block = of_block(values, size);

		if (isfinite(block.sum))
			join(moments, block);
		else
			for (size_t i = 0; i < size; i++)
				add_one(moments, values[i]);
		values += size;
		count -= size;
	}
	for (size_t i = 0; i < count; i++)
		add_one(moments, values[i]);
}

void tfev_moments_join(struct tfev_moments *moments, const struct tfev_moments *part)
{
	if (part->count)
		join(moments, *part);
	moments->nans += part->nans;
	moments->infinities += part->infinities;
	moments->negative_infinities += part->negative_infinities;
}

static void add_repeated(struct tfev_moments *moments, double value, uint64_t times)
{
	double sum = value * (double)times;

	if (!isfinite(value)) {
		*(isnan(value) ? &moments->nans
		  : value > 0  ? &moments->infinities
		               : &moments->negative_infinities) += times;
		return;
	}
	moments->min = moments->count ? TFEV_MIN(moments->min, value) : value;
	moments->max = moments->count ? TFEV_MAX(moments->max, value) : value;
	moments->count += times;
	moments->zeros += value == 0 ? times : 0;
	moments->positives += value > 0 ? times : 0;
	moments->sum_squares += value * sum;
	*(value > 0 ? &moments->positive_sum : &moments->negative_sum) += sum;
}

void tfev_moments_add_counted(struct tfev_moments *moments, const double *values, const uint64_t *times,
                              size_t count)
{
	struct tfev_moments block = {0};

	for (size_t i = 0; i < count; i++)
		add_repeated(&block, values[i], times[i]);
	block.sum = block.positive_sum + block.negative_sum;

	double mean = block.sum / (double)block.count;

	for (size_t i = 0; i < count && block.min < block.max; i++)
		if (isfinite(values[i]))
			block.deviations += (values[i] - mean) * (values[i] - mean) * (double)times[i];
	tfev_moments_join(moments, &block);
}

double tfev_moments_sample_deviation(const struct tfev_moments *moments)
{
	if (moments->count < 2 || tfev_moments_nonfinite(moments))
		return NAN;
	return sqrt(moments->deviations / (double)(moments->count - 1));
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
	uint64_t random_state = count;

	for (size_t low = 0, high = count; high - low > 1;) {
		random_state = random_state * 6364136223846793005U + 1442695040888963407U;

		double pivot = values[low + (random_state >> 24) % (high - low)];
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
