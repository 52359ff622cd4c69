/* The statistics of an array that users can ask for by name. */
#ifndef TFEV_ARRAY_STATISTIC_H
#define TFEV_ARRAY_STATISTIC_H

#include "array/delta.h"
#include "array/moments.h"
#include "base/error.h"
#include "base/str.h"

enum tfev_statistic {
	TFEV_STAT_SCALAR,
	TFEV_STAT_HISTOGRAM,
	TFEV_STAT_MEAN,
	TFEV_STAT_RMS,
	TFEV_STAT_SPARSITY,
	TFEV_STAT_MIN,
	TFEV_STAT_MAX,
	TFEV_STAT_STD,
	TFEV_STAT_VAR,
	TFEV_STAT_NORM,
	TFEV_STAT_NONFINITE,
	TFEV_STAT_POS_MEAN,
	TFEV_STAT_NEG_MEAN,
	TFEV_STAT_BATCH_VAR,
	TFEV_STAT_MONTAGE,
	TFEV_STAT_DELTA_NORM,
	TFEV_STAT_DELTA_MAX,
	TFEV_STAT_UPDATE_RATIO,
	TFEV_STAT_COSINE,
	TFEV_STATISTIC_COUNT,
};

/* Sets of statistics are bit masks. */
#define TFEV_STAT(name) (1U << TFEV_STAT_##name)

/* The statistics that compare an array with another. */
#define TFEV_DELTA_STATISTICS \
	(TFEV_STAT(DELTA_NORM) | TFEV_STAT(DELTA_MAX) | TFEV_STAT(UPDATE_RATIO) | TFEV_STAT(COSINE))

extern const char *const tfev_statistic_names[TFEV_STATISTIC_COUNT + 1];

/* Adds a comma-separated list of names to *statistics. */
TFEV_MUST_USE enum tfev_status tfev_statistics_parse(struct tfev_str list, unsigned *statistics,
                                                     struct tfev_error *err);

/* What NumPy gives for the values, NaN and infinity included. The statistic is TFEV_STAT_NEG_MEAN or one
 * before it; the later ones need more than moments. */
double tfev_statistic_of(const struct tfev_moments *moments, enum tfev_statistic statistic);

/* The same for one of TFEV_DELTA_STATISTICS. */
double tfev_statistic_of_delta(const struct tfev_delta *delta, enum tfev_statistic statistic);

#endif
