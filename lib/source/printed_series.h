/* The series of a printed log. They settle which of several values at one step is stored, and give a consumer
 * the rest. Private to source/printed_points.c. */
#ifndef TFEV_SOURCE_PRINTED_SERIES_H
#define TFEV_SOURCE_PRINTED_SERIES_H

#include "console/pattern.h"
#include "console/position.h"
#include "source/source.h"

struct tfev_printed_point {
	struct tfev_printed_series *series;
	int64_t step;
	double time, value;
	uint64_t line;  /* From 1. */
	unsigned flags; /* Those of its pattern. */
};

struct tfev_printed_series {
	struct tfev_printed_run *run;
	struct tfev_str tag;
	bool is_wanted;                      /* --key and --exclude let it through. */
	const struct tfev_unit *unit;        /* The first, into which later values are converted. */
	void *handle;                        /* NULL until it has a point. */
	struct tfev_printed_series *repeats; /* Takes a second value at a step. */
	uint64_t last_line_given;
	uint64_t given_before; /* The points up to this line were given in an earlier pass. */

	struct tfev_printed_series_pass {
		struct tfev_printed_point last; /* The last one stored. Its line is 0 if there is none. */
		struct tfev_printed_point held; /* One that a later value may yet replace. Likewise. */
		struct tfev_running_count batch;
		double progress;
		bool is_listed; /* In its run's `holding`. */
	} pass;
};

struct tfev_printed_run {
	struct tfev_str name;
	void *handle;           /* NULL until it has a point. */
	struct tfev_map series; /* By tag. */

	struct tfev_position position;
	bool has_own_steps;
	int64_t leading_lines;                       /* So far, of patterns with TFEV_LEADS. */
	struct tfev_optional_integer count_from;     /* The step of the first of those. */
	TFEV_VEC(struct tfev_printed_point) waiting; /* For the next step. */
	TFEV_VEC(struct tfev_printed_series *) holding;
};

/* Set `source` and `consumer`; the rest starts zeroed. */
struct tfev_printed_store {
	const struct tfev_source *source;
	const struct tfev_consumer *consumer;
	struct tfev_map runs; /* By name. */
	uint64_t points, repeated_points;
	const struct tfev_printed_series *first_repeats;

	/* Private. Points of one run, step and time are gathered into a row. */
	struct tfev_printed_point row_start;
	TFEV_VEC(void *) row_series;
	TFEV_VEC(struct tfev_number) row_values;
	struct tfev_str named_tag; /* The tag that --name replaces. */
};

TFEV_MUST_USE enum tfev_status tfev_printed_find_run(struct tfev_printed_store *store, struct tfev_str name,
                                                     struct tfev_printed_run **run, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_printed_find_series(struct tfev_printed_store *store,
                                                        struct tfev_printed_run *run, struct tfev_str tag,
                                                        struct tfev_printed_series **series,
                                                        struct tfev_error *err);

/* Stores or holds the point, as its flags say. With TFEV_BY_COUNT, the step is left to the consumer. With
 * TFEV_LEADS or TFEV_FOLLOWS, it is given as the number of the leading line. */
TFEV_MUST_USE enum tfev_status tfev_printed_put(struct tfev_printed_store *store,
                                                const struct tfev_printed_point *point,
                                                struct tfev_error *err);

/* Stores the point that a series holds, if any; or those that a run's series hold, unless they have one of
 * the flags in `except`. */
TFEV_MUST_USE enum tfev_status tfev_printed_release(struct tfev_printed_store *store,
                                                    struct tfev_printed_series *series,
                                                    struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_printed_release_all(struct tfev_printed_store *store,
                                                        struct tfev_printed_run *run, unsigned except,
                                                        struct tfev_error *err);

/* Gives the consumer the points that were stored since the last call. */
TFEV_MUST_USE enum tfev_status tfev_printed_end_row(struct tfev_printed_store *store, struct tfev_error *err);

/* Prepares for the log to come again from its first line. No point is given twice. */
void tfev_printed_store_rewind(struct tfev_printed_store *store);

void tfev_printed_store_free(struct tfev_printed_store *store);

#endif
