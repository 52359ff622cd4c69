#include "chart/axis.h"

#include <stdio.h>
#include <time.h>

#include "base/clock.h"

#define DAY 86400.0
#define LATEST_DATE 1e11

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

/* With just the digits that tell neighbouring ticks apart. `largest` sets the notation for the whole axis. */
static struct tfev_shown number_label(double value, double spacing, double largest)
{
	static const char *const prefixes[] = {"", "k", "M", "G", "T"};
	int top = (int)floor(log10(largest));
	int bottom = (int)floor(log10(spacing) + 1e-9);
	int thousands = top >= 4 && top < 15 && bottom >= top / 3 * 3 - 2 ? top / 3 : 0;
	struct tfev_shown label = {"0"};

	if (fabs(value) < spacing / 2)
		return label;
	if (top < -3 || (top >= 15 && thousands == 0))
		(void)snprintf(label.text, sizeof label.text, "%.*e",
		               TFEV_MIN(TFEV_MAX((int)floor(log10(fabs(value)) + 1e-9) - bottom, 0), 16), value);
	else
		(void)snprintf(label.text, sizeof label.text, "%.*f%s",
		               TFEV_MIN(TFEV_MAX(3 * thousands - bottom, 0), 16), value / pow(1000, thousands),
		               prefixes[thousands]);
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

/* So that ticks fall on round local times. */
static double zone_offset(double time)
{
	time_t seconds = (time_t)time;
	struct tm local;

	return localtime_r(&seconds, &local) ? (double)local.tm_gmtoff : 0;
}

static void add_even_ticks(struct tfev_axis *axis, double low, double high, size_t wanted)
{
	double least = (high / 2 - low / 2) / (double)wanted * 2;
	bool is_clock = (axis->type == TFEV_AXIS_TIME && low > 0 && high < LATEST_DATE) ||
	                (axis->type == TFEV_AXIS_DURATION && least >= 0.5 && high < LATEST_DATE);
	double spacing = is_clock ? clock_spacing(least)
	                          : round_spacing(axis->type == TFEV_AXIS_STEPS ? fmax(least, 1) : least);
	double shift = is_clock && axis->type == TFEV_AXIS_TIME ? zone_offset(low) : 0;
	double first = ceil((low + shift) / spacing - 1e-6);

	for (int i = 0; i < TFEV_MOST_TICKS && spacing > 0 && isfinite(spacing); i++) {
		double value = (first + i) * spacing - shift;
		struct tfev_shown label = number_label(value, spacing, fmax(fabs(low), fabs(high)));

		if (!(value <= high + spacing * 1e-6))
			break;
		if (is_clock)
			label = axis->type == TFEV_AXIS_TIME ? time_label(value, spacing, high - low)
			                                     : tfev_show_duration(value);
		add_tick(axis, axis->type == TFEV_AXIS_LOG ? log10(value) : value, label);
	}
}

/* At powers of ten, and at 2 and 5 times those if there is room. */
static void add_log_ticks(struct tfev_axis *axis, size_t wanted)
{
	static const double factors[] = {1, 2, 5};
	double decades = axis->bounds.high - axis->bounds.low;
	int stride = (int)ceil(decades / (double)wanted);
	size_t each = 3 * decades <= (double)wanted + 1 ? 3 : 1;

	for (int power = (int)floor(axis->bounds.low / stride) * stride; power <= axis->bounds.high + 1e-6;
	     power += stride) {
		for (size_t i = 0; i < each; i++) {
			double position = power + log10(factors[i]);
			struct tfev_shown label;

			(void)snprintf(label.text, sizeof label.text, "%g", factors[i] * pow(10, power));
			if (position >= axis->bounds.low - 1e-6 && position <= axis->bounds.high + 1e-6)
				add_tick(axis, position, label);
		}
	}
}

struct tfev_axis tfev_axis_make(enum tfev_axis_type type, struct tfev_bounds bounds, size_t ticks)
{
	struct tfev_axis axis = {.type = type, .bounds = bounds};

	if (!(bounds.low <= bounds.high && isfinite(bounds.low) && isfinite(bounds.high)))
		return axis;
	if (type == TFEV_AXIS_LOG)
		axis.bounds = (struct tfev_bounds){log10(bounds.low), log10(bounds.high)};

	/* Bounds can fall between round numbers; then it takes finer ones. */
	for (size_t wanted = TFEV_MIN(TFEV_MAX(ticks, 1), TFEV_MOST_TICKS - 2);
	     wanted < TFEV_MOST_TICKS && axis.tick_count < 2 && bounds.low < bounds.high; wanted++) {
		axis.tick_count = 0;
		if (type == TFEV_AXIS_LOG && axis.bounds.high - axis.bounds.low >= 1)
			add_log_ticks(&axis, wanted);
		else
			add_even_ticks(&axis, bounds.low, bounds.high, wanted);
	}
	if (axis.tick_count == 0)
		add_tick(&axis, axis.bounds.low,
		         type == TFEV_AXIS_TIME ? tfev_show_time(bounds.low) : tfev_show_briefly(bounds.low));
	return axis;
}

struct tfev_axis tfev_axis_across(const struct tfev_chart *chart, size_t ticks)
{
	return tfev_axis_make(chart->x_axis == TFEV_X_TIME       ? TFEV_AXIS_TIME
	                      : chart->x_axis == TFEV_X_RELATIVE ? TFEV_AXIS_DURATION
	                                                         : TFEV_AXIS_STEPS,
	                      chart->x, ticks);
}

struct tfev_axis tfev_axis_upward(const struct tfev_chart *chart, size_t ticks)
{
	return tfev_axis_make(chart->is_log ? TFEV_AXIS_LOG : TFEV_AXIS_LINEAR, chart->y, ticks);
}

double tfev_axis_share(const struct tfev_axis *axis, double value)
{
	return tfev_bounds_share(axis->bounds, axis->type == TFEV_AXIS_LOG ? log10(value) : value);
}

struct tfev_shown tfev_axis_describe(const struct tfev_axis *axis, double value)
{
	struct tfev_shown shown;

	if (axis->type != TFEV_AXIS_STEPS)
		return axis->type == TFEV_AXIS_TIME ? tfev_show_time(value) : tfev_show_duration(value);
	(void)snprintf(shown.text, sizeof shown.text, "step %.0f", value);
	return shown;
}
