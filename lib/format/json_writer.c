#include "format/json_writer.h"

char *tfev_json_print_number(char *out, struct tfev_number number)
{
	double value = tfev_number_real(number);

	if (isfinite(value))
		return tfev_print_number(out, number);
	if (number.type == TFEV_NO_NUMBER)
		return stpcpy(out, "null");
	return stpcpy(out, isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

void tfev_json_add_number(struct tfev_buf *out, struct tfev_number number)
{
	char *room = tfev_buf_room(out, TFEV_NUMBER_ROOM);

	if (room)
		out->size = (size_t)(tfev_json_print_number(room, number) - out->data);
}

void tfev_json_add_elements(struct tfev_buf *out, const struct tfev_array *array)
{
	tfev_buf_byte(out, '[');
	for (size_t i = 0; i < array->count; i++) {
		tfev_buf_repeat(out, ',', i > 0);
		tfev_json_add_number(out, tfev_array_at(array, i));
	}
	tfev_buf_byte(out, ']');
}
