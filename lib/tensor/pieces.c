#include "tensor/pieces.h"

#include <zlib.h>

#include "base/pipeline.h"
#include "tensor/band.h"

#define ELEMENTS_PER_THREAD 100000
#define BAND_ELEMENTS (TFEV_PIECE_ELEMENTS / 4) /* Fewer, since a band is held in memory. */

/* A piece that is cut out is read as an array of its own. */
struct cutting {
	struct tfev_member member;
	struct tfev_subarray subarray;
	struct tfev_view view;
	uint32_t crc;
};

struct job {
	struct tfev_piece piece;
	struct cutting cuttings[2];
	const struct tfev_subarray
		*banded; /* The array, if the other is stored in another order and so read in bands. */
	void *result;
	void (*release)(void *result);
};

struct cutter {
	const struct tfev_piece_work *work;
	struct tfev_env *env;

	/* The next piece. */
	size_t item, pass;
	uint64_t position;

	uint32_t crcs[2]; /* Of the pieces of the current pass that have been merged. */
	uint64_t elements, elements_done;
};

static uint64_t count_of(const struct tfev_piece_item *item)
{
	return item->subarray ? tfev_view_count(item->subarray->view) : 0;
}

/* Whether the same index has the same position in the files of both, so that they can be read as stored. */
static bool are_stored_alike(const struct tfev_subarray *a, const struct tfev_subarray *b)
{
	for (size_t axis = 0; axis < a->view->shape.rank; axis++)
		if (a->view->shape.sizes[axis] > 1 && a->view->strides[axis] != b->view->strides[axis])
			return false;
	return tfev_view_is_dense(a->view);
}

static bool can_be_cut(const struct tfev_subarray *subarray)
{
	const struct tfev_member *member = subarray->member;
	uint64_t size = tfev_view_count(subarray->view) * tfev_dtype_size(member->type.dtype);

	return !member->memory && !member->stored.deflated && !subarray->gray_stride &&
	       tfev_view_is_dense(subarray->view) && member->header_size + size == member->stored.size;
}

static bool is_banded(const struct tfev_subarray *subarray, const struct tfev_subarray *other)
{
	return other && tfev_view_count(subarray->view) > TFEV_PIECE_ELEMENTS && can_be_cut(subarray) &&
	       can_be_cut(other) && !are_stored_alike(subarray, other) && !other->member->type.big_endian &&
	       !TFEV_BIG_ENDIAN;
}

static bool is_cut(const struct tfev_piece_item *item)
{
	return count_of(item) > TFEV_PIECE_ELEMENTS && !item->stays_whole && can_be_cut(item->subarray) &&
	       (!item->other || (can_be_cut(item->other) && are_stored_alike(item->subarray, item->other)) ||
	        is_banded(item->subarray, item->other));
}

/* The axis whose indices are the rows of a dense view as it is stored. */
static size_t row_axis(const struct tfev_view *view)
{
	size_t axis = 0;

	while (view->shape.sizes[axis] == 1 ||
	       (uint64_t)view->strides[axis] * view->shape.sizes[axis] != tfev_view_count(view))
		axis++;
	return axis;
}

/* A piece that goes with a band is whole rows. */
static uint64_t piece_size(const struct tfev_subarray *banded)
{
	if (!banded)
		return TFEV_PIECE_ELEMENTS;

	uint64_t row_size = (uint64_t)banded->view->strides[row_axis(banded->view)];

	return TFEV_MAX(BAND_ELEMENTS / row_size, 1) * row_size;
}

/* The first piece has the member's header too, since the checksum covers that. */
static const struct tfev_subarray *cut_out(const struct tfev_subarray *whole, uint64_t position,
                                           uint64_t count, struct cutting *cutting)
{
	struct tfev_member *member = &cutting->member;
	size_t item_size = tfev_dtype_size(whole->member->type.dtype);

	*member = *whole->member;
	if (position) {
		member->stored.offset += member->header_size + position * item_size;
		member->header_size = 0;
	}
	member->stored.size = member->stored.stored_size = member->header_size + count * item_size;
	member->partial_crc = &cutting->crc;

	cutting->subarray = *whole;
	cutting->subarray.member = member;
	cutting->subarray.view = &cutting->view;
	cutting->view = tfev_view_of(&(struct tfev_shape){1, {count}}, false);
	return &cutting->subarray;
}

static void set_views(struct tfev_piece *piece)
{
	if (piece->subarray)
		piece->view = *piece->subarray->view;
	if (!piece->subarray || !piece->other)
		return;
	piece->other_view = *piece->other->view;
	if (are_stored_alike(piece->subarray, piece->other)) {
		tfev_view_sort(&piece->view);
		tfev_view_sort(&piece->other_view);
	}
}

static enum tfev_status take_piece(void *shared, void *job_memory, struct tfev_error *err)
{
	struct cutter *cutter = shared;
	struct job *job = job_memory;
	struct tfev_piece *piece = &job->piece;

	if (cutter->item == cutter->work->item_count)
		return TFEV_END;

	struct tfev_piece_item item = cutter->work->item(cutter->work->context, cutter->item);
	bool cuts = is_cut(&item);
	uint64_t left = count_of(&item) - cutter->position;

	job->banded = cuts && is_banded(item.subarray, item.other) ? item.subarray : NULL;

	uint64_t count = cuts ? TFEV_MIN(left, piece_size(job->banded)) : left;

	*piece = (struct tfev_piece){.item = cutter->item,
	                             .pass = cutter->pass,
	                             .is_first = cutter->position == 0,
	                             .is_last = count == left,
	                             .subarray = item.subarray,
	                             .other = item.other,
	                             .position = cutter->position};
	if (cuts)
		piece->subarray = cut_out(item.subarray, piece->position, count, &job->cuttings[0]);
	if (cuts && item.other && !job->banded)
		piece->other = cut_out(item.other, piece->position, count, &job->cuttings[1]);
	if (job->banded)
		piece->view = *piece->subarray->view;
	else
		set_views(piece);

	cutter->position = piece->is_last ? 0 : cutter->position + count;
	if (piece->is_last) {
		cutter->pass = cuts && item.needs_two_passes && cutter->pass == 0;
		cutter->item += cutter->pass == 0;
	}
	return TFEV_OK;
}

static bool starts_second_pass(void *shared, void *job)
{
	const struct tfev_piece *piece = &((const struct job *)job)->piece;

	return piece->pass == 1 && piece->is_first;
}

/* A stage that only makes a second pass wait for the first. */
static enum tfev_status let_through(void *shared, void *job, struct tfev_error *err)
{
	return TFEV_OK;
}

/* Bands skip about in the file, so the checksum takes a pass of its own. */
static enum tfev_status check_banded(const struct tfev_subarray *other, struct tfev_error *err)
{
	struct tfev_view stored = tfev_view_sorted_as(other->view, other->view);
	struct tfev_moments unused = {0};

	return other->member->has_crc ? tfev_elements_measure(other, &stored, &unused, err) : TFEV_OK;
}

static enum tfev_status work_with_band(const struct tfev_piece_work *work, const struct job *job,
                                       struct tfev_error *err)
{
	const struct tfev_view *model = job->banded->view;
	struct tfev_piece piece = job->piece;
	struct tfev_band band = {0};
	size_t axis = row_axis(model);
	uint64_t row_size = (uint64_t)model->strides[axis];

	if (piece.is_first && piece.pass == 0)
		TFEV_TRY(check_banded(piece.other, err));

	enum tfev_status status = tfev_band_read(&band, piece.other, axis, piece.position / row_size,
	                                         tfev_view_count(&piece.view) / row_size, err);

	piece.other = &band.subarray;
	piece.other_view = tfev_view_sorted_as(band.subarray.view, model);
	if (status == TFEV_OK)
		status = work->work(work->context, &piece, job->result, err);
	tfev_band_free(&band);
	return status;
}

static enum tfev_status work_on_piece(void *shared, void *job_memory, struct tfev_error *err)
{
	const struct tfev_piece_work *work = ((const struct cutter *)shared)->work;
	struct job *job = job_memory;

	if (!job->result) {
		job->result = tfev_calloc(1, work->result_size);
		job->release = work->release;
	}
	if (!job->result)
		return tfev_no_memory(err);
	if (job->banded)
		return work_with_band(work, job, err);
	return job->piece.subarray ? work->work(work->context, &job->piece, job->result, err) : TFEV_OK;
}

static enum tfev_status join_crc(const struct tfev_piece *piece, const struct cutting *cutting, uint32_t *crc,
                                 struct tfev_error *err)
{
	const struct tfev_member *member = &cutting->member;

	if (!member->has_crc)
		return TFEV_OK;
	*crc = piece->is_first ? cutting->crc
	                       : (uint32_t)crc32_combine(*crc, cutting->crc, (z_off_t)member->stored.size);
	return piece->is_last ? tfev_member_locate(member, tfev_member_check_crc(member, *crc, err), err)
	                      : TFEV_OK;
}

static enum tfev_status merge_piece(void *shared, void *job_memory, struct tfev_error *err)
{
	struct cutter *cutter = shared;
	struct job *job = job_memory;
	const struct tfev_piece *piece = &job->piece;

	/* A second pass has nothing to add to the checksum. */
	if (piece->pass == 0 && !(piece->is_first && piece->is_last))
		for (size_t i = 0; i < (piece->other && !job->banded ? 2U : 1U); i++)
			TFEV_TRY(join_crc(piece, &job->cuttings[i], &cutter->crcs[i], err));
	TFEV_TRY(cutter->work->merge(cutter->work->context, piece, job->result, err));

	if (piece->subarray && piece->pass == 0) {
		cutter->elements_done += tfev_view_count(&piece->view);
		tfev_progress(cutter->env, cutter->elements_done, cutter->elements);
	}
	return TFEV_OK;
}

static void release_job(void *job_memory)
{
	struct job *job = job_memory;

	if (job->result && job->release)
		job->release(job->result);
	free(job->result);
}

enum tfev_status tfev_pieces_run(const struct tfev_piece_work *work, struct tfev_env *env,
                                 struct tfev_error *err)
{
	struct cutter cutter = {.work = work, .env = env};

	for (size_t i = 0; i < work->item_count; i++) {
		struct tfev_piece_item item = work->item(work->context, i);

		cutter.elements += count_of(&item);
	}

	uint64_t most_pieces = work->item_count + cutter.elements / TFEV_PIECE_ELEMENTS;
	uint64_t useful_threads = TFEV_MIN(most_pieces, cutter.elements / ELEMENTS_PER_THREAD);
	struct tfev_pipeline pipeline = {
		.stages = {{take_piece, .ordered = true},
	               {let_through, .ordered = true, .must_run_alone = starts_second_pass},
	               {work_on_piece, .ordered = false},
	               {merge_piece, .ordered = true}},
		.shared = &cutter,
		.threads = (size_t)TFEV_MIN(env->threads, useful_threads),
		.spare_jobs = 4,
		.job_size = sizeof(struct job),
		.release = release_job,
	};

	return tfev_pipeline_run(&pipeline, err);
}

struct tfev_shape tfev_pair_index(const struct tfev_subarray *subarray, const struct tfev_subarray *other,
                                  uint64_t position)
{
	struct tfev_view order = are_stored_alike(subarray, other) || is_banded(subarray, other)
	                             ? *subarray->view
	                             : tfev_view_of(&subarray->view->shape, false);

	return tfev_view_index(&order, position);
}
