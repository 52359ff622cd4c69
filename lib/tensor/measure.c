#include "tensor/measure.h"

#include "format/png.h"
#include "tensor/painter.h"

enum tfev_status tfev_spread_start(struct tfev_spread *spread, uint64_t size, struct tfev_error *err)
{
	tfev_spread_free(spread);
	spread->size = (size_t)size;
	spread->means = tfev_calloc(spread->size, 2 * sizeof(double));
	if (!spread->means)
		return tfev_no_memory(err);
	spread->deviations = spread->means + size;
	return TFEV_OK;
}

void tfev_spread_add(void *spread_state, const double *values, size_t count)
{
	struct tfev_spread *spread = spread_state;

	for (size_t i = 0; i < count; i++) {
		double *mean = &spread->means[spread->at];
		double distance = values[i] - *mean;

		spread->rows += spread->at == 0;
		*mean = isfinite(distance) ? *mean + distance / (double)spread->rows : *mean + values[i];
		spread->deviations[spread->at] += distance * (values[i] - *mean);
		spread->at = spread->at + 1 == spread->size ? 0 : spread->at + 1;
	}
}

double tfev_spread_mean_variance(const struct tfev_spread *spread)
{
	double sum = 0;

	for (size_t i = 0; i < spread->size; i++)
		sum += spread->deviations[i];
	return sum / (double)spread->rows / (double)spread->size;
}

void tfev_spread_free(struct tfev_spread *spread)
{
	free(spread->means);
	*spread = (struct tfev_spread){0};
}

static void see_block(void *context, const double *values, size_t count)
{
	struct tfev_measures *result = context;

	tfev_moments_add(&result->stats, values, count);
	if (result->statistics & TFEV_STAT(HISTOGRAM))
		tfev_counter_add(&result->counter, values, count);
	if (result->statistics & TFEV_STAT(BATCH_VAR))
		tfev_spread_add(&result->spread, values, count);
}

static enum tfev_status make_montage(const struct tfev_subarray *subarray, struct tfev_measures *result,
                                     struct tfev_error *err)
{
	static const struct tfev_picture_style style = {.montage = true, .tiles_are_channels = true};
	struct tfev_env silence = {0};
	struct tfev_painter painter;
	enum tfev_status status = tfev_painter_open(&painter, subarray, &style, &silence, err);

	if (status == TFEV_OK)
		status = tfev_painter_next(&painter, &result->montage, err);
	tfev_painter_close(&painter);
	return status == TFEV_OK ? tfev_png_encode(&result->montage, TFEV_PNG_AUTOMATIC, &result->png, err)
	                         : status;
}

/* A position in the file's order as one in row-major order. */
static uint64_t row_major_position(const struct tfev_view *dense, uint64_t position)
{
	struct tfev_shape index = tfev_view_index(dense, position);

	position = 0;
	for (size_t axis = 0; axis < index.rank; axis++)
		position = position * dense->shape.sizes[axis] + index.sizes[axis];
	return position;
}

/* Lowers *first. The elements come in row-major order, or else as `stored` lies in the file. */
static enum tfev_status seek_nonfinite(struct tfev_elements *elements, const struct tfev_view *stored,
                                       uint64_t *first, struct tfev_error *err)
{
	double block[TFEV_ELEMENT_BLOCK];

	for (uint64_t position = 0; elements->left && *first > (stored ? 0 : position);) {
		size_t count = (size_t)TFEV_MIN(elements->left, TFEV_ELEMENT_BLOCK);

		TFEV_TRY(tfev_elements_read(elements, block, count, err));
		for (size_t i = 0; i < count; i++, position++) {
			uint64_t found = isfinite(block[i]) ? UINT64_MAX
			                 : stored           ? row_major_position(stored, position)
			                                    : position;

			*first = TFEV_MIN(*first, found);
		}
	}
	return TFEV_OK;
}

/* A pass of its own. In row-major order it can stop early, but a transposed array would have to be held. */
enum tfev_status tfev_find_first_nonfinite(const struct tfev_subarray *subarray, uint64_t *position,
                                           struct tfev_error *err)
{
	const struct tfev_view *view = subarray->view;
	bool goes_as_stored = tfev_view_lookback(view) > 0 && tfev_view_is_dense(view);
	struct tfev_view order = goes_as_stored ? tfev_view_sorted_as(view, view) : *view;
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, subarray, &order, err);

	*position = tfev_view_count(view);
	if (status == TFEV_OK)
		status = seek_nonfinite(&elements, goes_as_stored ? view : NULL, position, err);
	tfev_elements_close(&elements);
	return status;
}

static void add_counted_to_moments(void *moments, const double *values, const uint64_t *times, size_t count)
{
	tfev_moments_add_counted(moments, values, times, count);
}

static void add_counted_to_buckets(void *counter, const double *values, const uint64_t *times, size_t count)
{
	tfev_counter_add_counted(counter, values, times, count);
}

/* These two take the statistics in result->statistics. `range` is NULL if that is the view's own. */
static enum tfev_status measure_patterns(const struct tfev_subarray *subarray, const struct tfev_view *view,
                                         const struct tfev_bucket_rule *buckets,
                                         const struct tfev_moments *range, struct tfev_measures *result,
                                         struct tfev_error *err)
{
	TFEV_TRY(tfev_elements_count_patterns(subarray, view, &result->patterns, err));
	tfev_bit_counts_each(&result->patterns, add_counted_to_moments, &result->stats);
	if (result->statistics & TFEV_STAT(HISTOGRAM)) {
		TFEV_TRY(tfev_counter_start(&result->counter, buckets, range ? range : &result->stats, err));
		tfev_bit_counts_each(&result->patterns, add_counted_to_buckets, &result->counter);
	}
	return TFEV_OK;
}

static enum tfev_status measure_values(const struct tfev_subarray *subarray, const struct tfev_view *view,
                                       const struct tfev_bucket_rule *buckets,
                                       const struct tfev_moments *range, struct tfev_measures *result,
                                       struct tfev_error *err)
{
	struct tfev_moments own_range = {0};

	if (result->statistics & TFEV_STAT(HISTOGRAM)) {
		if (buckets->equal && !range)
			TFEV_TRY(tfev_elements_measure(subarray, view, &own_range, err));
		TFEV_TRY(tfev_counter_start(&result->counter, buckets, range ? range : &own_range, err));
	}
	return tfev_elements_each(subarray, view, see_block, result, err);
}

static enum tfev_status take_statistics(const struct tfev_subarray *subarray, unsigned statistics,
                                        const struct tfev_bucket_rule *buckets,
                                        const struct tfev_moments *range, struct tfev_measures *result,
                                        struct tfev_error *err)
{
	struct tfev_view view = *subarray->view;
	uint64_t count = tfev_view_count(&view);

	result->statistics = statistics;
	result->stats = (struct tfev_moments){0};
	if (statistics & TFEV_STAT(BATCH_VAR)) {
		TFEV_TRY(tfev_spread_start(&result->spread, count / view.shape.sizes[0], err));
		return measure_values(subarray, &view, buckets, range, result, err);
	}

	tfev_view_sort(&view);
	if (tfev_bit_counts_suit(subarray->member->type.dtype, count) && !subarray->rescaling &&
	    !subarray->gray_stride)
		return measure_patterns(subarray, &view, buckets, range, result, err);
	return measure_values(subarray, &view, buckets, range, result, err);
}

enum tfev_status tfev_measure_part(const struct tfev_subarray *subarray,
                                   const struct tfev_bucket_rule *buckets, const struct tfev_moments *range,
                                   struct tfev_measures *result, struct tfev_error *err)
{
	return take_statistics(subarray, buckets ? TFEV_STAT(HISTOGRAM) : 0, buckets, range, result, err);
}

enum tfev_status tfev_measure(const struct tfev_subarray *subarray, unsigned statistics,
                              const struct tfev_bucket_rule *buckets, bool in_order,
                              struct tfev_measures *result, struct tfev_error *err)
{
	TFEV_TRY(take_statistics(subarray, statistics, buckets, NULL, result, err));
	if (in_order && tfev_moments_nonfinite(&result->stats))
		TFEV_TRY(tfev_find_first_nonfinite(subarray, &result->stats.first_nonfinite, err));
	if (statistics & TFEV_STAT(BATCH_VAR))
		result->batch_variance = tfev_spread_mean_variance(&result->spread);
	if ((statistics & TFEV_STAT(HISTOGRAM)) && result->stats.count)
		TFEV_TRY(tfev_counter_finish(&result->counter, &result->stats, &result->histogram, err));
	return statistics & TFEV_STAT(MONTAGE) ? make_montage(subarray, result, err) : TFEV_OK;
}

double tfev_measured(const struct tfev_measures *measures, enum tfev_statistic statistic)
{
	if (TFEV_DELTA_STATISTICS >> statistic & 1)
		return tfev_statistic_of_delta(&measures->delta, statistic);
	return statistic == TFEV_STAT_BATCH_VAR ? measures->batch_variance
	                                        : tfev_statistic_of(&measures->stats, statistic);
}

void tfev_measures_free(struct tfev_measures *result)
{
	tfev_buf_free(&result->montage.bytes);
	tfev_buf_free(&result->png);
	free(result->patterns.counts);
	tfev_counter_free(&result->counter);
	tfev_spread_free(&result->spread);
}
