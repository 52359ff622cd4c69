/* Runs a list of patterns on a piece of a printed log. It keeps no state from line to line, so that threads
 * can work on several pieces at once. */
#ifndef TFEV_CONSOLE_MATCHES_H
#define TFEV_CONSOLE_MATCHES_H

#include "console/match.h"
#include "console/screen.h"

struct tfev_match {
	size_t pattern;       /* An index into the patterns. */
	size_t line;          /* Within the piece, from 0. */
	size_t first_capture; /* An index into the captures. */
	struct tfev_str text; /* The line. */
};

/* Zeroed, it is empty. */
struct tfev_matches {
	/* Line by line. The patterns that hold only under a heading come first, whatever the section. */
	TFEV_VEC(struct tfev_match) all;
	TFEV_VEC(struct tfev_capture) captures;
	size_t lines, long_lines, holes;
	bool ends_in_redraw;

	/* Private. */
	struct tfev_screen screen;
};

/* Replaces the matches with those in `text`, which they may point into. */
TFEV_MUST_USE enum tfev_status tfev_matches_find(struct tfev_matches *matches,
                                                 const struct tfev_patterns *patterns, struct tfev_str text,
                                                 enum tfev_decimal decimal, struct tfev_error *err);

void tfev_matches_free(struct tfev_matches *matches);

#endif
