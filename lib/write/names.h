/* The names of the event files and run directories that tfev makes. */
#ifndef TFEV_WRITE_NAMES_H
#define TFEV_WRITE_NAMES_H

#include "base/file.h"
#include "record/frame.h"

/* A path for a new event file in a directory, with a name that sorts after `last`, which may be empty. */
TFEV_MUST_USE enum tfev_status tfev_new_event_file_path(char path[PATH_MAX], const char *directory,
                                                        struct tfev_str last, struct tfev_error *err);

/* Adds a run's name to a path so that it stays below that path: "." and empty components are dropped, and
 * ".." becomes "__". "tfevents" becomes "tf-events", since TensorBoard takes such a directory for a file. */
void tfev_path_add_run(struct tfev_buf *path, struct tfev_str run);

/* Fails with TFEV_USAGE if TensorBoard could not read a run at this path. */
TFEV_MUST_USE enum tfev_status tfev_check_run_path(const char *path, struct tfev_error *err);

#endif
