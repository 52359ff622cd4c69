#include "event/tensor.h"

#include "event/message.h"

/* One of the typed lists of a TensorProto. */
struct list {
	const void *items;
	size_t count, item_size;
};

#define LIST(proto, field) ((struct list){(proto)->field, (proto)->n_##field, sizeof *(proto)->field})

/* Finds the element type and the list that holds it. Returns false if the tensor is not of real numbers. */
static bool find_numbers(const Tfev__Tensor *proto, struct tfev_str plugin, enum tfev_dtype *dtype,
                         struct list *list)
{
	const struct {
		int code; /* TensorFlow's DataType. */
		enum tfev_dtype dtype;
		struct list list;
	} types[] = {
		{1, TFEV_FLOAT32, LIST(proto, float_val)},  {2, TFEV_FLOAT64, LIST(proto, double_val)},
		{3, TFEV_INT32, LIST(proto, int_val)},      {4, TFEV_UINT8, LIST(proto, int_val)},
		{5, TFEV_INT16, LIST(proto, int_val)},      {6, TFEV_INT8, LIST(proto, int_val)},
		{9, TFEV_INT64, LIST(proto, int64_val)},    {10, TFEV_BOOL, LIST(proto, bool_val)},
		{14, TFEV_BFLOAT16, LIST(proto, half_val)}, {17, TFEV_UINT16, LIST(proto, int_val)},
		{19, TFEV_FLOAT16, LIST(proto, half_val)},  {22, TFEV_UINT32, LIST(proto, uint32_val)},
		{23, TFEV_UINT64, LIST(proto, uint64_val)},
	};
	size_t i = 0;

	while (types[i].code != proto->dtype)
		if (++i == TFEV_COUNT(types))
			return false;
	*dtype = types[i].dtype;
	*list = types[i].list;

	/* torch's add_tensor puts the bits of float32s into half_val. */
	if ((*dtype == TFEV_FLOAT16 || *dtype == TFEV_BFLOAT16) && tfev_str_is(plugin, "tensor") &&
	    !proto->tensor_content.len)
		*dtype = TFEV_FLOAT32;
	return true;
}

/* As in TensorFlow, a short list repeats its last item and an empty one means zeros. */
static void store_item(const struct list *list, size_t index, char *element, size_t element_size)
{
	char bytes[8] = {0};

	if (list->count) {
		const char *item = (const char *)list->items + TFEV_MIN(index, list->count - 1) * list->item_size;

		for (size_t i = 0; i < list->item_size; i++)
			bytes[i] = item[TFEV_BIG_ENDIAN ? list->item_size - 1 - i : i];
	}
	memcpy(element, bytes, element_size);
}

static bool read_shape(const Tfev__Shape *proto, struct tfev_shape *shape, uint64_t *count)
{
	shape->rank = proto ? proto->n_dim : 0;
	if (shape->rank > TFEV_MAX_RANK)
		return false;
	for (size_t i = 0; i < shape->rank; i++)
		shape->sizes[i] = (uint64_t)proto->dim[i]->size; /* A negative one overflows the count. */
	return tfev_shape_count(shape, count);
}

struct tfev_number tfev_tensor_single_number(const Tfev__Tensor *proto, struct tfev_str plugin)
{
	struct tfev_number none = {0};
	struct tfev_shape shape;
	enum tfev_dtype dtype;
	struct list list;
	uint64_t count;
	char element[8];

	if (!read_shape(proto->tensor_shape, &shape, &count) || count != 1 ||
	    !find_numbers(proto, plugin, &dtype, &list))
		return none;
	if (proto->tensor_content.len)
		return proto->tensor_content.len == tfev_dtype_size(dtype)
		           ? tfev_dtype_read(dtype, (const char *)proto->tensor_content.data)
		           : none;
	if (list.count != 1)
		return none; /* TensorFlow would read no item as 0, but that would invent a point. */
	store_item(&list, 0, element, sizeof element);
	return tfev_dtype_read(dtype, element);
}

static enum tfev_status check_list(const struct tfev_array *array, size_t stored, struct tfev_error *err)
{
	if (stored > array->count)
		return tfev_fail(err, TFEV_INVALID, "a tensor of shape %s has %zu elements",
		                 tfev_show_shape(&array->shape).text, stored);
	if (array->count - stored > TFEV_MAX_UNSTORED)
		return tfev_fail(
			err, TFEV_INVALID,
			"a tensor of shape %s stores only %zu element%s; the limit for filling in the rest is %zu",
			tfev_show_shape(&array->shape).text, stored, tfev_plural(stored), TFEV_MAX_UNSTORED);
	return TFEV_OK;
}

static enum tfev_status convert_strings(const Tfev__Tensor *proto, struct tfev_arena *arena,
                                        struct tfev_tensor *tensor, struct tfev_error *err)
{
	/* Repeating a string would let a tiny record claim gigabytes of text, and no writer does it. */
	if (proto->n_string_val != tensor->array.count)
		return tfev_fail(err, TFEV_INVALID, "a tensor of shape %s has %zu string%s",
		                 tfev_show_shape(&tensor->array.shape).text, proto->n_string_val,
		                 tfev_plural(proto->n_string_val));

	struct tfev_str *strings = tfev_arena_alloc(arena, proto->n_string_val, sizeof *strings);

	if (!strings)
		return tfev_no_memory(err);
	for (size_t i = 0; i < proto->n_string_val; i++)
		strings[i] = tfev_from_proto(proto->string_val[i]);
	tensor->strings = strings;
	return TFEV_OK;
}

static enum tfev_status convert_numbers(const Tfev__Tensor *proto, const struct list *list,
                                        struct tfev_arena *arena, struct tfev_array *array,
                                        struct tfev_error *err)
{
	size_t size = tfev_dtype_size(array->dtype);

	if (proto->tensor_content.len) {
		if (proto->tensor_content.len != array->count * size)
			return tfev_fail(err, TFEV_INVALID, "a %s tensor of shape %s has %zu bytes",
			                 tfev_dtype_name(array->dtype), tfev_show_shape(&array->shape).text,
			                 proto->tensor_content.len);
		array->data = (const char *)proto->tensor_content.data;
		return TFEV_OK;
	}
	TFEV_TRY(check_list(array, list->count, err));

	char *data = tfev_arena_alloc(arena, array->count, size);

	if (!data)
		return tfev_no_memory(err);
	for (size_t i = 0; i < array->count; i++)
		store_item(list, i, data + i * size, size);
	array->data = data;
	return TFEV_OK;
}

enum tfev_status tfev_tensor_convert(const Tfev__Tensor *proto, struct tfev_str plugin,
                                     struct tfev_arena *arena, struct tfev_tensor *tensor,
                                     struct tfev_error *err)
{
	struct list list;
	uint64_t count;

	*tensor = (struct tfev_tensor){.code = proto->dtype};
	if (!read_shape(proto->tensor_shape, &tensor->array.shape, &count))
		return tfev_fail(err, TFEV_INVALID,
		                 "a tensor's shape is negative, too large, or past the limit of %d dimensions",
		                 TFEV_MAX_RANK);
	tensor->array.count = (size_t)count;

	if (proto->dtype == TFEV_TENSOR_OF_STRINGS)
		return convert_strings(proto, arena, tensor, err);
	if (find_numbers(proto, plugin, &tensor->array.dtype, &list))
		return convert_numbers(proto, &list, arena, &tensor->array, err);
	return TFEV_OK;
}
