#include "console/stamp.h"

#include <math.h>
#include <time.h>

#include "console/screen.h"

#define HOUR 3600.0
#define DAY (24 * HOUR)

/* Takes a run of `fewest` to `most` digits. */
static bool take_digits(struct tfev_str *text, size_t fewest, size_t most, int *value)
{
	size_t count = 0;

	for (*value = 0; count < text->size && count <= most && tfev_is_digit(text->data[count]); count++)
		*value = *value * 10 + (text->data[count] - '0');
	if (count < fewest || count > most)
		return false;
	*text = tfev_str_skip(*text, count);
	return true;
}

static bool take_one_of(struct tfev_str *text, const char *bytes)
{
	if (text->size == 0 || !text->data[0] || !strchr(bytes, text->data[0]))
		return false;
	*text = tfev_str_skip(*text, 1);
	return true;
}

/* `names` has three letters for each. Gives the position from 1, or 0. */
static int take_name(struct tfev_str *text, const char *names)
{
	for (size_t i = 0; text->size > 3 && text->data[3] == ' ' && names[3 * i]; i++) {
		if (memcmp(text->data, names + 3 * i, 3) == 0) {
			*text = tfev_str_skip(*text, 4);
			(void)take_one_of(text, " ");
			return (int)i + 1;
		}
	}
	return 0;
}

static void take_fraction(struct tfev_str *text, double *seconds)
{
	struct tfev_str rest = *text;
	double scale = 0.1;

	if (!take_one_of(&rest, ".,") || !rest.size || !tfev_is_digit(rest.data[0]))
		return;
	for (; rest.size && tfev_is_digit(rest.data[0]); rest = tfev_str_skip(rest, 1)) {
		*seconds += (rest.data[0] - '0') * scale;
		scale /= 10;
	}
	*text = rest;
}

static void take_zone(struct tfev_str *text, struct tfev_date *stamp)
{
	struct tfev_str rest = *text;
	int sign = tfev_str_starts(rest, "-") ? -1 : 1;
	int hours;
	int minutes;

	if (tfev_str_take(text, "Z") || tfev_str_take(text, " UTC")) {
		stamp->has_zone = true;
		return;
	}
	if (!take_one_of(&rest, "+-"))
		return;
	if (take_digits(&rest, 4, 4, &minutes)) {
		hours = minutes / 100;
		minutes %= 100;
	} else if (!take_digits(&rest, 2, 2, &hours) || !take_one_of(&rest, ":") ||
	           !take_digits(&rest, 2, 2, &minutes)) {
		return;
	}
	stamp->has_zone = true;
	stamp->zone = sign * (hours * 3600 + minutes * 60);
	*text = rest;
}

/* Only after a date may the seconds be missing. */
static bool take_clock(struct tfev_str *text, struct tfev_date *stamp)
{
	int hour;
	int minute;
	int second = 0;

	if (!take_digits(text, 2, 2, &hour) || !take_one_of(text, ":") || !take_digits(text, 2, 2, &minute))
		return false;
	if (text->size > 1 && tfev_is_digit(text->data[1]) && take_one_of(text, ":")
	        ? !take_digits(text, 2, 2, &second)
	        : !stamp->year)
		return false;
	stamp->time_of_day = minute * 60 + second;
	take_fraction(text, &stamp->time_of_day);
	if (tfev_str_take(text, " PM"))
		hour = hour % 12 + 12;
	else if (tfev_str_take(text, " AM"))
		hour %= 12;
	stamp->time_of_day += hour * HOUR;
	stamp->has_time = true;
	if (stamp->year)
		take_zone(text, stamp);
	return hour < 24 && minute < 60 && second <= 60;
}

/* For 01/02/2026 and the like. Points go with the day first. */
static void set_day_and_month(struct tfev_date *stamp, int first, int second, char separator)
{
	bool is_day_first = first > 12 || separator == '.';

	stamp->month = is_day_first ? second : first;
	stamp->day = is_day_first ? first : second;
	stamp->ambiguous = !is_day_first && second <= 12 && first != second;
	if (is_day_first || second > 12)
		stamp->order = is_day_first ? TFEV_DAY_FIRST : TFEV_MONTH_FIRST;
}

static bool take_numeric_date(struct tfev_str *text, struct tfev_date *stamp)
{
	size_t size = text->size;
	int first;
	int second;
	int third;

	if (!take_digits(text, 2, 8, &first))
		return false;
	size -= text->size;
	if (size == 8 || (size == 4 && tfev_str_starts(*text, " "))) {
		*stamp = (struct tfev_date){.year = first / 10000, .month = first / 100 % 100, .day = first % 100};
		return true;
	}

	char separator = (char)(text->size ? text->data[0] : 0);

	if (!take_one_of(text, "-/.") || !take_digits(text, 2, 2, &second))
		return false;
	if (!tfev_str_take(text, (char[]){separator, 0})) {
		set_day_and_month(stamp, first, second, separator);
		return size == 2;
	}
	if (!take_digits(text, 2, 4, &third))
		return false;
	if (size == 4 || (third < 100 && separator == '-')) {
		*stamp = (struct tfev_date){.year = size == 4 ? first : 2000 + first, .month = second, .day = third};
	} else {
		set_day_and_month(stamp, first, second, separator);
		stamp->year = third < 100 ? 2000 + third : third;
	}
	return true;
}

static bool take_date(struct tfev_str *text, struct tfev_date *stamp)
{
	if (!tfev_is_digit(text->data[0])) {
		(void)take_name(text, "MonTueWedThuFriSatSun");
		stamp->month = take_name(text, "JanFebMarAprMayJunJulAugSepOctNovDec");
		if (!take_digits(text, 1, 2, &stamp->day))
			return false;
	} else if (!take_numeric_date(text, stamp)) {
		return false;
	}
	return stamp->month >= 1 && stamp->month <= 12 && stamp->day >= 1 && stamp->day <= 31 &&
	       (tfev_str_take(text, ", ") || tfev_str_take(text, " at ") || take_one_of(text, " T_-"));
}

const char *tfev_scan_stamp(const char *at, const char *end, struct tfev_date *stamp)
{
	struct tfev_str text = tfev_str_between(at, end);

	*stamp = (struct tfev_date){0};
	if (text.size < 8)
		return NULL;
	if ((at[2] != ':' && !take_date(&text, stamp)) || !take_clock(&text, stamp))
		return NULL;

	/* As C's ctime writes it, the year comes last. */
	struct tfev_str rest = text;
	int year;

	if (tfev_is_letter(*at) && take_one_of(&rest, " ") && take_digits(&rest, 4, 4, &year) && year > 1970) {
		stamp->year = year;
		text = rest;
	}
	return text.data;
}

static double seconds_of(const struct tfev_stamp_clock *clock, const struct tfev_date *date)
{
	double seconds = 0;

	return tfev_date_seconds(date, clock->order ? clock->order : TFEV_MONTH_FIRST, &seconds) ? seconds : NAN;
}

/* Of the years or days that the stamp could be in, takes the one that is nearest to the stamp before. */
static double guess_seconds(const struct tfev_stamp_clock *clock, struct tfev_date date)
{
	bool has_day = date.month != 0;
	double period = has_day ? 365 * DAY : DAY;
	double near = clock->previous != 0 ? clock->previous : clock->latest + (has_day ? DAY : 60) - period / 2;
	time_t local = (time_t)(near + tfev_local_zone_at(near));
	struct tm parts = {0};
	double best = INFINITY;

	(void)gmtime_r(&local, &parts);
	for (int shift = -1; shift <= 1; shift++) {
		date.year = 1900 + parts.tm_year + (has_day ? shift : 0);
		if (!has_day) {
			date.month = parts.tm_mon + 1;
			date.day = parts.tm_mday;
		}

		double seconds = seconds_of(clock, &date) + (has_day ? 0 : shift * DAY);

		if (fabs(seconds - near) < fabs(best - near))
			best = seconds;
	}
	return best;
}

static bool is_same_hour(const struct tfev_date *a, const struct tfev_date *b)
{
	return a->has_time == b->has_time && a->time_of_day == b->time_of_day && a->day == b->day &&
	       a->month == b->month && a->year == b->year && a->has_zone == b->has_zone && a->zone == b->zone;
}

double tfev_stamp_seconds(struct tfev_stamp_clock *clock, const struct tfev_date *stamp)
{
	struct tfev_date hour = *stamp;

	hour.time_of_day = floor(stamp->time_of_day / HOUR) * HOUR;
	if (!is_same_hour(&hour, &clock->hour)) {
		clock->order = clock->order ? clock->order : stamp->order;
		clock->guessed_order |= stamp->ambiguous && stamp->year && !clock->order;
		clock->guessed_date |= !stamp->month;
		clock->hour = hour;
		clock->hour_start = stamp->year
		                        ? seconds_of(clock, &hour)
		                        : guess_seconds(clock, *stamp) - stamp->time_of_day + hour.time_of_day;
	}
	clock->previous = clock->hour_start + stamp->time_of_day - hour.time_of_day;
	return clock->previous;
}
