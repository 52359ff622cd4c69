#include "base/parse.h"

#include <inttypes.h>

#include "support/check.h"

static void check_built(void)
{
	struct tfev_str text = take_built();

	assert_no_fault(scan_fault(text), text);
}

TEST(hard_cases_match_strtod)
{
	static const char *const texts[] = {
		"0",
		"-0",
		"0e999999999999",
		"1.",
		".5",
		".",
		"-",
		"+.e1",
		"1e",
		"1e+",
		"1E5x",
		"0x10",
		" 1",
		"",
		"9007199254740993",
		"9007199254740992.999999999999999999999",
		"18446744073709551616",
		"1e23",
		"2.2250738585072011e-308",
		"2.4703282292062327e-324",
		"2.4703282292062328e-324",
		"1e-400",
		"1.7976931348623158e308",
		"1.7976931348623159e308",
		"1e99999999999999999999",
		"0.000000000000000000000000000001",
		"00000000000000000000000000000012.5",
	};

	EACH (i, texts)
		assert_no_fault(scan_fault(tfev_str(texts[i])), tfev_str(texts[i]));
}

/* The quick path needs text after the number. */
TEST(numbers_amid_a_row_match_strtod)
{
	for (int i = 0; i < 50000; i++) {
		add_random_text(&built, random_below(2), "-");
		add_random_text(&built, random_below(4), "0123456789");
		tfev_buf_byte(&built, '.');
		add_random_text(&built, random_below(22), one_in(4) ? "09" : "0123456789");
		add_random_text(&built, 1, ",\n/:eE.\xB5");
		add_random_text(&built, random_below(40), "0123456789,");
		check_built();
	}
}

TEST(random_text_matches_strtod)
{
	for (int i = 0; i < 50000; i++) {
		add_random_text(&built, random_below(12), "0123456789012345..--+eE/:");
		check_built();

		add_random_text(&built, random_below(12), "0123456789");
		tfev_buf_byte(&built, '.');
		add_random_text(&built, random_below(18), one_in(4) ? "09" : "0123456789");
		if (one_in(2))
			tfev_buf_printf(&built, "e%d", (int)random_below(700) - 350);
		check_built();
	}
}

/* Where rounding is hardest: at and around the middle between two doubles, which a long double can hold. */
TEST(midpoints_match_strtod)
{
	for (int i = 0; i < 8000; i++) {
		double low = one_in(2) ? tfev_double_from_bits(random_bits() >> 2) : ldexp(random_share(), 60);
		long double middle = ((long double)low + nextafter(low, INFINITY)) / 2;

		for (int decimals = 16; decimals <= 19; decimals++) {
			tfev_buf_printf(&built, "%.*Le", decimals, middle);
			check_built();
		}
	}
}

TEST(a_digit_far_behind_a_tie_decides_it)
{
	double value;

	tfev_buf_text(&built, "9007199254740993.");
	tfev_buf_repeat(&built, '0', 2000);
	assert_true(tfev_parse_double(tfev_buf_str(&built), &value));
	assert_exactly(value, 9007199254740992.0);
	tfev_buf_byte(&built, '1');
	assert_true(tfev_parse_double(take_built(), &value));
	assert_exactly(value, 9007199254740994.0);
}

TEST(digits_and_exponent_match_strtod)
{
	for (int i = 0; i < 20000; i++) {
		uint64_t digits = random_magnitude();
		int exponent = (int)random_below(720) - 360;

		tfev_buf_printf(&built, "%" PRIu64 "e%d", digits, exponent);
		assert_exactly(tfev_decimal_to_double(digits, exponent), strtod(tfev_buf_cstr(&built), NULL));
		take_built();
	}
}

TEST(a_double_is_the_whole_text)
{
	static const char *const refused[] = {"", "1 ", "1,5", "infinit", "--inf", "+-1", "nan(1)"};
	double value;

	assert_true(tfev_parse_double(TFEV_STR("-NaN"), &value) && isnan(value));
	assert_true(tfev_parse_double(TFEV_STR("+Inf"), &value) && value == INFINITY);
	assert_true(tfev_parse_double(TFEV_STR("-infinity"), &value) && value == -INFINITY);
	EACH (i, refused)
		assert_for(refused[i], !tfev_parse_double(tfev_str(refused[i]), &value));
}

TEST(integers_are_exact)
{
	static const struct {
		const char *text;
		int64_t value;
	} cases[] = {
		{"-0", 0},
		{"+12.000", 12},
		{"1e3", 1000},
		{"1200e-2", 12},
		{"0e2000000000", 0},
		{"9007199254740993", 9007199254740993},
		{"9.223372036854775807e18", INT64_MAX},
		{"-9223372036854775808", INT64_MIN},
	};
	static const char *const refused[] = {"",
	                                      "1.5",
	                                      "1e-1",
	                                      "nan",
	                                      "1x",
	                                      "1e19",
	                                      "1e2000000000",
	                                      "9223372036854775808",
	                                      "-9223372036854775809",
	                                      "18446744073709551617"};
	int64_t value;

	EACH (i, cases)
		assert_for(cases[i].text,
		           tfev_parse_integer(tfev_str(cases[i].text), &value) && value == cases[i].value);
	EACH (i, refused)
		assert_for(refused[i], !tfev_parse_integer(tfev_str(refused[i]), &value));
}

RUN_TESTS(CASE(hard_cases_match_strtod), CASE(random_text_matches_strtod),
          CASE(numbers_amid_a_row_match_strtod), CASE(midpoints_match_strtod),
          CASE(a_digit_far_behind_a_tie_decides_it), CASE(digits_and_exponent_match_strtod),
          CASE(a_double_is_the_whole_text), CASE(integers_are_exact))
