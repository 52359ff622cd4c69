#include "array/array.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
	const char *name;
	uint8_t size;
	char class;
} dtypes[] = {
	[TFEV_BOOL] = {"bool", 1, 'b'},
	[TFEV_INT8] = {"int8", 1, 'i'},
	[TFEV_INT16] = {"int16", 2, 'i'},
	[TFEV_INT32] = {"int32", 4, 'i'},
	[TFEV_INT64] = {"int64", 8, 'i'},
	[TFEV_UINT8] = {"uint8", 1, 'u'},
	[TFEV_UINT16] = {"uint16", 2, 'u'},
	[TFEV_UINT32] = {"uint32", 4, 'u'},
	[TFEV_UINT64] = {"uint64", 8, 'u'},
	[TFEV_FLOAT16] = {"float16", 2, 'f'},
	[TFEV_BFLOAT16] = {"bfloat16", 2, 'f'},
	[TFEV_FLOAT32] = {"float32", 4, 'f'},
	[TFEV_FLOAT64] = {"float64", 8, 'f'},
	[TFEV_FLOAT8_E4M3FN] = {"float8_e4m3fn", 1, 'f'},
	[TFEV_FLOAT8_E5M2] = {"float8_e5m2", 1, 'f'},
	[TFEV_FLOAT8_E4M3FNUZ] = {"float8_e4m3fnuz", 1, 'f'},
	[TFEV_FLOAT8_E5M2FNUZ] = {"float8_e5m2fnuz", 1, 'f'},
	[TFEV_FLOAT8_E8M0FNU] = {"float8_e8m0fnu", 1, 'f'},
};

size_t tfev_dtype_size(enum tfev_dtype dtype)
{
	return dtypes[dtype].size;
}

const char *tfev_dtype_name(enum tfev_dtype dtype)
{
	return dtypes[dtype].name;
}

bool tfev_dtype_named(struct tfev_str name, enum tfev_dtype *dtype)
{
	for (size_t i = 0; i < TFEV_COUNT(dtypes); i++) {
		if (tfev_str_is(name, dtypes[i].name)) {
			*dtype = (enum tfev_dtype)i;
			return true;
		}
	}
	return false;
}

char tfev_dtype_class(enum tfev_dtype dtype)
{
	return dtypes[dtype].class;
}

static float half_to_float(uint32_t half)
{
	uint32_t sign = (half & 0x8000) << 16;
	uint32_t rest = (half & 0x7FFF) << 13;

	if ((half & 0x7C00) == 0x7C00)
		return tfev_float_from_bits(sign | 0x7F800000 | rest);
	/* The multiplication corrects the exponent's bias, for subnormal numbers too. */
	return tfev_float_from_bits(sign | rest) * 0x1p112F;
}

/* A byte of sign, exponent and fraction, in a type that has no infinity. */
static float finite_byte_to_float(uint8_t byte, unsigned fraction_bits, unsigned bias)
{
	uint32_t bits = (uint32_t)(byte & 0x80) << 24 | (uint32_t)(byte & 0x7F) << (23 - fraction_bits);

	return tfev_float_from_bits(bits) * tfev_float_from_bits((254 - bias) << 23);
}

static float float8_to_float(enum tfev_dtype dtype, uint8_t byte)
{
	switch (dtype) {
	case TFEV_FLOAT8_E4M3FN:
		return (byte & 0x7F) == 0x7F ? NAN : finite_byte_to_float(byte, 3, 7);
	case TFEV_FLOAT8_E4M3FNUZ:
		return byte == 0x80 ? NAN : finite_byte_to_float(byte, 3, 8);
	case TFEV_FLOAT8_E5M2FNUZ:
		return byte == 0x80 ? NAN : finite_byte_to_float(byte, 2, 16);
	case TFEV_FLOAT8_E8M0FNU:
		return byte == 0xFF ? NAN : ldexpf(1, byte - 127);
	default:
		return half_to_float((uint32_t)byte << 8);
	}
}

static TFEV_INLINE struct tfev_number read_element(enum tfev_dtype dtype, const char *element)
{
	switch (dtype) {
	case TFEV_BOOL:
		return tfev_integer(*element != 0);
	case TFEV_INT8:
		return tfev_integer((int8_t)*element);
	case TFEV_INT16:
		return tfev_integer((int16_t)tfev_load16(element));
	case TFEV_INT32:
		return tfev_integer((int32_t)tfev_load32(element));
	case TFEV_INT64:
		return tfev_integer((int64_t)tfev_load64(element));
	case TFEV_UINT8:
		return tfev_integer((uint8_t)*element);
	case TFEV_UINT16:
		return tfev_integer(tfev_load16(element));
	case TFEV_UINT32:
		return tfev_integer(tfev_load32(element));
	case TFEV_UINT64:
		return tfev_unsigned(tfev_load64(element));
	case TFEV_FLOAT16:
		return tfev_float(half_to_float(tfev_load16(element)));
	case TFEV_BFLOAT16:
		return tfev_float(tfev_float_from_bits((uint32_t)tfev_load16(element) << 16));
	case TFEV_FLOAT32:
		return tfev_float(tfev_float_from_bits(tfev_load32(element)));
	case TFEV_FLOAT8_E4M3FN:
	case TFEV_FLOAT8_E5M2:
	case TFEV_FLOAT8_E4M3FNUZ:
	case TFEV_FLOAT8_E5M2FNUZ:
	case TFEV_FLOAT8_E8M0FNU:
		return tfev_float(float8_to_float(dtype, (uint8_t)*element));
	case TFEV_FLOAT64:
		break;
	}
	return tfev_double(tfev_double_from_bits(tfev_load64(element)));
}

struct tfev_number tfev_dtype_read(enum tfev_dtype dtype, const char *element)
{
	return read_element(dtype, element);
}

static TFEV_INLINE void widen(enum tfev_dtype dtype, const char *restrict elements, size_t count,
                              double *restrict out)
{
	for (size_t i = 0; i < count; i++)
		out[i] = tfev_number_real(read_element(dtype, elements + i * dtypes[dtype].size));
}

void tfev_dtype_widen(enum tfev_dtype dtype, const char *elements, size_t count, double *out)
{
	/* With a constant type the loop has no switch, and the compiler vectorises it. */
	if (dtype == TFEV_FLOAT32)
		widen(TFEV_FLOAT32, elements, count, out);
	else if (dtype == TFEV_FLOAT64)
		widen(TFEV_FLOAT64, elements, count, out);
	else if (dtype == TFEV_BFLOAT16)
		widen(TFEV_BFLOAT16, elements, count, out);
	else if (dtype == TFEV_FLOAT16)
		widen(TFEV_FLOAT16, elements, count, out);
	else if (dtype == TFEV_UINT8)
		widen(TFEV_UINT8, elements, count, out);
	else
		widen(dtype, elements, count, out);
}

bool tfev_shape_count(const struct tfev_shape *shape, uint64_t *count)
{
	uint64_t product = 1;
	bool empty = false;

	for (size_t i = 0; i < shape->rank; i++) {
		empty |= shape->sizes[i] == 0;
		if (__builtin_mul_overflow(product, TFEV_MAX(shape->sizes[i], 1), &product))
			return false;
	}
	*count = empty ? 0 : product;
	return product <= SIZE_MAX / (2 * sizeof(double));
}

bool tfev_shape_equal(const struct tfev_shape *a, const struct tfev_shape *b)
{
	return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof a->sizes[0]) == 0;
}

struct tfev_shown_shape tfev_show_shape(const struct tfev_shape *shape)
{
	struct tfev_shown_shape shown = {"("};
	size_t used = 1;

	for (size_t i = 0; i < shape->rank; i++)
		used += (size_t)snprintf(shown.text + used, sizeof shown.text - used, "%s%" PRIu64, i ? ", " : "",
		                         shape->sizes[i]);
	snprintf(shown.text + used, sizeof shown.text - used, "%s", shape->rank == 1 ? ",)" : ")");
	return shown;
}

void tfev_buf_shape(struct tfev_buf *buf, const struct tfev_shape *shape)
{
	tfev_buf_byte(buf, '[');
	for (size_t i = 0; i < shape->rank; i++) {
		tfev_buf_repeat(buf, ',', i > 0);
		tfev_buf_number(buf, tfev_unsigned(shape->sizes[i]));
	}
	tfev_buf_byte(buf, ']');
}
