/* Statistics of series that are kept from one evaluation to the next, so that testing a growing run takes
 * time for its new points only. A live tag holds those whose series begins with it. Private to lib/expr. */
#ifndef TFEV_EXPR_KEPT_STATISTICS_H
#define TFEV_EXPR_KEPT_STATISTICS_H

#include "expr/series_reader.h"

struct tfev_kept_statistic {
	struct tfev_series_reader *reader; /* NULL until the first evaluation. */
	struct tfev_aggregate aggregate;   /* Over all that the reader has given. */
	struct tfev_str tag;               /* The first of the series. */
	uint64_t revision;                 /* Of the reader's tags. */
};

/* Finds or adds the entry for a TFEV_OP_SERIES_STATISTIC under the evaluator's binding. It is NULL if the run
 * does not grow, or if new points could change the statistic's window or its earlier values. */
TFEV_MUST_USE enum tfev_status tfev_kept_statistic_find(const struct tfev_evaluator *evaluator,
                                                        const struct tfev_node *node,
                                                        struct tfev_kept_statistic **kept);

/* Reads the new points, or all if earlier ones have changed. Leaves the entry without a reader if the series
 * has a problem. */
TFEV_MUST_USE enum tfev_status tfev_kept_statistic_update(const struct tfev_evaluator *evaluator,
                                                          const struct tfev_node *node,
                                                          struct tfev_kept_statistic *kept);

void tfev_kept_statistics_free(struct tfev_map *entries);

#endif
