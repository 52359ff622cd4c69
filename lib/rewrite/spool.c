#include "rewrite/spool.h"

#include <unistd.h>

#include "base/file.h"

#define ENOUGH_TO_WRITE (128 * TFEV_KIB)
#define MOST_BUFFERED (8 * TFEV_MIB)
#define FEW_FILES 16
#define MOST_HELD 6

enum tfev_status tfev_spool_add(struct tfev_spool *spool, struct tfev_tempfile *temporary,
                                struct tfev_spooled **file, struct tfev_error *err)
{
	*file = tfev_arena_alloc(&spool->arena, 1, sizeof **file);
	if (!*file)
		return tfev_no_memory(err);
	(*file)->temporary = temporary;
	return TFEV_OK;
}

static enum tfev_status hold_open(struct tfev_spool *spool, struct tfev_tempfile *temporary,
                                  struct tfev_error *err)
{
	if (temporary->is_held)
		return TFEV_OK;
	TFEV_TRY(tfev_tempfile_open(temporary, &temporary->held_fd, err));
	temporary->is_held = true;
	spool->held_count++;
	return TFEV_OK;
}

static enum tfev_status close_held(struct tfev_spool *spool, struct tfev_tempfile *temporary, bool sync,
                                   struct tfev_error *err)
{
	temporary->is_held = false;
	spool->held_count--;
	return tfev_finish_file(temporary->held_fd, TFEV_OK, sync, temporary->name, err);
}

/* Leaves the file open. */
static enum tfev_status empty_buffer(struct tfev_spool *spool, struct tfev_spooled *file,
                                     struct tfev_error *err)
{
	TFEV_TRY(hold_open(spool, file->temporary, err));
	spool->buffered_size -= file->buf.size;
	return tfev_write_buf(file->temporary->held_fd, &file->buf, file->temporary->name, err);
}

/* Writes the buffer, and then some more bytes. */
static enum tfev_status write_out(struct tfev_spool *spool, struct tfev_spooled *file, struct tfev_str more,
                                  struct tfev_error *err)
{
	TFEV_TRY(empty_buffer(spool, file, err));
	TFEV_TRY(tfev_write_all(file->temporary->held_fd, more, file->temporary->name, err));

	/* Empty buffers count towards no limit, so only a few files may keep theirs. */
	if (spool->buffered.count > FEW_FILES)
		tfev_buf_free(&file->buf);
	return spool->held_count > MOST_HELD ? close_held(spool, file->temporary, false, err) : TFEV_OK;
}

static enum tfev_status write_all_out(struct tfev_spool *spool, struct tfev_error *err)
{
	for (; spool->buffered.count; spool->buffered.count--) {
		struct tfev_spooled *file = TFEV_LAST(spool->buffered);

		if (file->buf.size)
			TFEV_TRY(write_out(spool, file, TFEV_STR(""), err));
		tfev_buf_free(&file->buf);
		file->is_listed = false;
	}
	return TFEV_OK;
}

enum tfev_status tfev_spool_write(struct tfev_spool *spool, struct tfev_spooled *file, struct tfev_str bytes,
                                  struct tfev_error *err)
{
	file->size += bytes.size;
	if (!file->temporary)
		return file->stream ? tfev_sink_write(file->stream, bytes, err) : TFEV_OK;
	if (file->buf.size + bytes.size >= ENOUGH_TO_WRITE && bytes.size >= ENOUGH_TO_WRITE / 8)
		return write_out(spool, file, bytes, err);

	if (!file->is_listed)
		TFEV_TRY(TFEV_APPEND(spool->buffered, file, err));
	file->is_listed = true;

	size_t before = file->buf.size;

	tfev_buf_add(&file->buf, bytes);
	spool->buffered_size += file->buf.size - before;
	if (file->buf.size >= ENOUGH_TO_WRITE || file->buf.failed)
		return write_out(spool, file, TFEV_STR(""), err);
	return spool->buffered_size > MOST_BUFFERED ? write_all_out(spool, err) : TFEV_OK;
}

enum tfev_status tfev_spool_finish(struct tfev_spool *spool, struct tfev_spooled *file,
                                   struct tfev_error *err)
{
	if (!file->temporary)
		return TFEV_OK;
	TFEV_TRY(empty_buffer(spool, file, err));
	tfev_buf_free(&file->buf);
	return close_held(spool, file->temporary, spool->sync, err);
}

void tfev_spool_abandon(struct tfev_spool *spool, struct tfev_spooled *file)
{
	struct tfev_tempfile *temporary = file->temporary;

	if (!temporary)
		return;
	spool->buffered_size -= file->buf.size;
	tfev_buf_free(&file->buf);
	if (temporary->is_held)
		(void)!close_held(spool, temporary, false, &(struct tfev_error){0});
	if (temporary->is_live && unlink(temporary->path) == 0)
		temporary->is_live = false;
}

void tfev_spool_free(struct tfev_spool *spool)
{
	for (size_t i = 0; i < spool->buffered.count; i++)
		tfev_buf_free(&spool->buffered.items[i]->buf);
	free(spool->buffered.items);
	tfev_arena_free(&spool->arena);
	*spool = (struct tfev_spool){0};
}
