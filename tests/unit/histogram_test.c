/* Holds the table that finds a bucket from a value's top bits, and the search without branches, to plain
 * ones. */
#include "array/histogram.h"

#include <float.h>

#include "array/tf_buckets.h"
#include "support/check.h"

#define LIMITS 1551

static struct tfev_bucket_rule rule;
static struct tfev_counter counter;

static struct tfev_histogram histogram_of(const double *values, size_t count)
{
	struct tfev_moments stats = {0};
	struct tfev_histogram histogram;

	tfev_moments_add(&stats, values, count);
	assert_ok(tfev_counter_start(&counter, &rule, &stats, &failure));
	tfev_counter_add(&counter, values, count);
	assert_ok(tfev_counter_finish(&counter, &stats, &histogram, &failure));
	return histogram;
}

static enum tfev_status use_rule(const char *text)
{
	free(rule.edges.items);
	return tfev_bucket_rule_parse(text, &rule, &failure);
}

static void assert_buckets(struct tfev_histogram histogram, const char *wanted)
{
	for (size_t i = 0; i < histogram.size; i++)
		tfev_buf_printf(&built, "(%s, %g)", tfev_show(tfev_double(histogram.limits[i])).text,
		                histogram.counts[i]);
	assert_built(wanted);
}

/* The buckets are TensorFlow 1's own for these values. */
TEST(the_default_rule_is_tensorflows)
{
	static const double values[] = {0, 1, NAN, 1, -2, INFINITY, -INFINITY};

	assert_ok(use_rule("tensorflow"));

	struct tfev_histogram histogram = histogram_of(values, TFEV_COUNT(values));

	assert_true(histogram.min == -2 && histogram.max == 1 && histogram.total == 4 &&
	            histogram.sum_squares == 6);
	assert_buckets(histogram, "(-2.1628190051144287, 0)(-1.9661990955585713, 1)(0, 0)(1e-12, 1)"
	                          "(0.917246389039776, 0)(1.0089710279437536, 2)(1.7976931348623157e+308, 0)");
}

/* A value belongs under the first limit above it. */
static void check_placement(const double limits[LIMITS], double value)
{
	size_t low = 0;

	for (size_t high = LIMITS - 1; low < high;) {
		size_t middle = (low + high) / 2;

		if (limits[middle] > value)
			high = middle;
		else
			low = middle + 1;
	}

	uint64_t slots[TFEV_TF_SLOTS] = {0};
	uint64_t found[LIMITS];
	uint64_t wanted[LIMITS] = {0};

	wanted[low] = isfinite(value) != 0;
	tfev_tf_slots_add(slots, &value, 1);
	tfev_tf_buckets_of(slots, found);
	assert_for(tfev_show(tfev_double(value)).text, memcmp(found, wanted, sizeof found) == 0);
}

TEST(the_table_places_values_as_a_binary_search_does)
{
	double limits[LIMITS] = {[0] = -DBL_MAX, [LIMITS - 1] = DBL_MAX};

	for (size_t i = LIMITS / 2 + 1; i < LIMITS - 1; i++) {
		limits[i] = i == LIMITS / 2 + 1 ? 1e-12 : limits[i - 1] * 1.1;
		limits[LIMITS - 1 - i] = -limits[i];
	}
	assert_exactly(limits[LIMITS - 2], 9.920775621859783e19);

	EACH (i, limits) {
		check_placement(limits, nextafter(limits[i], -INFINITY));
		check_placement(limits, limits[i]);
		check_placement(limits, nextafter(limits[i], INFINITY));
	}
	for (uint64_t top = 0; top <= UINT16_MAX; top++) {
		check_placement(limits, tfev_double_from_bits(top << 48));
		check_placement(limits, tfev_double_from_bits(((top + 1) << 48) - 1));
	}
}

TEST(values_in_blocks_are_counted_as_they_are_one_by_one)
{
	static double values[2600];
	struct tfev_counter singly = {0};
	uint64_t found[LIMITS], wanted[LIMITS];

	assert_ok(use_rule(NULL));
	assert_ok(tfev_counter_start(&counter, &rule, NULL, &failure));
	assert_ok(tfev_counter_start(&singly, &rule, NULL, &failure));
	for (int round = 0; round < 100; round++) {
		size_t count = random_below(TFEV_COUNT(values));

		for (size_t i = 0; i < count; i++) {
			values[i] = one_in(50) ? NAN : random_share() - 0.5;
			tfev_counter_add(&singly, &values[i], 1);
		}
		tfev_counter_add(&counter, values, count);
		tfev_tf_buckets_of(counter.counts.items, found);
		tfev_tf_buckets_of(singly.counts.items, wanted);
		assert_memory_equal(found, wanted, sizeof found);
	}
	tfev_counter_free(&singly);
}

TEST(any_number_of_given_edges_is_searched_rightly)
{
	for (size_t edges = 2; edges < 40; edges++) {
		for (size_t i = 0; i < edges; i++)
			tfev_buf_printf(&built, "%s%zu", i ? "," : "", 2 * i);
		assert_ok(use_rule(tfev_buf_cstr(&built)));
		take_built();

		/* Each bucket gets its left edge and its middle, and the last its right edge too. */
		assert_ok(tfev_counter_start(&counter, &rule, NULL, &failure));
		for (size_t i = 0; i <= 2 * edges; i++)
			tfev_counter_add(&counter, &(double){(double)i - 1}, 1);
		for (size_t i = 0; i <= edges; i++)
			assert_int_equal(counter.counts.items[i], i == 0 || i == edges ? 1 : i == edges - 1 ? 3 : 2);
	}
}

TEST(equal_buckets_are_numpys)
{
	static const double values[] = {1, 2, 2.5, 5, 5};

	assert_ok(use_rule("4"));
	assert_buckets(histogram_of(values, 5), "(2, 1)(3, 2)(4, 0)(5, 2)");
	assert_buckets(histogram_of(values + 3, 2), "(5, 2)");
	assert_int_equal(histogram_of((double[]){-DBL_MAX, DBL_MAX}, 2).size, 4);
}

TEST(a_wrong_rule_is_a_usage_error)
{
	static const char *const rules[] = {"0", "1.5", "100001", "1,1", "1,inf", "1,", "auto"};

	EACH (i, rules)
		assert_fails(use_rule(rules[i]), TFEV_USAGE, "--buckets");
}

RUN_TESTS(CASE(the_default_rule_is_tensorflows), CASE(the_table_places_values_as_a_binary_search_does),
          CASE(values_in_blocks_are_counted_as_they_are_one_by_one),
          CASE(any_number_of_given_edges_is_searched_rightly), CASE(equal_buckets_are_numpys),
          CASE(a_wrong_rule_is_a_usage_error))
