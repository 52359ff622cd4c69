/* The timestamps that loggers put before a line. base/date.h reads a whole text, and needs a whole date;
 * these stand among other text, and often lack the year or the day:
 *
 *     2026-01-31 14:05:09,250    01/31/2026 02:05:09 PM    26-01-31 14:05:09.25    Sat Jan 31 14:05:09 2026
 *     01/31 14:05:09             0131 14:05:09.250000      Jan 31 14:05:09         14:05:09 */
#ifndef TFEV_CONSOLE_STAMP_H
#define TFEV_CONSOLE_STAMP_H

#include "base/date.h"

/* Reads the stamp that [at, end) starts with, and returns where it stops, or NULL. The year is 0 if the stamp
 * has none, and so are the month and the day. */
const char *tfev_scan_stamp(const char *at, const char *end, struct tfev_date *stamp);

/* Turns the stamps of one log, in order, into Unix times. Set the first two members; the rest starts zeroed.
 */
struct tfev_stamp_clock {
	double latest; /* When the log was last written. The first stamp is the latest that is not after it. */
	enum tfev_date_order order;

	double previous;       /* The time of the stamp before; 0 at first. */
	struct tfev_date hour; /* The hour of that stamp, as printed. */
	double hour_start;     /* When that hour began. */
	bool guessed_date, guessed_order;
};

double tfev_stamp_seconds(struct tfev_stamp_clock *clock, const struct tfev_date *stamp);

#endif
