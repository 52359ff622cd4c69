/* Runs a pattern on a line. The time is at most the product of their lengths. */
#ifndef TFEV_CONSOLE_MATCH_H
#define TFEV_CONSOLE_MATCH_H

#include "console/number.h"
#include "console/pattern.h"

/* What a field matched. */
struct tfev_capture {
	union {
		struct {
			double value;
			const struct tfev_unit *unit; /* May be NULL. */
		};
		struct tfev_str text; /* For {time} and {run}: a part of the line. */
	};
};

/* On a match, fills a capture for each of the pattern's fields, in order. */
TFEV_MUST_USE bool tfev_pattern_match(const struct tfev_pattern *pattern, struct tfev_str line,
                                      enum tfev_decimal decimal, struct tfev_capture *captures);

#endif
