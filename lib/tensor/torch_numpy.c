/* A NumPy array in a pickle has its elements in the pickle itself. It is one of these:
 *
 *     _reconstruct(...), with the state (version, shape, dtype, is_fortran, bytes)
 *     _frombuffer(bytes, dtype, shape, order[, axes]), from protocol 5 on */
#include <inttypes.h>

#include "base/utf8.h"
#include "tensor/torch.h"

struct parts {
	const struct tfev_pickled *shape, *dtype, *bytes;
	bool is_fortran;
	const struct tfev_pickled *axes; /* For each axis, its place in `shape`; or NULL. */
};

static bool find_parts(const struct tfev_pickled *object, struct parts *parts)
{
	struct tfev_str callee =
		tfev_pickled_text(tfev_pickled_is(object, TFEV_PICKLED_CALL) ? object->callee : NULL);
	uint64_t is_fortran = 0;

	if (!tfev_str_starts(callee, "numpy."))
		return false;
	if (tfev_str_ends(callee, "._frombuffer")) {
		const struct tfev_pickled *arguments = object->arguments;
		struct tfev_str order = tfev_pickled_text(tfev_pickled_at(arguments, 3));

		*parts = (struct parts){tfev_pickled_at(arguments, 2), tfev_pickled_at(arguments, 1),
		                        tfev_pickled_at(arguments, 0), tfev_str_is(order, "F"),
		                        tfev_str_is(order, "K") ? tfev_pickled_at(arguments, 4) : NULL};
		return true;
	}
	if (!tfev_str_ends(callee, "reconstruct") ||
	    !tfev_pickled_count(tfev_pickled_at(object->state, 3), &is_fortran))
		return false;
	*parts = (struct parts){tfev_pickled_at(object->state, 1), tfev_pickled_at(object->state, 2),
	                        tfev_pickled_at(object->state, 4), .is_fortran = is_fortran};
	return true;
}

/* A type is dtype("f4", ...), with the byte order in its state. */
static void read_type(const struct tfev_pickled *dtype, struct tfev_element_type *type)
{
	bool is_call = tfev_pickled_is(dtype, TFEV_PICKLED_CALL);
	struct tfev_str code = tfev_pickled_text(is_call ? tfev_pickled_at(dtype->arguments, 0) : NULL);

	/* The types of other packages, such as bfloat16, are classes or go by their size alone. */
	bool is_numpys = code.size > 1 && tfev_is_digit(code.data[1]) && code.data[0] != 'V';

	tfev_npy_set_type(type, is_numpys ? code : TFEV_STR("V1"));
	type->big_endian = is_call && tfev_str_is(tfev_pickled_text(tfev_pickled_at(dtype->state, 1)), ">");
}

bool tfev_torch_is_numpy_array(const struct tfev_pickled *object)
{
	struct parts parts;
	struct tfev_element_type type = {0};

	if (!find_parts(object, &parts))
		return false;
	read_type(parts.dtype, &type);
	return !type.holds || type.may_hide_nan;
}

/* Before protocol 3, bytes are the call encode(text, "latin1"). Returns how many there are, or SIZE_MAX. */
static size_t copy_bytes(const struct tfev_pickled *bytes, char *out, size_t room)
{
	bool is_encoded = tfev_pickled_is(bytes, TFEV_PICKLED_CALL);
	struct tfev_str text = tfev_pickled_text(is_encoded ? tfev_pickled_at(bytes->arguments, 0) : bytes);
	size_t size = 0;

	if (!is_encoded && text.size <= room)
		memcpy(out, text.data, text.size);
	if (!is_encoded)
		return text.size;
	while (text.size && size < room)
		out[size++] = (char)tfev_utf8_next(&text);
	return text.size ? SIZE_MAX : size;
}

static enum tfev_status keep_elements(struct tfev_torch_file *file, const struct tfev_pickled *bytes,
                                      uint64_t count, struct tfev_member *member, struct tfev_error *err)
{
	size_t item_size = tfev_dtype_size(member->type.dtype);
	uint64_t size = count * item_size;

	/* Many arrays may refer to the same bytes. */
	if (size > TFEV_MAX_DOCUMENT - file->numpy_bytes)
		return tfev_fail(err, TFEV_INVALID, "the NumPy arrays pass the limit of %zu MiB",
		                 TFEV_MAX_DOCUMENT / TFEV_MIB);
	file->numpy_bytes += (size_t)size;

	char *elements = tfev_arena_alloc(&file->archive->arena, (size_t)size + 1, 1);

	if (!elements)
		return tfev_no_memory(err);
	if (copy_bytes(bytes, elements, (size_t)size) != size)
		return tfev_fail(err, TFEV_INVALID, "it does not have the %" PRIu64 " bytes that its shape takes",
		                 size);
	if (member->type.big_endian != (TFEV_BIG_ENDIAN && member->type.dtype == TFEV_FLOAT64))
		tfev_swap_bytes(elements, (size_t)size, item_size);
	member->type.big_endian = false;
	member->memory = elements;
	return TFEV_OK;
}

/* As NumPy's transpose. Returns false unless the order names each axis once. */
static bool reorder_axes(struct tfev_view *view, const struct tfev_pickled *order)
{
	const struct tfev_view stored = *view;
	struct tfev_shape axes;
	uint64_t seen = 0;

	if (!tfev_torch_read_counts(order, &axes) || axes.rank != stored.shape.rank)
		return false;
	for (size_t i = 0; i < axes.rank; i++) {
		uint64_t axis = axes.sizes[i];

		if (axis >= axes.rank || seen >> axis & 1)
			return false;
		seen |= (uint64_t)1 << axis;
		view->shape.sizes[i] = stored.shape.sizes[axis];
		view->strides[i] = stored.strides[axis];
	}
	return true;
}

enum tfev_status tfev_torch_describe_numpy(struct tfev_torch_file *file, const struct tfev_pickled *array,
                                           struct tfev_member *member, struct tfev_error *err)
{
	struct parts parts = {0};
	struct tfev_shape shape;
	uint64_t count;

	if (!find_parts(array, &parts) || !tfev_torch_read_counts(parts.shape, &shape) ||
	    !tfev_shape_count(&shape, &count))
		return tfev_fail(err, TFEV_INVALID, TFEV_BAD_SHAPE, TFEV_MAX_RANK);

	struct tfev_view view = tfev_view_of(&shape, parts.is_fortran);

	if (parts.axes && !reorder_axes(&view, parts.axes))
		return tfev_fail(err, TFEV_INVALID, "the order of its axes is malformed");
	TFEV_TRY(tfev_archive_keep_view(file->archive, &view, &member->view, err));
	read_type(parts.dtype, &member->type);
	return member->type.holds ? TFEV_OK : keep_elements(file, parts.bytes, count, member, err);
}
