#include "read/curve.h"

static bool grow_column(void *column_address, size_t capacity, size_t *grown, size_t wanted, size_t item_size)
{
	*grown = capacity;
	return tfev_vec_grow(column_address, grown, wanted, item_size);
}

static void copy_points(struct tfev_batch *to, size_t index, const struct tfev_batch *from)
{
	if (from->count == 0)
		return;
	memmove(to->steps + index, from->steps, from->count * sizeof *to->steps);
	memmove(to->times + index, from->times, from->count * sizeof *to->times);
	memmove(to->values + index, from->values, from->count * sizeof *to->values);
}

enum tfev_status tfev_curve_append(struct tfev_curve *curve, const struct tfev_batch *points,
                                   struct tfev_error *err)
{
	struct tfev_batch *held = &curve->points;
	size_t wanted = held->count + points->count;
	size_t grown = curve->capacity;

	if (wanted > curve->capacity &&
	    !(grow_column(&held->steps, curve->capacity, &grown, wanted, sizeof *held->steps) &&
	      grow_column(&held->times, curve->capacity, &grown, wanted, sizeof *held->times) &&
	      grow_column(&held->values, curve->capacity, &grown, wanted, sizeof *held->values)))
		return tfev_no_memory(err);
	curve->capacity = grown;
	copy_points(held, held->count, points);
	held->count = wanted;
	return TFEV_OK;
}

void tfev_curve_consume(struct tfev_curve *curve, size_t count)
{
	struct tfev_batch rest = tfev_batch_slice(&curve->points, count, curve->points.count);

	copy_points(&curve->points, 0, &rest);
	curve->points.count = rest.count;
}

void tfev_curve_free(struct tfev_curve *curve)
{
	free(curve->points.steps);
	free(curve->points.times);
	free(curve->points.values);
	*curve = (struct tfev_curve){0};
}

static int compare_steps(const void *a, const void *b)
{
	return TFEV_ORDER(((const struct tfev_sample *)a)->step, ((const struct tfev_sample *)b)->step);
}

/* One pass of a selection. The last pass puts the survivors in `kept`. */
static enum tfev_status show_points(struct tfev_selection *selection, const struct tfev_batch *points,
                                    struct tfev_sample *kept, size_t *kept_count, struct tfev_error *err)
{
	*kept_count = 0;
	for (size_t i = 0; i < points->count; i++) {
		struct tfev_sample sample = tfev_batch_at(points, i);
		bool is_in_range = tfev_is_in_range(selection->options.ranges, sample.step, sample.wall_time);
		enum tfev_fate fate;

		TFEV_TRY(tfev_selection_decide(selection, selection->series.items[0],
		                               (struct tfev_candidate){i, sample.step, is_in_range}, &fate, err));
		if (tfev_is_kept(fate))
			kept[(*kept_count)++] = sample;
	}
	return TFEV_OK;
}

static enum tfev_status select_from(struct tfev_curve *curve, size_t first, struct tfev_selection *selection,
                                    struct tfev_sample *kept, struct tfev_error *err)
{
	struct tfev_batch points = tfev_batch_slice(&curve->points, first, curve->points.count);
	size_t count;

	while (!tfev_selection_is_ready(selection)) {
		TFEV_TRY(show_points(selection, &points, kept, &count, err));
		TFEV_TRY(tfev_selection_end_pass(selection, err));
	}
	TFEV_TRY(show_points(selection, &points, kept, &count, err));
	if (selection->series.items[0]->is_out_of_order)
		tfev_sort(kept, count, sizeof *kept, compare_steps);
	for (size_t i = 0; i < count; i++)
		tfev_batch_set(&points, i, kept[i]);
	curve->points.count = first + count;
	return TFEV_OK;
}

enum tfev_status tfev_curve_select(struct tfev_curve *curve, size_t *first,
                                   struct tfev_selection_options options, struct tfev_error *err)
{
	struct tfev_batch earlier = tfev_batch_slice(&curve->points, 0, *first);
	struct tfev_series_selection series = {0};
	struct tfev_selection selection;
	int64_t lowest = INT64_MAX;

	/* The earlier points are sorted, and no rule touches those below all the new steps. */
	for (size_t i = *first; i < curve->points.count; i++)
		lowest = TFEV_MIN(lowest, curve->points.steps[i]);
	if (tfev_overlap_takes_points_back(options.rule))
		*first = tfev_batch_search(&earlier, lowest);

	struct tfev_sample *kept = tfev_calloc(curve->points.count - *first, sizeof *kept);

	tfev_selection_start(&selection, options);

	enum tfev_status status = kept ? tfev_selection_add(&selection, &series, err) : tfev_no_memory(err);

	if (status == TFEV_OK)
		status = select_from(curve, *first, &selection, kept, err);
	tfev_selection_free(&selection);
	free(kept);
	return status;
}
