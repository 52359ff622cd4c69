#include "tensor/elements.h"

#define WINDOW_STEP \
	(128 * TFEV_KIB) /* Bytes to read at a time; they are still in the cache when they are used. */

struct tfev_subject tfev_subject_of(const struct tfev_member *member)
{
	return (struct tfev_subject){.name = member->key,
	                             .member = member,
	                             .view = tfev_view_of(&member->npy.shape, member->npy.fortran_order),
	                             .dtype = member->npy.dtype};
}

static enum tfev_status open_stream(struct tfev_elements *elements, struct tfev_error *err)
{
	const struct tfev_member *member = elements->subject->member;

	TFEV_TRY(tfev_member_open(&elements->stream, member, err));
	TFEV_TRY(tfev_member_read(&elements->stream, &elements->window, member->header_size, err));
	elements->window.size = 0;
	return TFEV_OK;
}

enum tfev_status tfev_elements_open(struct tfev_elements *elements, const struct tfev_subject *subject,
                                    const struct tfev_view *view, struct tfev_error *err)
{
	*elements = (struct tfev_elements){
		.subject = subject, .view = *view, .left = tfev_view_count(view), .offset = view->offset};
	if (subject->gray_stride) {
		elements->view.strides[view->shape.rank] = subject->gray_stride;
		elements->view.shape.sizes[elements->view.shape.rank++] = 3;
	}
	tfev_view_flatten(&elements->view);
	elements->lookback = tfev_view_lookback(&elements->view);
	return subject->member->memory ? TFEV_OK
	                               : tfev_member_locate(subject->member, open_stream(elements, err), err);
}

static void swap_bytes(char *bytes, size_t size, size_t item_size)
{
	for (char *item = bytes; item < bytes + size; item += item_size) {
		for (size_t i = 0; i < item_size / 2; i++) {
			char byte = item[i];

			item[i] = item[item_size - 1 - i];
			item[item_size - 1 - i] = byte;
		}
	}
}

static uint64_t bytes_unread(const struct tfev_elements *elements)
{
	return elements->subject->member->stored.size - elements->stream.position;
}

/* Reads on, and drops what lies before the element `keep`. */
static enum tfev_status slide(struct tfev_elements *elements, uint64_t keep, struct tfev_error *err)
{
	const struct tfev_npy *npy = &elements->subject->member->npy;
	struct tfev_buf *window = &elements->window;
	size_t item_size = tfev_dtype_size(npy->dtype);
	size_t stale = (size_t)TFEV_MIN(keep - TFEV_MIN(keep, elements->window_start), window->size / item_size);
	size_t size = (size_t)TFEV_MIN(bytes_unread(elements), WINDOW_STEP);

	if (2 * stale * item_size >= window->size) {
		tfev_buf_consume(window, stale * item_size);
		elements->window_start += stale;
	}
	TFEV_TRY(tfev_member_read(&elements->stream, window, size, err));
	if (npy->big_endian)
		swap_bytes(window->data + window->size - size, size, item_size);
	return TFEV_OK;
}

/* Finds the current element, and lowers *count to how many lie side by side from there. */
static enum tfev_status locate(struct tfev_elements *elements, const char **bytes, size_t *count,
                               struct tfev_error *err)
{
	const struct tfev_member *member = elements->subject->member;
	size_t item_size = tfev_dtype_size(member->npy.dtype);
	uint64_t offset = (uint64_t)elements->offset;

	if (member->memory) {
		*bytes = member->memory + offset * item_size;
		return TFEV_OK;
	}
	while ((offset - elements->window_start) * item_size >= elements->window.size)
		TFEV_TRY(slide(elements, offset - TFEV_MIN(offset, elements->lookback), err));

	size_t at = (size_t)(offset - elements->window_start) * item_size;

	*bytes = elements->window.data + at;
	if (*count > 1)
		*count = TFEV_MIN(*count, (elements->window.size - at) / item_size);
	return TFEV_OK;
}

static void advance(struct tfev_elements *elements, size_t count)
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

/* The next elements that lie side by side: at least one, and at most *count. */
static enum tfev_status next_run(struct tfev_elements *elements, const char **bytes, size_t *count,
                                 struct tfev_error *err)
{
	const struct tfev_view *view = &elements->view;
	size_t last = view->shape.rank - 1;

	*count = view->strides[last] == 1
	             ? (size_t)TFEV_MIN(*count, view->shape.sizes[last] - elements->index[last])
	             : 1;
	TFEV_TRY(locate(elements, bytes, count, err));
	advance(elements, *count);
	return TFEV_OK;
}

static enum tfev_status read_rescaled(struct tfev_elements *elements, double *out, size_t count,
                                      struct tfev_error *err)
{
	const struct tfev_subject *subject = elements->subject;
	const char *bytes;

	for (size_t done = 0, run; done < count; done += run) {
		run = count - done;
		TFEV_TRY(next_run(elements, &bytes, &run, err));
		if (subject->member->memory)
			memcpy(out + done, bytes, run * sizeof *out);
		else
			tfev_dtype_widen(subject->member->npy.dtype, bytes, run, out + done);
	}
	for (size_t i = 0; subject->is_rescaled && i < count; i++)
		out[i] = (out[i] - subject->from[0]) / (subject->from[1] - subject->from[0]) *
		             (subject->to[1] - subject->to[0]) +
		         subject->to[0];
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
	while (elements->subject->member->archive->is_npz && !elements->subject->member->memory &&
	       bytes_unread(elements))
		TFEV_TRY(slide(elements, UINT64_MAX, err));
	return TFEV_OK;
}

static enum tfev_status read_elements(struct tfev_elements *elements, double *out, size_t count,
                                      struct tfev_error *err)
{
	double rgb[3];

	if (!elements->subject->gray_stride)
		TFEV_TRY(read_rescaled(elements, out, count, err));
	for (size_t i = 0; elements->subject->gray_stride && i < count; i++) {
		TFEV_TRY(read_rescaled(elements, rgb, 3, err));
		out[i] = gray_of(rgb, elements->subject->dtype);
	}
	elements->left -= count;
	return elements->left ? TFEV_OK : check_rest(elements, err);
}

enum tfev_status tfev_elements_read(struct tfev_elements *elements, double *out, size_t count,
                                    struct tfev_error *err)
{
	return tfev_member_locate(elements->subject->member, read_elements(elements, out, count, err), err);
}

void tfev_elements_close(struct tfev_elements *elements)
{
	tfev_member_close(&elements->stream);
	tfev_buf_free(&elements->window);
	elements->left = 0;
}

enum tfev_status tfev_elements_each(const struct tfev_subject *subject, const struct tfev_view *view,
                                    tfev_block_fn *each, void *context, struct tfev_error *err)
{
	struct tfev_elements elements;
	double block[TFEV_ELEMENT_BLOCK];
	enum tfev_status status = tfev_elements_open(&elements, subject, view, err);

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
	tfev_stats_add(stats, values, count);
}

enum tfev_status tfev_elements_measure(const struct tfev_subject *subject, const struct tfev_view *view,
                                       struct tfev_stats *stats, struct tfev_error *err)
{
	return tfev_elements_each(subject, view, add_to_stats, stats, err);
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
	const struct tfev_member *member = elements->subject->member;
	const char *bytes;
	double real;

	for (uint64_t i = 0; i < elements->left; i++) {
		size_t run = 1;

		TFEV_TRY(next_run(elements, &bytes, &run, err));
		if (member->memory)
			memcpy(&real, bytes, sizeof real);
		if (!as_step(member->memory ? tfev_double(real) : tfev_dtype_read(member->npy.dtype, bytes),
		             &steps[i]))
			return TFEV_END;
	}
	return TFEV_OK;
}

enum tfev_status tfev_member_steps(const struct tfev_member *member, int64_t **steps, struct tfev_error *err)
{
	struct tfev_subject subject = tfev_subject_of(member);
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, &subject, &subject.view, err);

	*steps = status == TFEV_OK ? tfev_calloc((size_t)elements.left, sizeof **steps) : NULL;
	if (status == TFEV_OK)
		status = *steps ? tfev_member_locate(member, read_steps(&elements, *steps, err), err)
		                : tfev_no_memory(err);
	tfev_elements_close(&elements);
	return status;
}
