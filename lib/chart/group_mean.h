/* The mean of a tag over a group of runs, with a band around it. Private to lib/chart.
 *
 * The runs' points wait in a temporary file. The mean is then taken wherever any run has a point, over the
 * runs that reach across that place, as `reduce --align interp` does. */
#ifndef TFEV_CHART_GROUP_MEAN_H
#define TFEV_CHART_GROUP_MEAN_H

#include "base/map.h"
#include "base/scratch.h"
#include "chart/chart.h"

/* One run's part in a mean. */
struct tfev_mean_member;

/* Set `arena`, which gets the traces of the means; the rest starts zeroed. */
struct tfev_group_means {
	struct tfev_arena *arena;
	struct tfev_map means; /* By the group's number and the tag. */
	struct tfev_scratch scratch;
};

/* Makes a series a member of the mean of its owner and tag. *trace is the series' own, which must stay in
 * place; it becomes that of the mean if the mean is new, and otherwise NULL. */
TFEV_MUST_USE enum tfev_status
tfev_group_means_join(struct tfev_group_means *means, const struct tfev_chart *chart,
                      struct tfev_trace **trace, struct tfev_mean_member **member, struct tfev_error *err);

/* Points come from left to right. One that goes back, as after a change of the clock, counts as standing
 * still.
 */
TFEV_MUST_USE enum tfev_status tfev_mean_member_add(struct tfev_group_means *means,
                                                    struct tfev_mean_member *member,
                                                    struct tfev_vertex vertex, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_mean_member_finish(struct tfev_group_means *means,
                                                       struct tfev_mean_member *member,
                                                       struct tfev_error *err);

/* Fills the bins of every mean, once all members are finished. */
TFEV_MUST_USE enum tfev_status tfev_group_means_draw(struct tfev_group_means *means, struct tfev_error *err);

void tfev_group_means_free(struct tfev_group_means *means);

#endif
