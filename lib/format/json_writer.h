/* Writes the JSON values that need care. Strings are in base/escape.h. cJSON's own printing loses digits. */
#ifndef TFEV_FORMAT_JSON_WRITER_H
#define TFEV_FORMAT_JSON_WRITER_H

#include "array/array.h"

/* As tfev_print_number and tfev_buf_number, but what is not finite becomes the string "NaN", "Infinity" or
 * "-Infinity", and TFEV_NO_NUMBER becomes null. */
char *tfev_json_print_number(char *out, struct tfev_number number);
void tfev_json_add_number(struct tfev_buf *out, struct tfev_number number);

/* The elements of an array, which must have data, as one flat list. */
void tfev_json_add_elements(struct tfev_buf *out, const struct tfev_array *array);

#endif
