#include "read/x_series.h"

#include <inttypes.h>

#include "base/match.h"
#include "read/scan.h"

struct loader {
	struct tfev_x_series *series;
	bool is_found;
	struct tfev_nearest nearest;
};

struct series_state {
	struct tfev_stored_curve curve;
	struct tfev_number last;  /* The latest value, up to the first that is wrong. */
	struct tfev_sample wrong; /* The first point that falls or is not finite, if its value has a type. */
};

static enum tfev_status select_tag(void *context, const struct tfev_run *run, struct tfev_series *series,
                                   struct tfev_error *err)
{
	series->selected &= tfev_str_is(series->tag, ((const struct loader *)context)->series->tag);
	return TFEV_OK;
}

static enum tfev_status widen(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++)
		tfev_batch_widen(&chunk->batches.items[i].points);
	return TFEV_OK;
}

static void find_wrong_point(struct series_state *state, const struct tfev_batch *points)
{
	for (size_t i = 0; i < points->count && !state->wrong.value.type; i++) {
		struct tfev_number value = points->values[i];

		if (!isfinite(tfev_number_real(value)) ||
		    (state->last.type && tfev_number_compare(value, state->last) < 0))
			state->wrong = tfev_batch_at(points, i);
		else
			state->last = value;
	}
}

static enum tfev_status store(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct series_state *state = batch->series->state;

		find_wrong_point(state, &batch->points);
		TFEV_TRY(tfev_stored_curve_append(&state->curve, &loader->series->scratch, &batch->points, err));
	}
	return TFEV_OK;
}

static void release(void *state)
{
	tfev_stored_curve_free(&((struct series_state *)state)->curve);
	*(struct series_state *)state = (struct series_state){0};
}

static enum tfev_status forget_if_void(void *context, struct tfev_series *series, bool is_void, bool *again,
                                       struct tfev_error *err)
{
	if (is_void)
		release(series->state);
	return TFEV_OK;
}

/* A path, since the name of a run does not tell a log from its baseline. */
static const char *place_of(const struct tfev_run *run)
{
	return run->files->path;
}

static enum tfev_status refuse_point(const char *tag, const struct tfev_run *run,
                                     const struct series_state *state, struct tfev_error *err)
{
	const struct tfev_sample *wrong = &state->wrong;

	if (isfinite(tfev_number_real(wrong->value)))
		tfev_error_set(err, "--x needs a scalar that rises, but \"%s\" falls from %s to %s at step %" PRId64,
		               tag, tfev_show(state->last).text, tfev_show(wrong->value).text, wrong->step);
	else
		tfev_error_set(err, "--x needs finite values, but \"%s\" is %s at step %" PRId64, tag,
		               tfev_show(wrong->value).text, wrong->step);
	tfev_error_locate(err, TFEV_INVALID, "%s", place_of(run));
	return TFEV_INVALID;
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct loader *loader = context;
	struct tfev_x_series *series = loader->series;

	for (size_t i = 0; i < list->count; i++) {
		struct series_state *state = list->items[i]->state;

		if (!list->items[i]->selected) {
			if (list->items[i]->kind == TFEV_SCALAR)
				tfev_nearest_offer(&loader->nearest, list->items[i]->tag);
			continue;
		}
		if (state->wrong.value.type)
			return refuse_point(series->tag, run, state, err);
		TFEV_TRY(tfev_stored_curve_finish(&state->curve, &series->scratch, err));
		series->curves[run - series->log->runs.items] = state->curve;
		state->curve = (struct tfev_stored_curve){0};
		loader->is_found = true;
	}
	return TFEV_OK;
}

enum tfev_status tfev_x_series_load(struct tfev_x_series *series, const struct tfev_scan *scan,
                                    const struct tfev_log *log, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.start_series = select_tag,
	                                            .reduce = widen,
	                                            .merge = store,
	                                            .end_pass = forget_if_void,
	                                            .end_run = end_run,
	                                            .state_size = sizeof(struct series_state),
	                                            .release = release};
	struct loader loader = {series, .nearest.typed = tfev_str(scan->x_tag)};
	struct tfev_query every_point = {.skim = scan->query->skim};
	struct tfev_env silent = {.threads = scan->env->threads};
	struct tfev_scan loading = {.query = &every_point,
	                            .kinds = TFEV_KIND(TFEV_SCALAR),
	                            .overlap = tfev_query_rising_overlap(scan->query),
	                            .visitor = &visitor,
	                            .context = &loader,
	                            .env = &silent,
	                            .quiet = true};

	*series = (struct tfev_x_series){scan->x_tag, log,
	                                 .curves = tfev_calloc(log->runs.count, sizeof *series->curves)};
	if (!series->curves)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_scan_runs(&loading, log->runs.items, log->runs.count, err));
	if (loader.is_found || log->runs.count == 0)
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID, "%s: --x needs the scalar \"%s\", which %s%s",
	                 place_of(log->runs.items), series->tag,
	                 log->runs.count > 1 ? "neither this run nor any other has" : "the run does not have",
	                 loader.nearest.hint);
}

bool tfev_x_series_hides(const struct tfev_x_series *series, const struct tfev_query *query,
                         struct tfev_str tag)
{
	if (!tfev_str_is(tag, series->tag))
		return false;
	for (size_t i = 0; i < query->tags.count; i++)
		if (tfev_str_is(tag, query->tags.items[i]))
			return false;
	return true;
}

struct tfev_curve_reader tfev_x_reader(const struct tfev_x_series *series, const struct tfev_run *run)
{
	return (struct tfev_curve_reader){.curve = &series->curves[run - series->log->runs.items],
	                                  .scratch = &series->scratch};
}

enum tfev_status tfev_x_at(struct tfev_curve_reader *reader, int64_t step, double *x, struct tfev_error *err)
{
	struct tfev_sample before, after;
	uint64_t index;

	*x = NAN;
	TFEV_TRY(tfev_curve_reader_search(reader, step, &index, err));
	if (index == reader->curve->count)
		return TFEV_OK;
	TFEV_TRY(tfev_curve_reader_at(reader, index, &after, err));
	if (after.step == step)
		*x = tfev_number_real(after.value);
	if (after.step == step || index == 0)
		return TFEV_OK;
	TFEV_TRY(tfev_curve_reader_at(reader, index - 1, &before, err));

	/* The slope comes first, so that 4096 tokens a step give whole numbers. */
	double low = tfev_number_real(before.value);
	double high = tfev_number_real(after.value);
	double slope = (high - low) / (double)((uint64_t)after.step - (uint64_t)before.step);

	*x = fmin(low + slope * (double)((uint64_t)step - (uint64_t)before.step), high);
	return TFEV_OK;
}

static enum tfev_status fill_batches(struct tfev_curve_reader *reader, const struct tfev_chunk *chunk,
                                     double *room, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct tfev_series_batch *batch = &chunk->batches.items[i];

		batch->x = room;
		for (size_t j = 0; j < batch->points.count; j++)
			TFEV_TRY(tfev_x_at(reader, batch->points.steps[j], room++, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_x_series_fill(const struct tfev_x_series *series, struct tfev_chunk *chunk,
                                    struct tfev_error *err)
{
	struct tfev_curve_reader reader = tfev_x_reader(series, chunk->run);
	size_t count = 0;

	for (size_t i = 0; i < chunk->batches.count; i++)
		count += chunk->batches.items[i].points.count;

	void *room = tfev_buf_room(&chunk->x_column, count * sizeof(double));
	enum tfev_status status = room ? fill_batches(&reader, chunk, room, err) : tfev_no_memory(err);

	tfev_curve_reader_free(&reader);
	return status;
}

uint64_t tfev_count_without_x(const struct tfev_chunk *chunk)
{
	uint64_t count = 0;

	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];

		for (size_t j = 0; j < batch->points.count && !batch->series->selection.is_timeless; j++)
			count += isnan(batch->x[j]) != 0;
	}
	return count;
}

void tfev_x_series_count_left_out(struct tfev_x_series *series, const struct tfev_run *run, uint64_t count)
{
	if (series->points_without_x == 0)
		series->first_run_without_x = run;
	series->points_without_x += count;
}

void tfev_x_series_remark(const struct tfev_x_series *series, struct tfev_env *env)
{
	const struct tfev_run *run = series->first_run_without_x;

	if (run)
		tfev_remark(env, TFEV_WARNING, "--x: left out %" PRIu64 " point%s, first in run %s, %s \"%s\"",
		            series->points_without_x, tfev_plural(series->points_without_x), run->name.data,
		            tfev_x_reader(series, run).curve->count ? "before the first or after the last step of"
		                                                    : "which has no scalar",
		            series->tag);
}

void tfev_x_series_free(struct tfev_x_series *series)
{
	for (size_t i = 0; series->curves && i < series->log->runs.count; i++)
		tfev_stored_curve_free(&series->curves[i]);
	free(series->curves);
	tfev_scratch_free(&series->scratch);
	*series = (struct tfev_x_series){0};
}
