/* File system calls with their retries and error messages. `name` is what a message calls the file. */
#ifndef TFEV_BASE_FILE_H
#define TFEV_BASE_FILE_H

#include <stdint.h>

#include "base/buf.h"

TFEV_MUST_USE enum tfev_status tfev_write_all(int fd, struct tfev_str bytes, const char *name,
                                              struct tfev_error *err);

/* Reads until `size` bytes or the end of the file, and sets *got. */
TFEV_MUST_USE enum tfev_status tfev_read_at(int fd, void *into, size_t size, uint64_t offset, size_t *got,
                                            const char *name, struct tfev_error *err);

/* Copies from the position of `from` to its end. */
TFEV_MUST_USE enum tfev_status tfev_copy_fd(int from, const char *from_name, int to, const char *to_name,
                                            struct tfev_error *err);

/* Closes a file that was written to. If `status`, the outcome so far, is TFEV_OK, first syncs it on request
 * and reports what the sync or the close had to say; otherwise returns `status`. */
TFEV_MUST_USE enum tfev_status tfev_finish_file(int fd, enum tfev_status status, bool sync, const char *name,
                                                struct tfev_error *err);

/* Makes a directory's entries durable; or those of the directory that holds `path`. */
TFEV_MUST_USE enum tfev_status tfev_sync_directory(const char *path, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_sync_parent(const char *path, struct tfev_error *err);

/* Like mkdir -p. *made counts the directories created. A failure leaves none of them, and its cause in errno.
 */
TFEV_MUST_USE enum tfev_status tfev_make_directories(const char *path, bool sync, size_t *made,
                                                     struct tfev_error *err);

/* Undoes that, as far as the directories are still empty. */
void tfev_unmake_directories(const char *path, size_t made);

/* Like rm -r, for directories that tfev itself made. Follows no link, and ignores failures. */
void tfev_remove_tree(const char *path);

/* A file in $TMPDIR that has no name, and so goes away with its descriptor. */
TFEV_MUST_USE enum tfev_status tfev_open_scratch(int *fd, struct tfev_error *err);

/* Whether an input can be opened and read a second time, unlike "-" or a pipe. */
bool tfev_is_regular_file(const char *path);

/* Adds a component to the path in buf, with a slash between them if one is needed. */
void tfev_path_add(struct tfev_buf *path, struct tfev_str component);

/* Parts of a path: "a/b.c.csv/" has the base "b.c.csv", the stem "b.c" and the parent "a". */
struct tfev_str tfev_path_base(struct tfev_str path);
struct tfev_str tfev_path_stem(struct tfev_str path);   /* Also drops a final ".gz". */
struct tfev_str tfev_path_parent(struct tfev_str path); /* "." if there is none. */
struct tfev_str tfev_path_trim(struct tfev_str path);   /* Without trailing slashes. */

#endif
