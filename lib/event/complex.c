#include "event/complex.h"

#include "base/limits.h"
#include "event/wire.h"

/* Values of TensorFlow's DataType. */
enum {
	COMPLEX64 = 8,
	COMPLEX128 = 18
};

/* Field numbers of proto/event.proto. */
enum {
	VALUE_TENSOR = 8,
	TENSOR_CONTENT = 4,
	SCOMPLEX_VAL = 9,
	DCOMPLEX_VAL = 12
};

size_t tfev_complex_part_size(const struct tfev_tensor *tensor)
{
	if (tensor->code == COMPLEX64)
		return 4;
	return tensor->code == COMPLEX128 ? 8 : 0;
}

/* The list may be packed or not. */
static void add_list(struct tfev_buf *parts, struct tfev_str message, size_t part_size)
{
	uint64_t number = part_size == 4 ? SCOMPLEX_VAL : DCOMPLEX_VAL;

	for (struct tfev_field field; tfev_wire_field(&message, &field);) {
		if (field.key == TFEV_KEY(number, TFEV_WIRE_BYTES))
			tfev_buf_add(parts, field.content);
		else if (field.key >> 3 == number)
			tfev_buf_little_endian(parts, field.number, part_size);
	}
}

bool tfev_complex_read(const struct tfev_item *item, const struct tfev_tensor *tensor, struct tfev_buf *parts)
{
	struct tfev_str message = tfev_wire_find(item->content, TFEV_KEY(VALUE_TENSOR, TFEV_WIRE_BYTES));
	struct tfev_str content = tfev_wire_find(message, TFEV_KEY(TENSOR_CONTENT, TFEV_WIRE_BYTES));
	size_t size = 2 * tfev_complex_part_size(tensor);
	size_t count = tensor->array.count;
	char last[16];

	if (size == 0)
		return false;
	parts->size = 0;
	if (content.size)
		tfev_buf_add(parts, content);
	else
		add_list(parts, message, size / 2);

	size_t stored = parts->size / size;

	if (parts->failed || (parts->size % size == 0 && stored == count))
		return true;
	if (parts->size % size || content.size || stored == 0 || stored > count ||
	    count - stored > TFEV_MAX_UNSTORED)
		return false;

	/* As in TensorFlow, a short list repeats its last element. */
	memcpy(last, parts->data + parts->size - size, size);
	for (; stored < count; stored++)
		tfev_buf_add(parts, (struct tfev_str){last, size});
	return true;
}
