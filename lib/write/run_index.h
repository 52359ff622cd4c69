/* What a writer must know about a run before it adds to it. Finding that out means reading the run, so for a
 * large one the index is kept in a file beside it, which is trusted only while no event file has changed. */
#ifndef TFEV_WRITE_RUN_INDEX_H
#define TFEV_WRITE_RUN_INDEX_H

#include "base/map.h"
#include "read/catalog.h"

struct tfev_tag_history {
	uint64_t count;
	int64_t first_step, last_step, highest_step;
	double last_value;
	enum tfev_kind kind;
};

static inline void tfev_history_add(struct tfev_tag_history *history, int64_t step, double value)
{
	if (history->count++ == 0)
		history->first_step = history->highest_step = step;
	history->highest_step = TFEV_MAX(history->highest_step, step);
	history->last_step = step;
	history->last_value = value;
}

/* Extends a history by one that follows it. */
void tfev_history_join(struct tfev_tag_history *history, const struct tfev_tag_history *later);

/* A zeroed index describes an empty run. */
struct tfev_run_index {
	struct tfev_map tags; /* To struct tfev_tag_history. */
	uint64_t fingerprint; /* Of the files' names, sizes, inodes and times. */
	uint64_t bytes;

	struct tfev_buf last_name; /* Of the file that sorts last. */
	uint64_t last_fingerprint, last_size;
	bool can_append; /* tfev wrote that file, and it is intact to its end. */

	double foreign_change; /* When a file by another program last changed, or 0. */
	bool saved;
};

/* Brings the index up to date with a run directory, which need not exist. Unless nothing has changed, that
 * ends the life of the histories in it. */
TFEV_MUST_USE enum tfev_status tfev_run_index_refresh(struct tfev_run_index *index, const char *directory,
                                                      struct tfev_env *env, struct tfev_error *err);

/* Takes in that the caller has appended to the last file, or has made a new last file, at `path`. */
TFEV_MUST_USE enum tfev_status tfev_run_index_wrote(struct tfev_run_index *index, const char *path,
                                                    bool is_new, struct tfev_error *err);

/* Keeps the index for the next writer if the run is large. Hold the run's lock. Failure costs only time. */
void tfev_run_index_save(struct tfev_run_index *index, const char *directory);

/* Fills an empty index from such a file if that has the same fingerprint; otherwise leaves it empty. */
bool tfev_run_index_restore(struct tfev_run_index *index, const char *directory, uint64_t fingerprint);

void tfev_run_index_free(struct tfev_run_index *index);

#endif
