/* Turns the matches of a printed log into points, in order. Here the fields and flags of the pattern language
 * get their meaning. Private to lib/source. */
#ifndef TFEV_SOURCE_PRINTED_POINTS_H
#define TFEV_SOURCE_PRINTED_POINTS_H

#include "console/matches.h"
#include "console/stamp.h"
#include "source/printed_series.h"

/* What is kept for each pattern. */
struct tfev_pattern_use {
	uint64_t lines;
	struct tfev_str example;
	unsigned flags;                  /* The pattern's, with the default way of choosing steps filled in. */
	const struct tfev_part **fields; /* The parts that give captures. */
	struct tfev_printed_series **series; /* For each field that has a tag; they belong to `run`. */
	struct tfev_printed_run *run;
};

struct tfev_printed_points {
	const struct tfev_patterns *patterns;
	struct tfev_printed_store store;
	TFEV_VEC(struct tfev_pattern_use) uses;
	uint64_t lines, lines_read, long_lines, holes;
	uint64_t points_for_next_time; /* Left out of a growing file, since a later line may change them. */
	struct tfev_stamp_clock clock;

	/* Private. */
	struct tfev_arena arena;
	struct tfev_printed_run *run; /* For lines that name none. */
	struct tfev_str section;
	double time; /* The last one seen, or NaN. */
	bool ends_in_redraw;
	bool is_bar_short; /* The last bar with values has not reached its total. */
};

/* Starts a pass from the log's first line, with the patterns that the list has now. Set `patterns`,
 * `store.source` and `store.consumer` before the first. A later pass gives only the points that are new. */
TFEV_MUST_USE enum tfev_status tfev_printed_points_begin(struct tfev_printed_points *points,
                                                         struct tfev_error *err);

/* Takes the matches of the log's next piece. */
TFEV_MUST_USE enum tfev_status tfev_printed_points_add(struct tfev_printed_points *points,
                                                       const struct tfev_matches *matches,
                                                       struct tfev_error *err);

/* Gives the points that were waiting for a later line, unless that line may yet come. */
TFEV_MUST_USE enum tfev_status tfev_printed_points_end(struct tfev_printed_points *points,
                                                       struct tfev_error *err);

void tfev_printed_points_free(struct tfev_printed_points *points);

#endif
