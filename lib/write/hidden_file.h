/* The small files that writers keep beside the event files of a run, such as .tfev-index. */
#ifndef TFEV_WRITE_HIDDEN_FILE_H
#define TFEV_WRITE_HIDDEN_FILE_H

#include "base/buf.h"

/* Fills an empty buffer. Gives TFEV_END if there is no such file, or nothing in it to read. */
TFEV_MUST_USE enum tfev_status tfev_hidden_file_read(const char *directory, const char *name,
                                                     struct tfev_buf *bytes, struct tfev_error *err);

/* Writes from the file's start. Old bytes beyond the new ones may stay. */
TFEV_MUST_USE enum tfev_status tfev_hidden_file_write(const char *directory, const char *name,
                                                      const struct tfev_buf *bytes, struct tfev_error *err);

/* Shortens the file as far as it can, and removes it if the size is 0. */
void tfev_hidden_file_cut(const char *directory, const char *name, size_t size);

#endif
