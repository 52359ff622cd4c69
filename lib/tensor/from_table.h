/* Arrays from a table: one for each column, or one of all its cells. Private to lib/tensor. */
#ifndef TFEV_TENSOR_FROM_TABLE_H
#define TFEV_TENSOR_FROM_TABLE_H

#include "format/text.h"
#include "tensor/archive.h"

/* Takes over the text, and zeroes it. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_table(struct tfev_archive *archive, struct tfev_text *text,
                                                      const struct tfev_table_options *options,
                                                      bool as_picture, struct tfev_env *env,
                                                      struct tfev_error *err);

#endif
