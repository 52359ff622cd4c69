/* A block is a header and then columns: the values' bits, and those of steps, wall times and types that are
 * needed. */
#include "read/stored_curve.h"

struct block_header {
	uint64_t first_step, stride;
	uint32_t type;
	uint16_t has_steps, has_types; /* Unless the members above give them all. */
};

static struct block_header describe_block(const struct tfev_batch *points)
{
	struct block_header header = {.first_step = (uint64_t)points->steps[0], .type = points->values[0].type};
	uint64_t odd_steps = 0;
	uint32_t odd_types = 0;

	header.stride = (uint64_t)points->steps[points->count > 1] - header.first_step;
	for (size_t i = 0; i < points->count; i++) {
		odd_steps |= (uint64_t)points->steps[i] ^ (header.first_step + i * header.stride);
		odd_types |= points->values[i].type ^ header.type;
	}
	header.has_steps = odd_steps != 0;
	header.has_types = odd_types != 0;
	return header;
}

static enum tfev_status store(struct tfev_scratch *scratch, const void *bytes, size_t size,
                              struct tfev_error *err)
{
	return size ? tfev_scratch_add(scratch, (struct tfev_str){bytes, size}, err) : TFEV_OK;
}

static enum tfev_status store_block(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                    const struct tfev_batch *points, struct tfev_error *err)
{
	struct block_header header = describe_block(points);
	size_t count = points->count;
	struct tfev_block_place place = {.offset = scratch->size, .last_step = points->steps[count - 1]};
	uint64_t bits[TFEV_BLOCK_POINTS];
	uint8_t types[TFEV_BLOCK_POINTS];

	for (size_t i = 0; i < count; i++)
		bits[i] = points->values[i].natural;
	for (size_t i = 0; header.has_types && i < count; i++)
		types[i] = (uint8_t)points->values[i].type;
	TFEV_TRY(store(scratch, &header, sizeof header, err));
	TFEV_TRY(store(scratch, bits, count * sizeof *bits, err));
	TFEV_TRY(store(scratch, points->steps, header.has_steps ? count * sizeof *points->steps : 0, err));
	TFEV_TRY(store(scratch, points->times, curve->keeps_times ? count * sizeof *points->times : 0, err));
	TFEV_TRY(store(scratch, types, header.has_types ? count : 0, err));
	place.size = (size_t)(scratch->size - place.offset);
	return TFEV_APPEND(curve->blocks, place, err);
}

enum tfev_status tfev_stored_curve_append(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                          const struct tfev_batch *points, struct tfev_error *err)
{
	struct tfev_batch *newest = &curve->newest.points;

	for (size_t begin = 0, end; begin < points->count; begin = end) {
		end = TFEV_MIN(points->count, begin + TFEV_BLOCK_POINTS - newest->count);

		struct tfev_batch part = tfev_batch_slice(points, begin, end);

		TFEV_TRY(tfev_curve_append(&curve->newest, &part, err));
		curve->count += part.count;
		if (newest->count == TFEV_BLOCK_POINTS) {
			TFEV_TRY(store_block(curve, scratch, newest, err));
			newest->count = 0;
		}
	}
	return TFEV_OK;
}

enum tfev_status tfev_stored_curve_finish(struct tfev_stored_curve *curve, struct tfev_scratch *scratch,
                                          struct tfev_error *err)
{
	if (curve->newest.points.count)
		TFEV_TRY(store_block(curve, scratch, &curve->newest.points, err));
	tfev_curve_free(&curve->newest);
	return TFEV_OK;
}

void tfev_stored_curve_free(struct tfev_stored_curve *curve)
{
	free(curve->blocks.items);
	tfev_curve_free(&curve->newest);
	*curve = (struct tfev_stored_curve){.keeps_times = curve->keeps_times};
}

/* Copies a column, and returns where the next one begins. */
static const char *take_column(void *column, const char *bytes, size_t size)
{
	memcpy(column, bytes, size);
	return bytes + size;
}

static void decode_block(const char *bytes, bool has_times, const struct tfev_batch *points)
{
	struct block_header header;
	size_t count = points->count;

	bytes = take_column(&header, bytes, sizeof header);
	for (size_t i = 0; i < count; i++) {
		bytes = take_column(&points->values[i].natural, bytes, sizeof(uint64_t));
		points->values[i].type = (enum tfev_number_type)header.type;
		points->steps[i] = (int64_t)(header.first_step + i * header.stride);
		points->times[i] = NAN;
	}
	if (header.has_steps)
		bytes = take_column(points->steps, bytes, count * sizeof *points->steps);
	if (has_times)
		bytes = take_column(points->times, bytes, count * sizeof *points->times);
	for (size_t i = 0; header.has_types && i < count; i++)
		points->values[i].type = (enum tfev_number_type)bytes[i];
}

enum tfev_status tfev_curve_reader_load(struct tfev_curve_reader *reader, uint64_t index,
                                        struct tfev_error *err)
{
	const struct tfev_stored_curve *curve = reader->curve;
	const struct tfev_block_place *place = &curve->blocks.items[index / TFEV_BLOCK_POINTS];
	uint64_t start = index - index % TFEV_BLOCK_POINTS;
	size_t count = (size_t)TFEV_MIN(curve->count - start, TFEV_BLOCK_POINTS);
	char *room = tfev_buf_room(&reader->columns, count * sizeof(struct tfev_sample));

	reader->block.count = reader->bytes.size = 0;
	if (!room)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_scratch_read(reader->scratch, place->offset, place->size, &reader->bytes, err));
	reader->block = tfev_batch_in(room, count);
	reader->block.count = count;
	reader->block_start = start;
	decode_block(reader->bytes.data, curve->keeps_times, &reader->block);
	return TFEV_OK;
}

static size_t search_blocks(const struct tfev_stored_curve *curve, int64_t step)
{
	size_t low = 0;

	for (size_t high = curve->blocks.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (curve->blocks.items[middle].last_step < step)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

enum tfev_status tfev_curve_reader_search(struct tfev_curve_reader *reader, int64_t step, uint64_t *index,
                                          struct tfev_error *err)
{
	const struct tfev_batch *block = &reader->block;

	if (block->count == 0 || step <= block->steps[0] || step > block->steps[block->count - 1]) {
		*index =
			TFEV_MIN((uint64_t)search_blocks(reader->curve, step) * TFEV_BLOCK_POINTS, reader->curve->count);
		if (*index == reader->curve->count)
			return TFEV_OK;
		if (block->count == 0 || *index != reader->block_start)
			TFEV_TRY(tfev_curve_reader_load(reader, *index, err));
	}
	*index = reader->block_start + tfev_batch_search(block, step);
	return TFEV_OK;
}

void tfev_curve_reader_free(struct tfev_curve_reader *reader)
{
	tfev_buf_free(&reader->bytes);
	tfev_buf_free(&reader->columns);
	reader->block.count = 0;
}
