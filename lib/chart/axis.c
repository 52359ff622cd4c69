#include "chart/axis.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/date.h"
#include "chart/labels.h"

#define DAY 86400.0
#define LATEST_DATE 1e11
#define TOLERANCE 1e-3 /* The share of a part by which rounding may have moved a bound off its tick. */
#define MOST_WIDENED_PARTS 10
#define FARTHEST_PLACE 1e9 /* A line to any place this far away is upright. */

static int exponent_of(double value)
{
	return (int)floor(log10(fabs(value)) + 1e-9);
}

/* Divides first, because the difference of two doubles can overflow. */
static double part_of(struct tfev_bounds bounds, size_t parts)
{
	return bounds.high / (double)parts - bounds.low / (double)parts;
}

/* The smallest of 1, 2 and 5 times a power of ten that is not below `least`. */
static double round_spacing(double least)
{
	double power = pow(10, floor(log10(least)));
	double factor = least / power;

	return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

static double clock_spacing(double least)
{
	static const double spacings[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
	                                  600, 900, 1800, 3600, 7200, 10800, 21600, 43200};

	for (size_t i = 0; i < TFEV_COUNT(spacings); i++)
		if (spacings[i] >= least)
			return spacings[i];
	return DAY * round_spacing(fmax(least / DAY, 1));
}

static int clamp_digits(int count)
{
	return TFEV_MIN(TFEV_MAX(count, 0), 16);
}

/* Has just the digits that tell neighbouring ticks apart. `largest` sets the notation for the whole axis. */
static struct tfev_shown number_label(double value, double spacing, double largest)
{
	static const char *const prefixes[] = {"", "k", "M", "G", "T"};
	int top = exponent_of(largest);
	int bottom = exponent_of(spacing) - (fabs(spacing / pow(10, exponent_of(spacing)) - 2.5) < 0.1);
	int thousands = top >= 4 && top < 15 && bottom >= top / 3 * 3 - 2 ? top / 3 : 0;
	struct tfev_shown label = {"0"};

	if (fabs(value) <= spacing / 2)
		return label;
	if (top < -3 || top >= 15)
		(void)snprintf(label.text, sizeof label.text, "%.*e", clamp_digits(exponent_of(value) - bottom),
		               value);
	else
		(void)snprintf(label.text, sizeof label.text, "%.*f%s", clamp_digits(3 * thousands - bottom),
		               value / pow(1000, thousands), prefixes[thousands]);
	return label;
}

static struct tfev_shown time_label(double time, double spacing, double span)
{
	struct tfev_shown full = tfev_show_time(time);
	struct tfev_shown label = full;

	/* "YYYY-MM-DD hh:mm:ss" */
	int begin = spacing >= DAY ? 0 : span > DAY ? 5 : 11;
	int end = spacing >= DAY ? 10 : spacing >= 60 ? 16 : 19;

	if (strlen(full.text) == 19)
		(void)snprintf(label.text, sizeof label.text, "%.*s", end - begin, full.text + begin);
	return label;
}

static void add_tick(struct tfev_axis *axis, double position, struct tfev_shown label)
{
	if (axis->tick_count < TFEV_MOST_TICKS)
		axis->ticks[axis->tick_count++] =
			(struct tfev_tick){tfev_bounds_share(axis->bounds, position), label};
}

static void add_even_ticks(struct tfev_axis *axis, struct tfev_bounds bounds, double spacing, bool is_clock)
{
	/* The shift puts ticks on round local times. */
	double shift = is_clock && axis->type == TFEV_AXIS_TIME ? tfev_local_zone_at(bounds.low) : 0;
	double first = ceil((bounds.low + shift) / spacing - TOLERANCE);
	double previous = -INFINITY;

	for (int i = 0; i < TFEV_MOST_TICKS && spacing > 0; i++) {
		double value = (first + i) * spacing - shift;
		struct tfev_shown label;

		if (!(value > previous && value - bounds.high <= spacing * TOLERANCE && isfinite(value)))
			break;
		if (!is_clock)
			label = number_label(value, spacing, fmax(fabs(bounds.low), fabs(bounds.high)));
		else if (axis->type == TFEV_AXIS_TIME)
			label = time_label(value, spacing, bounds.high - bounds.low);
		else
			label = tfev_show_duration(value);
		add_tick(axis, axis->type == TFEV_AXIS_LOG ? log10(value) : value, label);
		previous = value;
	}
}

/* For bounds that are equal, or too close for anything round to lie between them. */
static void ensure_a_tick(struct tfev_axis *axis, double value)
{
	if (axis->tick_count == 0)
		add_tick(axis, axis->bounds.low,
		         axis->type == TFEV_AXIS_TIME ? tfev_show_time(value) : tfev_show_briefly(value));
}

struct tfev_axis tfev_axis_exact(enum tfev_axis_type type, struct tfev_bounds bounds, size_t parts)
{
	struct tfev_axis axis = {.type = type, .bounds = bounds};

	if (bounds.low > bounds.high)
		return axis;

	/* Bounds can fall between round numbers; then it takes finer ones. */
	for (parts = TFEV_MIN(TFEV_MAX(parts, 2), TFEV_MOST_TICKS - 2);
	     parts < TFEV_MOST_TICKS && axis.tick_count < 2 && bounds.low < bounds.high; parts++) {
		double least = fmax(part_of(bounds, parts), type == TFEV_AXIS_WHOLE ? 1 : 0);
		bool is_clock = bounds.high < LATEST_DATE && ((type == TFEV_AXIS_TIME && bounds.low > 0) ||
		                                              (type == TFEV_AXIS_DURATION && least >= 0.5));

		axis.tick_count = 0;
		add_even_ticks(&axis, bounds, is_clock ? clock_spacing(least) : round_spacing(least), is_clock);
	}
	ensure_a_tick(&axis, bounds.low);
	return axis;
}

/* Takes the finest spacing that needs no more than so many parts, as that leaves the least room unused. */
static void widen_evenly(struct tfev_axis *axis, struct tfev_bounds bounds, size_t parts)
{
	static const double factors[] = {1, 2, 2.5, 5, 10, 20, 25, 50};
	bool is_whole = axis->type == TFEV_AXIS_WHOLE;
	bool is_log = axis->type == TFEV_AXIS_LOG;
	double power = fmax(pow(10, floor(log10(part_of(bounds, parts)))), is_whole ? 1 : 0);

	for (size_t i = 0; i < TFEV_COUNT(factors) && power > 0; i++) {
		double spacing = power * factors[i];
		double first = floor(bounds.low / spacing + TOLERANCE);
		double last = ceil(bounds.high / spacing - TOLERANCE);

		if (last - first > (double)parts || (is_whole && spacing != floor(spacing)))
			continue;
		if (isfinite(first * spacing) && (first > 0 || !is_log))
			bounds.low = fmin(bounds.low, first * spacing);
		if (isfinite(last * spacing))
			bounds.high = fmax(bounds.high, last * spacing);
		axis->bounds = is_log ? (struct tfev_bounds){log10(bounds.low), log10(bounds.high)} : bounds;
		add_even_ticks(axis, bounds, spacing, false);
		return;
	}
}

/* The ticks of a logarithmic axis, numbered so that tick 0 is at 1. The factors 1, 2, 5 give 1, 2, 5, 10, 20
 * and so on; the factor 1 with `decades` of 2 gives 1, 100, 10000. */
struct log_ticks {
	int decades, count;
	double factors[3];
};

static int power_of_tick(const struct log_ticks *ticks, int tick)
{
	return (int)floor((double)tick / ticks->count) * ticks->decades;
}

static double factor_of_tick(const struct log_ticks *ticks, int tick)
{
	return ticks->factors[(tick % ticks->count + ticks->count) % ticks->count];
}

static double log_of_tick(const struct log_ticks *ticks, int tick)
{
	return power_of_tick(ticks, tick) + log10(factor_of_tick(ticks, tick));
}

static struct tfev_shown label_of_tick(const struct log_ticks *ticks, int tick)
{
	int power = power_of_tick(ticks, tick);
	double factor = factor_of_tick(ticks, tick);
	struct tfev_shown label;

	if (power >= -3 && power < 15)
		return number_label(factor * pow(10, power), pow(10, power), pow(10, power));

	/* The outermost tick can be beyond what a double holds. */
	(void)snprintf(label.text, sizeof label.text, "%.0fe%+03d", factor, power);
	return label;
}

static bool widen_to_log_ticks(struct tfev_axis *axis, const struct log_ticks *ticks, size_t parts)
{
	int first = ((int)floor(axis->bounds.low / ticks->decades) + 1) * ticks->count;

	while (log_of_tick(ticks, first) > axis->bounds.low + TOLERANCE)
		first--;

	int last = first;

	while (log_of_tick(ticks, last) < axis->bounds.high - TOLERANCE)
		last++;
	if (last - first > (int)parts)
		return false;

	axis->bounds = (struct tfev_bounds){log_of_tick(ticks, first), log_of_tick(ticks, last)};
	for (int tick = first; tick <= last; tick++)
		add_tick(axis, log_of_tick(ticks, tick), label_of_tick(ticks, tick));
	return true;
}

static void widen_to_powers(struct tfev_axis *axis, size_t parts)
{
	struct log_ticks powers = {1, 1, {1}};

	if (widen_to_log_ticks(axis, &(struct log_ticks){1, 3, {1, 2, 5}}, parts) ||
	    widen_to_log_ticks(axis, &(struct log_ticks){1, 2, {1, 3}}, parts))
		return;
	while (!widen_to_log_ticks(axis, &powers, parts))
		powers.decades++;
}

struct tfev_axis tfev_axis_widened(enum tfev_axis_type type, struct tfev_bounds bounds, size_t parts)
{
	struct tfev_axis axis = {.type = type, .bounds = bounds};

	if (bounds.low > bounds.high)
		return axis;
	if (type == TFEV_AXIS_LOG)
		axis.bounds = (struct tfev_bounds){log10(bounds.low), log10(bounds.high)};

	parts = TFEV_MIN(TFEV_MAX(parts, 2), MOST_WIDENED_PARTS);
	if (type == TFEV_AXIS_LOG && bounds.high / bounds.low >= 5)
		widen_to_powers(&axis, parts);
	else if (bounds.low < bounds.high)
		widen_evenly(&axis, bounds, parts);
	ensure_a_tick(&axis, bounds.low);
	return axis;
}

static enum tfev_axis_type horizontal_type(const struct tfev_chart *chart)
{
	if (chart->kind == TFEV_PR_CURVE || chart->x_axis == TFEV_X_TAG)
		return TFEV_AXIS_LINEAR;
	if (chart->x_axis == TFEV_X_RELATIVE)
		return TFEV_AXIS_DURATION;
	return chart->x_axis == TFEV_X_TIME ? TFEV_AXIS_TIME : TFEV_AXIS_WHOLE;
}

struct tfev_axis tfev_axis_horizontal(const struct tfev_chart *chart, size_t parts, double slack)
{
	double margin = slack * (chart->x.high - chart->x.low);
	struct tfev_bounds wider = {chart->x.low - margin, chart->x.high + margin};

	if (!(margin > 0) || !isfinite(wider.high - wider.low))
		return tfev_axis_exact(horizontal_type(chart), chart->x, parts);

	struct tfev_axis axis = tfev_axis_exact(horizontal_type(chart), wider, parts);

	axis.bounds = chart->x;
	for (size_t i = 0; i < axis.tick_count; i++)
		axis.ticks[i].share = axis.ticks[i].share * (1 + 2 * slack) - slack;
	return axis;
}

static double position_of(const struct tfev_axis *axis, double value)
{
	return axis->type == TFEV_AXIS_LOG ? log10(value) : value;
}

/* Cuts a widened axis back to the ends that were given, and keeps the ticks between them. */
static struct tfev_axis cut_to_ends(const struct tfev_axis *wide, struct tfev_axis_ends ends)
{
	struct tfev_axis cut = {.type = wide->type, .bounds = wide->bounds};

	if (ends.low.given)
		cut.bounds.low = position_of(wide, ends.low.value);
	if (ends.high.given)
		cut.bounds.high = position_of(wide, ends.high.value);
	for (const struct tfev_tick *tick = wide->ticks; tick < wide->ticks + wide->tick_count; tick++) {
		double position = wide->bounds.low * (1 - tick->share) + wide->bounds.high * tick->share;

		if (tfev_is_within_axis(tfev_bounds_place(cut.bounds, position)))
			add_tick(&cut, position, tick->label);
	}
	return cut;
}

struct tfev_axis tfev_axis_vertical(const struct tfev_chart *chart, size_t parts)
{
	enum tfev_axis_type type = chart->is_log ? TFEV_AXIS_LOG : TFEV_AXIS_LINEAR;
	struct tfev_axis axis = tfev_axis_widened(type, chart->y, parts);

	if (!chart->y_ends.low.given && !chart->y_ends.high.given)
		return axis;
	for (struct tfev_axis wide = axis;; wide = tfev_axis_widened(type, chart->y, ++parts)) {
		axis = cut_to_ends(&wide, chart->y_ends);
		if (axis.tick_count >= 2 || parts >= MOST_WIDENED_PARTS)
			break;
	}
	ensure_a_tick(&axis, chart->y.low);
	return axis;
}

double tfev_axis_share(const struct tfev_axis *axis, double value)
{
	return tfev_bounds_share(axis->bounds, position_of(axis, value));
}

double tfev_axis_place(const struct tfev_axis *axis, double value)
{
	double place = tfev_bounds_place(axis->bounds, position_of(axis, value));

	return place > -FARTHEST_PLACE ? TFEV_MIN(place, FARTHEST_PLACE) : -FARTHEST_PLACE;
}
