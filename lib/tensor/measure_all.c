#include "tensor/measure_all.h"

#include "tensor/pieces.h"

#define ORDERED_STATISTICS (TFEV_STAT(BATCH_VAR) | TFEV_STAT(MONTAGE))

struct measurer {
	const struct tfev_measure_plan *plan;

	/* For the array that is being merged from pieces. */
	struct tfev_measures total;
};

static bool counts_buckets(const struct tfev_measure_request *request)
{
	return request->statistics & TFEV_STAT(HISTOGRAM);
}

/* Equal buckets lie between the extremes, which must be known before any value is put in one. */
static bool needs_range_first(const struct tfev_measure_plan *plan,
                              const struct tfev_measure_request *request)
{
	return counts_buckets(request) && plan->buckets->equal;
}

static bool needs_moments(const struct tfev_measure_plan *plan, const struct tfev_measure_request *request)
{
	return !request->other || plan->finds_nonfinite || (request->statistics & ~TFEV_DELTA_STATISTICS);
}

static struct tfev_piece_item describe(void *context, size_t index)
{
	const struct tfev_measure_plan *plan = ((const struct measurer *)context)->plan;
	struct tfev_measure_request request = plan->request(plan->context, index);

	return (struct tfev_piece_item){.subarray = request.subarray,
	                                .other = request.other,
	                                .stays_whole = request.statistics & ORDERED_STATISTICS,
	                                .needs_two_passes = needs_range_first(plan, &request)};
}

static enum tfev_status add_pairs(struct tfev_elements *own, struct tfev_elements *other,
                                  struct tfev_delta *delta, struct tfev_error *err)
{
	double own_block[TFEV_ELEMENT_BLOCK / 2];
	double other_block[TFEV_ELEMENT_BLOCK / 2];

	while (own->left) {
		size_t count = (size_t)TFEV_MIN(own->left, TFEV_COUNT(own_block));

		TFEV_TRY(tfev_elements_read(own, own_block, count, err));
		TFEV_TRY(tfev_elements_read(other, other_block, count, err));
		tfev_delta_add(delta, own_block, other_block, count);
	}
	return TFEV_OK;
}

static enum tfev_status measure_delta(const struct tfev_piece *piece, struct tfev_delta *delta,
                                      struct tfev_error *err)
{
	struct tfev_elements own;
	struct tfev_elements other = {0};
	enum tfev_status status = tfev_elements_open(&own, piece->subarray, &piece->view, err);

	*delta = (struct tfev_delta){0};
	if (status == TFEV_OK)
		status = tfev_elements_open(&other, piece->other, &piece->other_view, err);
	if (status == TFEV_OK)
		status = add_pairs(&own, &other, delta, err);
	tfev_elements_close(&own);
	tfev_elements_close(&other);
	return status;
}

static enum tfev_status measure_piece(void *context, const struct tfev_piece *piece, void *result,
                                      struct tfev_error *err)
{
	const struct measurer *measurer = context;
	const struct tfev_measure_plan *plan = measurer->plan;
	struct tfev_measure_request request = plan->request(plan->context, piece->item);
	struct tfev_measures *measures = result;

	measures->stats = (struct tfev_moments){0};
	if (piece->other && piece->pass == 0)
		TFEV_TRY(measure_delta(piece, &measures->delta, err));
	if (!needs_moments(plan, &request))
		return TFEV_OK;
	if (piece->is_first && piece->is_last)
		return tfev_measure(piece->subarray, request.statistics, plan->buckets, plan->finds_nonfinite,
		                    measures, err);

	bool counts = counts_buckets(&request) && (piece->pass == 1 || !needs_range_first(plan, &request));

	/* The total's moments stay as they are during a second pass. */
	return tfev_measure_part(piece->subarray, counts ? plan->buckets : NULL,
	                         piece->pass == 1 ? &measurer->total.stats : NULL, measures, err);
}

static enum tfev_status finish_total(struct measurer *measurer, size_t index,
                                     const struct tfev_measure_request *request, struct tfev_error *err)
{
	const struct tfev_measure_plan *plan = measurer->plan;
	struct tfev_measures *total = &measurer->total;

	if (plan->finds_nonfinite && tfev_moments_nonfinite(&total->stats))
		TFEV_TRY(tfev_find_first_nonfinite(request->subarray, &total->stats.first_nonfinite, err));
	if (counts_buckets(request) && total->stats.count)
		TFEV_TRY(tfev_counter_finish(&total->counter, &total->stats, &total->histogram, err));
	return plan->receive(plan->context, index, total, err);
}

static enum tfev_status merge_piece(void *context, const struct tfev_piece *piece, void *result,
                                    struct tfev_error *err)
{
	struct measurer *measurer = context;
	const struct tfev_measure_plan *plan = measurer->plan;
	struct tfev_measure_request request = plan->request(plan->context, piece->item);
	struct tfev_measures *total = &measurer->total;
	const struct tfev_measures *part = result;

	if (piece->is_first && piece->is_last)
		return plan->receive(plan->context, piece->item, part, err);

	if (piece->pass == 0 && piece->is_first) {
		total->stats = (struct tfev_moments){0};
		total->delta = (struct tfev_delta){0};
	}
	if (piece->pass == 0) {
		tfev_moments_join(&total->stats, &part->stats);
		tfev_delta_join(&total->delta, &part->delta);
		if (needs_range_first(plan, &request))
			return TFEV_OK;
	}
	if (counts_buckets(&request) && piece->is_first)
		TFEV_TRY(tfev_counter_start(&total->counter, plan->buckets, &total->stats, err));
	if (counts_buckets(&request))
		tfev_counter_join(&total->counter, &part->counter);
	return piece->is_last ? finish_total(measurer, piece->item, &request, err) : TFEV_OK;
}

static void release(void *result)
{
	tfev_measures_free(result);
}

enum tfev_status tfev_measure_all(const struct tfev_measure_plan *plan, struct tfev_env *env,
                                  struct tfev_error *err)
{
	struct measurer measurer = {.plan = plan};
	struct tfev_piece_work work = {.context = &measurer,
	                               .item_count = plan->count,
	                               .item = describe,
	                               .work = measure_piece,
	                               .merge = merge_piece,
	                               .result_size = sizeof(struct tfev_measures),
	                               .release = release};
	enum tfev_status status = tfev_pieces_run(&work, env, err);

	tfev_measures_free(&measurer.total);
	return status;
}
