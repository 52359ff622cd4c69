#include "judge/finite.h"

#include <inttypes.h>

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
		double number = value.form == TFEV_FORM_HISTOGRAM ? first_bad_in_histogram(&value.histogram)
		                                                  : first_bad_in_array(&value.tensor.array);

		count->points++;
		if (!isfinite(number))
			add_bad(count, 1, point->item->step, tfev_double(number));
	}
	if (status == TFEV_OK && value.form == TFEV_FORM_TENSOR && value.tensor.array.count)
		count->unread += !value.tensor.array.data && !value.tensor.strings;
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
