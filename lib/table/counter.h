/* Tells the step by how a column behaves, in a table where no name is that of a step. The less a column's
 * name says, the more it must look like a counter. Private to lib/table. */
#ifndef TFEV_TABLE_COUNTER_H
#define TFEV_TABLE_COUNTER_H

#include "table/table.h"

/* Lower is better; TFEV_NO_RANK for a column that is no counter. */
int tfev_rank_as_counter(const struct tfev_table *table, const struct tfev_column *column);

/* Whether a column behaves as a counter so far, but has too few rows to be taken for one. */
bool tfev_counter_may_show(const struct tfev_table *table);

/* The same for a counter that is finer than the plan's step, as "minibatch" is beside "epoch". */
int tfev_rank_as_finer_counter(const struct tfev_table *table, const struct tfev_column *column);

/* For the first step of an epoch: whether the count has started again. Steps 0 and 1 may just come twice. */
static inline bool tfev_starts_again(double step, double highest_before)
{
	return step < highest_before || (step == highest_before && step > 1);
}

#endif
