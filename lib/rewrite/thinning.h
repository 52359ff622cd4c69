/* Picks some of the points of a series. Three rules apply in turn, each to what the one before has left:
 *
 * `every` keeps the first point and every Nth after it.
 *
 * `resample` cuts wall time into intervals, counted from 1970 so that a repeated edit finds the same ones,
 * and keeps the last point of each. So that a check still finds a NaN, each interval's first value that is
 * not finite stays too; and so that TensorBoard hides what it hid, so does each point whose step goes back.
 *
 * `max_points` keeps the first and the last point. The rest of a scalar series is cut into equal stretches,
 * of which the lowest and the highest point stay, so no spike is lost; and so does every point that is not
 * finite, beyond the count. Of other kinds, evenly spaced points stay.
 *
 * The last two rules depend on later points, so the caller shows each series once for each pass they need. */
#ifndef TFEV_REWRITE_THINNING_H
#define TFEV_REWRITE_THINNING_H

#include "base/buf.h"
#include "base/number.h"
#include "base/optional.h"
#include "summary/hints.h"

struct tfev_thin_options {
	size_t every, max_points;             /* 0 if not given. */
	struct tfev_optional_number resample; /* In seconds. */

	/* If given, only the series that match both are thinned. */
	struct tfev_words tags;
	unsigned kinds;
};

static inline bool tfev_thins(const struct tfev_thin_options *options)
{
	return options->every || options->max_points || options->resample.given;
}

TFEV_MUST_USE enum tfev_status tfev_thin_options_check(const struct tfev_thin_options *options,
                                                       struct tfev_error *err);

/* Whether the rules apply to a series. Tells `hints`, which may be NULL, of the tag. */
bool tfev_thins_series(const struct tfev_thin_options *options, struct tfev_str tag, enum tfev_kind kind,
                       struct tfev_tag_hints *hints);

/* In this order. */
enum tfev_thinning_pass {
	TFEV_THINNING_FIND_INTERVALS, /* Only for resample. */
	TFEV_THINNING_COUNT,          /* Only for max_points. */
	TFEV_THINNING_SURVEY,         /* Only for max_points. */
	TFEV_THINNING_CHOOSE,         /* May be repeated. */
};

struct tfev_thinned_point {
	int64_t step;
	double wall_time;
	struct tfev_number number; /* TFEV_NO_NUMBER unless the series is of scalars. */
};

/* The state of one series. Start it zeroed. */
struct tfev_thinning {
	/* How many points have reached each rule in this pass. */
	struct tfev_thinning_positions {
		uint64_t every, resample, max_points;
	} positions;

	struct tfev_buf resampled; /* A bit for each point that reaches `resample`, set if the point stays. */
	uint64_t last_position;    /* The position of the series' last point, which stays without a bit. */
	double interval;           /* The number of the interval that the previous point lies in. */
	int64_t previous_step;
	bool interval_has_nonfinite;

	uint64_t count; /* The points that reach `max_points`. */
	struct tfev_stretch *stretches;
	uint64_t stretch_count;
};

/* *keeps means something only in the pass TFEV_THINNING_CHOOSE. */
TFEV_MUST_USE enum tfev_status tfev_thinning_see(struct tfev_thinning *thinning,
                                                 const struct tfev_thin_options *options,
                                                 enum tfev_thinning_pass pass,
                                                 struct tfev_thinned_point point, bool *keeps,
                                                 struct tfev_error *err);

/* Call it after each pass. */
static inline void tfev_thinning_rewind(struct tfev_thinning *thinning)
{
	thinning->positions = (struct tfev_thinning_positions){0};
}

void tfev_thinning_free(struct tfev_thinning *thinning);

#endif
