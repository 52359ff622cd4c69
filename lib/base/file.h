/* File system calls with their retries and error messages. `name` is what a message calls the file. */
#ifndef TFEV_BASE_FILE_H
#define TFEV_BASE_FILE_H

#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/buf.h"

TFEV_MUST_USE enum tfev_status tfev_write_all(int fd, struct tfev_str bytes, const char *name,
                                              struct tfev_error *err);

/* Writes a buffer out and empties it, unless an allocation for it has failed. */
TFEV_MUST_USE enum tfev_status tfev_write_buf(int fd, struct tfev_buf *buf, const char *name,
                                              struct tfev_error *err);

/* Reads until `size` bytes or the end of the file, and sets *got. */
TFEV_MUST_USE enum tfev_status tfev_read_at(int fd, void *into, size_t size, uint64_t offset, size_t *got,
                                            const char *name, struct tfev_error *err);

/* These copy a file, from an offset to its end. */
TFEV_MUST_USE enum tfev_status tfev_copy_fd(int from, uint64_t offset, const char *from_name, int to,
                                            const char *to_name, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_copy_file(const char *path, uint64_t offset, int to, const char *to_name,
                                              struct tfev_error *err);

/* Closes a file. If `status`, the outcome so far, is TFEV_OK, first syncs it on request
 * and reports what the sync or the close had to say; otherwise returns `status`. */
TFEV_MUST_USE enum tfev_status tfev_finish_file(int fd, enum tfev_status status, bool sync, const char *name,
                                                struct tfev_error *err);

/* These make durable a file or a directory's entries, and the entries of the directory that holds `path`. */
TFEV_MUST_USE enum tfev_status tfev_sync_path(const char *path, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_sync_parent(const char *path, struct tfev_error *err);

/* A file that has no name, and so goes away with its descriptor. It is in $TMPDIR, or, if no file can be made
 * there, in memory where the system allows that. */
TFEV_MUST_USE enum tfev_status tfev_open_scratch(int *fd, struct tfev_error *err);

/* $TMPDIR, or /tmp. */
const char *tfev_scratch_directory(void);

/* A file's modification time. */
double tfev_time_changed(const struct stat *info);

static inline bool tfev_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether an input can be opened and read a second time, unlike "-" or a pipe. */
bool tfev_is_regular_file(const char *path);

/* These make a path for a system call, and fail as that would if the path is too long. */
TFEV_MUST_USE TFEV_PRINTF(3, 4) enum tfev_status
	tfev_path_format(char path[PATH_MAX], struct tfev_error *err, const char *format, ...);
TFEV_MUST_USE enum tfev_status tfev_path_copy_parent(char parent[PATH_MAX], const char *path,
                                                     struct tfev_error *err);

/* Adds a component to the path in buf, with a slash between them if one is needed. */
void tfev_path_add(struct tfev_buf *path, struct tfev_str component);

/* Parts of a path: "a/b.c.csv/" has the base "b.c.csv", the stem "b.c" and the parent "a". */
struct tfev_str tfev_path_base(struct tfev_str path);
struct tfev_str tfev_path_stem(struct tfev_str path);   /* Also drops a final ".gz" or ".zst". */
struct tfev_str tfev_path_parent(struct tfev_str path); /* "." if there is none. */
struct tfev_str tfev_path_trim(struct tfev_str path);   /* Without trailing slashes. */

struct tfev_str tfev_path_drop_compression(struct tfev_str path); /* Without a final ".gz" or ".zst". */

/* The same, and also without an ending such as ".xz", whose compression tfev does not undo. */
struct tfev_str tfev_path_drop_any_compression(struct tfev_str path);
bool tfev_is_archive_name(struct tfev_str path); /* Whether it ends as "a.zip" or "a.tar.gz" does. */

#endif
