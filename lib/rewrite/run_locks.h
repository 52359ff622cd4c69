/* The locks on all runs of an edit in place. While the edit holds them, tfev's writers wait, so no file grows
 * between being read and being replaced. */
#ifndef TFEV_REWRITE_RUN_LOCKS_H
#define TFEV_REWRITE_RUN_LOCKS_H

#include "read/catalog.h"
#include "write/lock.h"

/* A zeroed set holds nothing. */
struct tfev_run_locks {
	struct tfev_map by_directory; /* From a directory's device and inode to its lock. */
};

/* Each lock takes a descriptor, so a log may have too many runs to lock them all at once. */
bool tfev_run_locks_fit(const struct tfev_log *log);

/* Waits for the locks of the log's runs. The set must be empty. Release it even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_run_locks_take(struct tfev_run_locks *locks, const struct tfev_log *log,
                                                   struct tfev_error *err);

/* Whether the directory that holds a file is locked. Allocates nothing. */
bool tfev_run_locks_cover(const struct tfev_run_locks *locks, const char *file);

/* Takes `lock` on the directory that holds a file, unless `locks` cover the file. `locks` may be NULL. */
TFEV_MUST_USE enum tfev_status tfev_lock_run_of(struct tfev_lock *lock, const char *file,
                                                const struct tfev_run_locks *locks, struct tfev_error *err);

void tfev_run_locks_release(struct tfev_run_locks *locks);

#endif
