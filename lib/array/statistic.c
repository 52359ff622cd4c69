#include "array/statistic.h"

#include <math.h>

#include "base/match.h"

const char *const tfev_statistic_names[TFEV_STATISTIC_COUNT + 1] = {
	"scalar",  "histogram",  "mean",      "rms",          "sparsity", "min",      "max",
	"std",     "var",        "norm",      "nonfinite",    "pos_mean", "neg_mean", "batch_var",
	"montage", "delta_norm", "delta_max", "update_ratio", "cosine",   NULL};

enum tfev_status tfev_statistics_parse(struct tfev_str list, unsigned *statistics, struct tfev_error *err)
{
	struct tfev_str name;
	int index;

	while (tfev_str_split(&list, ',', &name)) {
		TFEV_TRY(tfev_choose(tfev_str_trim(name), tfev_statistic_names, "statistic", &index, err));
		*statistics |= 1U << index;
	}
	return TFEV_OK;
}

static double mean_or_zero(double sum, uint64_t count)
{
	return count ? sum / (double)count : 0;
}

double tfev_statistic_of(const struct tfev_moments *moments, enum tfev_statistic statistic)
{
	uint64_t nonfinite = tfev_moments_nonfinite(moments);
	double count = (double)(moments->count + nonfinite);
	double nan = moments->nans ? NAN : 0;
	double above = moments->infinities ? INFINITY : 0;
	double below = moments->negative_infinities ? -INFINITY : 0;
	double squares = moments->sum_squares + nan + above - below;
	double variance = nonfinite ? NAN : moments->deviations / count;

	switch (statistic) {
	case TFEV_STAT_RMS:
		return sqrt(squares / count);
	case TFEV_STAT_NORM:
		return sqrt(squares);
	case TFEV_STAT_SPARSITY:
		return (double)moments->zeros / count;
	case TFEV_STAT_MIN:
		return moments->nans ? nan : below < 0 ? below : moments->count ? moments->min : above;
	case TFEV_STAT_MAX:
		return moments->nans ? nan : above > 0 ? above : moments->count ? moments->max : below;
	case TFEV_STAT_STD:
		return sqrt(variance);
	case TFEV_STAT_VAR:
		return variance;
	case TFEV_STAT_NONFINITE:
		return (double)nonfinite;
	case TFEV_STAT_POS_MEAN:
		return mean_or_zero(moments->positive_sum, moments->positives) + above;
	case TFEV_STAT_NEG_MEAN:
		return mean_or_zero(moments->negative_sum, moments->count - moments->positives) + below;
	default:
		return nonfinite ? nan + above + below : moments->sum / count;
	}
}

double tfev_statistic_of_delta(const struct tfev_delta *delta, enum tfev_statistic statistic)
{
	double cosine = delta->products / (sqrt(delta->own_squares) * sqrt(delta->other_squares));

	switch (statistic) {
	case TFEV_STAT_DELTA_NORM:
		return sqrt(delta->squares);
	case TFEV_STAT_DELTA_MAX:
		return isnan(delta->squares) ? NAN : delta->largest;
	case TFEV_STAT_UPDATE_RATIO:
		return sqrt(delta->squares) / sqrt(delta->other_squares);
	default:
		return fabs(cosine) > 1 ? copysign(1, cosine) : cosine; /* Rounding may take it just beyond. */
	}
}
