/* The parsers of single words: numbers, dates, durations, globs, base64 and ranges. */
#include "base/base64.h"
#include "base/clock.h"
#include "base/date.h"
#include "base/match.h"
#include "base/parse.h"
#include "read/query.h"
#include "support/fuzz.h"

static void read_numbers(struct tfev_str text)
{
	double real;
	int64_t integer;

	require_no(scan_fault(text));
	if (tfev_parse_double(text, &real) && isfinite(real))
		require_no(number_text_fault(tfev_double(real)));
	if (tfev_parse_integer(text, &integer))
		REQUIRE(tfev_parse_double(text, &real) && real == (double)integer);
}

static void read_times(struct tfev_str text)
{
	struct tfev_date date;
	struct tfev_error err;
	double seconds;

	if (tfev_date_parse(text, &date)) {
		REQUIRE(tfev_date_seconds(&date, TFEV_DAY_FIRST, &seconds));
		REQUIRE(seconds > -2.21e9 && seconds < 2.54e11); /* The years 1900 to 9999. */
		REQUIRE(abs(date.zone) < 15 * 3600);
	}
	if (tfev_parse_time_of_day(text, &seconds))
		REQUIRE(seconds >= 0 && seconds < 86401);
	if (tfev_parse_duration(text, &seconds))
		REQUIRE(seconds >= 0 && isfinite(seconds) && tfev_show_duration(seconds).text[0]);
	if (accepted(tfev_parse_time(text, &seconds, &err), &err))
		REQUIRE(isfinite(seconds) && tfev_show_time(seconds).text[0]);
}

static void read_options(const char *text)
{
	struct tfev_step_range steps;
	struct tfev_shard shard;
	struct tfev_error err;
	unsigned kinds = 0;

	if (accepted(tfev_steps_parse(text, &steps, &err), &err))
		REQUIRE(steps.first <= steps.last);
	if (accepted(tfev_shard_parse(text, &shard, &err), &err))
		REQUIRE(shard.index < shard.count);
	if (accepted(tfev_kinds_parse(text, &kinds, &err), &err))
		REQUIRE(kinds && kinds <= TFEV_ALL_KINDS);
}

/* The first line is a pattern, and the rest a name. */
static void match_names(struct tfev_str name)
{
	struct tfev_nearest nearest = {0};

	if (!tfev_str_split(&name, '\n', &nearest.typed))
		return;
	(void)tfev_glob_match(nearest.typed, name);
	REQUIRE(tfev_glob_match(TFEV_STR("*"), name));
	tfev_nearest_offer(&nearest, name);
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf copy = {0};

	read_numbers(input);
	read_times(input);
	match_names(input);
	if (tfev_base64_decode(&copy, input))
		REQUIRE((copy.size + 2) / 3 * 4 == input.size);

	copy.size = 0;
	tfev_buf_add(&copy, input);
	read_options(tfev_buf_cstr(&copy));
	tfev_buf_free(&copy);
}
