#include "source/printed_series.h"

#include <math.h>

#include "table/steps.h"

#define REPEATS_PREFIX "repeated/"

enum tfev_status tfev_printed_find_run(struct tfev_printed_store *store, struct tfev_str name,
                                       struct tfev_printed_run **run, struct tfev_error *err)
{
	*run = tfev_map_put(&store->runs, name, sizeof **run);
	if (!*run)
		return tfev_no_memory(err);
	if (!(*run)->name.data)
		(*run)->name = TFEV_LAST(store->runs).key;
	return TFEV_OK;
}

enum tfev_status tfev_printed_find_series(struct tfev_printed_store *store, struct tfev_printed_run *run,
                                          struct tfev_str tag, struct tfev_printed_series **series,
                                          struct tfev_error *err)
{
	*series = tfev_map_put(&run->series, tag, sizeof **series);
	if (!*series)
		return tfev_no_memory(err);
	if (!(*series)->run)
		**series =
			(struct tfev_printed_series){.run = run,
		                                 .tag = TFEV_LAST(run->series).key,
		                                 .is_wanted = tfev_table_wants(&store->source->options->table, tag)};
	return TFEV_OK;
}

static enum tfev_status open_series(struct tfev_printed_store *store, struct tfev_printed_series *series,
                                    struct tfev_error *err)
{
	const struct tfev_consumer *consumer = store->consumer;
	const char *name = store->source->options->table.name;
	struct tfev_printed_run *run = series->run;
	struct tfev_str tag = series->tag;

	if (name && !tfev_str_starts(tag, REPEATS_PREFIX)) {
		if (store->named_tag.size && !tfev_str_equal(tag, store->named_tag))
			return tfev_refuse_name(err, store->source->name, "series");
		store->named_tag = tag;
		tag = tfev_str(name);
	}
	if (!run->handle)
		TFEV_TRY(consumer->open_run(consumer->context, run->name, &run->handle, err));
	return consumer->open_series(consumer->context, run->handle, tag, TFEV_SCALAR, &series->handle, err);
}

/* The consumer counts on from the steps that its run has already, and lines that follow keep up with that. */
static enum tfev_status count_step_of_row(struct tfev_printed_store *store, const struct tfev_block *block,
                                          struct tfev_error *err)
{
	const struct tfev_consumer *consumer = store->consumer;
	struct tfev_printed_point *start = &store->row_start;
	struct tfev_optional_integer *count_from = &start->series->run->count_from;
	int64_t leading_line = start->step;

	if (start->flags & TFEV_BY_COUNT || !count_from->given)
		TFEV_TRY(
			consumer->next_step(consumer->context, block->series, block->series_count, &start->step, err));
	if (start->flags & TFEV_LEADS)
		*count_from = (struct tfev_optional_integer){true, start->step - TFEV_MIN(leading_line, start->step)};
	if (start->flags & TFEV_BY_COUNT)
		return TFEV_OK;
	if (!count_from->given)
		*count_from = (struct tfev_optional_integer){true, start->step};
	return tfev_step_advance(count_from->value, (uint64_t)leading_line, &start->step, err);
}

enum tfev_status tfev_printed_end_row(struct tfev_printed_store *store, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = store->consumer;
	struct tfev_printed_point *start = &store->row_start;
	struct tfev_block block = {store->row_series.items,
	                           store->row_series.count,
	                           {1, &start->step, &start->time, store->row_values.items}};

	if (block.series_count == 0)
		return TFEV_OK;
	store->points += block.series_count;
	store->row_series.count = store->row_values.count = 0;
	if (start->flags & (TFEV_BY_COUNT | TFEV_FOLLOWS))
		TFEV_TRY(count_step_of_row(store, &block, err));
	return consumer->add_block(consumer->context, &block, err);
}

static TFEV_INLINE enum tfev_status add_to_row(struct tfev_printed_store *store,
                                               struct tfev_printed_series *series,
                                               const struct tfev_printed_point *point, struct tfev_error *err)
{
	const struct tfev_printed_point *start = &store->row_start;

	series->pass.last = *point;
	if (point->line <= series->given_before)
		return TFEV_OK;
	if (store->row_series.count && (point->line != start->line || point->step != start->step ||
	                                point->flags != start->flags || series->run != start->series->run))
		TFEV_TRY(tfev_printed_end_row(store, err));
	if (!series->handle)
		TFEV_TRY(open_series(store, series, err));
	if (store->row_series.count == 0)
		store->row_start = *point;
	series->last_line_given = point->line;
	TFEV_TRY(TFEV_APPEND(store->row_series, series->handle, err));
	return TFEV_APPEND(store->row_values, tfev_double(point->value), err);
}

static bool is_at_last_step(const struct tfev_printed_series *series, const struct tfev_printed_point *point)
{
	return series->pass.last.line && series->pass.last.step == point->step;
}

static bool repeats_last_point(const struct tfev_printed_series *series,
                               const struct tfev_printed_point *point)
{
	double last = series->pass.last.value;

	return is_at_last_step(series, point) && (last == point->value || (isnan(last) && isnan(point->value)));
}

static enum tfev_status find_repeats(struct tfev_printed_store *store, struct tfev_printed_series *series,
                                     struct tfev_error *err)
{
	struct tfev_buf tag = {0};

	tfev_buf_text(&tag, REPEATS_PREFIX);
	tfev_buf_add(&tag, series->tag);

	enum tfev_status status = tfev_buf_status(&tag, err);

	if (status == TFEV_OK)
		status = tfev_printed_find_series(store, series->run, tfev_buf_str(&tag), &series->repeats, err);
	tfev_buf_free(&tag);
	return status;
}

/* A closing evaluation or another rank must not replace the value that a step has, and is not lost either. */
static enum tfev_status store_repeat(struct tfev_printed_store *store, const struct tfev_printed_point *point,
                                     struct tfev_error *err)
{
	struct tfev_printed_series *series = point->series;

	if (repeats_last_point(series, point))
		return TFEV_OK;
	if (!series->repeats)
		TFEV_TRY(find_repeats(store, series, err));
	if (repeats_last_point(series->repeats, point) ||
	    tfev_glob_match_any(&store->source->options->table.excludes, series->repeats->tag))
		return TFEV_OK;
	store->repeated_points += point->line > series->repeats->given_before;
	store->first_repeats = store->first_repeats ? store->first_repeats : series->repeats;
	return add_to_row(store, series->repeats, point, err);
}

static TFEV_INLINE enum tfev_status
store_point(struct tfev_printed_store *store, const struct tfev_printed_point *point, struct tfev_error *err)
{
	bool has_one_a_step = point->flags & (TFEV_ONCE | TFEV_LAST_WINS) && !(point->flags & TFEV_BY_COUNT);

	return has_one_a_step && is_at_last_step(point->series, point)
	           ? store_repeat(store, point, err)
	           : add_to_row(store, point->series, point, err);
}

enum tfev_status tfev_printed_release(struct tfev_printed_store *store, struct tfev_printed_series *series,
                                      struct tfev_error *err)
{
	struct tfev_printed_point point = series->pass.held;

	series->pass.held.line = 0;
	return point.line ? store_point(store, &point, err) : TFEV_OK;
}

enum tfev_status tfev_printed_release_all(struct tfev_printed_store *store, struct tfev_printed_run *run,
                                          unsigned except, struct tfev_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < run->holding.count; i++) {
		struct tfev_printed_series *series = run->holding.items[i];

		series->pass.is_listed = series->pass.held.flags & except;
		if (series->pass.is_listed)
			run->holding.items[kept++] = series;
		else
			TFEV_TRY(tfev_printed_release(store, series, err));
	}
	run->holding.count = kept;
	return TFEV_OK;
}

enum tfev_status tfev_printed_put(struct tfev_printed_store *store, const struct tfev_printed_point *point,
                                  struct tfev_error *err)
{
	struct tfev_printed_series *series = point->series;

	if (!(point->flags & TFEV_LAST_WINS) || point->flags & TFEV_BY_COUNT)
		return store_point(store, point, err);
	if (series->pass.held.step != point->step)
		TFEV_TRY(tfev_printed_release(store, series, err));
	series->pass.held = *point;
	if (series->pass.is_listed)
		return TFEV_OK;
	series->pass.is_listed = true;
	return TFEV_APPEND(series->run->holding, series, err);
}

void tfev_printed_store_rewind(struct tfev_printed_store *store)
{
	for (size_t i = 0; i < store->runs.count; i++) {
		struct tfev_printed_run *run = store->runs.items[i].value;

		run->position = (struct tfev_position){0};
		run->has_own_steps = false;
		run->leading_lines = 0;
		run->waiting.count = run->holding.count = 0;
		for (size_t j = 0; j < run->series.count; j++) {
			struct tfev_printed_series *series = run->series.items[j].value;

			series->given_before = series->last_line_given;
			series->pass = (struct tfev_printed_series_pass){0};
		}
	}
}

void tfev_printed_store_free(struct tfev_printed_store *store)
{
	for (size_t i = 0; i < store->runs.count; i++) {
		struct tfev_printed_run *run = store->runs.items[i].value;

		tfev_map_free(&run->series);
		free(run->waiting.items);
		free(run->holding.items);
	}
	tfev_map_free(&store->runs);
	free(store->row_series.items);
	free(store->row_values.items);
}
