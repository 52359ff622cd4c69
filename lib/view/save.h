/* Puts a finished document in its place. */
#ifndef TFEV_VIEW_SAVE_H
#define TFEV_VIEW_SAVE_H

#include "base/sink.h"

/* Fails with TFEV_USAGE if the path is missing, or is that of an event file. */
TFEV_MUST_USE enum tfev_status tfev_check_document_path(const char *path, struct tfev_error *err);

/* The same for an HTML page, which replaces no file but a page. */
TFEV_MUST_USE enum tfev_status tfev_check_page_path(const char *path, struct tfev_error *err);

/* "-" is the sink. Where the file system can rename, a regular file is replaced that way, so a reader sees
 * the old one or the new. */
TFEV_MUST_USE enum tfev_status tfev_save_document(const char *path, const struct tfev_buf *document,
                                                  struct tfev_sink *out, struct tfev_error *err);

#endif
