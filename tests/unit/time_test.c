/* Dates and durations. The local zone is Central European, given as a rule so that no zone file is needed. */
#include <time.h>

#include "base/clock.h"
#include "base/date.h"
#include "support/check.h"

#define MIDNIGHT 1769817600.0          /* 2026-01-31T00:00Z */
#define AFTERNOON (MIDNIGHT + 50700.0) /* 14:05Z */
#define HOUR 3600

TFEV_AT_STARTUP static void set_zone(void)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
}

static double seconds_of(const char *text, enum tfev_date_order order)
{
	struct tfev_date date;
	double seconds;

	return tfev_date_parse(tfev_str(text), &date) && tfev_date_seconds(&date, order, &seconds) ? seconds
	                                                                                           : NAN;
}

TEST(every_spelling_gives_its_moment)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = {
		{"2026-01-31T14:05:09.25+01:00", AFTERNOON + 9.25 - HOUR},
		{"2026-01-31T14:05Z", AFTERNOON},
		{"2026-01-31 14:05-0530", AFTERNOON + 5.5 * HOUR},
		{"2026-01-31 14:05:09,5 UTC", AFTERNOON + 9.5},
		{"2026-01-31 14:05 GMT+2", AFTERNOON - 2 * HOUR},
		{"2026-01-31 14:05 PST", AFTERNOON + 8 * HOUR},
		{"2026/01/31 14:05", AFTERNOON - HOUR},
		{"2026-01-31_14-05-09", AFTERNOON + 9 - HOUR},
		{"20260131T140509Z", AFTERNOON + 9},
		{"31.01.2026 14:05", AFTERNOON - HOUR},
		{"1/31/26 2:05 PM", AFTERNOON - HOUR},
		{"1/31/26 12:00\xE2\x80\xAF"
	     "AM",
	     MIDNIGHT - HOUR},
		{"31-Jan-2026", MIDNIGHT - HOUR},
		{"January 31, 2026", MIDNIGHT - HOUR},
		{"Sat Jan 31 14:05:09 UTC 2026", AFTERNOON + 9},
		{"Sat, 31 Jan 2026 14:05:09 GMT", AFTERNOON + 9},
		{"31/Jan/2026:14:05:09 +0000", AFTERNOON + 9},
		{"2026-07-01 02:00", 1782864000}, /* Summer time. */
	};

	EACH (i, cases)
		assert_for(cases[i].text, seconds_of(cases[i].text, TFEV_ORDER_UNKNOWN) == cases[i].seconds);
}

TEST(what_is_no_date_is_refused)
{
	static const char *const texts[] = {
		"",
		"2026",
		"20260131",
		"1.5",
		"1.2.3",
		"2026-02-29",
		"2100-02-29",
		"2026-13-01",
		"2026-01-00",
		"13/13/2026",
		"2026-01-31T24:00",
		"2026-01-31 14:60",
		"2026-01-31 14:5",
		"2026-01-31 13:00 PM",
		"2026-01-31 14:05 CST",
		"2026-01-31 14:05+01:99",
		"2026-01-31 14:05+15",
		"2026-01-31x",
		"Jan 2026",
	};

	EACH (i, texts)
		assert_for(texts[i], isnan(seconds_of(texts[i], TFEV_DAY_FIRST)));
}

TEST(day_and_month_are_never_guessed)
{
	struct tfev_date date;

	assert_true(isnan(seconds_of("1/2/2026", TFEV_ORDER_UNKNOWN)));
	assert_exactly(seconds_of("1/2/2026", TFEV_DAY_FIRST), MIDNIGHT + 23 * HOUR);
	assert_exactly(seconds_of("2/1/2026", TFEV_MONTH_FIRST), MIDNIGHT + 23 * HOUR);
	assert_exactly(seconds_of("2/2/2026", TFEV_ORDER_UNKNOWN), MIDNIGHT + 47 * HOUR);
	assert_true(tfev_date_parse(TFEV_STR("31/1/2026"), &date) && date.order == TFEV_DAY_FIRST);
	assert_true(tfev_date_parse(TFEV_STR("1/31/2026"), &date) && date.order == TFEV_MONTH_FIRST);
}

TEST(random_moments_match_the_c_library)
{
	for (int i = 0; i < 5000; i++) {
		time_t moment = (time_t)random_below(INT32_MAX);
		struct tm fields;
		char text[64];

		assert_true(strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S%z", localtime_r(&moment, &fields)));
		assert_for(text, seconds_of(text, TFEV_ORDER_UNKNOWN) == (double)moment);

		/* Without its zone, the hour that autumn repeats stands for two moments. */
		if (fields.tm_mon != 9 || fields.tm_hour != 2)
			assert_exactly(seconds_of(tfev_show_time((double)moment).text, TFEV_ORDER_UNKNOWN),
			               (double)moment);
	}
}

TEST(a_time_of_day_needs_a_colon)
{
	double seconds;

	assert_true(tfev_parse_time_of_day(TFEV_STR("2:05:09.25 pm"), &seconds));
	assert_exactly(seconds, 50709.25);
	assert_false(tfev_parse_time_of_day(TFEV_STR("1405"), &seconds));
	assert_false(tfev_parse_time_of_day(TFEV_STR("14:05 x"), &seconds));
}

TEST(durations_add_up_their_units)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = {{"90", 90},       {"250ms", 0.25}, {"1h30m", 5400},
	             {"1.5d", 129600}, {"2w", 1209600}, {"10min", 600}};
	static const char *const refused[] = {"", "m", "-1", "-1s", "10M", "1h30", "1x", "inf", "nan", "1e999s"};
	double seconds;

	EACH (i, cases)
		assert_for(cases[i].text,
		           tfev_parse_duration(tfev_str(cases[i].text), &seconds) && seconds == cases[i].seconds);
	EACH (i, refused)
		assert_for(refused[i], !tfev_parse_duration(tfev_str(refused[i]), &seconds));
}

TEST(durations_are_shown_in_two_units)
{
	assert_string_equal(tfev_show_duration(0.25).text, "0.25s");
	assert_string_equal(tfev_show_duration(59.7).text, "1m00s");
	assert_string_equal(tfev_show_duration(-750).text, "-12m30s");
	assert_string_equal(tfev_show_duration(11100).text, "3h05m");
	assert_string_equal(tfev_show_duration(187200).text, "2d04h");
	assert_string_equal(tfev_show_time(-1.5).text, "-1.5");
}

TEST(a_time_is_a_number_an_age_or_a_date)
{
	static const char *const midnights[] = {"1769817600", "1769817600000", "1769817600e6", "1769817600e9",
	                                        "2026-01-31T00:00Z"};
	double before = tfev_now();
	double seconds;

	EACH (i, midnights) {
		assert_ok(tfev_parse_time(tfev_str(midnights[i]), &seconds, &failure));
		assert_exactly(seconds, MIDNIGHT);
	}
	assert_ok(tfev_parse_time(TFEV_STR("10m"), &seconds, &failure));
	assert_true(seconds >= before - 600 && seconds <= tfev_now() - 600);
	assert_ok(tfev_parse_time(TFEV_STR("now"), &seconds, &failure));
	assert_true(seconds >= before && seconds <= tfev_now());
	assert_fails(tfev_parse_time(TFEV_STR("inf"), &seconds, &failure), TFEV_USAGE, "is not a time");
	assert_fails(tfev_parse_time(TFEV_STR("1/2/2026"), &seconds, &failure), TFEV_USAGE, "YYYY-MM-DD");
}

RUN_TESTS(CASE(every_spelling_gives_its_moment), CASE(what_is_no_date_is_refused),
          CASE(day_and_month_are_never_guessed), CASE(random_moments_match_the_c_library),
          CASE(a_time_of_day_needs_a_colon), CASE(durations_add_up_their_units),
          CASE(durations_are_shown_in_two_units), CASE(a_time_is_a_number_an_age_or_a_date))
