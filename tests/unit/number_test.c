#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "support/check.h"

static void check_text(struct tfev_number number)
{
	if (isfinite(number.real))
		assert_no_fault(number_text_fault(number), tfev_str(tfev_show(number).text));
}

/* The expected texts are Python's repr, less its ".0". */
TEST(notation_is_pythons)
{
	const struct {
		struct tfev_number number;
		const char *text;
	} cases[] = {
		{tfev_double(0), "0"},
		{tfev_double(-0.0), "-0"},
		{tfev_double(100), "100"},
		{tfev_double(-123.456), "-123.456"},
		{tfev_double(0.1 + 0.2), "0.30000000000000004"},
		{tfev_double(0.0001), "0.0001"},
		{tfev_double(0.00001), "1e-05"},
		{tfev_double(1e15), "1000000000000000"},
		{tfev_double(1e16), "1e+16"},
		{tfev_double(1e23), "1e+23"},
		{tfev_double(DBL_MAX), "1.7976931348623157e+308"},
		{tfev_double(DBL_TRUE_MIN), "5e-324"},
		{tfev_double(-NAN), "nan"},
		{tfev_double(-INFINITY), "-inf"},
		{tfev_float(0.1F), "0.1"},
		{tfev_float(16777216), "16777216"},
		{tfev_float(-FLT_MAX), "-3.4028235e+38"},
		{tfev_float(FLT_TRUE_MIN), "1e-45"},
		{tfev_float(INFINITY), "inf"},
		{tfev_integer(INT64_MIN), "-9223372036854775808"},
		{tfev_unsigned(UINT64_MAX), "18446744073709551615"},
		{{.type = TFEV_NO_NUMBER}, ""},
	};

	EACH (i, cases) {
		tfev_buf_number(&built, cases[i].number);
		assert_built(cases[i].text);
	}
}

TEST(random_numbers_are_shortest_and_read_back)
{
	for (int i = 0; i < 40000; i++) {
		check_text(tfev_float(tfev_float_from_bits((uint32_t)random_bits())));
		check_text(tfev_double(tfev_double_from_bits(random_bits())));
		check_text(tfev_double((double)random_magnitude() / pow(10, (double)random_below(25))));
	}
}

/* Below a power of two the rounding interval is lopsided, and at a power of ten the length changes. */
TEST(so_are_the_neighbours_of_every_power)
{
	for (int exponent = -1074; exponent <= 1023; exponent++) {
		const double powers[] = {ldexp(1, exponent), pow(10, exponent % 330)};

		EACH (i, powers) {
			for (int away = -2; away <= 2; away++) {
				check_text(tfev_double(tfev_double_from_bits(tfev_double_bits(powers[i]) + (uint64_t)away)));
				check_text(
					tfev_float(tfev_float_from_bits(tfev_float_bits((float)powers[i]) + (uint32_t)away)));
			}
		}
	}
}

TEST(the_float_that_double_rounding_would_spoil_reads_back)
{
	check_text(tfev_float(tfev_float_from_bits(0x15AE43FD)));
	check_text(tfev_float(tfev_float_from_bits(0x15AE43FE)));
}

TEST(of_the_shortest_texts_the_nearest_is_chosen)
{
	for (int i = 0; i < 20000; i++) {
		double value = ldexp(1 + random_share(), (int)random_below(900) + 60);
		struct tfev_shown shown = tfev_show(tfev_double(value));
		char rounded[TFEV_NUMBER_ROOM];

		snprintf(rounded, sizeof rounded, "%.*e", (int)strcspn(shown.text, "e") - 2, value);
		assert_string_equal(shown.text, rounded);
	}
}

/* A negative one goes the general way. Fractions of few bits have ties, and those of few digits end early. */
TEST(wall_times_have_the_text_of_the_general_way)
{
	static const double seconds[] = {0x1p30 - 1, 0x1p30, 1700000000, 0x1p31 - 1, 0x1p31, 0x1p32 - 1, 0x1p32};

	for (int i = 0; i < 200000; i++) {
		double parts = one_in(2) ? exp2((double)random_below(23)) : pow(10, (double)random_below(8));
		double whole = one_in(2) ? RANDOM_OF(seconds) : (double)(random_bits() >> 32);
		double time = whole + floor(random_share() * parts) / parts;

		assert_string_equal(tfev_show(tfev_double(time)).text, tfev_show(tfev_double(-time)).text + 1);
	}
}

TEST(integers_match_printf)
{
	for (int i = 0; i < 40000; i++) {
		uint64_t bits = i % 2 ? random_magnitude() : (uint64_t)pow(10, i / 2 % 20) - random_below(2);
		int64_t value = (int64_t)(one_in(2) ? bits : -bits);

		tfev_buf_printf(&built, "%" PRIu64, bits);
		assert_built(tfev_show(tfev_unsigned(bits)).text);
		tfev_buf_printf(&built, "%" PRId64, value);
		assert_built(tfev_show(tfev_integer(value)).text);
	}
}

TEST(large_integers_compare_exactly)
{
	assert_int_equal(tfev_number_compare(tfev_integer(INT64_MAX), tfev_integer(INT64_MAX - 1)), 1);
	assert_int_equal(tfev_number_compare(tfev_unsigned(UINT64_MAX - 1), tfev_unsigned(UINT64_MAX)), -1);
	assert_int_equal(tfev_number_compare(tfev_integer(2), tfev_float(2)), 0);
}

TEST(sizes_are_shown_in_three_digits)
{
	assert_string_equal(tfev_show_bytes(999).text, "999 B");
	assert_string_equal(tfev_show_bytes(1500).text, "1.5 kB");
	assert_string_equal(tfev_show_bytes(9960).text, "10 kB");
	assert_string_equal(tfev_show_bytes(999999).text, "1.0 MB");
	assert_string_equal(tfev_show_bytes(UINT64_MAX).text, "18 EB");
}

RUN_TESTS(CASE(notation_is_pythons), CASE(random_numbers_are_shortest_and_read_back),
          CASE(so_are_the_neighbours_of_every_power),
          CASE(the_float_that_double_rounding_would_spoil_reads_back),
          CASE(of_the_shortest_texts_the_nearest_is_chosen),
          CASE(wall_times_have_the_text_of_the_general_way), CASE(integers_match_printf),
          CASE(large_integers_compare_exactly), CASE(sizes_are_shown_in_three_digits))
