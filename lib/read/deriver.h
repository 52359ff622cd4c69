/* How --derive reaches the reading of a log. Derived scalars become records, which the scan takes like any
 * others, so no command needs to know of them. The expression language is a higher layer, so the query
 * carries these functions; expr/derive.h has them. */
#ifndef TFEV_READ_DERIVER_H
#define TFEV_READ_DERIVER_H

#include "read/chunk.h"

struct tfev_live_derivation;

struct tfev_deriver {
	/* Gives each run of a log that has just been opened a last file, with its derived scalars. `flags` are
	 * the tfev_log_flags. */
	enum tfev_status (*extend_log)(const struct tfev_query *query, struct tfev_log *log, unsigned flags,
	                               struct tfev_env *env, struct tfev_error *err);

	/* For a run that is followed. Takes each chunk after the scan has, and adds the records of the derived
	 * points that it completes. *state starts as NULL. */
	enum tfev_status (*follow)(struct tfev_live_derivation **state, const struct tfev_query *query,
	                           const struct tfev_chunk *chunk, struct tfev_buf *records, struct tfev_env *env,
	                           struct tfev_error *err);

	/* For when the run has been read to its present end. Adds the records that hparams which it inherits
	 * allow, and notes each definition that gives no point, but only once. */
	enum tfev_status (*end_look)(struct tfev_live_derivation *state, const struct tfev_run *run,
	                             struct tfev_buf *records, struct tfev_env *env, struct tfev_error *err);
	void (*release)(struct tfev_live_derivation *state);
};

#endif
