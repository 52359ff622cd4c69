#include "read/stored_curve.h"

#define POINT_SIZE 17 /* The step, the bits of the value, and its type. */
#define BLOCK_POINTS 256

static enum tfev_status store_block(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                    struct tfev_error *err)
{
	TFEV_TRY(TFEV_APPEND(curve->block_offsets, scratch->size, err));
	TFEV_TRY(tfev_scratch_add(scratch, tfev_buf_str(&curve->newest), err));
	curve->newest.size = 0;
	return TFEV_OK;
}

enum tfev_status tfev_stored_curve_append(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                          const struct tfev_batch *points, struct tfev_error *err)
{
	for (size_t i = 0; i < points->count; i++) {
		char *room = tfev_buf_room(&curve->newest, POINT_SIZE);

		if (!room)
			return tfev_no_memory(err);
		tfev_store64(room, (uint64_t)points->steps[i]);
		tfev_store64(room + 8, points->values[i].natural);
		room[16] = (char)points->values[i].type;
		curve->newest.size += POINT_SIZE;
		if (++curve->count % BLOCK_POINTS == 0)
			TFEV_TRY(store_block(curve, scratch, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_stored_curve_finish(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                          struct tfev_error *err)
{
	TFEV_TRY(store_block(curve, scratch, err));
	tfev_buf_free(&curve->newest);
	return TFEV_OK;
}

enum tfev_status tfev_stored_curve_at(const struct tfev_stored_curve *curve,
                                      const struct tfev_scratch *scratch, uint64_t index,
                                      struct tfev_stored_block *block, struct tfev_sample *sample,
                                      struct tfev_error *err)
{
	if (block->number != index / BLOCK_POINTS + 1) {
		uint64_t count = TFEV_MIN(curve->count - (index - index % BLOCK_POINTS), BLOCK_POINTS);

		block->bytes.size = 0;
		TFEV_TRY(tfev_scratch_read(scratch, curve->block_offsets.items[index / BLOCK_POINTS],
		                           (size_t)count * POINT_SIZE, &block->bytes, err));
		block->number = index / BLOCK_POINTS + 1;
	}

	const char *point = block->bytes.data + index % BLOCK_POINTS * POINT_SIZE;

	sample->step = (int64_t)tfev_load64(point);
	sample->value = (struct tfev_number){.natural = tfev_load64(point + 8), (enum tfev_number_type)point[16]};
	return TFEV_OK;
}

void tfev_stored_curve_free(struct tfev_stored_curve *curve)
{
	free(curve->block_offsets.items);
	tfev_buf_free(&curve->newest);
	*curve = (struct tfev_stored_curve){0};
}
