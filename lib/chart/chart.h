/* What a picture of a tag shows: its series, thinned to the columns that they will be drawn in. */
#ifndef TFEV_CHART_CHART_H
#define TFEV_CHART_CHART_H

#include "base/optional.h"
#include "base/vec.h"
#include "chart/shared_words.h"
#include "summary/content.h"

struct tfev_bounds {
	double low, high; /* low > high while there is nothing. */
};

#define TFEV_NO_BOUNDS ((struct tfev_bounds){INFINITY, -INFINITY})

/* The points that fall into one column. Keeping both extremes means that no spike is lost. */
struct tfev_bin {
	bool has_points, has_nonfinite;
	struct tfev_vertex {
		double x, y;
	} lowest, highest;
};

/* The two counts have no common factor, so counting through both at once gives every pair. */
#define TFEV_COLORS 6
#define TFEV_MARKERS 11
#define TFEV_LOOKS ((size_t)TFEV_COLORS * TFEV_MARKERS)
#define TFEV_DASHES 4

/* How a line is told from the others. Each number is taken modulo the choices that the medium has. */
struct tfev_look {
	size_t color, marker;
	size_t dash;  /* 0 is a solid line. */
	bool is_grey; /* In place of the colour. */
};

/* What lines belong to: a run, or a group of runs. */
struct tfev_owner {
	struct tfev_str name;
	struct tfev_str label; /* The part of the name that tells it from the other owners. */
	size_t number;         /* The owner's place in its chart set. A run in a group has the group's. */
	size_t run_count;      /* 0 unless the owner is a group. */
	bool has_lines;
	size_t rank; /* The owner's place among those that have lines. */
};

/* A histogram is traced as five quantiles: the minimum, the median and one deviation either side, the
 * maximum. */
#define TFEV_HISTOGRAM_LEVELS 5

/* What the band around a group's mean shows. */
enum tfev_band_kind {
	TFEV_BAND_UNSET,
	TFEV_BAND_SD,
	TFEV_BAND_SEM,
	TFEV_BAND_CI95,
	TFEV_BAND_MINMAX,
};

/* From TFEV_BAND_SD on, with a NULL at the end. */
extern const char *const tfev_band_names[];

/* A group is traced as the lower edge of its band, its mean, and the upper edge. */
#define TFEV_GROUP_LEVELS 3

/* One series or the mean of a group, drawn as a line. A trace of several levels has its line in the middle,
 * and a band between each pair of levels around that. */
struct tfev_trace {
	const struct tfev_owner *owner; /* NULL for a baseline that serves several owners. */
	struct tfev_str tag;
	struct tfev_look look;

	uint64_t count, nonfinite;
	uint64_t not_positive; /* Values that a logarithmic axis cannot show. */
	struct tfev_bounds y;  /* Of the values that were drawn. */
	int64_t last_step;
	double last_x, first_time;

	/* The last value, not smoothed. Of a histogram it is the median, and of a PR curve the average precision;
	 * there is none if those are empty. */
	struct tfev_number last;

	/* Of a group, whose `last` is smoothed: the band at the last point, and how many runs the mean is over.
	 */
	struct tfev_bounds last_band;
	size_t last_run_count, fewest_runs;

	size_t level_count, bin_count;
	struct tfev_bin *bins; /* bin_count for each level, from the lowest level up. */
};

/* What a rule found out about a series: a failing point, a limit, or both. */
struct tfev_chart_mark {
	struct tfev_str text; /* Shown under the mouse. */
	bool has_failed;
	struct tfev_optional_integer step;
	struct tfev_optional_number value; /* Where to put the mark, if not on the series' own point. */
	struct tfev_optional_number limit;
	bool limit_is_local; /* The limit holds only at the step. */

	/* The chart set fills these in. */
	const struct tfev_chart *chart; /* NULL if the series is not drawn. */
	const struct tfev_owner *owner;
	bool has_point; /* The series has the step, at `point`. */
	struct tfev_vertex point;
	struct tfev_chart_mark *next_of_series;
};

enum tfev_x_axis {
	TFEV_X_UNSET,
	TFEV_X_STEP,
	TFEV_X_TIME,
	TFEV_X_RELATIVE, /* Seconds since the series' first point. */
	TFEV_X_TAG,      /* A scalar: see read/x_series.h. */
};

/* The ends of an axis that the user has set. */
struct tfev_axis_ends {
	bool given; /* Also if both ends were left out. */
	struct tfev_optional_number low, high;
};

/* Scalars and PR curves have a chart for each tag, and histograms one for each tag and run. */
struct tfev_chart {
	struct tfev_str tag; /* Of an overlay, all its tags. */
	size_t number;       /* The chart's place in its set. */
	enum tfev_kind kind;
	enum tfev_x_axis x_axis;
	const char *x_tag;        /* For TFEV_X_TAG. */
	enum tfev_band_kind band; /* Unset unless the lines are the means of groups. */
	bool is_log;
	double smoothing;
	struct tfev_str y_label;
	struct tfev_bounds x, y; /* What the axes must cover. Lines may go beyond `y`. */
	struct tfev_axis_ends y_ends;

	TFEV_VEC(struct tfev_trace *) traces;
	size_t owner_count, tag_count;           /* Among the traces. */
	struct tfev_shared_words shared_by_tags; /* What the title says, and the legend leaves out. */
	TFEV_VEC(struct tfev_trace *) baselines;
	TFEV_VEC(struct tfev_chart_mark *) marks;
	struct tfev_distribution latest; /* Of a histogram. */
};

/* Where a value lies within bounds, from 0 to 1, or beyond. The middle if the bounds are equal. */
static inline double tfev_bounds_place(struct tfev_bounds bounds, double value)
{
	/* Halves, because the difference of two doubles can overflow. */
	double width = bounds.high / 2 - bounds.low / 2;

	return width > 0 ? (value / 2 - bounds.low / 2) / width : 0.5;
}

/* The same, but never beyond. */
static inline double tfev_bounds_share(struct tfev_bounds bounds, double value)
{
	double share = tfev_bounds_place(bounds, value);

	return share > 0 ? TFEV_MIN(share, 1) : 0;
}

static inline void tfev_bounds_add(struct tfev_bounds *bounds, double value)
{
	bounds->low = TFEV_MIN(bounds->low, value);
	bounds->high = TFEV_MAX(bounds->high, value);
}

static inline void tfev_bounds_join(struct tfev_bounds *bounds, struct tfev_bounds other)
{
	bounds->low = TFEV_MIN(bounds->low, other.low);
	bounds->high = TFEV_MAX(bounds->high, other.high);
}

static inline bool tfev_chart_can_show(const struct tfev_chart *chart, double y)
{
	return isfinite(y) && !(chart->is_log && y <= 0);
}

bool tfev_chart_has_failures(const struct tfev_chart *chart);

static inline struct tfev_bin *tfev_trace_level(const struct tfev_trace *trace, size_t level)
{
	return trace->bins + level * trace->bin_count;
}

/* The bins of the line itself. */
static inline struct tfev_bin *tfev_trace_line(const struct tfev_trace *trace)
{
	return tfev_trace_level(trace, trace->level_count / 2);
}

static inline size_t tfev_trace_column(const struct tfev_chart *chart, const struct tfev_trace *trace,
                                       double x)
{
	return (size_t)(int64_t)(tfev_bounds_share(chart->x, x) * (double)(int64_t)(trace->bin_count - 1) + 0.5);
}

/* Of equal values, the first stays the lowest and the last becomes the highest. */
static inline void tfev_bin_add(struct tfev_bin *bin, struct tfev_vertex vertex)
{
	if (!bin->has_points || vertex.y < bin->lowest.y)
		bin->lowest = vertex;
	if (!bin->has_points || vertex.y >= bin->highest.y)
		bin->highest = vertex;
	bin->has_points = true;
}

/* Adds a point to one of a trace's levels. */
static TFEV_INLINE void tfev_trace_add(const struct tfev_chart *chart, struct tfev_trace *trace, size_t level,
                                       struct tfev_vertex vertex)
{
	struct tfev_bin *bin = tfev_trace_level(trace, level) + tfev_trace_column(chart, trace, vertex.x);
	bool is_line = level == trace->level_count / 2;

	if (tfev_chart_can_show(chart, vertex.y)) {
		tfev_bin_add(bin, vertex);

		/* A band that comes near 0 would stretch a logarithmic axis without end. */
		if (level >= trace->level_count / 2 || !chart->is_log)
			tfev_bounds_add(&trace->y, vertex.y);
	} else if (!isfinite(vertex.y)) {
		bin->has_nonfinite = true;
		trace->nonfinite += is_line;
	} else if (is_line) {
		trace->not_positive++;
	} else {
		tfev_bin_add(bin, (struct tfev_vertex){vertex.x, 0}); /* The band goes on below the frame. */
	}
}

/* Whether a line breaks there. */
static inline bool tfev_bin_is_gap(const struct tfev_bin *bin)
{
	return bin->has_nonfinite && !bin->has_points;
}

/* Where a bin's middle lies along the horizontal axis, from 0 to 1. */
double tfev_bin_share(const struct tfev_trace *trace, size_t bin);

#endif
