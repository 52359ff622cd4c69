/* Makes a change to files in many directories all or nothing, even if its process is killed.
 *
 * The journal is a file in the first of the directories, and lists each file with the backup that it has or
 * will get. Every directory gets a pointer to it, so that a later tfev finds it from any run. The owner holds
 * a lock on the journal, and the ending of the journal's name is its state:
 *
 *     .tfev-journal-ID        a pointer: the relative path to the journal's directory
 *     .tfev-journal-ID.new    the pointers are being written, and no file has changed
 *     .tfev-journal-ID.open   files are changing; to recover, put back each backup that exists
 *     .tfev-journal-ID.done   all files have changed; to recover, only clean up
 *
 * Pointers are removed before the journal, and a file is touched only while its directory has one. So every
 * step can be repeated, and a journal has no power over other directories. An undo is a journal that is
 * rolled back as soon as it is open. */
#ifndef TFEV_REWRITE_JOURNAL_H
#define TFEV_REWRITE_JOURNAL_H

#include "base/arena.h"
#include "base/env.h"
#include "base/file.h"
#include "base/vec.h"
#include "rewrite/run_locks.h"

struct tfev_journal_entry {
	const char *path; /* Absolute, with no link among its directories. */
	int backup;       /* The backup's number. Set it to 0 to spare the file a rollback. */
	uint64_t size;    /* The size of the edited version. A file that has outgrown it is not rolled back. */
};

enum tfev_journal_state {
	TFEV_JOURNAL_NEW,
	TFEV_JOURNAL_OPEN,
	TFEV_JOURNAL_DONE,
};

/* Set the first three members; the rest starts zeroed. */
struct tfev_journal {
	bool sync;
	bool drops_backups; /* The backups serve only for a rollback, and are removed when all is done. */
	const struct tfev_run_locks *locks; /* The locks that the caller holds already. May be NULL. */
	TFEV_VEC(struct tfev_journal_entry) entries;

	/* Private. */
	char name[64]; /* The name of the pointers. */
	char directory[PATH_MAX];
	enum tfev_journal_state state;
	bool has_fd;
	int fd;
	struct tfev_arena arena;
};

/* The form of a file's path that an entry needs. */
TFEV_MUST_USE enum tfev_status tfev_journal_path_of(const char *file, char path[PATH_MAX],
                                                    struct tfev_error *err);

/* The path is copied. */
TFEV_MUST_USE enum tfev_status tfev_journal_add(struct tfev_journal *journal, struct tfev_journal_entry entry,
                                                struct tfev_error *err);

/* Writes the journal, which must have entries, and the pointers. A failure leaves neither. After success, the
 * caller changes the files, and then commits or rolls back. */
TFEV_MUST_USE enum tfev_status tfev_journal_open(struct tfev_journal *journal, struct tfev_error *err);

/* After a failure, roll back. After success, call tfev_journal_remove. */
TFEV_MUST_USE enum tfev_status tfev_journal_commit(struct tfev_journal *journal, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_journal_remove(struct tfev_journal *journal, struct tfev_error *err);

/* Puts the backups back, and removes the journal. Allocates nothing. After a failure the journal stays. */
TFEV_MUST_USE enum tfev_status tfev_journal_roll_back(struct tfev_journal *journal, struct tfev_error *err);

void tfev_journal_free(struct tfev_journal *journal);

/* What became of the interrupted changes that were found. */
struct tfev_recovery {
	bool removes_orphans; /* Set this to remove a pointer whose journal is gone, which is otherwise an error.
	                       */
	bool rolled_back, finished, found_orphan;
};

/* For an entry of a directory whose name starts with TFEV_JOURNAL_PREFIX: rolls back or finishes its whole
 * change, in every directory. Fails if the change's process is still at work. */
TFEV_MUST_USE enum tfev_status tfev_journal_recover(const char *directory, const char *name, bool sync,
                                                    struct tfev_recovery *recovery, struct tfev_env *env,
                                                    struct tfev_error *err);

#endif
