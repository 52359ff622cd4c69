/* Arrays from nested JSON lists, alone or under keys. Private to lib/tensor. */
#ifndef TFEV_TENSOR_FROM_JSON_H
#define TFEV_TENSOR_FROM_JSON_H

#include "format/text.h"
#include "tensor/archive.h"

/* Gives TFEV_END, and uses up none of the text, if the JSON is rows and so a table. Lists of unequal lengths
 * make a 1-d array, or with `as_picture` an error. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_json(struct tfev_archive *archive, struct tfev_text *text,
                                                     bool as_picture, struct tfev_error *err);

#endif
