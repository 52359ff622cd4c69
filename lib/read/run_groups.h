/* Sorts the selected runs of a log into groups, by the query's --by or --group-by. */
#ifndef TFEV_READ_RUN_GROUPS_H
#define TFEV_READ_RUN_GROUPS_H

#include "event/hparams.h"
#include "read/catalog.h"

struct tfev_run_group {
	struct tfev_str name; /* Such as "lr=0.1,batch=32", or what --group-by matched. It ends in a NUL. */
	size_t index;         /* Its place among the groups. */

	/* One for each of the groups' keys; NULL for an hparam that its runs lack. */
	TFEV_VEC(const struct tfev_hparam *) values;
	TFEV_VEC(const struct tfev_run *) runs; /* In the log's order. There is at least one. */
};

/* Zeroed, it is empty. It borrows from the log and the query. */
struct tfev_run_groups {
	struct tfev_run_group **items; /* In order of their hparams' values, or else of their names. */
	size_t count, capacity;
	TFEV_VEC(struct tfev_str) keys; /* The hparams that --by names. */

	const struct tfev_log *log;
	struct tfev_run_group **of_run;
	struct tfev_map by_name;
};

/* If the query does not group, all runs form one group with an empty name. A run is left out, with a remark,
 * if it fits no group or is a second name for a run of its group. Fails if no run fits. Call it before or
 * after the scan; it reads only what it takes to find hparams. Free the groups even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_run_groups_find(struct tfev_run_groups *groups,
                                                    const struct tfev_log *log,
                                                    const struct tfev_query *query, struct tfev_env *env,
                                                    struct tfev_error *err);

/* For one of log->runs. NULL if the run is left out. */
static inline const struct tfev_run_group *tfev_group_of(const struct tfev_run_groups *groups,
                                                         const struct tfev_run *run)
{
	return groups->of_run[run - groups->log->runs.items];
}

/* Whether --by names an hparam. */
bool tfev_is_grouping_key(const struct tfev_query *query, struct tfev_str hparam);

void tfev_run_groups_free(struct tfev_run_groups *groups);

#endif
