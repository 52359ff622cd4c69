/* Records that wait to enter a run, and their way in. They wait in memory and then in a file whose name
 * TensorBoard ignores, so that input which turns out to be invalid has written nothing. */
#ifndef TFEV_WRITE_STAGE_H
#define TFEV_WRITE_STAGE_H

#include "base/sink.h"
#include "write/run_index.h"

/* Set the first two members; the rest start zeroed. */
struct tfev_stage {
	const char *directory; /* For the waiting file, and locked while that exists. NULL means $TMPDIR. */
	size_t number;         /* Tells apart the stages that share the directory. */

	struct tfev_buf records;
	struct tfev_buf path; /* Of the waiting file, while there is one. */
	int scratch;          /* In place of the path, for a NULL directory. */
	bool spilled;
	bool brings_version; /* The first record is a version event, so a new file needs none of tfev's. */
	size_t header_size;  /* Of the version record that the file starts with. */
};

static inline bool tfev_stage_is_empty(const struct tfev_stage *stage)
{
	return stage->records.size == 0 && !stage->spilled;
}

/* Moves the records from memory to the waiting file. */
TFEV_MUST_USE enum tfev_status tfev_stage_spill(struct tfev_stage *stage, struct tfev_error *err);

/* Appends everything to the run's last file if the index allows, and otherwise to a new file that appears
 * whole and sorts last. Hold the run's lock, with the index fresh. Nothing is ever truncated. */
TFEV_MUST_USE enum tfev_status tfev_stage_land(struct tfev_stage *stage, const char *run,
                                               struct tfev_run_index *index, bool sync,
                                               struct tfev_error *err);

/* Sends everything to a stream instead. */
TFEV_MUST_USE enum tfev_status tfev_stage_send(struct tfev_stage *stage, struct tfev_sink *out,
                                               struct tfev_error *err);

/* Drops whatever still waits. */
void tfev_stage_free(struct tfev_stage *stage);

/* Removes the waiting files that killed writers left in a directory, which the caller has just locked. */
void tfev_stage_sweep(int directory_fd);

#endif
