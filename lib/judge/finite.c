#include "judge/finite.h"

#include <inttypes.h>

#include "event/complex.h"

static void add_bad(struct tfev_finite_count *count, uint64_t bad, int64_t step, struct tfev_number value)
{
	if (count->bad == 0) {
		count->first_step = step;
		count->first_value = value;
	}
	count->bad += bad;
}

void tfev_finite_add_batch(struct tfev_finite_count *count, const struct tfev_series_batch *batch)
{
	size_t first = batch->extremes.first_nonfinite;

	count->points += batch->points.count;
	if (batch->extremes.nonfinite_count)
		add_bad(count, batch->extremes.nonfinite_count, batch->points.steps[first],
		        batch->points.values[first]);
}

/* These two give the first number that is not finite, or else 0. */
static double first_bad_in_histogram(const struct tfev_histogram *histogram)
{
	const double figures[] = {histogram->min, histogram->max, histogram->total, histogram->sum};

	for (size_t i = 0; i < TFEV_COUNT(figures); i++)
		if (!isfinite(figures[i]))
			return figures[i];

	/* The last limit may well be infinite. */
	for (size_t i = 0; i < histogram->size; i++)
		if (!isfinite(histogram->counts[i]) || isnan(histogram->limits[i]))
			return histogram->counts[i] + histogram->limits[i];
	return 0;
}

static double first_bad_in_array(const struct tfev_array *array)
{
	for (size_t i = 0; array->data && tfev_dtype_class(array->dtype) == 'f' && i < array->count; i++)
		if (!isfinite(tfev_array_at(array, i).real))
			return tfev_array_at(array, i).real;
	return 0;
}

/* A complex tensor is judged as the array of its real and imaginary parts. */
static enum tfev_status find_bad_in_tensor(struct tfev_finite_count *count, const struct tfev_item *item,
                                           const struct tfev_tensor *tensor, double *number,
                                           struct tfev_error *err)
{
	struct tfev_array array = tensor->array;
	struct tfev_buf parts = {0};

	if (tfev_complex_read(item, tensor, &parts) && !parts.failed)
		array =
			(struct tfev_array){.dtype = tfev_complex_part_size(tensor) == 4 ? TFEV_FLOAT32 : TFEV_FLOAT64,
		                        .data = parts.data,
		                        .count = 2 * array.count};
	count->unread += array.count && !array.data && !tensor->strings;
	*number = first_bad_in_array(&array);

	enum tfev_status status = tfev_buf_status(&parts, err);

	tfev_buf_free(&parts);
	return status;
}

enum tfev_status tfev_finite_add_value(struct tfev_finite_count *count, const struct tfev_point *point,
                                       struct tfev_error *err)
{
	struct tfev_arena arena = {0};
	struct tfev_value value;

	if (!(TFEV_KIND(point->series->kind) &
	      (TFEV_KIND(TFEV_HISTOGRAM) | TFEV_KIND(TFEV_PR_CURVE) | TFEV_KIND(TFEV_TENSOR))))
		return TFEV_OK;

	enum tfev_status status = tfev_value_unpack(point->item, &arena, &value, err);

	if (status == TFEV_OK && value.form != TFEV_FORM_BARE) {
		double number = 0;

		if (value.form == TFEV_FORM_HISTOGRAM)
			number = first_bad_in_histogram(&value.histogram);
		else
			status = find_bad_in_tensor(count, point->item, &value.tensor, &number, err);
		count->points++;
		if (!isfinite(number))
			add_bad(count, 1, point->item->step, tfev_double(number));
	}
	tfev_arena_free(&arena);
	return status;
}

enum tfev_status tfev_finite_judge(const struct tfev_finite_count *count, const struct tfev_run *run,
                                   const struct tfev_series *series, struct tfev_verdict *verdict,
                                   struct tfev_error *err)
{
	struct tfev_finding finding = {.run = run->name,
	                               .rule = TFEV_STR("finite"),
	                               .tag = series->tag,
	                               .step = tfev_integer(count->first_step),
	                               .value = count->first_value};

	if (count->bad == 0 && count->unread)
		return tfev_verdict_fail(
			verdict, (struct tfev_finding){.run = finding.run, .rule = finding.rule, .tag = finding.tag}, err,
			"the numbers of this type of tensor cannot be read; --exclude leaves the tag out");
	if (count->bad == 0)
		return TFEV_OK;
	return tfev_verdict_fail(
		verdict, finding, err, "the %s %s %s; %" PRIu64 " of %" PRIu64 " point%s %s not finite",
		series->kind == TFEV_SCALAR ? "value" : tfev_kind_names[series->kind],
		series->kind == TFEV_SCALAR ? "is" : "holds", tfev_show(count->first_value).text, count->bad,
		count->points, tfev_plural(count->points), count->bad == 1 ? "is" : "are");
}
