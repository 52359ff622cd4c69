#include "read/packed_curve.h"

static enum tfev_status append_steps(struct tfev_packed_curve *curve, const struct tfev_batch *points,
                                     struct tfev_error *err)
{
	uint64_t misfits = curve->steps.count;

	if (curve->count == 0)
		curve->first_step = (uint64_t)points->steps[0];
	if (curve->count < 2 && curve->count + points->count >= 2)
		curve->stride = (uint64_t)points->steps[1 - curve->count] - curve->first_step;
	for (size_t i = 0; i < points->count; i++)
		misfits |= (uint64_t)points->steps[i] ^ (curve->first_step + (curve->count + i) * curve->stride);
	if (misfits == 0)
		return TFEV_OK;

	TFEV_TRY(TFEV_RESERVE(curve->steps, curve->count + points->count, err));
	for (size_t i = curve->steps.count; i < curve->count; i++)
		curve->steps.items[i] = (int64_t)(curve->first_step + i * curve->stride);
	memcpy(curve->steps.items + curve->count, points->steps, points->count * sizeof *points->steps);
	curve->steps.count = curve->count + points->count;
	return TFEV_OK;
}

static enum tfev_status append_values(struct tfev_packed_curve *curve, const struct tfev_batch *points,
                                      struct tfev_error *err)
{
	size_t count = curve->count + points->count;
	size_t misfits = curve->types.count;

	TFEV_TRY(TFEV_RESERVE(curve->value_bits, count, err));

	uint64_t *bits = curve->value_bits.items + curve->count;
	enum tfev_number_type type = curve->type = curve->count ? curve->type : points->values[0].type;

	for (size_t i = 0; i < points->count; i++) {
		bits[i] = points->values[i].natural;
		misfits |= points->values[i].type ^ type;
	}
	curve->value_bits.count = count;
	if (misfits == 0)
		return TFEV_OK;

	TFEV_TRY(TFEV_RESERVE(curve->types, count, err));
	for (size_t i = curve->types.count; i < count; i++)
		curve->types.items[i] = (uint8_t)(i < curve->count ? type : points->values[i - curve->count].type);
	curve->types.count = count;
	return TFEV_OK;
}

static enum tfev_status append(struct tfev_packed_curve *curve, const struct tfev_batch *points,
                               bool keeps_times, struct tfev_error *err)
{
	TFEV_TRY(append_steps(curve, points, err));
	TFEV_TRY(append_values(curve, points, err));
	for (size_t i = 0; keeps_times && i < points->count; i++)
		TFEV_TRY(TFEV_APPEND(curve->times, points->times[i], err));
	curve->count += points->count;
	return TFEV_OK;
}

static void release_curve(void *state)
{
	struct tfev_packed_curve *curve = state;

	free(curve->value_bits.items);
	free(curve->times.items);
	free(curve->steps.items);
	free(curve->types.items);
	*curve = (struct tfev_packed_curve){0};
}

static void replace_steps_by_x(struct tfev_series_batch *batch)
{
	size_t kept = 0;

	for (size_t i = 0; i < batch->points.count; i++) {
		struct tfev_sample sample = tfev_batch_at(&batch->points, i);

		sample.step = tfev_x_key(batch->x[i]);
		if (!isnan(batch->x[i]))
			tfev_batch_set(&batch->points, kept++, sample);
	}
	batch->points.count = kept;
}

static enum tfev_status widen_batches(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; ((const struct tfev_curve_loader *)context)->widens && i < chunk->batches.count; i++)
		tfev_batch_widen(&chunk->batches.items[i].points);
	return TFEV_OK;
}

static enum tfev_status append_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	const struct tfev_curve_loader *loader = context;

	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct tfev_series_batch *batch = &chunk->batches.items[i];

		if (batch->x)
			replace_steps_by_x(batch);
		if (batch->points.count)
			TFEV_TRY(append(batch->series->state, &batch->points, loader->keeps_times, err));
	}
	return TFEV_OK;
}

static enum tfev_status forget_if_void(void *context, struct tfev_series *series, bool is_void, bool *again,
                                       struct tfev_error *err)
{
	if (is_void)
		release_curve(series->state);
	return TFEV_OK;
}

static enum tfev_status hand_over(void *context, const struct tfev_run *run,
                                  const struct tfev_series_list *list, struct tfev_error *err)
{
	struct tfev_curve_loader *loader = context;
	struct tfev_map curves = {0};
	enum tfev_status status = tfev_take_series_states(list, sizeof(struct tfev_packed_curve), &curves, err);

	if (status == TFEV_OK)
		status = loader->each(loader->context, run, &curves, err);
	tfev_curves_free(&curves);
	return status;
}

enum tfev_status tfev_curves_load(struct tfev_curve_loader *loader, const struct tfev_log *log,
                                  struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.reduce = widen_batches,
	                                            .merge = append_batches,
	                                            .end_pass = forget_if_void,
	                                            .end_run = hand_over,
	                                            .state_size = sizeof(struct tfev_packed_curve),
	                                            .release = release_curve};

	loader->scan.kinds = tfev_query_kinds_among(loader->scan.query, TFEV_KIND(TFEV_SCALAR));
	loader->scan.visitor = &visitor;
	loader->scan.context = loader;
	return tfev_scan_log(&loader->scan, log, err);
}

void tfev_curves_free(struct tfev_map *curves)
{
	for (size_t i = 0; i < curves->count; i++)
		release_curve(curves->items[i].value);
	tfev_map_free(curves);
}
