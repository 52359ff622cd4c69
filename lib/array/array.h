/* N-dimensional arrays of numbers, as npy files and tensor summaries hold them. */
#ifndef TFEV_ARRAY_ARRAY_H
#define TFEV_ARRAY_ARRAY_H

#include "base/limits.h"
#include "base/number.h"

enum tfev_dtype {
	TFEV_BOOL,
	TFEV_INT8,
	TFEV_INT16,
	TFEV_INT32,
	TFEV_INT64,
	TFEV_UINT8,
	TFEV_UINT16,
	TFEV_UINT32,
	TFEV_UINT64,
	TFEV_FLOAT16,
	TFEV_BFLOAT16,
	TFEV_FLOAT32,
	TFEV_FLOAT64,

	/* Only checkpoints have these. */
	TFEV_FLOAT8_E4M3FN,
	TFEV_FLOAT8_E5M2,
	TFEV_FLOAT8_E4M3FNUZ,
	TFEV_FLOAT8_E5M2FNUZ,
	TFEV_FLOAT8_E8M0FNU,
};

struct tfev_shape {
	size_t rank;
	uint64_t sizes[TFEV_MAX_RANK];
};

struct tfev_array {
	enum tfev_dtype dtype;
	struct tfev_shape shape;
	size_t count;
	const char *data; /* The borrowed elements: little-endian, row-major and perhaps unaligned. */
};

size_t tfev_dtype_size(enum tfev_dtype dtype);

/* The names are those of NumPy and PyTorch. */
const char *tfev_dtype_name(enum tfev_dtype dtype);
TFEV_MUST_USE bool tfev_dtype_named(struct tfev_str name, enum tfev_dtype *dtype);

/* 'b', 'i', 'u' or 'f', as NumPy has it. */
char tfev_dtype_class(enum tfev_dtype dtype);

/* One element, exactly. Narrower floats come as the float32 of the same value. */
struct tfev_number tfev_dtype_read(enum tfev_dtype dtype, const char *element);

/* Converts `count` elements to doubles. */
void tfev_dtype_widen(enum tfev_dtype dtype, const char *elements, size_t count, double *out);

static inline struct tfev_number tfev_array_at(const struct tfev_array *array, size_t index)
{
	return tfev_dtype_read(array->dtype, array->data + index * tfev_dtype_size(array->dtype));
}

/* The number of elements. Fails if that many doubles could not be addressed; for that test, an axis of size 0
 * counts as 1. */
TFEV_MUST_USE bool tfev_shape_count(const struct tfev_shape *shape, uint64_t *count);

bool tfev_shape_equal(const struct tfev_shape *a, const struct tfev_shape *b);

/* A shape as Python writes a tuple: (), (3,) or (2, 3). */
struct tfev_shown_shape {
	char text[TFEV_MAX_RANK * 22 + 4];
};
struct tfev_shown_shape tfev_show_shape(const struct tfev_shape *shape);

/* Adds a shape as JSON: [2,3]. */
void tfev_buf_shape(struct tfev_buf *buf, const struct tfev_shape *shape);

#endif
