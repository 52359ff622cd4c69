#include "expr/live_tag.h"

#include "expr/kept_statistics.h"
#include "read/inherit.h"

/* The newest points are not settled, so that a job which writes its last steps again undoes no work. */
#define UNSETTLED 8

enum tfev_status tfev_live_tag_add(struct tfev_live_tag *live, const struct tfev_item *item,
                                   struct tfev_error *err)
{
	struct tfev_sample sample = {item->step, item->wall_time, item->number};
	struct tfev_batch point = {1, &sample.step, &sample.wall_time, &sample.value};

	return tfev_curve_append(&live->tag->curve, &point, err);
}

static enum tfev_status update_aggregate(struct tfev_live_tag *live, size_t index, size_t settled_count,
                                         struct tfev_error *err)
{
	const struct tfev_batch *points = &live->tag->curve.points;
	struct tfev_aggregate *aggregate = &live->tag->aggregates[index];
	struct tfev_aggregate *settled = &live->settled[index];
	struct tfev_batch rest = *points;

	tfev_aggregate_reset(aggregate);
	if (!tfev_window_counts_from_end(&aggregate->node->window)) {
		struct tfev_batch newly_settled = tfev_batch_slice(points, live->settled_count, settled_count);

		if (live->settled_count == 0) {
			tfev_aggregate_reset(settled);
			*settled = *aggregate;
		}
		TFEV_TRY(tfev_aggregate_add(settled, &newly_settled, NULL, err));
		TFEV_TRY(tfev_aggregate_copy(aggregate, settled, err));
		rest = tfev_batch_slice(points, settled_count, points->count);
	}
	while (!aggregate->is_done) {
		TFEV_TRY(tfev_aggregate_add(aggregate, &rest, NULL, err));
		TFEV_TRY(tfev_aggregate_end_pass(aggregate, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_live_tag_update(struct tfev_live_tag *live, struct tfev_selection_options options,
                                      const struct tfev_item *marker, struct tfev_error *err)
{
	struct tfev_measured_tag *tag = live->tag;
	struct tfev_batch *points = &tag->curve.points;
	size_t unchanged = live->selected_count;

	if (!live->settled)
		live->settled = tfev_calloc(tag->aggregate_count, sizeof *live->settled);
	TFEV_TRY(live->settled ? tfev_curve_select(&tag->curve, &unchanged, options, err) : tfev_no_memory(err));
	if (marker)
		points->count = tfev_batch_search(points, marker->step);
	if (TFEV_MIN(unchanged, points->count) < live->settled_count)
		live->settled_count = 0;
	tag->revision += TFEV_MIN(unchanged, points->count) < live->selected_count;
	tag->kept_statistics = &live->kept_statistics;

	size_t settled_count = TFEV_MAX(live->settled_count, points->count - TFEV_MIN(points->count, UNSETTLED));

	for (size_t i = 0; i < tag->aggregate_count; i++)
		TFEV_TRY(update_aggregate(live, i, settled_count, err));
	live->settled_count = settled_count;
	tag->count = live->selected_count = points->count;
	if (points->count) {
		tag->first_step = points->steps[0];
		tag->last_step = points->steps[points->count - 1];
	}
	return TFEV_OK;
}

void tfev_live_tag_free(struct tfev_live_tag *live)
{
	for (size_t i = 0; live->settled && i < live->tag->aggregate_count; i++)
		tfev_aggregate_reset(&live->settled[i]);
	free(live->settled);
	tfev_kept_statistics_free(&live->kept_statistics);
	if (live->tag)
		live->tag->kept_statistics = NULL;
}

enum tfev_status tfev_live_run_see_hparams(struct tfev_measured_run *run, const struct tfev_point *point,
                                           struct tfev_env *env, struct tfev_error *err)
{
	if (point->series->kind != TFEV_HPARAMS)
		return TFEV_OK;
	if (run->inherits_hparams)
		tfev_map_free(&run->hparams);
	run->inherits_hparams = false;
	return tfev_point_hparams(point, &run->hparams, env, err);
}

enum tfev_status tfev_live_run_inherit(struct tfev_measured_run *run, const struct tfev_run *found,
                                       bool *has_inherited, struct tfev_error *err)
{
	if (run->inherits_hparams)
		return TFEV_OK;

	bool has_own = run->hparams.count > 0;

	TFEV_TRY(tfev_inherit_hparams(found, &run->hparams, err));
	run->inherits_hparams = !has_own && run->hparams.count;
	*has_inherited |= run->inherits_hparams;
	return TFEV_OK;
}
