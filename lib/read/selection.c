#include "read/selection.h"

#include <inttypes.h>

/* What is known of a series whose steps repeat or go back. */
struct tfev_overlaps {
	struct tfev_cuts cuts; /* One for each jump back that no later jump makes redundant. */
	size_t next_cut;
	TFEV_VEC(uint8_t) overwritten; /* A bit for each point: whether a later point has the same step. */

	/* For TFEV_OVERLAP_LAST, where the last points are those of the highest steps. */
	int64_t highest_step; /* So far in the pass TFEV_FIND_OVERWRITTEN. */
	int64_t lowest_selected_step;
};

/* What the pass TFEV_FIND_OVERWRITTEN sorts. */
struct write {
	uint64_t position : 63;
	uint64_t is_in_range : 1;
};

bool tfev_is_timeless(const struct tfev_item *item, enum tfev_kind kind)
{
	return kind == TFEV_HPARAMS || kind == TFEV_GRAPH || tfev_is_graph_tensor(item) ||
	       tfev_str_is(item->plugin, "custom_scalars");
}

static bool looks_for_overlaps(const struct tfev_selection_options *options)
{
	return tfev_overlap_takes_points_back(options->rule) ||
	       (options->sorts && options->rule == TFEV_OVERLAP_ALL);
}

unsigned tfev_selection_passes(const struct tfev_selection_options *options)
{
	return 1U + looks_for_overlaps(options) + (options->last > 0);
}

void tfev_selection_start(struct tfev_selection *selection, struct tfev_selection_options options)
{
	options.rule = TFEV_MAX(options.rule, TFEV_OVERLAP_ALL);
	*selection = (struct tfev_selection){.options = options};
	if (!looks_for_overlaps(&options))
		selection->pass = options.last ? TFEV_COUNT_SURVIVORS : TFEV_SELECT;
}

enum tfev_status tfev_selection_add(struct tfev_selection *selection, struct tfev_series_selection *series,
                                    struct tfev_error *err)
{
	series->index = (uint32_t)selection->series.count;
	series->ignores_overlap |= series->is_timeless;
	return TFEV_APPEND(selection->series, series, err);
}

static enum tfev_status add_cut(struct tfev_cuts *cuts, struct tfev_cut cut, struct tfev_error *err)
{
	/* A cut does all that the earlier cuts at higher steps did. */
	while (cuts->count && TFEV_LAST(*cuts).step >= cut.step)
		cuts->count--;
	return TFEV_APPEND(*cuts, cut, err);
}

static enum tfev_status mark_overwritten(struct tfev_overlaps *overlaps, uint64_t position,
                                         struct tfev_error *err)
{
	while (overlaps->overwritten.count <= position / 8)
		TFEV_TRY(TFEV_APPEND(overlaps->overwritten, (uint8_t)0, err));
	overlaps->overwritten.items[position / 8] |= (uint8_t)(1U << position % 8);
	return TFEV_OK;
}

static bool is_overwritten(const struct tfev_overlaps *overlaps, uint64_t position)
{
	return position / 8 < overlaps->overwritten.count &&
	       (overlaps->overwritten.items[position / 8] >> position % 8 & 1);
}

/* For a step that is no higher than the one before it. */
static enum tfev_status record_overlap(struct tfev_selection *selection, struct tfev_series_selection *series,
                                       int64_t step, struct tfev_error *err)
{
	if (selection->options.rule == TFEV_OVERLAP_ERROR)
		return tfev_fail(err, TFEV_INVALID,
		                 "step %" PRId64 " follows step %" PRId64 ", and --overlap is error", step,
		                 series->last_step);
	if (selection->pass != TFEV_FIND_OVERLAPS ||
	    (step == series->last_step && selection->options.rule == TFEV_OVERLAP_ALL))
		return TFEV_OK;

	if (!series->overlaps) {
		series->overlaps = malloc(sizeof *series->overlaps);
		if (!series->overlaps)
			return tfev_no_memory(err);
		*series->overlaps =
			(struct tfev_overlaps){.highest_step = INT64_MIN, .lowest_selected_step = INT64_MIN};
	}
	selection->found_overlap = true;
	if (step == series->last_step)
		return mark_overwritten(series->overlaps, series->position - 1, err);
	selection->found_jump_back = true;
	return add_cut(&series->overlaps->cuts, (struct tfev_cut){series->position, step}, err);
}

/* The first cut after the series' next point, or NULL. No later cut has a lower step. */
static const struct tfev_cut *next_cut(const struct tfev_series_selection *series)
{
	struct tfev_overlaps *overlaps = series->overlaps;

	for (; overlaps->next_cut < overlaps->cuts.count; overlaps->next_cut++)
		if (overlaps->cuts.items[overlaps->next_cut].position > series->position)
			return &overlaps->cuts.items[overlaps->next_cut];
	return NULL;
}

/* Whether the series later jumps back to this step or a lower one. */
static bool is_before_jump_back(const struct tfev_series_selection *series, int64_t step)
{
	const struct tfev_cut *cut = next_cut(series);

	return cut && step >= cut->step;
}

static bool is_purged(const struct tfev_selection *selection, const struct tfev_series_selection *series,
                      struct tfev_candidate point)
{
	if (series->input >= selection->starts.count)
		return false;

	const struct tfev_cuts *starts = &selection->starts.items[series->input];
	size_t low = 0;

	for (size_t high = starts->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (starts->items[middle].position < point.ordinal)
			low = middle + 1;
		else
			high = middle;
	}
	return low < starts->count && point.step >= starts->items[low].step;
}

/* Sorts the points that might share their step with another; for `last`, all points. The highest step sorts
 * first. */
static enum tfev_status record_write(struct tfev_selection *selection, struct tfev_series_selection *series,
                                     struct tfev_candidate point, struct tfev_error *err)
{
	struct tfev_overlaps *overlaps = series->overlaps;
	struct write write = {series->position & INT64_MAX, point.is_in_range};
	bool is_unique = point.step > overlaps->highest_step && !is_before_jump_back(series, point.step);

	overlaps->highest_step = TFEV_MAX(overlaps->highest_step, point.step);
	if (overlaps->cuts.count == 0 || is_overwritten(overlaps, series->position) ||
	    (is_unique && !selection->options.last))
		return TFEV_OK;
	return tfev_sorter_add(&selection->writes, (struct tfev_sort_key){~point.step, series->index, 0},
	                       (struct tfev_str){(const char *)&write, sizeof write}, err);
}

static enum tfev_fate apply_rule(const struct tfev_selection *selection, struct tfev_series_selection *series,
                                 struct tfev_candidate point)
{
	enum tfev_overlap rule = selection->options.rule;

	if (is_purged(selection, series, point))
		return TFEV_DISPLACED;
	if (!series->overlaps)
		return TFEV_KEPT;
	if (is_overwritten(series->overlaps, series->position))
		return TFEV_DISPLACED;
	if (point.step < series->overlaps->lowest_selected_step)
		return TFEV_NOT_SELECTED;
	if (is_before_jump_back(series, point.step)) {
		if (rule == TFEV_OVERLAP_RESUME || rule == TFEV_OVERLAP_PURGE)
			return TFEV_DISPLACED;
		series->is_out_of_order = true;
	}
	return series->is_out_of_order ? TFEV_KEPT_OUT_OF_ORDER : TFEV_KEPT;
}

static enum tfev_fate apply_last(const struct tfev_selection *selection, struct tfev_series_selection *series,
                                 enum tfev_fate fate)
{
	if (selection->pass == TFEV_COUNT_SURVIVORS) {
		series->surplus++;
	} else if (series->surplus) {
		series->surplus--;
		return TFEV_NOT_SELECTED;
	}
	return fate;
}

enum tfev_status tfev_selection_decide_fully(struct tfev_selection *selection,
                                             struct tfev_series_selection *series,
                                             struct tfev_candidate point, enum tfev_fate *fate,
                                             struct tfev_error *err)
{
	*fate = point.is_in_range || series->is_timeless ? TFEV_KEPT : TFEV_NOT_SELECTED;
	if (!series->ignores_overlap) {
		if (series->position && point.step <= series->last_step)
			TFEV_TRY(record_overlap(selection, series, point.step, err));
		if (selection->pass == TFEV_FIND_OVERWRITTEN && series->overlaps)
			TFEV_TRY(record_write(selection, series, point, err));
		if (selection->pass >= TFEV_COUNT_SURVIVORS && *fate == TFEV_KEPT)
			*fate = apply_rule(selection, series, point);
	}
	if (tfev_is_kept(*fate))
		*fate = apply_last(selection, series, *fate);

	selection->displaced += *fate == TFEV_DISPLACED;
	series->position++;
	series->last_step = point.step;
	return TFEV_OK;
}

static bool are_in_range(const struct tfev_query *query, const struct tfev_step_span *steps)
{
	return !tfev_query_has_range(query) ||
	       (!query->since.given && !query->until.given && steps->rises &&
	        tfev_is_in_range(query, steps->first, 0) && tfev_is_in_range(query, steps->last, 0));
}

static bool are_clear_of_overlaps(const struct tfev_selection *selection,
                                  const struct tfev_series_selection *series,
                                  const struct tfev_step_span *steps)
{
	const struct tfev_selection_options *options = &selection->options;

	if (series->ignores_overlap || (options->rule == TFEV_OVERLAP_ALL && !options->sorts))
		return true;
	if (!steps->rises || (series->position && steps->first <= series->last_step))
		return false;
	if (selection->pass == TFEV_FIND_OVERLAPS)
		return true;
	if (selection->starts.count || !series->overlaps)
		return selection->starts.count == 0;
	return options->rule == TFEV_OVERLAP_RESUME &&
	       series->overlaps->overwritten.count <= series->position / 8 &&
	       !is_before_jump_back(series, steps->last);
}

bool tfev_selection_keeps_all(struct tfev_selection *selection, struct tfev_series_selection *series,
                              const struct tfev_step_span *steps)
{
	if ((selection->pass == TFEV_SELECT && series->surplus) ||
	    !(series->is_timeless || are_in_range(selection->options.ranges, steps)) ||
	    !are_clear_of_overlaps(selection, series, steps))
		return false;

	series->surplus += selection->pass == TFEV_COUNT_SURVIVORS ? steps->count : 0;
	series->position += steps->count;
	series->last_step = steps->last;
	return true;
}

enum tfev_status tfev_selection_purge(struct tfev_selection *selection, uint32_t input,
                                      struct tfev_candidate marker, struct tfev_error *err)
{
	if (selection->pass != TFEV_FIND_OVERLAPS)
		return TFEV_OK;
	while (selection->starts.count <= input)
		TFEV_TRY(TFEV_APPEND(selection->starts, (struct tfev_cuts){0}, err));
	selection->found_overlap = true;
	return add_cut(&selection->starts.items[input], (struct tfev_cut){marker.ordinal, marker.step}, err);
}

/* Goes through the sorted writes, each of which tells the fate of the one before it. */
struct write_comparison {
	struct tfev_selection *selection;
	struct tfev_sort_key key; /* Of the write before. Its size is 0 at first. */
	struct write write;
	uint64_t survivors; /* Of the series so far, counting only those in range. */
};

static enum tfev_status compare_write(void *context, struct tfev_sort_key key, struct tfev_str data,
                                      struct tfev_error *err)
{
	struct write_comparison *before = context;

	if (before->key.size) {
		struct tfev_overlaps *overlaps = before->selection->series.items[before->key.group]->overlaps;

		if (key.group != before->key.group)
			before->survivors = 0;
		else if (key.number == before->key.number)
			TFEV_TRY(mark_overwritten(overlaps, before->write.position, err));
		else if (before->write.is_in_range && ++before->survivors == before->selection->options.last)
			overlaps->lowest_selected_step = ~before->key.number;
	}
	before->key = key;
	memcpy(&before->write, data.data, sizeof before->write);
	return TFEV_OK;
}

enum tfev_status tfev_selection_end_pass(struct tfev_selection *selection, struct tfev_error *err)
{
	const struct tfev_selection_options *options = &selection->options;
	struct write_comparison comparison = {.selection = selection};

	if (selection->pass == TFEV_FIND_OVERWRITTEN)
		TFEV_TRY(tfev_sorter_drain(&selection->writes, compare_write, &comparison, err));

	for (size_t i = 0; i < selection->series.count; i++) {
		struct tfev_series_selection *series = selection->series.items[i];

		series->position = 0;
		series->is_out_of_order = false;
		series->surplus -= TFEV_MIN(series->surplus, options->last);
		if (series->overlaps)
			series->overlaps->next_cut = 0;
	}

	selection->displaced = 0;
	if (selection->pass == TFEV_FIND_OVERLAPS && options->rule == TFEV_OVERLAP_LAST &&
	    selection->found_jump_back)
		selection->pass = TFEV_FIND_OVERWRITTEN;
	else
		selection->pass =
			selection->pass < TFEV_COUNT_SURVIVORS && options->last ? TFEV_COUNT_SURVIVORS : TFEV_SELECT;
	return TFEV_OK;
}

void tfev_selection_free(struct tfev_selection *selection)
{
	for (size_t i = 0; i < selection->series.count; i++) {
		struct tfev_overlaps *overlaps = selection->series.items[i]->overlaps;

		if (overlaps) {
			free(overlaps->cuts.items);
			free(overlaps->overwritten.items);
		}
		free(overlaps);
	}
	for (size_t i = 0; i < selection->starts.count; i++)
		free(selection->starts.items[i].items);
	free(selection->starts.items);
	free(selection->series.items);
	tfev_sorter_free(&selection->writes);
	*selection = (struct tfev_selection){0};
}
