/* A pickled tensor is a call of _rebuild_tensor_v2(storage, offset, shape, strides, ...) or a relative of it,
 * perhaps inside a call that makes a parameter or a subclass of it. */
#include <inttypes.h>

#include "tensor/torch.h"

enum argument {
	STORAGE,
	OFFSET,
	SHAPE,
	STRIDES,
	AFTER_HOOKS = 6, /* Version 3 has the dtype here. Then, in either version, may come a dict of flags. */
};

static const struct tfev_torch_storage_class storage_classes[] = {
	{"BoolStorage", 1, "bool"},
	{"CharStorage", 1, "int8"},
	{"ShortStorage", 2, "int16"},
	{"IntStorage", 4, "int32"},
	{"LongStorage", 8, "int64"},
	{"ByteStorage", 1, "uint8"},
	{"UntypedStorage", 1, "uint8"},
	{"HalfStorage", 2, "float16"},
	{"BFloat16Storage", 2, "bfloat16"},
	{"FloatStorage", 4, "float32"},
	{"DoubleStorage", 8, "float64"},
	{"ComplexFloatStorage", 8, "complex64"},
	{"ComplexDoubleStorage", 16, "complex128"},
	{"QInt8Storage", 1, "qint8"},
	{"QUInt8Storage", 1, "quint8"},
	{"QUInt4x2Storage", 1, "quint4x2"},
	{"QUInt2x4Storage", 1, "quint2x4"},
	{"QInt32Storage", 4, "qint32"},
};

/* A call that makes a tensor. */
struct rebuild {
	struct tfev_str
		function; /* Without its module. Empty if the call is none of PyTorch's _rebuild functions. */
	const struct tfev_pickled *arguments;
};

static struct tfev_str without_module(const struct tfev_pickled *global)
{
	struct tfev_str name = tfev_pickled_text(global);
	struct tfev_str module;

	(void)tfev_str_split_last(name, '.', &module, &name);
	return name;
}

const struct tfev_torch_storage_class *tfev_torch_find_class(const struct tfev_pickled *global)
{
	for (size_t i = 0; i < TFEV_COUNT(storage_classes); i++)
		if (tfev_str_is(without_module(global), storage_classes[i].name))
			return &storage_classes[i];
	return NULL;
}

/* The identity is ("storage", class, key, device, size), and in the legacy format also None or (key, offset,
 * size) for a view. */
bool tfev_torch_storage_of(const struct tfev_pickled *object, struct tfev_torch_storage *storage)
{
	const struct tfev_pickled *id =
		tfev_pickled_is(object, TFEV_PICKLED_PERSISTENT) ? object->arguments : NULL;
	const struct tfev_pickled *view_offset = tfev_pickled_at(tfev_pickled_at(id, 5), 1);

	*storage = (struct tfev_torch_storage){.key = tfev_pickled_text(tfev_pickled_at(id, 2)),
	                                       .class_name = without_module(tfev_pickled_at(id, 1)),
	                                       .class = tfev_torch_find_class(tfev_pickled_at(id, 1))};
	return tfev_str_is(tfev_pickled_text(tfev_pickled_at(id, 0)), "storage") &&
	       (!view_offset || tfev_pickled_count(view_offset, &storage->first));
}

static struct rebuild rebuild_by(const struct tfev_pickled *callee, const struct tfev_pickled *arguments)
{
	bool is_rebuild = tfev_str_starts(tfev_pickled_text(callee), "torch.") &&
	                  tfev_str_starts(without_module(callee), "_rebuild_");

	return (struct rebuild){is_rebuild ? without_module(callee) : TFEV_STR(""), arguments};
}

/* Before version 1.0, a parameter was an instance of its class, with the tensor as its first argument or
 * first in its state. Before 0.2, so was a tensor, with the usual arguments as its state. */
static struct rebuild rebuild_of(const struct tfev_pickled *object)
{
	if (!tfev_pickled_is(object, TFEV_PICKLED_CALL))
		return rebuild_by(NULL, NULL);

	struct tfev_str callee = tfev_pickled_text(object->callee);
	struct tfev_torch_storage storage;

	if (tfev_str_is(callee, "torch.nn.parameter.Parameter") ||
	    tfev_str_is(callee, "torch.autograd.variable.Variable"))
		return (struct rebuild){TFEV_STR("_rebuild_parameter"),
		                        tfev_pickled_at(object->state, 0) ? object->state : object->arguments};
	if (tfev_str_starts(callee, "torch.") && tfev_str_ends(callee, "Tensor") &&
	    tfev_torch_storage_of(tfev_pickled_at(object->state, STORAGE), &storage))
		return (struct rebuild){TFEV_STR("_rebuild_tensor"), object->state};
	return rebuild_by(object->callee, object->arguments);
}

struct tfev_pickled *tfev_torch_attributes_of(const struct tfev_pickled *tensor)
{
	struct rebuild call = rebuild_of(tensor);
	bool has_attributes = tfev_str_is(call.function, "_rebuild_parameter_with_state") ||
	                      tfev_str_starts(call.function, "_rebuild_from_type");

	return has_attributes ? tfev_pickled_at(call.arguments, 3) : NULL;
}

bool tfev_torch_is_tensor(const struct tfev_pickled *object)
{
	struct tfev_torch_storage storage;

	return rebuild_of(object).function.size || tfev_torch_storage_of(object, &storage);
}

/* Goes past the calls that only wrap a tensor. They may form a cycle. */
static struct rebuild unwrap(struct rebuild call)
{
	for (size_t depth = 0; depth < TFEV_MAX_NESTING; depth++) {
		const struct tfev_pickled *first = tfev_pickled_at(call.arguments, 0);

		if (tfev_str_starts(call.function, "_rebuild_from_type"))
			call = rebuild_by(first, tfev_pickled_at(call.arguments, 2));
		else if (tfev_str_starts(call.function, "_rebuild_parameter") ||
		         tfev_str_is(call.function, "_rebuild_device_tensor_from_cpu_tensor"))
			call = rebuild_of(first);
		else
			break;
	}
	return call;
}

static bool is_plain(struct tfev_str function)
{
	return tfev_str_is(function, "_rebuild_tensor") || tfev_str_is(function, "_rebuild_tensor_v2") ||
	       tfev_str_is(function, "_rebuild_tensor_v3");
}

static struct tfev_str kind_made_by(struct tfev_str function)
{
	static const char *const kinds[][2] = {
		{"_rebuild_qtensor", "quantized"},
		{"_rebuild_sparse_tensor", "sparse"},
		{"_rebuild_nested_tensor", "nested"},
		{"_rebuild_meta_tensor_no_storage", "meta"},
		{"", "storage"},
	};

	for (size_t i = 0; i < TFEV_COUNT(kinds); i++)
		if (tfev_str_is(function, kinds[i][0]))
			return tfev_str(kinds[i][1]);
	return function;
}

bool tfev_torch_read_counts(const struct tfev_pickled *tuple, struct tfev_shape *counts)
{
	if (!tfev_pickled_is(tuple, TFEV_PICKLED_SEQUENCE) || tuple->items.count > TFEV_MAX_RANK)
		return false;
	counts->rank = tuple->items.count;
	for (size_t i = 0; i < counts->rank; i++)
		if (!tfev_pickled_count(tuple->items.items[i], &counts->sizes[i]))
			return false;
	return true;
}

/* The elements from the first of a tensor that is not empty to its last, or UINT64_MAX if that overflows. */
static uint64_t span_of(const struct tfev_shape *shape, const struct tfev_shape *strides)
{
	uint64_t span = 1;
	uint64_t reach;

	for (size_t axis = 0; axis < shape->rank; axis++)
		if (__builtin_mul_overflow(shape->sizes[axis] - 1, strides->sizes[axis], &reach) ||
		    __builtin_add_overflow(span, reach, &span))
			return UINT64_MAX;
	return span;
}

static enum tfev_status set_strides(struct tfev_archive *archive, const struct tfev_shape *strides,
                                    struct tfev_member *member, struct tfev_error *err)
{
	struct tfev_view view = *member->view;

	/* The stride of an axis of size 1 may be anything, and must not take part in any calculation. */
	for (size_t axis = 0; axis < strides->rank; axis++)
		view.strides[axis] = view.shape.sizes[axis] > 1 ? (int64_t)strides->sizes[axis] : 1;
	return tfev_archive_keep_view(archive, &view, &member->view, err);
}

/* Narrows the member to the part of its storage that it spans, so that the others need not be read. The
 * checksum is of the whole storage, and 0 if PyTorch was told to compute none. */
static void place(struct tfev_member *member, const struct tfev_zip_content *storage, uint64_t start,
                  uint64_t size)
{
	member->stored = *storage;
	member->has_crc = storage->crc != 0 && (storage->deflated || size == storage->size);
	if (storage->deflated) {
		member->header_size = (size_t)start;
	} else {
		member->stored.offset += start;
		member->stored.size = member->stored.stored_size = size;
	}
}

static enum tfev_status locate(const struct tfev_torch_file *file, const struct tfev_pickled *arguments,
                               const struct tfev_torch_storage *storage, struct tfev_member *member,
                               struct tfev_error *err)
{
	const struct tfev_zip_content *stored = tfev_map_find(&file->storages, storage->key);
	size_t item_size = tfev_dtype_size(member->type.dtype);
	struct tfev_shape shape, strides;
	uint64_t offset;
	uint64_t count;

	if (!tfev_pickled_count(tfev_pickled_at(arguments, OFFSET), &offset) ||
	    !tfev_torch_read_counts(tfev_pickled_at(arguments, SHAPE), &shape) ||
	    !tfev_shape_count(&shape, &count) ||
	    !tfev_torch_read_counts(tfev_pickled_at(arguments, STRIDES), &strides) || strides.rank != shape.rank)
		return tfev_fail(err, TFEV_INVALID, TFEV_BAD_SHAPE, TFEV_MAX_RANK);
	TFEV_TRY(tfev_member_set_shape(file->archive, member, &shape, err));
	if (count == 0)
		return TFEV_OK;
	if (!stored)
		return tfev_fail(err, TFEV_INVALID, "its storage \"%.*s\" is not in the file",
		                 TFEV_FMT(storage->key));

	uint64_t capacity = stored->size / item_size;
	uint64_t span = span_of(&shape, &strides);

	offset += storage->first;
	if (offset > capacity || span > capacity - offset)
		return tfev_fail(err, TFEV_INVALID, "the shape %s reaches beyond its storage of %" PRIu64 " elements",
		                 tfev_show_shape(&shape).text, capacity);
	if (count > span + TFEV_MAX_UNSTORED)
		return tfev_member_set_unreadable(file->archive, member,
		                                  "few elements that are expanded to the shape",
		                                  tfev_str(tfev_show_shape(&shape).text), err);

	member->type.big_endian = file->big_endian;
	place(member, stored, offset * item_size, span * item_size);
	return set_strides(file->archive, &strides, member, err);
}

enum tfev_status tfev_torch_describe(struct tfev_torch_file *file, const struct tfev_pickled *tensor,
                                     struct tfev_member *member, struct tfev_error *err)
{
	struct rebuild call = unwrap(rebuild_of(tensor));
	bool has_dtype = tfev_str_is(call.function, "_rebuild_tensor_v3");
	const struct tfev_pickled *flags = tfev_pickled_at(call.arguments, AFTER_HOOKS + (size_t)has_dtype);
	struct tfev_torch_storage storage;

	/* Older versions saved the tensors of some devices, such as TPUs, by way of NumPy. */
	if (tfev_str_ends(call.function, "_tensor_from_numpy") ||
	    tfev_str_is(call.function, "_rebuild_xla_tensor"))
		return tfev_torch_describe_numpy(file, tfev_pickled_at(call.arguments, 0), member, err);
	if (tfev_str_is(call.function, "_rebuild_wrapper_subclass"))
		return tfev_member_set_unreadable(file->archive, member, "a tensor of the class",
		                                  without_module(tfev_pickled_at(call.arguments, 0)), err);
	if (!is_plain(call.function))
		return tfev_member_set_unreadable(file->archive, member, "a tensor of the kind",
		                                  kind_made_by(call.function), err);
	if (!tfev_torch_storage_of(tfev_pickled_at(call.arguments, STORAGE), &storage))
		return tfev_fail(err, TFEV_INVALID, "it has no storage");

	struct tfev_str dtype = storage.class ? tfev_str(storage.class->dtype) : storage.class_name;

	if (has_dtype)
		dtype = without_module(tfev_pickled_at(call.arguments, AFTER_HOOKS));
	if (!tfev_dtype_named(dtype, &member->type.dtype))
		return tfev_member_set_unreadable(file->archive, member, "the type", dtype, err);
	if (flags && flags->items.count)
		return tfev_member_set_unreadable(file->archive, member, "a tensor with the flag",
		                                  tfev_pickled_text(flags->items.items[0]), err);
	return locate(file, call.arguments, &storage, member, err);
}
