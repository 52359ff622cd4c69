/* Each take_ function removes what it recognises from the front of the text. One that fails may have removed
 * something, so callers that go on to try another form work on a copy. */
#include "base/date.h"

#include <math.h>
#include <time.h>

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* Abbreviations such as CST and IST stand for several zones, and are left out. */
static const struct {
	const char *name;
	int hours;
} zones[] = {
	{"z", 0},   {"utc", 0},  {"gmt", 0},  {"cet", 1},  {"cest", 2}, {"eet", 2},  {"eest", 3}, {"jst", 9},
	{"kst", 9}, {"est", -5}, {"edt", -4}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7},
};

/* Returns the character taken, or 0. */
static char take_one_of(struct tfev_str *text, const char *characters)
{
	if (!text->size || !text->data[0] || !strchr(characters, text->data[0]))
		return 0;
	*text = tfev_str_skip(*text, 1);
	return text->data[-1];
}

static void skip_all(struct tfev_str *text, const char *characters)
{
	while (take_one_of(text, characters))
		continue;
}

/* Returns how many digits were taken. */
static int take_digits(struct tfev_str *text, int most, int *value)
{
	int count = 0;

	*value = 0;
	for (char digit; count < most && (digit = take_one_of(text, "0123456789")); count++)
		*value = *value * 10 + (digit - '0');
	return count;
}

static struct tfev_str take_word(struct tfev_str *text)
{
	struct tfev_str word = tfev_str_head(*text, 0);

	while (word.size < text->size && tfev_is_letter(text->data[word.size]))
		word.size++;
	*text = tfev_str_skip(*text, word.size);
	return word;
}

/* A name from the list, or its first three or more letters. Returns its position from 1, or 0. */
static int take_name(struct tfev_str *text, const char *const *names)
{
	struct tfev_str rest = *text;
	struct tfev_str word = take_word(&rest);

	for (int i = 0; word.size >= 3 && names[i]; i++) {
		size_t same = 0;

		while (same < word.size && tfev_lower(word.data[same]) == names[i][same])
			same++;
		if (same == word.size) {
			*text = rest;
			skip_all(text, " ,.-/");
			return i + 1;
		}
	}
	return 0;
}

static bool take_year(struct tfev_str *text, struct tfev_date *date)
{
	int digits = take_digits(text, 4, &date->year);

	if (digits == 2)
		date->year += date->year < 69 ? 2000 : 1900;
	return digits == 2 || digits == 4;
}

static double take_fraction(struct tfev_str *text)
{
	int fraction;

	if (!take_one_of(text, ".,"))
		return 0;

	int digits = take_digits(text, 9, &fraction);

	skip_all(text, "0123456789");
	return fraction / pow(10, digits);
}

static bool take_half_of_day(struct tfev_str *text, int *hour)
{
	struct tfev_str rest = *text;

	skip_all(&rest, " ");
	tfev_str_take(&rest, "\xE2\x80\xAF"); /* The narrow space that newer systems put here. */

	struct tfev_str word = take_word(&rest);
	bool afternoon = tfev_str_is_caseless(word, "pm");

	if (!afternoon && !tfev_str_is_caseless(word, "am"))
		return true;
	if (*hour > 12)
		return false;
	*hour = *hour % 12 + 12 * afternoon;
	*text = rest;
	return true;
}

static bool take_time_of_day(struct tfev_str *text, struct tfev_date *date)
{
	int hour, minute, second = 0;

	if (!take_digits(text, 2, &hour))
		return false;

	char separator[2] = {take_one_of(text, ":-")};

	if (take_digits(text, 2, &minute) != 2)
		return false;
	if ((!separator[0] || take_one_of(text, separator)) && take_digits(text, 2, &second) == 1)
		return false;

	double fraction = take_fraction(text);

	if (!take_half_of_day(text, &hour) || hour > 23 || minute > 59 || second > 60)
		return false;
	date->has_time = true;
	date->time_of_day = hour * 3600 + minute * 60 + second + fraction;
	return true;
}

static void take_zone(struct tfev_str *text, struct tfev_date *date)
{
	struct tfev_str rest = *text;
	int hours, minutes;

	skip_all(&rest, " ");

	struct tfev_str word = take_word(&rest);

	for (size_t i = 0; i < TFEV_COUNT(zones); i++) {
		if (tfev_str_is_caseless(word, zones[i].name)) {
			date->has_zone = true;
			date->zone = zones[i].hours * 3600;
			*text = rest;
		}
	}

	char sign = take_one_of(&rest, "+-");

	if ((word.size && !date->has_zone) || !sign || !take_digits(&rest, 2, &hours) || hours > 14)
		return;
	take_one_of(&rest, ":");
	if (take_digits(&rest, 2, &minutes) == 1 || minutes > 59)
		return;
	date->has_zone = true;
	date->zone = (sign == '-' ? -60 : 60) * (hours * 60 + minutes);
	*text = rest;
}

/* After the month's name: "31, 2026", or as date(1) has it, "31 14:05:09 UTC 2026". */
static bool take_after_month_name(struct tfev_str *text, struct tfev_date *date)
{
	if (!take_digits(text, 2, &date->day) || !take_one_of(text, " ,-/"))
		return false;
	skip_all(text, " ");
	if (text->size > 2 && tfev_str_has(tfev_str_head(*text, 3), ':')) {
		if (!take_time_of_day(text, date))
			return false;
		take_zone(text, date);
		skip_all(text, " ");
	}
	return take_year(text, date);
}

static void decide_order(struct tfev_date *date, int first, int second, char separator)
{
	bool day_first = first > 12 || separator == '.';

	date->day = day_first ? first : second;
	date->month = day_first ? second : first;
	date->ambiguous = !day_first && second <= 12 && first != second;
	if (separator != '.' && (first > 12 || second > 12))
		date->order = day_first ? TFEV_DAY_FIRST : TFEV_MONTH_FIRST;
}

static bool take_calendar_day(struct tfev_str *text, struct tfev_date *date)
{
	int first, second;

	date->month = take_name(text, months);
	if (date->month)
		return take_after_month_name(text, date);

	int digits = take_digits(text, 8, &first);

	if (digits == 8) {
		*date = (struct tfev_date){.year = first / 10000, .month = first / 100 % 100, .day = first % 100};
		return text->size > 4;
	}

	char separator[2] = {take_one_of(text, "-/. ")};

	if (!separator[0] || digits == 0 || digits == 3 || digits > 4)
		return false;
	date->month = take_name(text, months);
	if (!date->month &&
	    (separator[0] == ' ' || !take_digits(text, 2, &second) || !take_one_of(text, separator)))
		return false;

	if (digits == 4) {
		date->year = first;
		date->month = date->month ? date->month : second;
		return take_digits(text, 2, &date->day);
	}
	if (date->month)
		date->day = first;
	else
		decide_order(date, first, second, separator[0]);
	return take_year(text, date);
}

static bool is_real_day(const struct tfev_date *date)
{
	static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool leap = date->year % 4 == 0 && (date->year % 100 != 0 || date->year % 400 == 0);

	return date->year >= 1900 && date->month >= 1 && date->month <= 12 && date->day >= 1 &&
	       date->day <= lengths[date->month - 1] + (leap && date->month == 2);
}

bool tfev_date_parse(struct tfev_str text, struct tfev_date *date)
{
	*date = (struct tfev_date){0};
	take_name(&text, weekdays);
	if (!take_calendar_day(&text, date) || !is_real_day(date))
		return false;

	if (text.size && !date->has_time) {
		if (!take_one_of(&text, "Tt _-:,"))
			return false;
		skip_all(&text, " ");
		if (!take_time_of_day(&text, date))
			return false;
		take_zone(&text, date);
	}
	return text.size == 0;
}

/* Counts in years that start in March, which puts the leap day last. */
static long days_since_1970(int year, int month, int day)
{
	long years = year - (month <= 2);
	long day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;

	return years * 365 + years / 4 - years / 100 + years / 400 + day_of_year - 719468;
}

double tfev_local_zone_at(double seconds)
{
	time_t time = (time_t)seconds;
	struct tm fields;

	return localtime_r(&time, &fields) ? (double)fields.tm_gmtoff : 0;
}

bool tfev_date_seconds(const struct tfev_date *date, enum tfev_date_order order, double *seconds)
{
	if (date->ambiguous && order == TFEV_ORDER_UNKNOWN)
		return false;

	bool swap = date->ambiguous && order == TFEV_DAY_FIRST;
	long days = days_since_1970(date->year, swap ? date->day : date->month, swap ? date->month : date->day);
	double as_utc = (double)days * 86400 + date->time_of_day;

	/* mktime would do, but it looks at the zone file again on every call. */
	*seconds =
		as_utc - (date->has_zone ? date->zone : tfev_local_zone_at(as_utc - tfev_local_zone_at(as_utc)));
	return true;
}

bool tfev_parse_time_of_day(struct tfev_str text, double *seconds)
{
	struct tfev_date date;

	if (!tfev_str_has(text, ':') || !take_time_of_day(&text, &date) || text.size)
		return false;
	*seconds = date.time_of_day;
	return true;
}
