/* What a picture of a tag shows: its series, thinned to the columns that they will be drawn in. */
#ifndef TFEV_CHART_CHART_H
#define TFEV_CHART_CHART_H

#include "base/optional.h"
#include "base/vec.h"
#include "summary/content.h"

/* The points that fall into one column. Keeping both extremes means that no spike is lost. */
struct tfev_bin {
	bool has_points, has_nonfinite;
	struct tfev_vertex {
		double x, y;
	} lowest, highest;
};

/* A histogram is traced as five quantiles: the minimum, the median and one deviation either side, the
 * maximum. */
#define TFEV_BAND_COUNT 5

/* One run's series. */
struct tfev_trace {
	struct tfev_str run;
	size_t shared_prefix; /* So many bytes start the name of every run, and a legend leaves them out. */
	size_t color;         /* The run's place in the log. */
	uint64_t count, nonfinite, off_scale; /* The last is of values that a logarithmic axis cannot show. */
	struct tfev_number last; /* Not smoothed. Of a histogram the median, or none if it is empty. */
	int64_t last_step;
	double first_time;

	size_t bin_count;
	struct tfev_bin *bins; /* For a histogram, so many for each band. */
};

enum tfev_x_axis {
	TFEV_X_UNSET,
	TFEV_X_STEP,
	TFEV_X_TIME,
	TFEV_X_RELATIVE, /* Seconds since the series' first point. */
	TFEV_X_TAG,      /* A scalar: see read/x_series.h. */
};

struct tfev_bounds {
	double low, high; /* low > high while there is nothing. */
};

/* Scalars have a chart for each tag, and histograms one for each tag and run. */
struct tfev_chart {
	struct tfev_str tag;
	enum tfev_kind kind;
	enum tfev_x_axis x_axis;
	const char *x_tag; /* For TFEV_X_TAG. */
	bool is_log;
	double smoothing;
	struct tfev_bounds x, y;
	TFEV_VEC(struct tfev_trace *) traces;
	struct tfev_distribution latest; /* Of a histogram. */
};

/* Where a value lies within bounds, from 0 to 1. The middle if they are equal. */
static inline double tfev_bounds_share(struct tfev_bounds bounds, double value)
{
	/* Halves, because the difference of two doubles can overflow. */
	double width = bounds.high / 2 - bounds.low / 2;
	double share = width > 0 ? (value / 2 - bounds.low / 2) / width : 0.5;

	return share > 0 ? TFEV_MIN(share, 1) : 0;
}

static inline void tfev_bounds_add(struct tfev_bounds *bounds, double value)
{
	bounds->low = TFEV_MIN(bounds->low, value);
	bounds->high = TFEV_MAX(bounds->high, value);
}

static inline bool tfev_chart_can_show(const struct tfev_chart *chart, double y)
{
	return isfinite(y) && !(chart->is_log && y <= 0);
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

/* Adds a point to one of a trace's bands; 0 for a scalar. */
void tfev_trace_add(struct tfev_chart *chart, struct tfev_trace *trace, size_t band, double x, double y);

/* A bin's extremes from left to right. Returns how many differ: 0, 1 or 2. */
size_t tfev_bin_vertices(const struct tfev_bin *bin, struct tfev_vertex vertices[2]);

/* Whether a line breaks there. */
bool tfev_bin_is_gap(const struct tfev_bin *bin);

/* Where a bin's middle lies along the horizontal axis, from 0 to 1. */
double tfev_bin_share(const struct tfev_trace *trace, size_t bin);

#endif
