#include "read/run_series.h"

static bool selects(const struct tfev_scan *scan, struct tfev_str tag, enum tfev_kind kind)
{
	return (scan->kinds & TFEV_KIND(kind)) && tfev_query_has_tag(scan->query, tag, kind) &&
	       !(scan->x_series && tfev_x_series_hides(scan->x_series, scan->query, tag));
}

static enum tfev_status start_series(struct tfev_run_scan *run_scan, struct tfev_series **slot,
                                     const struct tfev_item *item, enum tfev_kind first_kind,
                                     enum tfev_kind kind, struct tfev_error *err)
{
	const struct tfev_scan *scan = run_scan->scan;
	struct tfev_series *series = tfev_arena_alloc(&run_scan->tags.arena, 1, sizeof *series);
	void *state = tfev_arena_alloc(&run_scan->tags.arena, 1, scan->visitor->state_size);

	if (!series || !state)
		return tfev_no_memory(err);
	*series = (struct tfev_series){
		.tag = item->tag,
		.kind = kind,
		.first_kind = first_kind,
		.is_misshapen_scalar = tfev_is_misshapen_scalar(item, first_kind),
		.is_graph_tensor = tfev_is_graph_tensor(item),
		.selected = selects(scan, item->tag, kind),
		.selection = {.is_timeless = tfev_is_timeless(item, kind),
	                  .ignores_overlap = !tfev_item_is_value(item),
	                  .input = run_scan->file->sub_run},
		.state = state,
	};
	TFEV_TRY(tfev_arena_keep(&run_scan->tags.arena, &series->tag, err));
	TFEV_TRY(TFEV_APPEND(run_scan->series, series, err));
	*slot = series;
	if (scan->visitor->start_series)
		TFEV_TRY(scan->visitor->start_series(scan->context, run_scan->run, series, err));
	return series->selected ? tfev_selection_add(&run_scan->selection, &series->selection, err) : TFEV_OK;
}

static enum tfev_status look_up_series(struct tfev_run_scan *run_scan, const struct tfev_item *item,
                                       struct tfev_series **found, struct tfev_error *err)
{
	struct tfev_series **slot = &run_scan->events[item->form];

	if (tfev_item_is_value(item))
		slot = tfev_map_put(&run_scan->tags, item->tag, sizeof(struct tfev_series *));
	if (!slot)
		return tfev_no_memory(err);

	enum tfev_kind kind = tfev_kind_of(item, *slot ? (*slot)->kind : TFEV_TENSOR);
	enum tfev_kind first_kind = *slot ? (*slot)->kind : kind;

	while (*slot && (*slot)->kind != kind)
		slot = &(*slot)->sibling;
	if (!*slot)
		TFEV_TRY(start_series(run_scan, slot, item, first_kind, kind, err));
	*found = *slot;
	return TFEV_OK;
}

/* A log with more tags than a chunk remembers comes here for every point, and in the same order at each step.
 */
static enum tfev_status find_unfolded_series(struct tfev_run_scan *run_scan, const struct tfev_item *item,
                                             struct tfev_series **found, struct tfev_error *err)
{
	struct tfev_series *latest = run_scan->latest_series;

	*found = latest ? latest->successor : NULL;
	if (!*found || !tfev_str_equal((*found)->tag, item->tag) ||
	    tfev_kind_of(item, (*found)->first_kind) != (*found)->kind)
		TFEV_TRY(look_up_series(run_scan, item, found, err));
	if (latest && tfev_item_is_value(item))
		latest->successor = *found;
	run_scan->latest_series = *found;
	return TFEV_OK;
}

static enum tfev_status find_folded_series(struct tfev_run_scan *run_scan, const struct tfev_item *item,
                                           struct tfev_series **found, struct tfev_error *err)
{
	struct tfev_item folded = *item;

	if (tfev_item_is_value(item))
		TFEV_TRY(tfev_fold_tag(&run_scan->folded_tags, run_scan->file->folder, &folded, err));
	return look_up_series(run_scan, &folded, found, err);
}

enum tfev_status tfev_run_scan_find_series(struct tfev_run_scan *run_scan, const struct tfev_item *item,
                                           struct tfev_series **found, struct tfev_error *err)
{
	return run_scan->run->is_folded ? find_folded_series(run_scan, item, found, err)
	                                : find_unfolded_series(run_scan, item, found, err);
}
