/* Picks, from the evidence of the survey, the columns that hold steps, times, runs and tags. Private to
 * lib/table. */
#ifndef TFEV_TABLE_ROLES_H
#define TFEV_TABLE_ROLES_H

#include "table/plan.h"

TFEV_MUST_USE enum tfev_status tfev_roles_assign(struct tfev_table *table, struct tfev_error *err);

/* Whether there are so few rows that another could change the roles. */
bool tfev_roles_are_premature(const struct tfev_table *table);

/* The column that pandas and R write first, without a name. */
bool tfev_is_index(const struct tfev_table *table, const struct tfev_column *column);

/* Whether the table starts as `dump --wide` does, where any name can be a tag. */
bool tfev_is_wide_dump(const struct tfev_table *table);

bool tfev_holds_integers(const struct tfev_table *table, const struct tfev_evidence *evidence);

static inline bool tfev_is_numeric(const struct tfev_evidence *evidence)
{
	/* The first element of lists that vary in length is no series. */
	if (tfev_evidence_has(evidence, TFEV_ORIGIN_LIST) &&
	    tfev_evidence_has(evidence, TFEV_ORIGIN_ONLY_ELEMENT))
		return false;
	return evidence->numbers && evidence->numbers >= evidence->words + evidence->dates + evidence->clocks;
}

#endif
