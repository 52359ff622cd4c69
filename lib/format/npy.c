#include "format/npy.h"

#include <stdio.h>

#include "base/parse.h"

#define LARGEST_HEADER TFEV_MIB
#define ALIGNMENT 64

static size_t preamble_size(struct tfev_str start)
{
	return start.data[6] == 1 ? 10 : 12;
}

enum tfev_status tfev_npy_header_size(struct tfev_str start, size_t *size, struct tfev_error *err)
{
	if (!tfev_str_starts(start, TFEV_NPY_MAGIC) || start.size < TFEV_NPY_PREAMBLE)
		return tfev_fail(err, TFEV_INVALID, "byte 0: not an npy array, or one that is cut short");
	if (start.data[6] < 1 || start.data[6] > 3)
		return tfev_fail(err, TFEV_INVALID, "byte 6: npy version %d is unknown", (uint8_t)start.data[6]);

	size_t length = start.data[6] == 1 ? tfev_load16(start.data + 8) : tfev_load32(start.data + 8);

	if (length < 2 || length > LARGEST_HEADER)
		return tfev_fail(err, TFEV_INVALID, "byte 8: an npy header cannot have %zu bytes", length);
	*size = preamble_size(start) + length;
	return TFEV_OK;
}

/* The header is a Python dict. Each of these removes something from the front of *rest if it is there. */
static bool take(struct tfev_str *rest, const char *token)
{
	*rest = tfev_str_trim(*rest);
	return tfev_str_take(rest, token);
}

static bool take_string(struct tfev_str *rest, struct tfev_str *content)
{
	bool single = take(rest, "'");

	return (single || take(rest, "\"")) && tfev_str_split(rest, single ? '\'' : '"', content) && rest->data;
}

/* From just after the opening bracket. */
static bool skip_list(struct tfev_str *rest)
{
	struct tfev_str name;

	for (size_t depth = 1; depth > 0;) {
		if (take_string(rest, &name))
			continue;
		if (!rest->data || rest->size == 0)
			return false;
		depth += rest->data[0] == '[';
		depth -= rest->data[0] == ']';
		*rest = tfev_str_skip(*rest, 1);
	}
	return true;
}

static bool take_shape(struct tfev_str *rest, struct tfev_shape *shape)
{
	struct tfev_str inside;
	struct tfev_str word;
	int64_t size;

	if (!take(rest, "(") || !tfev_str_split(rest, ')', &inside) || !rest->data)
		return false;
	for (shape->rank = 0; tfev_str_split(&inside, ',', &word);) {
		word = tfev_str_trim(word);
		word.size -= tfev_str_ends(word, "L");
		if (word.size == 0 && !inside.data)
			break;
		if (shape->rank == TFEV_MAX_RANK || !tfev_parse_integer(word, &size) || size < 0)
			return false;
		shape->sizes[shape->rank++] = (uint64_t)size;
	}
	return true;
}

static const char *describe_other(char class)
{
	switch (class) {
	case 'O':
		return "pickled objects, which tfev never interprets";
	case 'S':
	case 'U':
		return "strings";
	case 'c':
		return "complex numbers";
	case 'M':
	case 'm':
		return "dates or durations";
	default:
		return "a type of number that tfev cannot read, such as float8 or long double";
	}
}

void tfev_npy_set_type(struct tfev_element_type *type, struct tfev_str code)
{
	char class = code.data[0];
	int64_t size = 0;

	type->holds = describe_other(class);
	if (!tfev_parse_integer(tfev_str_skip(code, 1), &size))
		return;
	type->is_void = class == 'V' && size == 2;
	for (enum tfev_dtype dtype = TFEV_BOOL; dtype <= TFEV_FLOAT64; dtype++) {
		bool matches = tfev_dtype_class(dtype) == class && tfev_dtype_size(dtype) == (uint64_t)size;

		if (dtype == TFEV_BFLOAT16 ? type->is_void : matches) {
			type->dtype = dtype;
			type->holds = NULL;
		}
	}
	type->may_hide_nan = type->holds && tfev_str_has(TFEV_STR("cfV"), class);
}

static bool take_type(struct tfev_str *rest, struct tfev_element_type *type)
{
	struct tfev_str name;

	type->holds = "structured records";
	type->may_hide_nan = take(rest, "[");
	if (type->may_hide_nan)
		return skip_list(rest);
	if (!take_string(rest, &name) || name.size < 2 || !tfev_str_has(TFEV_STR("<>|="), name.data[0]))
		return false;
	type->big_endian = name.data[0] == '>';
	tfev_npy_set_type(type, tfev_str_skip(name, 1));
	return true;
}

static bool take_value(struct tfev_str *rest, int key, struct tfev_npy *npy)
{
	if (key == 0)
		return take_type(rest, &npy->type);
	if (key == 1)
		return take_shape(rest, &npy->shape);
	npy->fortran_order = take(rest, "True");
	return npy->fortran_order || take(rest, "False");
}

enum tfev_status tfev_npy_parse(struct tfev_str header, struct tfev_npy *npy, struct tfev_error *err)
{
	static const char *const keys[] = {"descr", "shape", "fortran_order", NULL};
	struct tfev_str rest = tfev_str_skip(header, preamble_size(header));
	struct tfev_str key;
	unsigned seen = 0;
	uint64_t count;

	*npy = (struct tfev_npy){0};
	for (bool more = take(&rest, "{"); more && take_string(&rest, &key); more = take(&rest, ",")) {
		int index = tfev_str_index(key, keys);

		if (index < 0 || !take(&rest, ":") || !take_value(&rest, index, npy))
			return tfev_fail(err, TFEV_INVALID, "the npy header's \"%.*s\" is malformed%s", TFEV_FMT(key),
			                 index == 1 ? ", or past the limit of 32 dimensions" : "");
		seen |= 1U << index;
	}
	if (seen != 7 || !take(&rest, "}"))
		return tfev_fail(err, TFEV_INVALID, "the npy header is not a dict of descr, fortran_order and shape");
	if (!tfev_shape_count(&npy->shape, &count))
		return tfev_fail(err, TFEV_INVALID, "the npy header claims the shape %s, more than any file holds",
		                 tfev_show_shape(&npy->shape).text);
	return TFEV_OK;
}

static void add_header(struct tfev_buf *out, char class, size_t item_size, const struct tfev_shape *shape)
{
	char text[sizeof(struct tfev_shown_shape) + 100];
	size_t size = (size_t)snprintf(
		text, sizeof text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
		item_size == 1 || class == 'S' ? '|' : '<', class, item_size, tfev_show_shape(shape).text);
	size_t padding = ALIGNMENT - 1 - (10 + size) % ALIGNMENT;

	tfev_buf_add(out, TFEV_STR(TFEV_NPY_MAGIC "\1\0"));
	tfev_buf_little_endian(out, size + padding + 1, 2);
	tfev_buf_text(out, text);
	tfev_buf_repeat(out, ' ', padding);
	tfev_buf_byte(out, '\n');
}

void tfev_npy_add(struct tfev_buf *out, const struct tfev_array *array)
{
	size_t size = tfev_dtype_size(array->dtype);

	add_header(out, tfev_dtype_class(array->dtype), array->dtype == TFEV_BFLOAT16 ? 4 : size, &array->shape);
	if (array->dtype != TFEV_BFLOAT16)
		tfev_buf_add(out, (struct tfev_str){array->data, array->count * size});
	for (size_t i = 0; array->dtype == TFEV_BFLOAT16 && i < array->count; i++)
		tfev_buf_little_endian(out, (uint32_t)tfev_load16(array->data + 2 * i) << 16, 4);
}

void tfev_npy_add_complex(struct tfev_buf *out, const struct tfev_shape *shape, size_t part_size,
                          struct tfev_str parts)
{
	add_header(out, 'c', 2 * part_size, shape);
	tfev_buf_add(out, parts);
}

void tfev_npy_add_strings(struct tfev_buf *out, const struct tfev_shape *shape,
                          const struct tfev_str *strings, size_t count)
{
	size_t width = 1;

	for (size_t i = 0; i < count; i++)
		width = TFEV_MAX(width, strings[i].size);
	add_header(out, 'S', width, shape);
	out->failed |= count > TFEV_MAX_RECORD / width;
	for (size_t i = 0; i < count && !out->failed; i++) {
		tfev_buf_add(out, strings[i]);
		tfev_buf_repeat(out, '\0', width - strings[i].size);
	}
}
