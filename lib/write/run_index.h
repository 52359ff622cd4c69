/* What a writer must know about a run before it adds to it. Finding that out means reading the run, so for a
 * large one the index is saved in the run, which is trusted only while no event file has changed.
 *
 * After an edit has thinned a run, the index describes the points that were ever written, not those that are
 * left. The edit stores the histories from before it, with a digest of what it left. As long as the run
 * begins with exactly that, the stored histories stand in for that beginning. */
#ifndef TFEV_WRITE_RUN_INDEX_H
#define TFEV_WRITE_RUN_INDEX_H

#include "base/map.h"
#include "read/catalog.h"
#include "write/history.h"

/* A zeroed index describes an empty run. */
struct tfev_run_index {
	struct tfev_map tags; /* From each tag to its struct tfev_tag_history. */
	uint64_t fingerprint; /* A hash of the event files' names, sizes, inodes and times. */
	uint64_t bytes;       /* The size of all the event files. */

	const char *last_path; /* The event file that sorts last, or NULL. */
	uint64_t last_fingerprint, last_size;
	bool can_append; /* tfev wrote the last file, and it is intact to its end. */

	double foreign_change; /* When a file by another program last changed, or 0. */
	bool saved;            /* The index on disk is the same as this one. */
};

/* Brings the index up to date with a run directory, which need not exist. If the run has changed, pointers
 * to the index's histories become invalid. */
TFEV_MUST_USE enum tfev_status tfev_run_index_refresh(struct tfev_run_index *index, const char *directory,
                                                      struct tfev_env *env, struct tfev_error *err);

/* Records that the caller has appended to the last file, or has made a new last file, at `path`. */
TFEV_MUST_USE enum tfev_status tfev_run_index_wrote(struct tfev_run_index *index, const char *path,
                                                    struct tfev_error *err);

/* Keeps the index for the next writer if the run is large. Failure costs only time. */
void tfev_run_index_save(struct tfev_run_index *index, const char *directory);

/* Fills an empty index from the saved one if that has this fingerprint; otherwise leaves it empty. */
bool tfev_run_index_restore(struct tfev_run_index *index, const char *directory, uint64_t fingerprint);

/* For an edit that has just thinned the run: stores `before`, the run's index from before the edit. */
TFEV_MUST_USE enum tfev_status tfev_run_index_keep_past(const struct tfev_run_index *before,
                                                        const char *directory, struct tfev_env *env,
                                                        struct tfev_error *err);

/* For an undo, which is about to put this event file back. */
void tfev_run_index_forget_past(const char *event_file);

/* The stored past is an index whose fingerprint is the digest. Reading fills an empty index; if there is no
 * stored past, or it is torn, the index stays empty. */
TFEV_MUST_USE enum tfev_status tfev_run_index_write_past(const struct tfev_run_index *past,
                                                         const char *directory, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_run_index_read_past(struct tfev_run_index *past, const char *directory,
                                                        struct tfev_error *err);

/* Fills an empty index from the bytes of a saved one. Free the index even if they are refused. */
bool tfev_run_index_decode(struct tfev_run_index *index, struct tfev_str bytes, uint64_t fingerprint);
void tfev_run_index_encode(struct tfev_buf *out, const struct tfev_run_index *index);

void tfev_run_index_free(struct tfev_run_index *index);

#endif
