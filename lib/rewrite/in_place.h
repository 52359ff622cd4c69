/* Replaces event files by new versions. Each is written beside its original under a name that TensorBoard
 * ignores. When all are complete, each original gets a second name as its backup and is then replaced by a
 * rename, so at every moment its own name leads to a whole file. Points and metadata only ever move to a
 * later file, so the last file goes first, and a job that is killed midway leaves them in both. */
#ifndef TFEV_REWRITE_IN_PLACE_H
#define TFEV_REWRITE_IN_PLACE_H

#include "base/map.h"
#include "read/catalog.h"
#include "rewrite/spool.h"

struct tfev_replacement {
	const struct tfev_file *original;
	struct tfev_spooled *file;
	bool differs; /* The caller sets this if the new version differs. Otherwise the original stays. */
};

/* Set `dry_run` and spool.sync; the rest starts zeroed. */
struct tfev_in_place {
	bool dry_run;
	struct tfev_spool spool;
	TFEV_VEC(struct tfev_replacement *) replacements;
	struct tfev_map installed; /* The device and inode of each new version that is in place. */
	struct tfev_tempfiles temporaries;
};

/* Fails if any file of the log is a pipe, is compressed, or is still being written; may wait a moment to see.
 * Removes the unfinished new versions that killed jobs left. */
TFEV_MUST_USE enum tfev_status tfev_in_place_begin(struct tfev_in_place *in_place, const struct tfev_log *log,
                                                   struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_in_place_add(struct tfev_in_place *in_place,
                                                 const struct tfev_file *original,
                                                 struct tfev_replacement **replacement,
                                                 struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_in_place_commit(struct tfev_in_place *in_place, struct tfev_env *env,
                                                    struct tfev_error *err);

/* Removes the new versions that were not put in place. */
void tfev_in_place_close(struct tfev_in_place *in_place);

#endif
