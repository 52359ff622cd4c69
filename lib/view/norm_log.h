/* A series of checkpoints as a log that plot can draw: one run, with the scalar NAME/norm for each tensor. */
#ifndef TFEV_VIEW_NORM_LOG_H
#define TFEV_VIEW_NORM_LOG_H

#include "base/env.h"
#include "base/tempfile.h"
#include "read/query.h"

/* Zeroed, it is empty. Once made, it must not move. */
struct tfev_norm_log {
	const char *path;        /* A temporary event file. */
	struct tfev_words globs; /* One for the tag of each tensor that was chosen; none if all were. */
	struct tfev_tempfiles files;
	struct tfev_arena arena;
};

/* Whether there are several paths, and each is a checkpoint. */
TFEV_MUST_USE enum tfev_status tfev_are_checkpoints(const struct tfev_words *paths, bool *are_checkpoints,
                                                    struct tfev_error *err);

/* Measures the query's LOGs; its globs of tags match the tensors' names, and without any an optimizer's state
 * and counters are left out. Chooses at most `most` tensors: those that turn NaN or infinite first, and then
 * those whose norm grows most. Free the log even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_norm_log_make(struct tfev_norm_log *log, const struct tfev_query *query,
                                                  size_t most, struct tfev_env *env, struct tfev_error *err);

void tfev_norm_log_free(struct tfev_norm_log *log);

#endif
