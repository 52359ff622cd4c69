#include "tensor/elements.h"

/* Bytes to read at a time; they are still in the cache when they are used. */
#define WINDOW_STEP (128 * TFEV_KIB)
#define SHORT_RUN 4  /* Elements, such as a pixel's, that are not worth widening by themselves. */
#define GATHERED 768 /* Scattered elements to bring together at a time; whole RGB pixels. */

struct tfev_subarray tfev_subarray_of(const struct tfev_member *member)
{
	return (struct tfev_subarray){
		.name = member->key, .member = member, .view = member->view, .dtype = member->type.dtype};
}

static enum tfev_status open_stream(struct tfev_elements *elements, struct tfev_error *err)
{
	const struct tfev_member *member = elements->subarray->member;

	TFEV_TRY(tfev_member_open(&elements->reader, member, err));
	while (elements->reader.position < member->header_size) {
		size_t size = (size_t)TFEV_MIN(member->header_size - elements->reader.position, WINDOW_STEP);

		TFEV_TRY(tfev_member_read(&elements->reader, &elements->window, size, err));
		elements->window.size = 0;
	}
	return TFEV_OK;
}

enum tfev_status tfev_elements_open(struct tfev_elements *elements, const struct tfev_subarray *subarray,
                                    const struct tfev_view *view, struct tfev_error *err)
{
	*elements = (struct tfev_elements){.subarray = subarray,
	                                   .view = *view,
	                                   .item_size = tfev_dtype_size(subarray->member->type.dtype),
	                                   .left = tfev_view_count(view),
	                                   .offset = view->offset};
	if (subarray->gray_stride) {
		elements->view.strides[view->shape.rank] = subarray->gray_stride;
		elements->view.shape.sizes[elements->view.shape.rank++] = 3;
	}
	tfev_view_flatten(&elements->view);
	elements->lookback = tfev_view_lookback(&elements->view);
	return subarray->member->memory ? TFEV_OK
	                                : tfev_member_locate(subarray->member, open_stream(elements, err), err);
}

static uint64_t bytes_unread(const struct tfev_elements *elements)
{
	return elements->subarray->member->stored.size - elements->reader.position;
}

/* Reads on, and drops what lies before the element `keep`. */
static enum tfev_status slide(struct tfev_elements *elements, uint64_t keep, struct tfev_error *err)
{
	struct tfev_buf *window = &elements->window;
	size_t item_size = elements->item_size;
	size_t stale = (size_t)TFEV_MIN(keep - TFEV_MIN(keep, elements->window_start), window->size / item_size);
	size_t size = (size_t)TFEV_MIN(bytes_unread(elements), WINDOW_STEP);

	if (2 * stale * item_size >= window->size) {
		tfev_buf_consume(window, stale * item_size);
		elements->window_start += stale;
	}
	TFEV_TRY(tfev_member_read(&elements->reader, window, size, err));
	if (elements->subarray->member->type.big_endian)
		tfev_swap_bytes(window->data + window->size - size, size - size % item_size, item_size);
	return TFEV_OK;
}

static int64_t inner_stride(const struct tfev_elements *elements)
{
	return elements->view.strides[elements->view.shape.rank - 1];
}

/* Finds the current element, and lowers *count to how many of its run are at hand. Those that lie before it
 * always are, by the lookback. */
static TFEV_INLINE enum tfev_status locate(struct tfev_elements *elements, const char **bytes, size_t *count,
                                           struct tfev_error *err)
{
	const char *memory = elements->subarray->member->memory;
	size_t item_size = elements->item_size;
	uint64_t offset = (uint64_t)elements->offset;

	if (memory) {
		*bytes = memory + offset * item_size;
		return TFEV_OK;
	}
	while ((offset - elements->window_start) * item_size >= elements->window.size)
		TFEV_TRY(slide(elements, offset - TFEV_MIN(offset, elements->lookback), err));

	size_t at = (size_t)(offset - elements->window_start) * item_size;
	size_t beyond = elements->window.size - at - item_size;
	size_t pace = (size_t)TFEV_MAX(inner_stride(elements), 0) * item_size;

	*bytes = elements->window.data + at;
	if (pace && (*count - 1) * pace > beyond)
		*count = beyond / pace + 1;
	return TFEV_OK;
}

static TFEV_INLINE void advance(struct tfev_elements *elements, size_t count)
{
	const struct tfev_view *view = &elements->view;

	for (size_t axis = view->shape.rank; axis-- > 0; count = 1) {
		elements->index[axis] += count;
		elements->offset += (int64_t)count * view->strides[axis];
		if (elements->index[axis] < view->shape.sizes[axis])
			return;
		elements->offset -= (int64_t)elements->index[axis] * view->strides[axis];
		elements->index[axis] = 0;
	}
}

/* The next elements along the innermost axis: at least one, and at most *count. */
static TFEV_INLINE enum tfev_status next_run(struct tfev_elements *elements, const char **bytes,
                                             size_t *count, struct tfev_error *err)
{
	size_t last = elements->view.shape.rank - 1;

	*count = (size_t)TFEV_MIN(*count, elements->view.shape.sizes[last] - elements->index[last]);
	TFEV_TRY(locate(elements, bytes, count, err));
	advance(elements, *count);
	return TFEV_OK;
}

static TFEV_INLINE enum tfev_status gather_sized(struct tfev_elements *elements, char *out, size_t count,
                                                 size_t item_size, struct tfev_error *err)
{
	int64_t pace = inner_stride(elements) * (int64_t)item_size;
	const char *bytes;

	for (size_t done = 0, run; done < count; done += run) {
		run = count - done;
		TFEV_TRY(next_run(elements, &bytes, &run, err));
		for (size_t i = 0; i < run; i++)
			memcpy(out + (done + i) * item_size, bytes + (int64_t)i * pace, item_size);
	}
	return TFEV_OK;
}

/* Copies the next elements side by side. With a constant size, each copy is one instruction. */
static enum tfev_status gather(struct tfev_elements *elements, char *out, size_t count,
                               struct tfev_error *err)
{
	if (elements->item_size == 1)
		return gather_sized(elements, out, count, 1, err);
	if (elements->item_size == 4)
		return gather_sized(elements, out, count, 4, err);
	return gather_sized(elements, out, count, elements->item_size, err);
}

/* The next elements side by side, as they are stored: at least one, and at most *count. They lie in the
 * window if they can, or else in `gathered`. */
static TFEV_INLINE enum tfev_status next_stored(struct tfev_elements *elements, char *gathered,
                                                const char **bytes, size_t *count, struct tfev_error *err)
{
	const struct tfev_shape *shape = &elements->view.shape;

	if (inner_stride(elements) == 1 && shape->sizes[shape->rank - 1] > SHORT_RUN)
		return next_run(elements, bytes, count, err);
	*bytes = gathered;
	*count = TFEV_MIN(*count, GATHERED);
	return gather(elements, gathered, *count, err);
}

static void rescale(struct tfev_rescaling map, double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] =
			(values[i] - map.from[0]) / (map.from[1] - map.from[0]) * (map.to[1] - map.to[0]) + map.to[0];
}

static enum tfev_status read_rescaled(struct tfev_elements *elements, double *out, size_t count,
                                      struct tfev_error *err)
{
	const struct tfev_subarray *subarray = elements->subarray;
	char gathered[GATHERED * sizeof(double)];
	const char *bytes;

	for (size_t done = 0, run; done < count; done += run) {
		run = count - done;
		TFEV_TRY(next_stored(elements, gathered, &bytes, &run, err));
		if (subarray->member->memory && subarray->member->type.dtype == TFEV_FLOAT64)
			memcpy(out + done, bytes, run * sizeof *out);
		else
			tfev_dtype_widen(subarray->member->type.dtype, bytes, run, out + done);
	}
	if (subarray->rescaling)
		rescale(*subarray->rescaling, out, count);
	return TFEV_OK;
}

/* As TensorFlow's rgb_to_grayscale: in float32, and bytes by way of 0:1. */
static double gray_of(const double rgb[3], enum tfev_dtype dtype)
{
	float unit = dtype == TFEV_UINT8 ? 1.0F / 255 : 1;
	float gray = 0.2989F * ((float)rgb[0] * unit) + 0.5870F * ((float)rgb[1] * unit) +
	             0.1140F * ((float)rgb[2] * unit);

	return dtype == TFEV_UINT8 ? floorf(gray * 255.5F) : gray;
}

static enum tfev_status check_rest(struct tfev_elements *elements, struct tfev_error *err)
{
	while (elements->subarray->member->has_crc && bytes_unread(elements))
		TFEV_TRY(slide(elements, UINT64_MAX, err));
	return TFEV_OK;
}

static enum tfev_status read_gray(struct tfev_elements *elements, double *out, size_t count,
                                  struct tfev_error *err)
{
	double rgb[GATHERED] = {0};

	for (size_t done = 0, pixels; done < count; done += pixels) {
		pixels = TFEV_MIN(count - done, GATHERED / 3);
		TFEV_TRY(read_rescaled(elements, rgb, 3 * pixels, err));
		for (size_t i = 0; i < pixels; i++)
			out[done + i] = gray_of(rgb + 3 * i, elements->subarray->dtype);
	}
	return TFEV_OK;
}

static enum tfev_status read_elements(struct tfev_elements *elements, double *out, size_t count,
                                      struct tfev_error *err)
{
	TFEV_TRY(elements->subarray->gray_stride ? read_gray(elements, out, count, err)
	                                         : read_rescaled(elements, out, count, err));
	elements->left -= count;
	return elements->left ? TFEV_OK : check_rest(elements, err);
}

enum tfev_status tfev_elements_read(struct tfev_elements *elements, double *out, size_t count,
                                    struct tfev_error *err)
{
	return tfev_member_locate(elements->subarray->member, read_elements(elements, out, count, err), err);
}

static enum tfev_status copy_elements(struct tfev_elements *elements, char *out, size_t count,
                                      struct tfev_error *err)
{
	char gathered[GATHERED * sizeof(double)];
	const char *bytes;

	for (size_t done = 0, run; done < count; done += run) {
		run = count - done;
		TFEV_TRY(next_stored(elements, gathered, &bytes, &run, err));
		memcpy(out + done * elements->item_size, bytes, run * elements->item_size);
	}
	elements->left -= count;
	return elements->left ? TFEV_OK : check_rest(elements, err);
}

enum tfev_status tfev_elements_copy(struct tfev_elements *elements, char *out, size_t count,
                                    struct tfev_error *err)
{
	return tfev_member_locate(elements->subarray->member, copy_elements(elements, out, count, err), err);
}

static enum tfev_status count_patterns(struct tfev_elements *elements, struct tfev_bit_counts *patterns,
                                       struct tfev_error *err)
{
	char gathered[GATHERED * sizeof(double)];
	const char *bytes;

	for (size_t run; elements->left; elements->left -= run) {
		run = (size_t)TFEV_MIN(elements->left, WINDOW_STEP);
		TFEV_TRY(next_stored(elements, gathered, &bytes, &run, err));
		tfev_bit_counts_add(patterns, bytes, run);
	}
	return check_rest(elements, err);
}

enum tfev_status tfev_elements_count_patterns(const struct tfev_subarray *subarray,
                                              const struct tfev_view *view, struct tfev_bit_counts *patterns,
                                              struct tfev_error *err)
{
	struct tfev_elements elements;

	TFEV_TRY(tfev_bit_counts_start(patterns, subarray->member->type.dtype, err));

	enum tfev_status status = tfev_elements_open(&elements, subarray, view, err);

	if (status == TFEV_OK)
		status = tfev_member_locate(subarray->member, count_patterns(&elements, patterns, err), err);
	tfev_elements_close(&elements);
	return status;
}

void tfev_elements_close(struct tfev_elements *elements)
{
	tfev_member_close(&elements->reader);
	tfev_buf_free(&elements->window);
	elements->left = 0;
}

enum tfev_status tfev_elements_each(const struct tfev_subarray *subarray, const struct tfev_view *view,
                                    tfev_block_fn *each, void *context, struct tfev_error *err)
{
	struct tfev_elements elements;
	double block[TFEV_ELEMENT_BLOCK];
	enum tfev_status status = tfev_elements_open(&elements, subarray, view, err);

	while (status == TFEV_OK && elements.left) {
		size_t count = (size_t)TFEV_MIN(elements.left, TFEV_ELEMENT_BLOCK);

		status = tfev_elements_read(&elements, block, count, err);
		if (status == TFEV_OK)
			each(context, block, count);
	}
	tfev_elements_close(&elements);
	return status;
}

static void add_to_stats(void *stats, const double *values, size_t count)
{
	tfev_moments_add(stats, values, count);
}

enum tfev_status tfev_elements_measure(const struct tfev_subarray *subarray, const struct tfev_view *view,
                                       struct tfev_moments *stats, struct tfev_error *err)
{
	return tfev_elements_each(subarray, view, add_to_stats, stats, err);
}

static bool as_step(struct tfev_number number, int64_t *step)
{
	double real = tfev_number_real(number);

	if (number.type == TFEV_INTEGER || number.type == TFEV_UNSIGNED) {
		*step = number.integer;
		return number.type == TFEV_INTEGER || number.integer >= 0;
	}
	*step = fabs(real) < 0x1p63 ? (int64_t)real : 0;
	return (double)*step == real;
}

static enum tfev_status read_steps(struct tfev_elements *elements, int64_t *steps, struct tfev_error *err)
{
	const struct tfev_member *member = elements->subarray->member;
	bool is_native = member->memory && member->type.dtype == TFEV_FLOAT64;
	const char *bytes;
	double real;

	for (uint64_t i = 0; i < elements->left; i++) {
		size_t run = 1;

		TFEV_TRY(next_run(elements, &bytes, &run, err));
		if (is_native)
			memcpy(&real, bytes, sizeof real);
		if (!as_step(is_native ? tfev_double(real) : tfev_dtype_read(member->type.dtype, bytes), &steps[i]))
			return TFEV_END;
	}
	return TFEV_OK;
}

enum tfev_status tfev_member_steps(const struct tfev_member *member, int64_t **steps, struct tfev_error *err)
{
	struct tfev_subarray subarray = tfev_subarray_of(member);
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, &subarray, subarray.view, err);

	*steps = status == TFEV_OK ? tfev_calloc((size_t)elements.left, sizeof **steps) : NULL;
	if (status == TFEV_OK)
		status = *steps ? tfev_member_locate(member, read_steps(&elements, *steps, err), err)
		                : tfev_no_memory(err);
	tfev_elements_close(&elements);
	return status;
}
