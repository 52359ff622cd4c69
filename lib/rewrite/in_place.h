/* Replaces event files by new versions: all of them, or none. Each new version is written beside its original
 * as a draft, under a name that TensorBoard ignores. When all are complete, a journal lists them
 * (rewrite/journal.h). Each original then gets a second name as its backup and is replaced by a rename, so at
 * every moment its own name leads to a whole file. Points and metadata only ever move to a later file, so the
 * last file goes first, and a job that is killed midway leaves them in both until it is rolled back. */
#ifndef TFEV_REWRITE_IN_PLACE_H
#define TFEV_REWRITE_IN_PLACE_H

#include "read/catalog.h"
#include "rewrite/backup.h"
#include "rewrite/journal.h"
#include "rewrite/spool.h"

#define TFEV_DRAFT_PREFIX ".tfev-edit-"

struct tfev_replacement {
	const struct tfev_file *original;
	struct tfev_spooled *file;
	bool differs;     /* The caller sets this if the new version differs. Otherwise the original stays. */
	bool is_needless; /* The caller sets this if the new version is empty, and not the last of its run. */
};

/* A file that cannot be replaced, since it is compressed or in another format. */
struct tfev_spared_file {
	const char *reason; /* A whole message. */
	bool differs;       /* It would have been replaced. */
};

/* Set the first two members, spool.sync, journal.sync and journal.drops_backups; the rest starts zeroed. */
struct tfev_in_place {
	bool dry_run;
	bool spares_other_formats; /* Each file is changed by itself, so such a file need not stop the others. */
	struct tfev_spool spool;
	struct tfev_journal journal;
	struct tfev_run_locks locks;
	struct tfev_backups backups;
	struct tfev_recovery recovery;
	TFEV_VEC(struct tfev_replacement *) replacements;
	TFEV_VEC(const struct tfev_file *) recordless; /* The damaged files in which no record has been met. */
	struct tfev_map spared;                        /* From paths to struct tfev_spared_file. */
	uint64_t spared_damage;                        /* In bytes. */
	struct tfev_tempfiles temporaries;
};

/* Opens a log, after rolling back or finishing any edit of it that was killed; `recovery` says which. Also
 * locks its runs until tfev_in_place_close, and lists its backups. Free the log even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_in_place_open_log(struct tfev_in_place *in_place, struct tfev_log *log,
                                                      const struct tfev_query *query, struct tfev_env *env,
                                                      struct tfev_error *err);

/* Fails if the file is a pipe, is compressed or in another known format, or is still being written. */
TFEV_MUST_USE enum tfev_status tfev_in_place_check(const struct tfev_file *file, struct tfev_error *err);

/* Checks every file of the log; may wait a moment to see whether one grows. */
TFEV_MUST_USE enum tfev_status tfev_in_place_begin(struct tfev_in_place *in_place, const struct tfev_log *log,
                                                   struct tfev_error *err);

/* Call these in the order of the input: the first at a file's first record, the second at any damage. Damage
 * makes a file differ, but a file without an intact record is never replaced. */
TFEV_MUST_USE enum tfev_status tfev_in_place_add(struct tfev_in_place *in_place,
                                                 const struct tfev_file *original,
                                                 struct tfev_replacement **replacement,
                                                 struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_in_place_see_damage(struct tfev_in_place *in_place,
                                                        const struct tfev_file *file, uint64_t size,
                                                        struct tfev_error *err);

/* The damaged bytes that are not dropped, since their file is spared or has no intact record. */
uint64_t tfev_in_place_bytes_left(const struct tfev_in_place *in_place);

/* Call it with signals deferred. A failure, or a signal that is to end the process, rolls back the files that
 * were replaced. */
TFEV_MUST_USE enum tfev_status tfev_in_place_commit(struct tfev_in_place *in_place, struct tfev_env *env,
                                                    struct tfev_error *err);

/* Removes the drafts that were not put in place. */
void tfev_in_place_close(struct tfev_in_place *in_place);

#endif
