/* Gathers what plot and report show. The log is read twice, first for the extents and then to fill the
 * columns, so memory follows the number of series and not of points. */
#ifndef TFEV_CHART_CHART_SET_H
#define TFEV_CHART_CHART_SET_H

#include "base/map.h"
#include "chart/chart.h"
#include "chart/shared_words.h"
#include "read/run_groups.h"
#include "read/scan.h"

struct tfev_chart_options {
	enum tfev_x_axis x_axis;
	const char *x_tag;        /* For TFEV_X_TAG, and otherwise NULL. */
	enum tfev_band_kind band; /* If set for a query that does not group, all runs are one group. */
	struct tfev_optional_number smoothing;
	bool log;
	bool overlay; /* All scalars share one chart. */
	struct tfev_axis_ends y_ends;
};

/* Fails with TFEV_USAGE if the options contradict each other. */
TFEV_MUST_USE enum tfev_status tfev_chart_options_check(const struct tfev_chart_options *options,
                                                        struct tfev_error *err);

/* The latest value of a tag that is an image, audio or text. */
struct tfev_latest_value {
	const struct tfev_run_summary *run;
	struct tfev_str tag;
	int64_t step;
	enum tfev_kind kind;
	struct tfev_content content;
};

struct tfev_run_summary {
	struct tfev_str name;
	struct tfev_owner *own;   /* The run as an owner. */
	struct tfev_owner *owner; /* The owner of its scalars: `own`, or its group. NULL if it fits no group. */
	uint64_t points;
	int64_t last_step;
	double last_time;
	struct tfev_map hparams;
};

/* Set the members down to `baseline`; the rest start zeroed. */
struct tfev_chart_set {
	const struct tfev_chart_options *options;
	unsigned kinds;
	size_t columns;                  /* Each trace gets so many bins, */
	size_t most_bins;                /* or fewer, so that all together have about this many at most. */
	const struct tfev_log *baseline; /* From tfev_baseline_open, to draw behind the scalars; or NULL. */

	struct tfev_map charts; /* Sorted by tag. */
	TFEV_VEC(struct tfev_latest_value *) latest_values;
	TFEV_VEC(struct tfev_run_summary) runs;
	struct tfev_shared_words shared_by_runs;
	enum tfev_band_kind band; /* Unset unless the runs are grouped. */
	struct tfev_run_groups groups;
	TFEV_VEC(struct tfev_owner) owners; /* The groups, and then the runs. */
	bool looks_follow_owners;           /* An owner's rank gives its lines the same look in every chart. */
	struct tfev_map marks;              /* From a run and a tag to a pointer to that series' first mark. */
	size_t level_count;                 /* Of all traces together. */
	uint64_t latest_bytes, latest_left_out;
	bool baseline_is_damaged;
};

/* Before the set is filled, adds a mark to a series. The mark is borrowed, and completed by the filling. */
TFEV_MUST_USE enum tfev_status tfev_chart_set_mark(struct tfev_chart_set *set, struct tfev_str run,
                                                   struct tfev_str tag, struct tfev_chart_mark *mark,
                                                   struct tfev_error *err);

/* The log must have been opened with TFEV_LOG_REREAD, and outlive the chart set. Free that even after a
 * failure. */
TFEV_MUST_USE enum tfev_status tfev_chart_set_fill(struct tfev_chart_set *set, const struct tfev_log *log,
                                                   const struct tfev_query *query, struct tfev_env *env,
                                                   struct tfev_error *err);

static inline struct tfev_chart *tfev_chart_at(const struct tfev_chart_set *set, size_t index)
{
	return set->charts.items[index].value;
}

void tfev_chart_set_free(struct tfev_chart_set *set);

#endif
