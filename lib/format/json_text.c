#include "format/json_text.h"

void tfev_json_add_number(struct tfev_buf *out, struct tfev_number number)
{
	double value = tfev_number_real(number);

	if (isfinite(value))
		tfev_buf_number(out, number);
	else
		tfev_buf_text(out, isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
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
