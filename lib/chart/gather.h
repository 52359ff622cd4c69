/* What the files that fill a chart set share. Private to lib/chart. */
#ifndef TFEV_CHART_GATHER_H
#define TFEV_CHART_GATHER_H

#include "array/smoother.h"
#include "chart/chart_set.h"
#include "chart/group_mean.h"

/* A series from the first scan on. */
struct tfev_gathered {
	struct tfev_chart *chart; /* NULL if the series is not drawn. */
	struct tfev_trace trace;  /* It is not among the chart's if the series is a member of a group. */
	struct tfev_chart_mark *marks;
	struct tfev_mean_member *member; /* NULL unless the series is drawn only as a part of its group's mean. */
};

/* Reads the log, or its baseline. */
struct tfev_gatherer {
	struct tfev_chart_set *set;
	const struct tfev_log *log;
	struct tfev_scan scan;
	struct tfev_map *series; /* For each run, from a series' key to a struct tfev_gathered *. */
	struct tfev_content content;
	struct tfev_group_means means;

	/* For a baseline: from the name of each of its runs to struct tfev_baseline_use. */
	bool is_baseline;
	struct tfev_map baseline_uses;
};

/* The runs of the log that one run of the baseline is for. */
struct tfev_baseline_use {
	bool is_used;
	const struct tfev_owner *owner; /* NULL if there are several. */
};

/* A series during the second scan. */
struct tfev_gather_state {
	struct tfev_gathered *gathered;
	uint64_t points_seen;
	struct tfev_smoother smoother;
};

static inline size_t tfev_gather_run_index(const struct tfev_gatherer *gatherer, const struct tfev_run *run)
{
	return (size_t)(run - gatherer->log->runs.items);
}

/* `of_tag` is the point's place under --x TAG. */
static TFEV_INLINE double tfev_gathered_x(const struct tfev_gathered *gathered, int64_t step,
                                          double wall_time, double of_tag)
{
	if (gathered->chart->x_axis == TFEV_X_TAG)
		return of_tag;
	if (gathered->chart->x_axis == TFEV_X_RELATIVE)
		return wall_time - gathered->trace.first_time;
	return gathered->chart->x_axis == TFEV_X_TIME ? wall_time : (double)step;
}

/* The first scan, which makes the charts and their traces, still without bins. */
TFEV_MUST_USE enum tfev_status tfev_gather_extents(struct tfev_gatherer *gatherer, struct tfev_error *err);

/* What the first scan made of a series. NULL if the series had no selected point. */
TFEV_MUST_USE enum tfev_status tfev_gather_find(const struct tfev_gatherer *gatherer,
                                                const struct tfev_run *run, const struct tfev_series *series,
                                                struct tfev_gathered **gathered, struct tfev_error *err);

/* The second scan, which fills the bins. */
TFEV_MUST_USE enum tfev_status tfev_gather_points(struct tfev_gatherer *gatherer, struct tfev_error *err);

/* The part of the second scan for every kind but scalars. */
TFEV_MUST_USE enum tfev_status tfev_gather_value(struct tfev_gatherer *gatherer,
                                                 const struct tfev_point *point, struct tfev_error *err);

/* Gives the owners their labels, and each chart its looks, its words and its vertical range. */
TFEV_MUST_USE enum tfev_status tfev_chart_set_arrange(struct tfev_chart_set *set, struct tfev_error *err);

#endif
