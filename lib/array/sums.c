#include "array/sums.h"

struct tfev_sums tfev_sums_plainly(const double *values, size_t count)
{
	struct tfev_sums sums = {0};

	for (size_t lane = 0; lane < TFEV_LANES; lane++)
		sums.min[lane] = sums.max[lane] = values[0];

	for (size_t i = 0; i < count; i += TFEV_LANES) {
		for (size_t lane = 0; lane < TFEV_LANES; lane++) {
			double x = values[i + lane];
			double offset = x - values[0];

			sums.min[lane] = x < sums.min[lane] ? x : sums.min[lane];
			sums.max[lane] = x > sums.max[lane] ? x : sums.max[lane];
			sums.positive[lane] += x > 0 ? x : 0;
			sums.other[lane] += x > 0 ? 0 : x;
			sums.squares[lane] += x * x;
			sums.offsets[lane] += offset;
			sums.offset_squares[lane] += offset * offset;
			sums.zero_count[lane] += x == 0;
			sums.positive_count[lane] += x > 0;
		}
	}
	return sums;
}

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

/* Laid out as struct tfev_sums. A comparison gives -1 or 0 in each lane. */
struct vector_sums {
	__m256d min, max, positive, other, squares, offsets, offset_squares;
	__m256i zero_count, positive_count;
};

_Static_assert(sizeof(struct vector_sums) == sizeof(struct tfev_sums), "one vector for each array");

__attribute__((target("avx2"))) static struct tfev_sums with_avx2(const double *values, size_t count)
{
	const __m256d zero = _mm256_setzero_pd();
	const __m256d first = _mm256_set1_pd(values[0]);
	struct vector_sums sums = {.min = first, .max = first};
	struct tfev_sums result;

	for (size_t i = 0; i < count; i += TFEV_LANES) {
		__m256d x = _mm256_loadu_pd(values + i);
		__m256d offset = x - first;
		__m256d is_positive = (__m256d)(x > zero);

		sums.min = _mm256_min_pd(x, sums.min);
		sums.max = _mm256_max_pd(x, sums.max);
		sums.positive += _mm256_and_pd(is_positive, x);
		sums.other += _mm256_andnot_pd(is_positive, x);
		sums.squares += x * x;
		sums.offsets += offset;
		sums.offset_squares += offset * offset;
		sums.zero_count -= (__m256i)(x == zero);
		sums.positive_count -= (__m256i)is_positive;
	}
	memcpy(&result, &sums, sizeof result);
	return result;
}
#endif

struct tfev_sums tfev_sums_of(const double *values, size_t count)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return with_avx2(values, count);
#endif
	return tfev_sums_plainly(values, count);
}
