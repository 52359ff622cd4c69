#include "tensor/band.h"

/* In the file, the band is runs of equal size, one for each index of the axes that have larger strides. */
static enum tfev_status read_runs(struct tfev_band *band, struct tfev_member_reader *reader, uint64_t start,
                                  uint64_t size, uint64_t pace, struct tfev_error *err)
{
	for (uint64_t at = start; at < reader->member->stored.size; at += pace) {
		tfev_stream_seek(&reader->stream, at);
		reader->position = at;
		TFEV_TRY(tfev_member_read(reader, &band->bytes, (size_t)size, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_band_read(struct tfev_band *band, const struct tfev_subarray *whole, size_t axis,
                                uint64_t first, uint64_t count, struct tfev_error *err)
{
	struct tfev_member *member = &band->member;
	struct tfev_view *view = &band->view;
	struct tfev_member_reader reader;
	uint64_t size = whole->view->shape.sizes[axis];
	uint64_t stride = (uint64_t)whole->view->strides[axis] * tfev_dtype_size(whole->member->type.dtype);

	*member = *whole->member;
	member->has_crc = false;
	band->bytes.size = 0;

	enum tfev_status status = tfev_member_open(&reader, member, err);

	if (status == TFEV_OK)
		status = read_runs(band, &reader, member->header_size + first * stride, count * stride, size * stride,
		                   err);
	tfev_member_close(&reader);
	member->memory = band->bytes.data;

	band->subarray = *whole;
	band->subarray.member = member;
	band->subarray.view = view;
	*view = *whole->view;
	view->shape.sizes[axis] = count;
	for (size_t outer = 0; outer < view->shape.rank; outer++)
		if (view->strides[outer] > view->strides[axis])
			view->strides[outer] = view->strides[outer] / (int64_t)size * (int64_t)count;
	return tfev_member_locate(whole->member, status, err);
}

void tfev_band_free(struct tfev_band *band)
{
	tfev_buf_free(&band->bytes);
}
