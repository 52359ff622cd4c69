/* Arrays from text, which are held in memory as doubles: nested JSON lists, alone or under keys; the columns
 * of a table; or plain numbers. */
#ifndef TFEV_TENSOR_FROM_TEXT_H
#define TFEV_TENSOR_FROM_TEXT_H

#include "tensor/archive.h"

/* Takes over a source from which nothing has been read, and zeroes it. With `as_picture`, a table is one
 * matrix, and a PNG, JPEG or GIF file is accepted too. If the options name a step column, each column's
 * member has steps. Close the archive even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_archive_from_text(struct tfev_archive *archive,
                                                      struct tfev_stream *source,
                                                      const struct tfev_table_options *options,
                                                      bool as_picture, struct tfev_env *env,
                                                      struct tfev_error *err);

#endif
