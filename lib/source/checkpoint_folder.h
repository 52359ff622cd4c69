/* The files of arrays that a folder holds besides the checkpoint that it stands for, such as optimizer.pt. */
#ifndef TFEV_SOURCE_CHECKPOINT_FOLDER_H
#define TFEV_SOURCE_CHECKPOINT_FOLDER_H

#include "base/map.h"
#include "tensor/archive.h"

/* Zeroed, it is empty. */
struct tfev_folder_files {
	struct tfev_map paths; /* From each path, in order, to a bool: whether the file has been read. */
};

/* Lists the files that are named as checkpoints or NumPy's, in the folder and at any depth below it. Hidden
 * files and directories are passed over. Free the list even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_folder_files_list(struct tfev_folder_files *files, const char *folder,
                                                      struct tfev_error *err);

/* Marks the archive's file and its shards as read. */
void tfev_folder_files_mark(struct tfev_folder_files *files, const struct tfev_archive *archive);

/* Marks a file that has not been read, an index before any other, and returns its path; or NULL. */
const char *tfev_folder_files_take(struct tfev_folder_files *files);

void tfev_folder_files_free(struct tfev_folder_files *files);

/* If the path is a folder, notes which of its files a command passes over: all at its top that are no part of
 * `read`, which may be NULL. `verb` is such as "checked". */
TFEV_MUST_USE enum tfev_status tfev_note_unread_files(const char *path, const struct tfev_archive *read,
                                                      const char *verb, struct tfev_env *env,
                                                      struct tfev_error *err);

#endif
