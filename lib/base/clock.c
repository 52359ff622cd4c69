#include "base/clock.h"

#include <stdio.h>
#include <time.h>

#include "base/date.h"
#include "base/parse.h"

static double read_clock(clockid_t clock)
{
	struct timespec now = {0};

	clock_gettime(clock, &now);

	long microseconds = now.tv_nsec / 1000; /* Finer digits would not survive in a double. */

	return (double)now.tv_sec + (double)microseconds / 1e6;
}

double tfev_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

double tfev_monotonic(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

void tfev_sleep(double seconds)
{
	seconds = fmin(seconds, 1e9);

	struct timespec time = {(time_t)seconds, (long)((seconds - floor(seconds)) * 1e9)};

	nanosleep(&time, NULL);
}

const char *tfev_scan_duration(const char *at, const char *end, double *seconds)
{
	static const char *const units[] = {"ms", "s", "sec", "m", "min", "h", "d", "w", NULL};
	static const double lengths[] = {1e-3, 1, 1, 60, 60, 3600, 86400, 604800};

	*seconds = 0;
	do {
		double count;
		const char *unit = at < end && *at != '-' ? tfev_scan_double(at, end, &count) : NULL;

		if (!unit)
			return NULL;
		for (at = unit; at < end && tfev_is_letter(*at);)
			at++;

		int index = tfev_str_index(tfev_str_between(unit, at), units);

		/* "10M" is far more likely to mean millions than minutes. */
		if (index < 0 || *unit == 'M')
			return NULL;
		*seconds += count * lengths[index];
	} while (at < end && tfev_is_digit(*at));
	return isfinite(*seconds) ? at : NULL;
}

bool tfev_parse_duration(struct tfev_str text, double *seconds)
{
	if (tfev_parse_double(text, seconds))
		return *seconds >= 0 && isfinite(*seconds);
	return text.size &&
	       tfev_scan_duration(text.data, text.data + text.size, seconds) == text.data + text.size;
}

double tfev_unix_seconds(double time)
{
	/* 1e11 is the year 5138 in seconds and 1973 in milliseconds. */
	return time / (time < 1e11 ? 1 : time < 1e14 ? 1e3 : time < 1e17 ? 1e6 : 1e9);
}

enum tfev_status tfev_parse_time(struct tfev_str text, double *time, struct tfev_error *err)
{
	struct tfev_date date;
	double number = 0;

	if (tfev_parse_double(text, &number) && isfinite(number)) {
		*time = tfev_unix_seconds(number);
	} else if (tfev_str_is(text, "now")) {
		*time = tfev_now();
	} else if (tfev_parse_duration(text, &number)) {
		*time = tfev_now() - number;
	} else if (!tfev_date_parse(text, &date)) {
		return tfev_fail(
			err, TFEV_USAGE,
			"\"%.*s\" is not a time; give a date (2026-01-31T14:00), a Unix time or an age (10m)",
			TFEV_FMT(text));
	} else if (!tfev_date_seconds(&date, TFEV_ORDER_UNKNOWN, time)) {
		return tfev_fail(err, TFEV_USAGE,
		                 "\"%.*s\" could have the day or the month first; write it as YYYY-MM-DD",
		                 TFEV_FMT(text));
	}
	return TFEV_OK;
}

struct tfev_shown tfev_show_time(double time)
{
	struct tfev_shown shown;
	struct tm fields;

	if (!(time >= 0 && time < 1e11))
		return tfev_show(tfev_double(time));

	time_t whole = (time_t)time;

	if (!localtime_r(&whole, &fields) ||
	    !strftime(shown.text, sizeof shown.text, "%Y-%m-%d %H:%M:%S", &fields))
		return tfev_show(tfev_double(time));
	return shown;
}

struct tfev_shown tfev_show_duration(double seconds)
{
	struct tfev_shown shown;
	long long whole = fabs(seconds) < 1e15 ? llround(fabs(seconds)) : 0;
	const char *sign = seconds < 0 ? "-" : "";

	if (whole < 60)
		snprintf(shown.text, sizeof shown.text, "%.3gs", seconds);
	else if (whole < 3600)
		snprintf(shown.text, sizeof shown.text, "%s%lldm%02llds", sign, whole / 60, whole % 60);
	else if (whole < 86400)
		snprintf(shown.text, sizeof shown.text, "%s%lldh%02lldm", sign, whole / 3600, whole / 60 % 60);
	else
		snprintf(shown.text, sizeof shown.text, "%s%lldd%02lldh", sign, whole / 86400, whole / 3600 % 24);
	return shown;
}
