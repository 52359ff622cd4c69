/* The lock that tfev's writers take on a run. It is an flock on the directory itself, so it leaves no file
 * behind and ends with the process that holds it. */
#ifndef TFEV_WRITE_LOCK_H
#define TFEV_WRITE_LOCK_H

#include "base/tempfile.h"

/* A zeroed lock is not held. */
struct tfev_lock {
	bool held;
	int fd;
	struct tfev_tempfiles
		temporaries; /* The directories made for the lock, and files that the holder adds. */
};

/* Creates the directory if need be, and waits for the lock. Does nothing if it is already held. */
TFEV_MUST_USE enum tfev_status tfev_lock_take(struct tfev_lock *lock, const char *directory, bool sync,
                                              struct tfev_error *err);

/* The same without waiting: `held` then says whether the lock was free. */
TFEV_MUST_USE enum tfev_status tfev_lock_take_if_free(struct tfev_lock *lock, const char *directory,
                                                      struct tfev_error *err);

/* Whether a held lock is on this directory, which a link can give a second name. */
bool tfev_lock_covers(const struct tfev_lock *lock, const char *directory);

/* First discards the temporaries, so a new directory stays only if something was committed to it. */
void tfev_lock_release(struct tfev_lock *lock);

#endif
