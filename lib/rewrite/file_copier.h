/* Copies whole files into the output of a rewrite, and remembers which paths they took. */
#ifndef TFEV_REWRITE_FILE_COPIER_H
#define TFEV_REWRITE_FILE_COPIER_H

#include "rewrite/counts.h"
#include "rewrite/output.h"

/* Set the first three members; the rest start zeroed. */
struct tfev_file_copier {
	struct tfev_output *output;
	struct tfev_rewrite_counts *counts;
	struct tfev_env *env;

	struct tfev_map targets; /* From each path that is taken in the output to the identity of its source. */
	struct tfev_map sources; /* The identities of the files that the output has in some form. */
};

/* Whether a base name is that of an event file, or of one of tfev's indexes, locks and backups. */
bool tfev_is_log_file_name(const char *name);

/* `target` is a safe path in the output. If another source has it, "~2", "~3" and so on is added to it. Gives
 * TFEV_END, after a warning, if the source cannot be opened, is no regular file, or has the name of a log
 * file. */
TFEV_MUST_USE enum tfev_status tfev_copier_copy(struct tfev_file_copier *copier, const char *source,
                                                struct tfev_buf *target, struct tfev_error *err);

/* Takes a path for a file or a directory, as a copy does, but writes nothing. */
TFEV_MUST_USE enum tfev_status tfev_copier_reserve(struct tfev_file_copier *copier, const struct stat *source,
                                                   struct tfev_buf *target, struct tfev_error *err);

/* For a file that is changed on its way: reads it, which counts as copying it, and writes the new text. The
 * read gives TFEV_END as a copy does, and also for a file that is too large to be a configuration. */
TFEV_MUST_USE enum tfev_status tfev_copier_read(struct tfev_file_copier *copier, const char *source,
                                                struct tfev_buf *text, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_copier_write(struct tfev_file_copier *copier, struct tfev_str target,
                                                 struct tfev_str text, struct tfev_error *err);

bool tfev_copier_has_copied(const struct tfev_file_copier *copier, const struct stat *source);

void tfev_copier_free(struct tfev_file_copier *copier);

#endif
