#include "base/scratch.h"

#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"

#define NAME "temporary file"

enum tfev_status tfev_scratch_add(struct tfev_scratch *scratch, struct tfev_str bytes, struct tfev_error *err)
{
	tfev_buf_add(&scratch->newest, bytes);
	TFEV_TRY(tfev_buf_status(&scratch->newest, err));
	scratch->size += bytes.size;
	if (scratch->newest.size < TFEV_MIB)
		return TFEV_OK;

	if (!scratch->is_open)
		TFEV_TRY(tfev_open_scratch(&scratch->fd, err));
	scratch->is_open = true;
	TFEV_TRY(tfev_write_all(scratch->fd, tfev_buf_str(&scratch->newest), NAME, err));
	scratch->newest.size = 0;
	return TFEV_OK;
}

enum tfev_status tfev_scratch_read(const struct tfev_scratch *scratch, uint64_t offset, size_t size,
                                   struct tfev_buf *into, struct tfev_error *err)
{
	uint64_t file_size = scratch->size - scratch->newest.size;
	size_t from_file = offset < file_size ? (size_t)TFEV_MIN(size, file_size - offset) : 0;
	char *room = tfev_buf_room(into, size);
	size_t got = 0;

	if (!room)
		return tfev_no_memory(err);
	if (from_file)
		TFEV_TRY(tfev_read_at(scratch->fd, room, from_file, offset, &got, NAME, err));
	if (got < from_file)
		return tfev_fail(err, TFEV_IO, NAME ": it ends too early");
	if (got < size)
		memcpy(room + got, scratch->newest.data + (offset + got - file_size), size - got);
	into->size += size;
	return TFEV_OK;
}

void tfev_scratch_free(struct tfev_scratch *scratch)
{
	if (scratch->is_open)
		(void)close(scratch->fd);
	tfev_buf_free(&scratch->newest);
	*scratch = (struct tfev_scratch){0};
}
