#include "console/match.h"

#include <math.h>

#include "console/filler.h"
#include "console/screen.h"
#include "console/stamp.h"

#define LARGEST_COUNT 0x1p53 /* Beyond this, a double does not hold every integer. */
#define LONGEST_RUN_NAME 255

/* The parts between one {} and the next are a stretch. As in a glob, a stretch is matched at the first place
 * that fits, and never tried again. */
struct matcher {
	const char *start, *end; /* Of the line. */
	const struct tfev_part *part, *parts_end;
	struct tfev_capture *capture;
	enum tfev_decimal decimal;
};

static TFEV_INLINE const char *match_text(struct tfev_str text, const char *at, const char *end)
{
	bool fits = (size_t)(end - at) >= text.size && tfev_str_equal((struct tfev_str){at, text.size}, text);

	return fits ? at + text.size : NULL;
}

/* Whether `at` is in the middle of a word or a number. */
static bool is_inside_word(const struct matcher *matcher, const char *at)
{
	if (at == matcher->start || at == matcher->end)
		return false;
	if (tfev_is_word_byte(at[-1]))
		return tfev_is_word_byte(*at) ||
		       (tfev_is_digit(at[-1]) && *at == '.' && matcher->end - at > 1 && tfev_is_digit(at[1]));
	return at[-1] == '.' && tfev_is_digit(*at) && at - matcher->start > 1 && tfev_is_digit(at[-2]);
}

/* The text part that comes next, perhaps after blanks; or nothing. */
static struct tfev_str next_text(const struct matcher *matcher)
{
	const struct tfev_part *next = matcher->part + 1;

	next += next < matcher->parts_end && next->kind == TFEV_PART_BLANKS;
	return next < matcher->parts_end && next->kind == TFEV_PART_TEXT ? next->text : (struct tfev_str){0};
}

/* A unit goes with the number, unless the pattern spells it out, as in "{time_ms} ms". */
static const char *scan_with_unit(const struct matcher *matcher, const char *at, struct tfev_capture *capture)
{
	struct tfev_printed_number number;

	if (!tfev_scan_printed_number(at, matcher->end, matcher->decimal, &number))
		return NULL;
	*capture = (struct tfev_capture){.value = number.value};
	if (number.end == number.digits_end) {
		capture->unit = number.unit; /* That of "1m 05s" is seconds. */
		return number.end;
	}

	struct tfev_str text = next_text(matcher);

	if (text.size && match_text(text, tfev_skip_blanks(number.digits_end, matcher->end), matcher->end))
		return number.digits_end;
	if (!number.unit || number.unit->family != 'k')
		capture->unit = number.unit;
	else if (matcher->part->kind == TFEV_PART_VALUE)
		capture->value *= number.unit->factor;
	else
		capture->value = round(number.value * number.unit->factor);
	return number.end;
}

static TFEV_INLINE const char *match_number(struct matcher *matcher, const char *at)
{
	enum tfev_part_kind kind = matcher->part->kind;
	struct tfev_capture number = {0};
	const char *stop = tfev_scan_short_number(at, matcher->end, &number.value);

	if (!stop && !(stop = scan_with_unit(matcher, at, &number)))
		return NULL;
	if (kind > TFEV_PART_VALUE &&
	    !(fabs(number.value) <= LARGEST_COUNT && number.value == (double)(int64_t)number.value))
		return NULL;
	if (kind != TFEV_PART_IGNORED)
		*matcher->capture++ = number;
	return stop;
}

static const char *match_filler(const char *at, const char *end)
{
	struct tfev_date stamp;
	const char *stop = tfev_scan_stamp(at, end, &stamp);

	stop = stop ? stop : tfev_scan_bar(at, end);
	stop = stop ? stop : tfev_scan_filler(at, end);
	return stop ? stop : tfev_scan_identifier(at, end);
}

static const char *match_time(const struct matcher *matcher, const char *at)
{
	struct tfev_printed_number number;
	struct tfev_date stamp;
	const char *stop = tfev_scan_stamp(at, matcher->end, &stamp);

	if (!stop && tfev_scan_printed_number(at, matcher->end, TFEV_DECIMAL_POINT, &number) &&
	    isfinite(number.value))
		stop = number.digits_end;
	return stop;
}

/* A run's name goes on to the next blank, or to the text that the pattern has next. */
static const char *match_run(const struct matcher *matcher, const char *at)
{
	struct tfev_str next = next_text(matcher);
	const char *stop = at + 1;

	while (stop < matcher->end && !tfev_is_blank(*stop) &&
	       !(next.size && match_text(next, stop, matcher->end)))
		if (++stop - at > LONGEST_RUN_NAME)
			return NULL;
	return stop;
}

/* Every field may have blanks before it, since numbers are padded to a width. */
static TFEV_INLINE const char *match_field(struct matcher *matcher, const char *at)
{
	enum tfev_part_kind kind = matcher->part->kind;

	at = tfev_skip_blanks(at, matcher->end);
	if (at == matcher->end)
		return NULL;
	if (kind == TFEV_PART_FILLER)
		return match_filler(at, matcher->end);
	if (kind != TFEV_PART_TIME && kind != TFEV_PART_RUN)
		return match_number(matcher, at);

	const char *stop = kind == TFEV_PART_TIME ? match_time(matcher, at) : match_run(matcher, at);

	if (stop)
		matcher->capture++->text = tfev_str_between(at, stop);
	return stop;
}

/* Matches up to the next {} or the end of the pattern. */
static const char *match_stretch(struct matcher *matcher, const char *at)
{
	bool follows_field = false;

	for (; at && matcher->part < matcher->parts_end; matcher->part++) {
		enum tfev_part_kind kind = matcher->part->kind;

		if (kind == TFEV_PART_ANYTHING)
			break;
		if (kind == TFEV_PART_TEXT)
			at = match_text(matcher->part->text, follows_field ? tfev_skip_blanks(at, matcher->end) : at,
			                matcher->end);
		else if (kind != TFEV_PART_BLANKS)
			at = match_field(matcher, at);
		else if (at < matcher->end && tfev_is_blank(*at))
			at = tfev_skip_blanks(at + 1, matcher->end);
		else if (is_inside_word(matcher, at))
			return NULL;
		follows_field = kind > TFEV_PART_ANYTHING;
	}
	return at;
}

/* A stretch starts in the middle of a word only after {}, and never in the middle of a number. */
static bool may_start_at(const struct matcher *matcher, const char *at, bool is_first)
{
	if (at == matcher->end || matcher->part == matcher->parts_end)
		return true;
	if (tfev_is_blank(*at))
		return false;
	if (matcher->part->kind == TFEV_PART_TEXT)
		return *at == matcher->part->text.data[0] && !(is_first && is_inside_word(matcher, at));
	return !is_inside_word(matcher, at) && (*at != '-' || at == matcher->start || !tfev_is_word_byte(at[-1]));
}

static const char *search_stretch(struct matcher *matcher, const char *from, bool is_first,
                                  bool must_end_line)
{
	const struct matcher before = *matcher;

	if (matcher->part == matcher->parts_end)
		return matcher->end;
	for (const char *at = from; at && at <= matcher->end; at++) {
		if (!may_start_at(matcher, at, is_first))
			continue;

		const char *stop = match_stretch(matcher, at);

		if (stop && (stop == matcher->end || !must_end_line || matcher->part < matcher->parts_end))
			return stop;
		*matcher = before;
	}
	return NULL;
}

bool tfev_pattern_match(const struct tfev_pattern *pattern, struct tfev_str line, enum tfev_decimal decimal,
                        struct tfev_capture *captures)
{
	bool is_whole = pattern->flags & TFEV_WHOLE_LINE;
	struct matcher matcher = {
		.start = line.data,
		.end = line.data + line.size,
		.part = pattern->parts,
		.parts_end = pattern->parts + pattern->part_count,
		.capture = captures,
		.decimal = pattern->flags & TFEV_COMMA_IS_MARK ? TFEV_DECIMAL_COMMA : decimal,
	};
	const char *at =
		is_whole ? match_stretch(&matcher, line.data) : search_stretch(&matcher, line.data, true, false);

	while (at && matcher.part < matcher.parts_end) {
		matcher.part++;
		at = search_stretch(&matcher, at, false, is_whole);
	}
	return at && (!is_whole || at == matcher.end);
}
