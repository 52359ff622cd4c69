/* Gathers the evidence from which a table's plan is made. Private to lib/table. */
#ifndef TFEV_TABLE_SURVEY_H
#define TFEV_TABLE_SURVEY_H

#include "table/table.h"

/* Reads rows until every column has shown what it is: a first stretch of a plain file, all of a doubtful one,
 * and of a pipe what comes at once. */
TFEV_MUST_USE enum tfev_status tfev_survey(struct tfev_table *table, struct tfev_error *err);

/* Another pass for the plan: over all of a file, or over what a pipe has given in the time of the survey. */
TFEV_MUST_USE enum tfev_status tfev_survey_again(struct tfev_table *table, tfev_row_fn *each, void *context,
                                                 struct tfev_error *err);

void tfev_survey_entry(const struct tfev_entry *entry, uint64_t line);

#endif
