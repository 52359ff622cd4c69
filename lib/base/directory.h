/* Work on all the entries of a directory. */
#ifndef TFEV_BASE_DIRECTORY_H
#define TFEV_BASE_DIRECTORY_H

#include "base/error.h"

/* Calls a function with a descriptor of the directory and the name of each entry but "." and "..". A
 * directory that does not exist has none. */
typedef enum tfev_status tfev_entry_fn(const void *context, int directory, const char *name,
                                       struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_each_entry(const char *path, tfev_entry_fn *each, const void *context,
                                               struct tfev_error *err);

/* Like rm -r on each entry whose name has the prefix: for what a killed tfev left. Follows no link, and
 * passes over what it cannot remove. */
TFEV_MUST_USE enum tfev_status tfev_remove_entries(const char *path, const char *prefix,
                                                   struct tfev_error *err);

#endif
