/* Records that wait to enter a run, and their way in. They wait in memory and then in a temporary file, so
 * that input which turns out to be invalid has written nothing. */
#ifndef TFEV_WRITE_STAGE_H
#define TFEV_WRITE_STAGE_H

#include "base/sink.h"
#include "base/tempfile.h"
#include "write/run_index.h"
#include "write/undo.h"

/* The start of the temporary file's name. Whoever has just locked a directory may remove such files there. */
#define TFEV_STAGED_PREFIX ".tfev-staged-"

/* Set the first two members; the rest start zeroed. */
struct tfev_stage {
	const char *directory; /* Where the temporary file goes. NULL, for a stream, means a scratch file. */
	struct tfev_tempfiles *temporaries; /* The set that the file joins: that of the directory's lock. */

	struct tfev_buf records; /* The records that are still in memory. */
	size_t record_count;     /* The number of records, in memory or not. */
	bool spilled;            /* Earlier records are in `pieces`, or for a stream in `scratch`. */
	int scratch;

	/* One temporary file; or, on a file system that cannot append, one for each spill. */
	TFEV_VEC(struct tfev_tempfile *) pieces;
	uint64_t last_piece_size;

	bool brings_version; /* The first record is a version event, so a new file needs none of tfev's. */
	size_t header_size;  /* The size of the version record that tfev put at the start of the first piece. */

	bool has_committed;    /* Earlier records are in the run already, as those of a pipe are. */
	struct tfev_undo undo; /* What the last commit did to the run, even if it failed. */
};

static inline bool tfev_stage_is_empty(const struct tfev_stage *stage)
{
	return stage->records.size == 0 && !stage->spilled;
}

/* Moves the records from memory to the temporary file. Hold the directory's lock until they have left it. */
TFEV_MUST_USE enum tfev_status tfev_stage_spill(struct tfev_stage *stage, struct tfev_error *err);

/* Appends all records to the run's last file if the index and the file system allow, and otherwise puts them
 * in a new file that sorts last. So it does with many records, if they are all that the writer has for the
 * run. Hold the run's lock, with the index fresh. Afterwards, apply or forget stage->undo. */
TFEV_MUST_USE enum tfev_status tfev_stage_commit(struct tfev_stage *stage, const char *run,
                                                 struct tfev_run_index *index, bool is_final, bool sync,
                                                 struct tfev_error *err);

/* Sends all records to a stream instead. */
TFEV_MUST_USE enum tfev_status tfev_stage_send(struct tfev_stage *stage, struct tfev_sink *out,
                                               struct tfev_error *err);

/* Drops the records that still wait. */
void tfev_stage_free(struct tfev_stage *stage);

#endif
