#include "array/statistic.h"

#include <math.h>

#include "base/match.h"

const char *const tfev_statistic_names[TFEV_STATISTIC_COUNT + 1] = {
	"scalar", "histogram", "mean",      "rms",      "sparsity", "min",       "max",     "std",
	"var",    "norm",      "nonfinite", "pos_mean", "neg_mean", "batch_var", "montage", NULL};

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

double tfev_statistic_of(const struct tfev_moments *stats, enum tfev_statistic statistic)
{
	uint64_t nonfinite = tfev_moments_nonfinite(stats);
	double count = (double)(stats->count + nonfinite);
	double nan = stats->nans ? NAN : 0;
	double above = stats->infinities ? INFINITY : 0;
	double below = stats->negative_infinities ? -INFINITY : 0;
	double squares = stats->sum_squares + nan + above - below;
	double variance = nonfinite ? NAN : stats->deviations / count;

	switch (statistic) {
	case TFEV_STAT_RMS:
		return sqrt(squares / count);
	case TFEV_STAT_NORM:
		return sqrt(squares);
	case TFEV_STAT_SPARSITY:
		return (double)stats->zeros / count;
	case TFEV_STAT_MIN:
		return stats->nans ? nan : below < 0 ? below : stats->count ? stats->min : above;
	case TFEV_STAT_MAX:
		return stats->nans ? nan : above > 0 ? above : stats->count ? stats->max : below;
	case TFEV_STAT_STD:
		return sqrt(variance);
	case TFEV_STAT_VAR:
		return variance;
	case TFEV_STAT_NONFINITE:
		return (double)nonfinite;
	case TFEV_STAT_POS_MEAN:
		return mean_or_zero(stats->positive_sum, stats->positives) + above;
	case TFEV_STAT_NEG_MEAN:
		return mean_or_zero(stats->negative_sum, stats->count - stats->positives) + below;
	default:
		return nonfinite ? nan + above + below : stats->sum / count;
	}
}
