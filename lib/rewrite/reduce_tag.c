#include "rewrite/reduce_tag.h"

#define MOST_ROWS 4096

enum tfev_status tfev_tag_reduction_start(struct tfev_tag_reduction *reduction, size_t most_members,
                                          struct tfev_error *err)
{
	const struct tfev_curve_group *group = reduction->group;

	if (!reduction->values) {
		reduction->values = tfev_calloc(most_members, sizeof *reduction->values);
		reduction->nonfinite = tfev_calloc(most_members, sizeof *reduction->nonfinite);
		if (!reduction->values || !reduction->nonfinite)
			return tfev_no_memory(err);
		TFEV_TRY(tfev_step_walk_open(&reduction->walk, most_members, err));
	}

	reduction->members_with_tag = reduction->dropped = 0;
	for (size_t i = 0; i < group->members.count; i++) {
		tfev_step_walk_set(&reduction->walk, i,
		                   tfev_map_find(&group->members.items[i].curves, reduction->tag));
		reduction->members_with_tag += reduction->walk.cursors[i].curve->count > 0;
		reduction->nonfinite[i].count = 0;
	}
	return TFEV_OK;
}

static double distance(const struct tfev_reduce_options *options, int64_t from, int64_t to)
{
	return options->x_tag ? tfev_x_from_key(to) - tfev_x_from_key(from)
	                      : (double)((uint64_t)to - (uint64_t)from);
}

/* The run's value and time at a step, if its curve reaches across that. */
static bool interpolate(const struct tfev_reduce_options *options, const struct tfev_cursor *cursor,
                        int64_t step, double *value, double *time)
{
	const struct tfev_packed_curve *curve = cursor->curve;
	size_t after = cursor->next;

	if (after == curve->count || (after == 0 && cursor->next_step != step))
		return false;
	*value = tfev_number_real(tfev_packed_value(curve, after));
	*time = tfev_packed_time(curve, after);
	if (cursor->next_step == step)
		return true;

	int64_t step_before = tfev_packed_step(curve, after - 1);
	double time_before = tfev_packed_time(curve, after - 1);
	double share = distance(options, step_before, step) / distance(options, step_before, cursor->next_step);

	*value = tfev_number_real(tfev_packed_value(curve, after - 1)) * (1 - share) + *value * share;
	*time = time_before + (*time - time_before) * share;
	return true;
}

/* Fills `values` for the walk's step, returns how many there are, and sets *times to the sum of their times.
 */
static size_t collect_values(struct tfev_tag_reduction *reduction, double *times)
{
	const struct tfev_step_walk *walk = &reduction->walk;
	size_t members = reduction->group->members.count;
	double sum = 0;
	size_t count;

	for (count = 0; count < walk->present_count; count++) {
		const struct tfev_cursor *cursor = walk->present[count];

		reduction->values[count] = tfev_number_real(tfev_packed_value(cursor->curve, cursor->next));
		sum += tfev_packed_time(cursor->curve, cursor->next);
		if (!isfinite(reduction->values[count]))
			tfev_shortfall_add(&reduction->nonfinite[cursor - walk->cursors],
			                   (struct tfev_shortfall){1, reduction->tag, walk->step, 0});
	}
	*times = sum;
	if (reduction->options->alignment != TFEV_ALIGN_INTERP || count == members)
		return count;

	*times = 0;
	count = 0;
	for (size_t i = 0; i < members; i++) {
		double time;

		if (interpolate(reduction->options, &walk->cursors[i], walk->step, &reduction->values[count],
		                &time)) {
			*times += time;
			count++;
		}
	}
	return count;
}

enum tfev_status tfev_tag_reduction_next(struct tfev_tag_reduction *reduction, struct tfev_error *err)
{
	const struct tfev_reduce_options *options = reduction->options;
	size_t needed =
		TFEV_MAX(options->min_runs, options->alignment <= TFEV_ALIGN_EXACT ? reduction->members_with_tag : 1);

	for (reduction->rows.count = 0;
	     reduction->rows.count < MOST_ROWS && tfev_step_walk_next(&reduction->walk);) {
		double times;
		size_t count = collect_values(reduction, &times);

		reduction->dropped += count < needed;
		if (count < needed)
			continue;

		struct tfev_reduced row = {.group = reduction->group->name,
		                           .tag = reduction->tag,
		                           .step = reduction->walk.step,
		                           .wall_time = times / (double)count};

		tfev_reduce_values(&options->reductions, reduction->values, count, row.values);
		TFEV_TRY(TFEV_APPEND(reduction->rows, row, err));
	}
	return TFEV_OK;
}

static int64_t last_step(const struct tfev_packed_curve *curve)
{
	return curve->count ? tfev_packed_step(curve, curve->count - 1) : INT64_MIN;
}

void tfev_tag_reduction_finish(const struct tfev_tag_reduction *reduction)
{
	const struct tfev_curve_group *group = reduction->group;
	int64_t last = INT64_MIN;

	for (size_t i = 0; i < group->members.count; i++)
		last = TFEV_MAX(last, last_step(reduction->walk.cursors[i].curve));

	for (size_t i = 0; reduction->members_with_tag && i < group->members.count; i++) {
		const struct tfev_packed_curve *curve = reduction->walk.cursors[i].curve;
		struct tfev_group_member *member = &group->members.items[i];
		struct tfev_shortfall shortfall = {1, reduction->tag, last_step(curve), last};

		if (curve->count == 0 || last_step(curve) < last)
			tfev_shortfall_add(curve->count ? &member->early : &member->missing, shortfall);
		tfev_shortfall_add(&member->nonfinite, reduction->nonfinite[i]);
	}
}

void tfev_tag_reduction_free(struct tfev_tag_reduction *reduction)
{
	tfev_step_walk_free(&reduction->walk);
	free(reduction->values);
	free(reduction->nonfinite);
	free(reduction->rows.items);
}
