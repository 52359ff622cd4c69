#include "chart/group_mean.h"

#include "array/reduction.h"
#include "read/stored_curve.h"
#include "read/x_series.h"

struct tfev_mean_member {
	const struct tfev_trace *own;
	struct tfev_stored_curve curve; /* Its steps are the keys of the points' x. */
	double newest_x;
};

struct mean {
	const struct tfev_chart *chart;
	struct tfev_trace *trace;
	TFEV_VEC(struct tfev_mean_member *) members;
};

/* A member while its mean is being drawn. */
struct cursor {
	struct tfev_curve_reader reader;
	uint64_t next;                    /* The index of the first point that has not been passed. */
	struct tfev_vertex before, after; /* The points on either side of `next`. */
};

static enum tfev_status start_mean(struct tfev_group_means *means, struct mean *mean,
                                   const struct tfev_chart *chart, const struct tfev_trace *first,
                                   struct tfev_error *err)
{
	mean->chart = chart;
	mean->trace = tfev_arena_alloc(means->arena, 1, sizeof *mean->trace);
	if (!mean->trace)
		return tfev_no_memory(err);
	*mean->trace = (struct tfev_trace){.owner = first->owner,
	                                   .tag = first->tag,
	                                   .y = TFEV_NO_BOUNDS,
	                                   .last_step = INT64_MIN,
	                                   .fewest_runs = SIZE_MAX,
	                                   .level_count = TFEV_GROUP_LEVELS};
	return TFEV_OK;
}

enum tfev_status tfev_group_means_join(struct tfev_group_means *means, const struct tfev_chart *chart,
                                       struct tfev_trace **trace, struct tfev_mean_member **member,
                                       struct tfev_error *err)
{
	const struct tfev_trace *own = *trace;
	struct tfev_buf key = {0};

	tfev_buf_printf(&key, "%zu ", own->owner->number);
	tfev_buf_add(&key, own->tag);

	struct mean *mean = key.failed ? NULL : tfev_map_put(&means->means, tfev_buf_str(&key), sizeof *mean);

	tfev_buf_free(&key);
	*member = tfev_arena_alloc(&means->means.arena, 1, sizeof **member);
	if (!mean || !*member)
		return tfev_no_memory(err);
	if (mean->members.count == 0)
		TFEV_TRY(start_mean(means, mean, chart, own, err));
	*trace = mean->members.count == 0 ? mean->trace : NULL;
	**member = (struct tfev_mean_member){.own = own, .newest_x = -INFINITY};
	return TFEV_APPEND(mean->members, *member, err);
}

enum tfev_status tfev_mean_member_add(struct tfev_group_means *means, struct tfev_mean_member *member,
                                      struct tfev_vertex vertex, struct tfev_error *err)
{
	member->newest_x = TFEV_MAX(member->newest_x, vertex.x);

	int64_t key = tfev_x_key(member->newest_x);
	double no_time = NAN;
	struct tfev_number value = tfev_double(vertex.y);
	struct tfev_batch point = {.count = 1, .steps = &key, .times = &no_time, .values = &value};

	return tfev_stored_curve_append(&member->curve, &means->scratch, &point, err);
}

enum tfev_status tfev_mean_member_finish(struct tfev_group_means *means, struct tfev_mean_member *member,
                                         struct tfev_error *err)
{
	return tfev_stored_curve_finish(&member->curve, &means->scratch, err);
}

/* Past the last point, `after` lies at infinity. */
static enum tfev_status read_next(struct cursor *cursor, struct tfev_error *err)
{
	struct tfev_sample sample;

	cursor->after.x = INFINITY;
	if (cursor->next == cursor->reader.curve->count)
		return TFEV_OK;
	TFEV_TRY(tfev_curve_reader_at(&cursor->reader, cursor->next, &sample, err));
	cursor->after = (struct tfev_vertex){tfev_x_from_key(sample.step), tfev_number_real(sample.value)};
	return TFEV_OK;
}

/* Gives the values at x of the members that reach across it, and passes the points that lie there. */
static enum tfev_status take_values(struct cursor *cursors, size_t count, double x, double *values,
                                    size_t *found, struct tfev_error *err)
{
	*found = 0;
	for (struct cursor *cursor = cursors; cursor < cursors + count; cursor++) {
		if (cursor->after.x == x) {
			cursor->before = cursor->after;
			cursor->next++;
			TFEV_TRY(read_next(cursor, err));
		}
		if (cursor->next > 0 && cursor->before.x == x) {
			values[(*found)++] = cursor->before.y;
		} else if (cursor->next > 0 && isfinite(cursor->after.x)) {
			double share = tfev_bounds_share((struct tfev_bounds){cursor->before.x, cursor->after.x}, x);

			values[(*found)++] = cursor->before.y * (1 - share) + cursor->after.y * share;
		}
	}
	return TFEV_OK;
}

static void draw_place(const struct mean *mean, double x, double *values, size_t count)
{
	static const struct tfev_reductions of_band[] = {
		[TFEV_BAND_SD] = {{TFEV_REDUCE_MEAN, TFEV_REDUCE_SD}, 2},
		[TFEV_BAND_SEM] = {{TFEV_REDUCE_MEAN, TFEV_REDUCE_SEM}, 2},
		[TFEV_BAND_CI95] = {{TFEV_REDUCE_MEAN, TFEV_REDUCE_CI95}, 2},
		[TFEV_BAND_MINMAX] = {{TFEV_REDUCE_MEAN, TFEV_REDUCE_MIN, TFEV_REDUCE_MAX}, 3},
	};
	struct tfev_trace *trace = mean->trace;
	double results[TFEV_REDUCTION_COUNT];

	tfev_reduce_values(&of_band[mean->chart->band], values, count, results);

	double middle = results[0];

	if (count == 1)
		trace->last_band = (struct tfev_bounds){middle, middle};
	else if (mean->chart->band == TFEV_BAND_MINMAX)
		trace->last_band = (struct tfev_bounds){results[1], results[2]};
	else
		trace->last_band = (struct tfev_bounds){middle - results[1], middle + results[1]};

	tfev_trace_add(mean->chart, trace, 0, (struct tfev_vertex){x, trace->last_band.low});
	tfev_trace_add(mean->chart, trace, 1, (struct tfev_vertex){x, middle});
	tfev_trace_add(mean->chart, trace, 2, (struct tfev_vertex){x, trace->last_band.high});
	trace->count++;
	trace->last = tfev_double(middle);
	trace->last_x = x;
	trace->last_run_count = count;
	trace->fewest_runs = TFEV_MIN(trace->fewest_runs, count);
}

/* `cursors` and `values` have room for each member. */
static enum tfev_status walk_members(const struct mean *mean, const struct tfev_scratch *scratch,
                                     struct cursor *cursors, double *values, struct tfev_error *err)
{
	size_t count = mean->members.count;

	for (size_t i = 0; i < count; i++) {
		const struct tfev_mean_member *member = mean->members.items[i];

		mean->trace->last_step = TFEV_MAX(mean->trace->last_step, member->own->last_step);
		cursors[i].reader = (struct tfev_curve_reader){.curve = &member->curve, .scratch = scratch};
		TFEV_TRY(read_next(&cursors[i], err));
	}
	for (;;) {
		double x = INFINITY;
		size_t found;

		for (size_t i = 0; i < count; i++)
			x = TFEV_MIN(x, cursors[i].after.x);
		if (x == INFINITY)
			return TFEV_OK;
		TFEV_TRY(take_values(cursors, count, x, values, &found, err));
		draw_place(mean, x, values, found);
	}
}

static enum tfev_status draw_mean(const struct mean *mean, const struct tfev_scratch *scratch,
                                  struct tfev_error *err)
{
	struct cursor *cursors = tfev_calloc(mean->members.count, sizeof *cursors);
	double *values = tfev_calloc(mean->members.count, sizeof *values);
	enum tfev_status status =
		cursors && values ? walk_members(mean, scratch, cursors, values, err) : tfev_no_memory(err);

	for (size_t i = 0; cursors && i < mean->members.count; i++)
		tfev_curve_reader_free(&cursors[i].reader);
	free(cursors);
	free(values);
	return status;
}

enum tfev_status tfev_group_means_draw(struct tfev_group_means *means, struct tfev_error *err)
{
	for (size_t i = 0; i < means->means.count; i++)
		TFEV_TRY(draw_mean(means->means.items[i].value, &means->scratch, err));
	return TFEV_OK;
}

void tfev_group_means_free(struct tfev_group_means *means)
{
	for (size_t i = 0; i < means->means.count; i++) {
		struct mean *mean = means->means.items[i].value;

		for (size_t j = 0; j < mean->members.count; j++)
			tfev_stored_curve_free(&mean->members.items[j]->curve);
		free(mean->members.items);
	}
	tfev_map_free(&means->means);
	tfev_scratch_free(&means->scratch);
}
