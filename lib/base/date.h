/* Calendar dates in the spellings that loggers and spreadsheets use:
 *
 *     2026-01-31T14:05:09.25+01:00    2026/01/31 14:05    2026-01-31_14-05-09    20260131T140509
 *     31.01.2026 14:05    1/31/26 2:05 PM    31-Jan-2026    Sat Jan 31 14:05:09 UTC 2026
 *
 * A date that names no zone is in local time. */
#ifndef TFEV_BASE_DATE_H
#define TFEV_BASE_DATE_H

#include "base/str.h"

enum tfev_date_order {
	TFEV_ORDER_UNKNOWN,
	TFEV_DAY_FIRST,
	TFEV_MONTH_FIRST,
};

struct tfev_date {
	int year, month, day;
	double time_of_day; /* Seconds since midnight. */
	bool has_time, has_zone;
	int zone; /* Seconds by which the zone is ahead of UTC. */

	bool ambiguous; /* Either number could be the day, as in 1/2/2026. The month is stored as the first. */
	enum tfev_date_order order; /* What a date such as 31/1/2026 proves, for others in its column. */
};

TFEV_MUST_USE bool tfev_date_parse(struct tfev_str text, struct tfev_date *date);

/* Unix seconds. Fails only if the date is ambiguous and the order is unknown. */
TFEV_MUST_USE bool tfev_date_seconds(const struct tfev_date *date, enum tfev_date_order order,
                                     double *seconds);

/* How many seconds local time is ahead of UTC at a Unix time. */
double tfev_local_zone_at(double seconds);

/* The whole text as 14:05, 14:05:09.25 or 2:05 PM, in seconds since midnight. */
TFEV_MUST_USE bool tfev_parse_time_of_day(struct tfev_str text, double *seconds);

#endif
