/* --fold: one run for each trial. A folded run has the files of all its sub-runs, and each file knows its
 * folder; read/folded_tags.h makes the tags of that. */
#ifndef TFEV_READ_FOLD_H
#define TFEV_READ_FOLD_H

#include "read/catalog.h"
#include "read/run_groups.h"

/* For read/catalog: replaces log->runs by their trials, in no order. The log's tree must be that of its runs.
 */
TFEV_MUST_USE enum tfev_status tfev_fold_runs(struct tfev_log *log, const struct tfev_query *query,
                                              struct tfev_error *err);

/* Names --fold in a note, if the query does not fold and that would join some of the selected runs. Unless
 * `groups` is NULL, only runs of one group count, as those would be averaged with each other. */
TFEV_MUST_USE enum tfev_status tfev_suggest_fold(const struct tfev_log *log, const struct tfev_query *query,
                                                 const struct tfev_run_groups *groups, struct tfev_env *env,
                                                 struct tfev_error *err);

#endif
