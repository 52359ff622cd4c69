/* Finds what parts a table into runs. Private to lib/table. */
#ifndef TFEV_TABLE_RUNS_H
#define TFEV_TABLE_RUNS_H

#include "table/table.h"

/* Gives the role of run to the columns that explain why steps repeat, as "seed" does here:
 *
 *     step,reward,seed
 *     0,1.5,1
 *     100,2.5,1
 *     0,1.25,2
 *     100,2.75,2
 *
 * If a column could do so, this goes over the whole file, or over what a pipe has given. Call it when the
 * other roles are assigned. */
TFEV_MUST_USE enum tfev_status tfev_runs_find_columns(struct tfev_table *table, struct tfev_error *err);

/* Sets each column's run and tag, if the header has names of the form "RUN - TAG" (run_names.c). */
TFEV_MUST_USE enum tfev_status tfev_runs_split_names(struct tfev_table *table, struct tfev_error *err);

#endif
