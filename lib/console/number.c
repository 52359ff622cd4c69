#include "console/number.h"

#include <math.h>

#include "base/parse.h"
#include "console/screen.h"

#define LONGEST_WRAPPER 200 /* Bytes in tensor(0.5, device='cuda:0', grad_fn=<NllLossBackward0>). */

static const char *skip_letters(const char *at, const char *end)
{
	while (at < end && tfev_is_letter(*at))
		at++;
	return at;
}

static bool is_digit_at(const char *at, const char *end)
{
	return at < end && tfev_is_digit(*at);
}

static const char *scan_not_finite(const char *at, const char *end, double *value)
{
	const char *word = at + (*at == '-' || *at == '+');
	const char *after = skip_letters(word, end);

	if (after == word || (after < end && (tfev_is_word_byte(*after) || *after == '/')))
		return NULL;
	return tfev_parse_double(tfev_str_between(at, after), value) ? after : NULL;
}

/* For digits that a comma and more digits follow. Gives NULL if the comma is no part of the number, as in the
 * lists (96,48) and 1,2,3. */
static const char *scan_commas(const char *start, const char *comma, const char *end,
                               enum tfev_decimal decimal, struct tfev_printed_number *number)
{
	const char *first_digit = start + !tfev_is_digit(*start);
	const char *at = comma;
	char room[TFEV_NUMERAL_ROOM];
	double ignored;

	if (tfev_skip_digits(first_digit, end) != comma)
		return NULL;
	while (end - at > 4 && tfev_skip_digits(at + 1, end) == at + 4 && at[4] == ',' &&
	       is_digit_at(at + 5, end))
		at += 4;
	at = tfev_scan_double(at + 1, end, &ignored);
	at -= at[-1] == '.';
	if (at < end && *at == ',' && is_digit_at(at + 1, end))
		return NULL;

	struct tfev_numeral numeral = tfev_numeral_read(tfev_str_between(start, at));
	bool is_grouped = numeral.fits_point && !(numeral.fits_comma && decimal == TFEV_DECIMAL_COMMA);
	bool ends_list = at < end && (*at == ')' || *at == ']' || *at == '/');

	if (!is_grouped && (!numeral.fits_comma || (ends_list && *first_digit != '0')))
		return NULL;
	number->has_decimal_comma = !is_grouped;
	decimal = is_grouped ? TFEV_DECIMAL_POINT : TFEV_DECIMAL_COMMA;
	return tfev_parse_double(tfev_numeral_plain(&numeral, decimal, room), &number->value) ? at : NULL;
}

/* Letters with "/" and "%", as in "ms/step"; or a unit that begins with a degree or micro sign. */
static const char *skip_unit(const char *at, const char *end)
{
	if (end - at > 2 && at[0] == '\xC2' && (at[1] == '\xB0' || at[1] == '\xB5'))
		at += 2;
	if (at < end && *at == '%')
		return at + 1;
	at = skip_letters(at, end);
	while (end - at > 1 && *at == '/' && tfev_is_letter(at[1]))
		at = skip_letters(at + 1, end);
	return at;
}

/* A word that a number or a colon follows is the next name, and not the last number's unit. */
static bool is_next_name(const char *word_end, const char *end)
{
	const char *next = tfev_skip_blanks(word_end, end);

	if (next == end)
		return false;
	return *next == ':' || *next == '=' || tfev_is_digit(*next) ||
	       (*next == '-' && is_digit_at(next + 1, end)) ||
	       (next == word_end && (*next == '_' || *next == '-' || *next == '@'));
}

static bool may_have_unit(const char *at, const char *end)
{
	at += at < end && *at == ' ';
	return at < end && tfev_may_start_unit(*at);
}

static void scan_unit(const char *end, struct tfev_printed_number *number)
{
	const char *at = number->digits_end;
	bool is_apart = at < end && *at == ' ';
	struct tfev_str text = tfev_str_between(at + is_apart, skip_unit(at + is_apart, end));

	if (text.size == 0 || (is_apart && is_next_name(text.data + text.size, end)))
		return;

	const struct tfev_unit *unit = tfev_unit_named(text);

	/* A capital by itself may be anything: kelvins, or the name of a network. */
	if (is_apart && (!unit || (text.size == 1 && text.data[0] >= 'A' && text.data[0] <= 'Z')))
		return;
	number->end = text.data + text.size;
	number->unit = unit && unit->family ? unit : NULL;
}

/* The seconds in the unit of time that comes next, or 0. A single letter must touch the digits. */
static double take_unit_of_time(const char **at, const char *end)
{
	static const char *const names[] = {"h",      "m",       "s",   "hour", "hours",  "min",     "mins",
	                                    "minute", "minutes", "sec", "secs", "second", "seconds", NULL};
	static const double seconds[] = {3600, 60, 1, 3600, 3600, 60, 60, 60, 60, 1, 1, 1, 1};
	bool is_apart = *at < end && **at == ' ';
	const char *start = *at + is_apart;

	if (!is_apart && end - start >= 2 && memcmp(start, "ms", 2) == 0 && skip_unit(start, end) == start + 2) {
		*at = start + 2;
		return 0.001;
	}
	if (start == end || (*start != 'h' && *start != 'm' && *start != 's'))
		return 0;

	struct tfev_str name = tfev_str_between(start, skip_letters(start, end));
	const char *after = start + name.size;
	int index = name.size > 2 || (name.size == 1 && !is_apart) ? tfev_str_index(name, names) : -1;

	if (index < 0 || (after < end && strchr("/_:=", *after)))
		return 0;
	*at = after;
	return seconds[index];
}

/* Turns a duration such as "1h 05m 12s", "1s234ms" or "1 minute 7 seconds" into seconds. */
static void scan_duration(const char *end, struct tfev_printed_number *number)
{
	const char *at = number->digits_end;
	double unit = take_unit_of_time(&at, end);
	double total = number->value * unit;

	/* A unit by itself counts here only if it is spelled out: "5m" may be millions, and "min 0.1" a name. */
	if (at - number->digits_end > 5 && !is_next_name(at, end))
		*number = (struct tfev_printed_number){total, tfev_unit_named(TFEV_STR("s")), at, at, false};
	while (unit >= 1 && is_digit_at(at + (unit > 1 && at < end && *at == ' '), end)) {
		double part;

		at = tfev_scan_double(at + (*at == ' '), end, &part);

		double smaller_unit = take_unit_of_time(&at, end);

		if (smaller_unit == 0 || smaller_unit >= unit)
			return;
		unit = smaller_unit;
		total += part * unit;
		*number = (struct tfev_printed_number){total, tfev_unit_named(TFEV_STR("s")), at, at, false};
	}
}

/* Julia writes 0.5f0 and 1.5f-5, and Fortran 1.5D-05. The digits are [at, letter). */
static const char *scan_other_exponent(const char *at, const char *letter, const char *end, double *value)
{
	const char *digits = letter + 1 + (end - letter > 1 && (letter[1] == '-' || letter[1] == '+'));
	const char *stop = tfev_skip_digits(digits, end);
	struct tfev_str text = tfev_str_between(at, stop);
	char plain[TFEV_NUMERAL_ROOM];

	if (stop == digits || (stop < end && tfev_is_word_byte(*stop)) || !tfev_str_has(text, '.') ||
	    text.size > sizeof plain)
		return letter;
	memcpy(plain, at, text.size);
	plain[letter - at] = 'e';
	return tfev_parse_double((struct tfev_str){plain, text.size}, value) ? stop : letter;
}

/* What Python prints when .item() is forgotten. */
static bool scan_wrapped(const char *at, const char *end, struct tfev_printed_number *number)
{
	struct tfev_str text = {at, TFEV_MIN((size_t)(end - at), LONGEST_WRAPPER)};
	int depth = 0;

	if (!tfev_str_has(tfev_str_head(text, TFEV_MIN(text.size, 12)), '(') || !tfev_starts_wrapped_number(text))
		return false;
	for (size_t i = 0; i < text.size; i++) {
		depth += (at[i] == '(') - (at[i] == ')');
		if (at[i] == ')' && depth == 0) {
			struct tfev_numeral numeral = tfev_numeral_read(tfev_str_head(text, i + 1));
			char room[TFEV_NUMERAL_ROOM];

			number->end = number->digits_end = at + i + 1;
			return tfev_parse_double(tfev_numeral_plain(&numeral, TFEV_DECIMAL_POINT, room), &number->value);
		}
	}
	return false;
}

bool tfev_scan_printed_number(const char *at, const char *end, enum tfev_decimal decimal,
                              struct tfev_printed_number *number)
{
	*number = (struct tfev_printed_number){0};
	if (at == end)
		return false;

	const char *stop = tfev_scan_double(at, end, &number->value);

	if (!stop)
		stop = scan_not_finite(at, end, &number->value);
	if (!stop)
		return scan_wrapped(at, end, number);

	/* A point after the digits ends the sentence. */
	stop -= stop[-1] == '.';
	if (stop < end && *stop == ',' && is_digit_at(stop + 1, end)) {
		const char *after_commas = scan_commas(at, stop, end, decimal, number);

		stop = after_commas ? after_commas : stop;
	} else if (stop < end && (*stop == 'f' || *stop == 'D')) {
		stop = scan_other_exponent(at, stop, end, &number->value);
	}
	number->end = number->digits_end = stop;
	if (may_have_unit(stop, end)) {
		scan_unit(end, number);
		scan_duration(end, number);
	}
	return true;
}
