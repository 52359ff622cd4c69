/* Gathers what plot and report show. The log is read twice, first for the extents and then to fill the
 * columns, so memory follows the number of series and not of points. */
#ifndef TFEV_CHART_CHART_SET_H
#define TFEV_CHART_CHART_SET_H

#include "base/map.h"
#include "chart/chart.h"
#include "read/scan.h"

struct tfev_chart_options {
	enum tfev_x_axis x_axis;
	const char *x_tag; /* For TFEV_X_TAG, and otherwise NULL. */
	struct tfev_optional_number smoothing;
	bool log;
};

/* The latest value of a tag that is an image or text. */
struct tfev_latest_value {
	struct tfev_str run, tag;
	int64_t step;
	enum tfev_kind kind;
	struct tfev_content content;
};

struct tfev_run_summary {
	struct tfev_str name;
	uint64_t points;
	int64_t last_step;
	double last_time;
	struct tfev_map hparams;
};

/* Set the first four members; the rest start zeroed. */
struct tfev_chart_set {
	const struct tfev_chart_options *options;
	unsigned kinds;
	size_t columns;   /* Each trace gets so many bins, */
	size_t most_bins; /* or fewer, so that all together have about this many at most. */

	struct tfev_map charts; /* Sorted by tag. */
	TFEV_VEC(struct tfev_latest_value *) latest_values;
	TFEV_VEC(struct tfev_run_summary) runs;
	size_t trace_count;
	uint64_t latest_bytes, latest_left_out;
};

/* The log must have been opened with TFEV_LOG_REREAD, and outlive the chart set. Free that even after a
 * failure. */
TFEV_MUST_USE enum tfev_status tfev_chart_set_fill(struct tfev_chart_set *set, const struct tfev_log *log,
                                                   const struct tfev_query *query, struct tfev_env *env,
                                                   struct tfev_error *err);

void tfev_chart_set_free(struct tfev_chart_set *set);

#endif
