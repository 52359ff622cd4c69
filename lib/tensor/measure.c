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

/* A pass of its own, since the order of the indices may take far more memory than that of the file. */
static enum tfev_status find_first_nonfinite(const struct tfev_subarray *subarray, struct tfev_moments *stats,
                                             struct tfev_error *err)
{
	struct tfev_moments ordered = {0};

	TFEV_TRY(tfev_elements_measure(subarray, &subarray->view, &ordered, err));
	stats->first_nonfinite = ordered.first_nonfinite;
	return TFEV_OK;
}

enum tfev_status tfev_measure(const struct tfev_subarray *subarray, unsigned statistics,
                              const struct tfev_bucket_rule *buckets, bool in_order,
                              struct tfev_measures *result, struct tfev_error *err)
{
	struct tfev_view view = subarray->view;
	struct tfev_moments range = {0};
	bool counts = statistics & TFEV_STAT(HISTOGRAM);

	result->statistics = statistics;
	result->stats = range;
	if (statistics & TFEV_STAT(BATCH_VAR))
		TFEV_TRY(tfev_spread_start(&result->spread, tfev_view_count(&view) / view.shape.sizes[0], err));
	else
		tfev_view_sort(&view);
	if (counts && buckets->equal)
		TFEV_TRY(tfev_elements_measure(subarray, &view, &range, err));
	if (counts)
		TFEV_TRY(tfev_counter_start(&result->counter, buckets, &range, err));

	TFEV_TRY(tfev_elements_each(subarray, &view, see_block, result, err));
	if (in_order && tfev_moments_nonfinite(&result->stats))
		TFEV_TRY(find_first_nonfinite(subarray, &result->stats, err));
	if (statistics & TFEV_STAT(BATCH_VAR))
		result->batch_variance = tfev_spread_mean_variance(&result->spread);
	if (counts && result->stats.count)
		TFEV_TRY(tfev_counter_finish(&result->counter, &result->stats, &result->histogram, err));
	return statistics & TFEV_STAT(MONTAGE) ? make_montage(subarray, result, err) : TFEV_OK;
}

void tfev_measures_free(struct tfev_measures *result)
{
	tfev_buf_free(&result->montage.bytes);
	tfev_buf_free(&result->png);
	tfev_counter_free(&result->counter);
	tfev_spread_free(&result->spread);
}
