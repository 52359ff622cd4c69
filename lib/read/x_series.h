/* --x TAG: a scalar that never falls, such as tokens, in the place of the step.
 *
 * A point's x is the value of that scalar at the point's step, interpolated linearly where the scalar has no
 * point there. Before the scalar's first step and after its last, and in a run without it, x is NaN.
 *
 * A command sets tfev_scan.x_tag. The scan then fills `x` in its batches and points, and tells the user how
 * many have none; the visitor leaves those out. The scalar itself is selected only if --tag names it. */
#ifndef TFEV_READ_X_SERIES_H
#define TFEV_READ_X_SERIES_H

#include "read/chunk.h"
#include "read/stored_curve.h"

struct tfev_scan;

/* The x scalar of each run of a log. */
struct tfev_x_series {
	const char *tag;
	const struct tfev_log *log;
	struct tfev_stored_curve *curves; /* In the order of the log's runs. */
	struct tfev_scratch scratch;

	uint64_t points_without_x;
	const struct tfev_run *first_run_without_x;
};

/* Reads scan->x_tag from a log, whatever the selectors of points say. Fails if a value falls or is not
 * finite, or if no run has the tag. Free the series even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_x_series_load(struct tfev_x_series *series, const struct tfev_scan *scan,
                                                  const struct tfev_log *log, struct tfev_error *err);

/* Whether a tag is the x scalar, and so is not selected. */
bool tfev_x_series_hides(const struct tfev_x_series *series, const struct tfev_query *query,
                         struct tfev_str tag);

/* Gives each batch of a chunk its `x`. Any thread may call it. */
TFEV_MUST_USE enum tfev_status tfev_x_series_fill(const struct tfev_x_series *series,
                                                  struct tfev_chunk *chunk, struct tfev_error *err);

/* For tfev_x_at. Free the reader. */
struct tfev_curve_reader tfev_x_reader(const struct tfev_x_series *series, const struct tfev_run *run);

TFEV_MUST_USE enum tfev_status tfev_x_at(struct tfev_curve_reader *reader, int64_t step, double *x,
                                         struct tfev_error *err);

/* The points without an x: in a chunk's batches; in a whole run; and the warning about them all. */
uint64_t tfev_count_without_x(const struct tfev_chunk *chunk);
void tfev_x_series_count_left_out(struct tfev_x_series *series, const struct tfev_run *run, uint64_t count);
void tfev_x_series_remark(const struct tfev_x_series *series, struct tfev_env *env);

void tfev_x_series_free(struct tfev_x_series *series);

/* For code that goes by steps: an integer that sorts as a finite x does, and the way back. Interpolate
 * between the x values, never between their keys. */
static inline int64_t tfev_x_key(double x)
{
	int64_t magnitude = tfev_double(fabs(x)).integer;

	return x < 0 ? -magnitude : magnitude;
}

static inline double tfev_x_from_key(int64_t key)
{
	return key < 0 ? -tfev_integer(-key).real : tfev_integer(key).real;
}

#endif
