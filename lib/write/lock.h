/* The lock that tfev's writers take on a run. It is an flock on the directory itself, so it leaves no file
 * behind and ends with the process that holds it. */
#ifndef TFEV_WRITE_LOCK_H
#define TFEV_WRITE_LOCK_H

#include <stdbool.h>

#include "base/error.h"

/* A zeroed lock is not held. */
struct tfev_lock {
	bool held;
	int fd;
	size_t made; /* How many directories were created for it. */
};

/* Creates the directory if need be, and waits for the lock. Does nothing if it is already held. */
TFEV_MUST_USE enum tfev_status tfev_lock_take(struct tfev_lock *lock, const char *directory, bool sync,
                                              struct tfev_error *err);

/* Whether a held lock is on this directory, which a link can give a second name. */
bool tfev_lock_covers(const struct tfev_lock *lock, const char *directory);

/* Also removes the directories that were created, if nothing has been put in them. */
void tfev_lock_release(struct tfev_lock *lock, const char *directory);

#endif
