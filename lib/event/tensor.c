#include "event/tensor.h"

#include "event/message.h"

/* One of the typed lists of a TensorProto. */
struct list {
	const void *items;
	size_t count, item_size;
	enum tfev_dtype dtype; /* The type that the list is meant for, or the widest of those. */
	bool is_misplaced;     /* The list is not the one for the tensor's type. */
};

enum list_name {
	FLOATS,
	DOUBLES,
	INTS,
	INT64S,
	UINT32S,
	UINT64S,
	BOOLS,
	HALVES,
	LIST_COUNT
};

#define LIST(field, dtype)                                                 \
	{                                                                      \
		proto->field, proto->n_##field, sizeof *proto->field, dtype, false \
	}

static struct list list_of(const Tfev__Tensor *proto, enum list_name name)
{
	const struct list lists[LIST_COUNT] = {
		[FLOATS] = LIST(float_val, TFEV_FLOAT32),  [DOUBLES] = LIST(double_val, TFEV_FLOAT64),
		[INTS] = LIST(int_val, TFEV_INT32),        [INT64S] = LIST(int64_val, TFEV_INT64),
		[UINT32S] = LIST(uint32_val, TFEV_UINT32), [UINT64S] = LIST(uint64_val, TFEV_UINT64),
		[BOOLS] = LIST(bool_val, TFEV_BOOL),       [HALVES] = LIST(half_val, TFEV_FLOAT16),
	};

	return lists[name];
}

/* As in TensorFlow, a short list repeats its last item. The list must not be empty. */
static void store_item(const struct list *list, size_t index, char *element, size_t element_size)
{
	const char *item = (const char *)list->items + TFEV_MIN(index, list->count - 1) * list->item_size;
	char bytes[8] = {0};

	for (size_t i = 0; i < list->item_size; i++)
		bytes[i] = item[TFEV_BIG_ENDIAN ? list->item_size - 1 - i : i];
	memcpy(element, bytes, element_size);
}

/* Whether every item keeps its value when its bytes are read as the given type. */
static bool reads_the_same(const struct list *list, enum tfev_dtype dtype)
{
	char element[8];

	if (tfev_dtype_class(dtype) == 'f' || tfev_dtype_class(list->dtype) == 'f')
		return false;
	for (size_t i = 0; i < list->count; i++) {
		store_item(list, i, element, sizeof element);
		if (tfev_number_compare(tfev_dtype_read(dtype, element), tfev_dtype_read(list->dtype, element)) != 0)
			return false;
	}
	return true;
}

/* Writers do not all use the list that goes with the type: torch puts uint8 into uint32_val. The tensor takes
 * the type of the list that has its elements, unless they read the same as its own type. */
static void find_misplaced(const Tfev__Tensor *proto, enum tfev_dtype *dtype, struct list *list)
{
	for (enum list_name name = 0; name < LIST_COUNT && list->count == 0; name++)
		*list = list_of(proto, name);
	list->is_misplaced = list->count > 0;
	if (list->is_misplaced && !reads_the_same(list, *dtype))
		*dtype = list->dtype;
}

/* Finds the element type and the list that holds it. Returns false if the tensor is not of real numbers. */
static bool find_numbers(const Tfev__Tensor *proto, struct tfev_str plugin, enum tfev_dtype *dtype,
                         struct list *list)
{
	static const struct {
		int code; /* TensorFlow's DataType. */
		enum tfev_dtype dtype;
		enum list_name list;
	} types[] = {
		{1, TFEV_FLOAT32, FLOATS},  {2, TFEV_FLOAT64, DOUBLES}, {3, TFEV_INT32, INTS},
		{4, TFEV_UINT8, INTS},      {5, TFEV_INT16, INTS},      {6, TFEV_INT8, INTS},
		{9, TFEV_INT64, INT64S},    {10, TFEV_BOOL, BOOLS},     {14, TFEV_BFLOAT16, HALVES},
		{17, TFEV_UINT16, INTS},    {19, TFEV_FLOAT16, HALVES}, {22, TFEV_UINT32, UINT32S},
		{23, TFEV_UINT64, UINT64S},
	};
	size_t i = 0;

	while (types[i].code != proto->dtype)
		if (++i == TFEV_COUNT(types))
			return false;
	*dtype = types[i].dtype;
	*list = list_of(proto, types[i].list);
	if (proto->tensor_content.len)
		return true;

	if (list->count == 0)
		find_misplaced(proto, dtype, list);
	else if (types[i].list == HALVES && tfev_str_is(plugin, "tensor"))
		*dtype = TFEV_FLOAT32; /* torch's add_tensor puts the bits of float32s into half_val. */
	return true;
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
	if (list->count == 0 && array->count)
		return TFEV_OK; /* TensorFlow would fill in zeros, but that would invent values. */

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
	tensor->is_numeric = find_numbers(proto, plugin, &tensor->array.dtype, &list);
	if (!tensor->is_numeric)
		return TFEV_OK;
	tensor->is_misplaced = list.is_misplaced;
	return convert_numbers(proto, &list, arena, &tensor->array, err);
}
