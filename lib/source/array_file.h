/* Opens a path as a file of arrays. A folder stands for the checkpoint that it holds. */
#ifndef TFEV_SOURCE_ARRAY_FILE_H
#define TFEV_SOURCE_ARRAY_FILE_H

#include "tensor/archive.h"

/* For a command that takes logs too: whether a path is meant as arrays. That is a regular file that holds
 * arrays or is named as a checkpoint, or a folder that has a checkpoint and no file of a log at any depth. */
TFEV_MUST_USE enum tfev_status tfev_detect_array_file(const char *path, bool *is_arrays,
                                                      struct tfev_error *err);

/* Whether a file's content is arrays, or a format that may stand for them, or cannot be read. */
TFEV_MUST_USE enum tfev_status tfev_may_hold_arrays(const char *path, bool *may_hold, struct tfev_error *err);

bool tfev_is_folder(const char *path);

/* The failure for a checkpoint that is given as a LOG. */
TFEV_MUST_USE enum tfev_status tfev_refuse_checkpoint(const char *path, struct tfev_error *err);

/* Fails in that way if the folder holds a checkpoint, and with advice if it holds a series of them. */
TFEV_MUST_USE enum tfev_status tfev_refuse_checkpoint_folder(const char *path, struct tfev_error *err);

/* Opens npz, npy or a checkpoint, and says what any other file is. The archive's name is `path`, which is
 * borrowed. Close the archive, which must be zeroed, even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_array_file_open(struct tfev_archive *archive, const char *path,
                                                    struct tfev_env *env, struct tfev_error *err);

#endif
