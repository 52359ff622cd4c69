/* The header of NumPy's npy format. */
#ifndef TFEV_FORMAT_NPY_H
#define TFEV_FORMAT_NPY_H

#include "array/array.h"
#include "base/buf.h"

#define TFEV_NPY_MAGIC "\x93NUMPY"
#define TFEV_NPY_PREAMBLE 12 /* Bytes that are enough to tell the header's size. */

/* What the elements of an array are. */
struct tfev_element_type {
	const char *holds; /* What the array holds instead, such as "strings", if not numbers. */
	enum tfev_dtype dtype;
	bool big_endian;
	bool is_void;      /* Two bytes of no stated type, which is how bfloat16 is saved. */
	bool may_hide_nan; /* The array holds no plain numbers, but may have floats within. */
};

struct tfev_npy {
	struct tfev_element_type type;
	struct tfev_shape shape;
	bool fortran_order;
};

/* Both give TFEV_INVALID with the cause alone; the caller adds the place. The size includes the preamble, and
 * so does `header`. */
TFEV_MUST_USE enum tfev_status tfev_npy_header_size(struct tfev_str start, size_t *size,
                                                    struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_npy_parse(struct tfev_str header, struct tfev_npy *npy,
                                              struct tfev_error *err);

/* Sets the type, or what the array holds instead, from a code such as "f4". The code is not empty. */
void tfev_npy_set_type(struct tfev_element_type *type, struct tfev_str code);

/* Adds a whole file. NumPy has no bfloat16, so that becomes float32. */
void tfev_npy_add(struct tfev_buf *out, const struct tfev_array *array);

/* `parts` has each element's real and imaginary part, as little-endian floats of `part_size` bytes. */
void tfev_npy_add_complex(struct tfev_buf *out, const struct tfev_shape *shape, size_t part_size,
                          struct tfev_str parts);
void tfev_npy_add_strings(struct tfev_buf *out, const struct tfev_shape *shape,
                          const struct tfev_str *strings, size_t count);

#endif
