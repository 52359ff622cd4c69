/* Work on all the entries of a directory. */
#ifndef TFEV_BASE_DIRECTORY_H
#define TFEV_BASE_DIRECTORY_H

#include "base/error.h"

/* Calls a function with the path and the name of each entry but "." and "..". A directory that does not exist
 * has none. */
typedef enum tfev_status tfev_entry_fn(const void *context, const char *path, const char *name,
                                       struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_each_entry(const char *directory, tfev_entry_fn *each,
                                               const void *context, struct tfev_error *err);

/* These are for directories that tfev itself made. The move stays on one file system. */
TFEV_MUST_USE enum tfev_status tfev_move_entries(const char *from, const char *to, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_remove_entries(const char *directory, struct tfev_error *err);

#endif
