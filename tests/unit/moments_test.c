/* Element types, and statistics held to plain sums in long double. */
#include "array/moments.h"

#include "array/array.h"
#include "array/sums.h"
#include "support/check.h"

#define MOST 5000

static double values[MOST];

TEST(every_half_has_the_value_of_its_fields)
{
	for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
		int exponent = (int)(bits >> 10 & 31);
		double fraction = bits & 1023;
		double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
		char bytes[4];

		if (exponent == 31)
			size = fraction == 0 ? INFINITY : NAN;
		tfev_store32(bytes, bits);
		assert_exactly(tfev_dtype_read(TFEV_FLOAT16, bytes).real, bits >> 15 ? -size : size);
	}
}

TEST(widening_a_block_is_reading_each_element)
{
	add_random_bytes(&built, 1 + 8 * 301);

	const char *unaligned = take_built().data + 1;

	for (enum tfev_dtype dtype = TFEV_BOOL; dtype <= TFEV_FLOAT64; dtype++) {
		tfev_dtype_widen(dtype, unaligned, 301, values);
		for (size_t i = 0; i < 301; i++)
			assert_exactly(values[i],
			               tfev_number_real(tfev_dtype_read(dtype, unaligned + i * tfev_dtype_size(dtype))));
	}
}

static struct tfev_moments plain_stats(size_t count)
{
	struct tfev_moments moments = {.min = INFINITY, .max = -INFINITY};
	long double sum = 0;
	long double deviations = 0;

	for (size_t i = 0; i < count; i++) {
		double x = values[i];

		if (!isfinite(x)) {
			moments.first_nonfinite = tfev_moments_nonfinite(&moments) ? moments.first_nonfinite : i;
			++*(isnan(x) ? &moments.nans : x > 0 ? &moments.infinities : &moments.negative_infinities);
			continue;
		}
		moments.count++;
		moments.zeros += x == 0;
		moments.positives += x > 0;
		moments.min = fmin(moments.min, x);
		moments.max = fmax(moments.max, x);
		moments.sum_squares += x * x;
		*(x > 0 ? &moments.positive_sum : &moments.negative_sum) += x;
		sum += x;
	}
	for (size_t i = 0; i < count; i++)
		if (isfinite(values[i]))
			deviations += (values[i] - sum / moments.count) * (values[i] - sum / moments.count);
	moments.sum = (double)sum;
	moments.deviations = (double)deviations;
	return moments;
}

static void assert_same_stats(const struct tfev_moments *found, const struct tfev_moments *wanted)
{
	double scale = wanted->positive_sum - wanted->negative_sum;

	assert_true(found->count == wanted->count && found->zeros == wanted->zeros &&
	            found->positives == wanted->positives);
	assert_true(found->nans == wanted->nans && found->infinities == wanted->infinities &&
	            found->negative_infinities == wanted->negative_infinities);
	assert_int_equal(found->first_nonfinite, wanted->first_nonfinite);
	assert_true(found->count == 0 || (found->min == wanted->min && found->max == wanted->max));
	assert_near(found->sum, wanted->sum, 1e-12 * scale);
	assert_near(found->positive_sum, wanted->positive_sum, 1e-12 * scale);
	assert_near(found->negative_sum, wanted->negative_sum, 1e-12 * scale);
	assert_near(found->sum_squares, wanted->sum_squares, 1e-12 * wanted->sum_squares);
	assert_near(found->deviations, wanted->deviations, 1e-6 * wanted->deviations);
}

/* Around 1e7, a variance taken as a difference of squares would have no correct digit. */
TEST(blocks_of_any_size_give_the_plain_statistics)
{
	static const double specials[] = {0, -0.0, NAN, INFINITY, -INFINITY};

	for (int round = 0; round < 300; round++) {
		size_t count = random_below(one_in(2) ? 20 : MOST);
		double centre = one_in(2) ? 0 : 1e7;
		size_t rarity = one_in(2) ? 8 : 4000;
		struct tfev_moments moments = {0};

		for (size_t i = 0; i < count; i++)
			values[i] = one_in(rarity) ? RANDOM_OF(specials) : centre + random_share() - 0.5;
		for (size_t done = 0, size; done < count; done += size) {
			size = 1 + random_below(count - done);
			tfev_moments_add(&moments, values + done, size);
		}

		struct tfev_moments wanted = plain_stats(count);

		assert_same_stats(&moments, &wanted);
	}
}

TEST(vector_instructions_give_the_same_bits)
{
	static const double specials[] = {0, -0.0, 1e-320, 1e200, -1e200};

	for (int round = 0; round < 300; round++) {
		size_t count = TFEV_LANES * (1 + random_below(one_in(2) ? 3 : 300));

		for (size_t i = 0; i < count; i++)
			values[i] = one_in(round % 2 ? 2 : 500) ? RANDOM_OF(specials) : random_share() - 0.5;

		struct tfev_sums found = tfev_sums_of(values, count);
		struct tfev_sums wanted = tfev_sums_plainly(values, count);

		assert_memory_equal(&found, &wanted, sizeof found);
	}
}

/* n - 1 values that lie d from the first have the deviations d * d * (n - 1) / n. */
TEST(an_outlier_in_first_place_costs_little_precision)
{
	struct tfev_moments moments = {0};

	EACH (i, values)
		values[i] = i ? 0.1 : 1e9 + 0.1;
	tfev_moments_add(&moments, values, 1000);
	assert_near(moments.deviations, 0.999e18, 1e-10 * 1e18);
}

TEST(deviations_too_large_for_a_double_are_infinite)
{
	static const double huge[] = {1e200, -1e200, 1, 2};
	struct tfev_moments moments = {0};

	tfev_moments_add(&moments, huge, TFEV_COUNT(huge));
	assert_exactly(moments.deviations, INFINITY);
}

TEST(equal_values_do_not_deviate)
{
	struct tfev_moments moments = {0};

	EACH (i, values)
		values[i] = 0.1;
	tfev_moments_add(&moments, values, MOST - 1);
	assert_exactly(moments.deviations, 0);
}

/* tensorpack's moving summary of 1, 2, 3, 4. */
TEST(the_moving_average_is_debiased_and_can_be_resumed)
{
	static const double averages[] = {1, 1.5128205, 2.0341805, 2.5640689};
	struct tfev_ema ema = {.decay = 0.95};

	EACH (i, averages) {
		struct tfev_ema resumed = tfev_ema_resume(0.95, i, i ? averages[i - 1] : NAN);

		assert_near(tfev_ema_add(&ema, (double)i + 1), averages[i], 1e-7);
		assert_near(tfev_ema_add(&resumed, (double)i + 1), averages[i], 1e-7);
	}
}

static int compare_doubles(const void *a, const void *b)
{
	return TFEV_ORDER(*(const double *)a, *(const double *)b);
}

TEST(a_quantile_by_selection_is_the_one_by_sorting)
{
	for (int round = 0; round < 3000; round++) {
		size_t count = 1 + random_below(60);
		double share = one_in(4) ? (double)random_below(3) / 2 : random_share();
		double position = share * (double)(count - 1);

		for (size_t i = 0; i < count; i++)
			values[i] = (double)random_below(20);

		double found = tfev_quantile(values, count, share);

		qsort(values, count, sizeof *values, compare_doubles);

		double low = values[(size_t)position];

		assert_near(found, low + (values[(size_t)ceil(position)] - low) * fmod(position, 1), 1e-12);
	}
}

RUN_TESTS(CASE(every_half_has_the_value_of_its_fields), CASE(widening_a_block_is_reading_each_element),
          CASE(blocks_of_any_size_give_the_plain_statistics), CASE(vector_instructions_give_the_same_bits),
          CASE(an_outlier_in_first_place_costs_little_precision),
          CASE(deviations_too_large_for_a_double_are_infinite), CASE(equal_values_do_not_deviate),
          CASE(the_moving_average_is_debiased_and_can_be_resumed),
          CASE(a_quantile_by_selection_is_the_one_by_sorting))
