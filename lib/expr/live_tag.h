/* Keeps the aggregates of a tag up to date while its series grows, in time that follows the new points. A
 * later point may displace earlier ones, so the points are held. */
#ifndef TFEV_EXPR_LIVE_TAG_H
#define TFEV_EXPR_LIVE_TAG_H

#include "expr/measure.h"

/* Set `tag`, which is borrowed and must need points; the rest starts zeroed. It must stay where it is. */
struct tfev_live_tag {
	struct tfev_measured_tag *tag; /* Its curve has the selected points, and after those the new ones. */
	size_t selected_count;

	/* The aggregates over the curve's first points, from which the tag's own go on. */
	struct tfev_aggregate *settled;
	size_t settled_count;
	struct tfev_map kept_statistics;
};

/* Takes any point of the series, selected or not. */
TFEV_MUST_USE enum tfev_status tfev_live_tag_add(struct tfev_live_tag *live, const struct tfev_item *item,
                                                 struct tfev_error *err);

/* Applies the selection to the new points, and brings the aggregates up to date. `marker` is NULL, or an
 * event after those points that tfev_purges. */
TFEV_MUST_USE enum tfev_status tfev_live_tag_update(struct tfev_live_tag *live,
                                                    struct tfev_selection_options options,
                                                    const struct tfev_item *marker, struct tfev_error *err);

void tfev_live_tag_free(struct tfev_live_tag *live); /* Call it while the tag still exists. */

/* For each point of a run that is followed. The run's own hparams replace any that it has inherited. */
TFEV_MUST_USE enum tfev_status tfev_live_run_see_hparams(struct tfev_measured_run *run,
                                                         const struct tfev_point *point, struct tfev_env *env,
                                                         struct tfev_error *err);

/* For each look, since a relative may get its hparams at any time: PyTorch's add_hparams usually comes when
 * training has ended. Sets *has_inherited if the run gets some now, and never clears it. */
TFEV_MUST_USE enum tfev_status tfev_live_run_inherit(struct tfev_measured_run *run,
                                                     const struct tfev_run *found, bool *has_inherited,
                                                     struct tfev_error *err);

#endif
