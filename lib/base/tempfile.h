/* Files and directories that appear whole or not at all, after git's tempfile.
 *
 * Add a file to a set, beside its target and under a name without "tfevents", so that TensorBoard ignores it.
 * Open it and write, as often as needed. Commit it, which renames it. Last, discard the set, which removes
 * whatever was not committed. Every set with members is on a list, so that a signal handler can do the same.
 */
#ifndef TFEV_BASE_TEMPFILE_H
#define TFEV_BASE_TEMPFILE_H

#include <stdatomic.h>

#include "base/arena.h"

/* A file or a directory. It lives until its set is discarded or kept. */
struct tfev_tempfile {
	const char *path;
	const char *name;    /* What messages call the file. */
	atomic_bool is_live; /* The path is tfev's to remove. Set this to adopt a path, clear it to keep. */
	atomic_bool is_held; /* Set this to have `held_fd` closed before the file is removed. */
	int held_fd;
	struct tfev_tempfile *older; /* The member that was added before this one. */
};

/* A zeroed set is empty. One with members must not move. */
struct tfev_tempfiles {
	struct tfev_tempfile *newest;
	struct tfev_tempfiles *older; /* The next set on the signal handler's list. */
	struct tfev_arena arena;
};

/* Adds a member, but creates nothing yet. The path and the name are copied. */
TFEV_MUST_USE enum tfev_status tfev_tempfiles_add(struct tfev_tempfiles *set, const char *path,
                                                  const char *name, struct tfev_tempfile **file,
                                                  struct tfev_error *err);

/* The same with a path of its own in a directory: the prefix, the process's number, "-" and more. */
TFEV_MUST_USE enum tfev_status tfev_tempfiles_add_in(struct tfev_tempfiles *set, const char *directory,
                                                     const char *prefix, const char *name,
                                                     struct tfev_tempfile **file, struct tfev_error *err);

/* Like mkdir -p. The directories that it creates become members. */
TFEV_MUST_USE enum tfev_status tfev_tempfiles_mkdir(struct tfev_tempfiles *set, const char *path, bool sync,
                                                    struct tfev_error *err);

/* Creates the file, which must not exist, or opens it again to append. Close it with tfev_finish_file, and
 * sync it there before a commit. */
TFEV_MUST_USE enum tfev_status tfev_tempfile_open(struct tfev_tempfile *file, int *fd,
                                                  struct tfev_error *err);

/* Renames the member to `target`, replacing any file there, and on request syncs the target's directory. */
TFEV_MUST_USE enum tfev_status tfev_tempfile_commit(struct tfev_tempfile *file, const char *target, bool sync,
                                                    struct tfev_error *err);

/* Whether a failure is one with which the mount of an object store refuses to append, rename or remove. */
bool tfev_is_unsupported(enum tfev_status status, const struct tfev_error *err);

/* Both empty the set. A discard removes the live members, newest first, but no directory that has content. */
void tfev_tempfiles_discard(struct tfev_tempfiles *set);
void tfev_tempfiles_keep(struct tfev_tempfiles *set);

/* Between these two, a signal waits: for changes that must not be cut short. They nest, and keep errno. */
void tfev_defer_signals(void);
void tfev_resume_signals(void);

/* Whether a signal that has a handler is waiting: a long change can then stop early, in good order. */
bool tfev_signal_is_waiting(void);

/* For a signal handler, on any thread, that goes on to end the process. Removes the live members of every
 * set. A thread that tries to create or commit a member after that waits for ever. */
void tfev_tempfiles_remove_all(void);

#endif
