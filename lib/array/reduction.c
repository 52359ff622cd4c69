#include "array/reduction.h"

#include "array/statistic.h"
#include "base/match.h"

#define CONFIDENCE 0.95
#define NORMAL_QUANTILE 1.959963984540054 /* What the quantile of Student's t falls to as n grows. */
#define HALF_PI 1.5707963267948966

const char *const tfev_reduction_names[TFEV_REDUCTION_COUNT + 1] = {
	"mean", "median", "min", "max", "sum", "std", "sd", "sem", "ci95", "iqm", "n", NULL};

bool tfev_reductions_have(const struct tfev_reductions *reductions, enum tfev_reduction reduction)
{
	for (size_t i = 0; i < reductions->count; i++)
		if (reductions->items[i] == reduction)
			return true;
	return false;
}

void tfev_reductions_add(struct tfev_reductions *reductions, enum tfev_reduction reduction)
{
	if (!tfev_reductions_have(reductions, reduction))
		reductions->items[reductions->count++] = reduction;
}

bool tfev_take_reduction_suffix(struct tfev_str *name, enum tfev_reduction *reduction)
{
	struct tfev_str before, suffix;
	int index =
		tfev_str_split_last(*name, '/', &before, &suffix) ? tfev_str_index(suffix, tfev_reduction_names) : -1;

	if (index < 0)
		return false;
	*name = before;
	*reduction = (enum tfev_reduction)index;
	return true;
}

static enum tfev_status add_list(struct tfev_reductions *reductions, const char *list, struct tfev_error *err)
{
	struct tfev_str name;
	int index;

	for (struct tfev_str rest = tfev_str(list); tfev_str_split(&rest, ',', &name);) {
		TFEV_TRY(tfev_choose(tfev_str_trim(name), tfev_reduction_names, "statistic", &index, err));
		tfev_reductions_add(reductions, (enum tfev_reduction)index);
	}
	return TFEV_OK;
}

enum tfev_status tfev_reductions_parse(const struct tfev_words *lists, const char *usual,
                                       struct tfev_reductions *reductions, struct tfev_error *err)
{
	reductions->count = 0;
	for (size_t i = 0; i < lists->count; i++)
		TFEV_TRY(add_list(reductions, lists->items[i], err));
	return lists->count ? TFEV_OK : add_list(reductions, usual, err);
}

/* With t = sqrt(freedom) * tan(angle), the angle of Student's t has a density in proportion to
 * cos(angle)^(freedom - 1). Integrating by parts lowers that power by two at a time, so the probability is a
 * finite sum. Returns the step of Newton's method towards the angle whose probability is CONFIDENCE. */
static double newton_step(size_t freedom, double angle)
{
	double sine = sin(angle);
	double cosine = cos(angle);
	bool starts_odd = freedom % 2 == 0;
	double density = starts_odd ? cosine : 1;
	double area = starts_odd ? sine : angle;
	double whole_area = starts_odd ? 1 : HALF_PI;

	for (size_t power = starts_odd ? 3 : 2; power < freedom; power += 2) {
		double share = (double)(power - 1) / (double)power;

		area = density * cosine * sine / (double)power + share * area;
		whole_area *= share;
		density *= cosine * cosine;
	}
	return (CONFIDENCE * whole_area - area) / density;
}

/* The probability is concave in the angle, so from a start below the answer every step stays below it. */
static double student_quantile(size_t freedom)
{
	double scale = sqrt((double)freedom);
	double angle = atan(NORMAL_QUANTILE / scale);
	double step;

	do {
		step = newton_step(freedom, angle);
		angle += step;
	} while (step > 1e-9 * angle);
	return scale * tan(angle);
}

static int compare_values(const void *a, const void *b)
{
	return TFEV_ORDER(*(const double *)a, *(const double *)b);
}

static double interquartile_mean(double *values, size_t count)
{
	struct tfev_moments middle = {0};

	tfev_sort(values, count, sizeof *values, compare_values);
	tfev_moments_add(&middle, values + count / 4, count - count / 4 * 2);
	return tfev_statistic_of(&middle, TFEV_STAT_MEAN);
}

static double reduce(enum tfev_reduction reduction, const struct tfev_moments *moments, double *values,
                     size_t count)
{
	switch (reduction) {
	case TFEV_REDUCE_MEAN:
		return tfev_statistic_of(moments, TFEV_STAT_MEAN);
	case TFEV_REDUCE_MEDIAN:
		return moments->nans ? NAN : tfev_quantile(values, count, 0.5);
	case TFEV_REDUCE_MIN:
		return tfev_statistic_of(moments, TFEV_STAT_MIN);
	case TFEV_REDUCE_MAX:
		return tfev_statistic_of(moments, TFEV_STAT_MAX);
	case TFEV_REDUCE_SUM: /* A sum that is not finite is the same as the mean. */
		return tfev_moments_nonfinite(moments) ? tfev_statistic_of(moments, TFEV_STAT_MEAN) : moments->sum;
	case TFEV_REDUCE_STD:
		return tfev_statistic_of(moments, TFEV_STAT_STD);
	case TFEV_REDUCE_SD:
		return tfev_moments_sample_deviation(moments);
	case TFEV_REDUCE_SEM:
		return tfev_moments_sample_deviation(moments) / sqrt((double)count);
	case TFEV_REDUCE_CI95:
		return count < 2 ? NAN
		                 : student_quantile(count - 1) * tfev_moments_sample_deviation(moments) /
		                       sqrt((double)count);
	case TFEV_REDUCE_IQM:
		return moments->nans ? NAN : interquartile_mean(values, count);
	default:
		return (double)count;
	}
}

void tfev_reduce_values(const struct tfev_reductions *reductions, double *values, size_t count,
                        double *results)
{
	struct tfev_moments moments = {0};

	tfev_moments_add(&moments, values, count);
	for (size_t i = 0; i < reductions->count; i++)
		results[i] = reduce(reductions->items[i], &moments, values, count);
}
