/* Arrays from text, which are held in memory as doubles: nested JSON lists, alone or under keys; the columns
 * of a table; or plain numbers. */
#ifndef TFEV_TENSOR_FROM_TEXT_H
#define TFEV_TENSOR_FROM_TEXT_H

#include "format/text.h"
#include "tensor/archive.h"

/* None of the text may be used up yet. With `as_picture`, a table is one matrix. If the options name a step
 * column, each column's member has steps. Close the archive even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_archive_from_text(struct tfev_archive *archive, struct tfev_text *text,
                                                      const struct tfev_table_options *options,
                                                      bool as_picture, struct tfev_env *env,
                                                      struct tfev_error *err);

/* Two of the forms behind that, in from_json.c and from_table.c. The first gives TFEV_END, and uses up none
 * of the text, if the JSON is rows and so a table. It makes a 1-d array of lists of unequal lengths, or with
 * `as_picture` an error. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_json(struct tfev_archive *archive, struct tfev_text *text,
                                                     bool as_picture, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_archive_add_table(struct tfev_archive *archive, struct tfev_text *text,
                                                      const struct tfev_table_options *options,
                                                      bool as_picture, struct tfev_env *env,
                                                      struct tfev_error *err);

#endif
