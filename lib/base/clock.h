/* Clocks, durations and times as people type them. Times are Unix seconds. */
#ifndef TFEV_BASE_CLOCK_H
#define TFEV_BASE_CLOCK_H

#include "base/number.h"

double tfev_now(void);
double tfev_monotonic(void);
void tfev_sleep(double seconds); /* Returns early if a signal is caught. */

/* Reads a duration with units, such as 90s, 10m or 1h30m (ms, s, m, h, d, w), from the start of [at, end).
 * Returns where it stops, or NULL. */
const char *tfev_scan_duration(const char *at, const char *end, double *seconds);

/* The whole text as a duration with units, or as a bare number of seconds. Never negative. */
TFEV_MUST_USE bool tfev_parse_duration(struct tfev_str text, double *seconds);

/* A Unix time in seconds, milliseconds, microseconds or nanoseconds, told apart by size, as seconds. */
double tfev_unix_seconds(double time);

/* The whole text as "now", a Unix time, a date, or an age that counts back from now. */
TFEV_MUST_USE enum tfev_status tfev_parse_time(struct tfev_str text, double *time, struct tfev_error *err);

/* "2026-01-31 14:05:09" in local time; the bare number if it is no plausible date. */
struct tfev_shown tfev_show_time(double time);

/* "45s", "12m30s", "3h05m", "2d04h". */
struct tfev_shown tfev_show_duration(double seconds);

#endif
