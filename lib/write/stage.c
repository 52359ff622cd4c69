#include "write/stage.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "event/encode.h"
#include "write/names.h"

#define SCRATCH_NAME "temporary file"

static bool has_size(const char *path, uint64_t size)
{
	struct stat info;

	return stat(path, &info) == 0 && (uint64_t)info.st_size == size;
}

static enum tfev_status write_header(struct tfev_stage *stage, int fd, struct tfev_error *err)
{
	struct tfev_buf header = {0};

	if (!stage->brings_version)
		tfev_encode_version_record(&header, tfev_now());
	stage->header_size = header.size;

	enum tfev_status status = tfev_write_buf(fd, &header, stage->directory, err);

	tfev_buf_free(&header);
	return status;
}

/* The file is closed each time, because an import may fill more runs than there are descriptors. */
static enum tfev_status add_to_last_piece(struct tfev_stage *stage, bool sync, struct tfev_error *err)
{
	bool needs_header = stage->pieces.count == 1 && stage->last_piece_size == 0;
	int fd;

	TFEV_TRY(tfev_tempfile_open(TFEV_LAST(stage->pieces), &fd, err));

	enum tfev_status status = needs_header ? write_header(stage, fd, err) : TFEV_OK;

	if (status == TFEV_OK)
		status = tfev_write_all(fd, tfev_buf_str(&stage->records), stage->directory, err);
	TFEV_TRY(tfev_finish_file(fd, status, sync, stage->directory, err));
	stage->last_piece_size += stage->records.size + (needs_header ? stage->header_size : 0);
	stage->records.size = 0;
	return TFEV_OK;
}

static enum tfev_status new_staged_file(struct tfev_stage *stage, struct tfev_tempfile **file,
                                        struct tfev_error *err)
{
	return tfev_tempfiles_add_in(stage->temporaries, stage->directory, TFEV_STAGED_PREFIX, stage->directory,
	                             file, err);
}

static enum tfev_status spill_to_directory(struct tfev_stage *stage, bool sync, struct tfev_error *err)
{
	struct tfev_tempfile *piece;

	if (stage->pieces.count == 1) {
		enum tfev_status status = add_to_last_piece(stage, sync, err);

		if (!tfev_is_unsupported(status, err) ||
		    !has_size(TFEV_LAST(stage->pieces)->path, stage->last_piece_size))
			return status;
	}
	TFEV_TRY(new_staged_file(stage, &piece, err));
	TFEV_TRY(TFEV_APPEND(stage->pieces, piece, err));
	stage->last_piece_size = 0;
	stage->spilled = true;
	return add_to_last_piece(stage, sync, err);
}

enum tfev_status tfev_stage_spill(struct tfev_stage *stage, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&stage->records, err));
	if (stage->directory)
		return spill_to_directory(stage, false, err);
	if (!stage->spilled)
		TFEV_TRY(tfev_open_scratch(&stage->scratch, err));
	stage->spilled = true;
	return tfev_write_buf(stage->scratch, &stage->records, SCRATCH_NAME, err);
}

static void forget_records(struct tfev_stage *stage)
{
	if (stage->spilled && !stage->directory)
		close(stage->scratch);
	stage->spilled = stage->brings_version = false;
	stage->records.size = stage->pieces.count = stage->record_count = 0;
}

/* `skip` is the number of bytes to leave out at the start of the first piece. */
static enum tfev_status copy_records(struct tfev_stage *stage, size_t skip, int to, const char *name,
                                     struct tfev_error *err)
{
	for (size_t i = 0; i < stage->pieces.count; i++)
		TFEV_TRY(tfev_copy_file(stage->pieces.items[i]->path, i == 0 ? skip : 0, to, name, err));
	if (stage->spilled && !stage->directory)
		TFEV_TRY(tfev_copy_fd(stage->scratch, 0, SCRATCH_NAME, to, name, err));
	return tfev_write_all(to, tfev_buf_str(&stage->records), name, err);
}

/* Gives TFEV_END if the file is not ours to write to, or the file system cannot append. */
static enum tfev_status append_to_last(struct tfev_stage *stage, struct tfev_run_index *index, bool sync,
                                       struct tfev_error *err)
{
	const char *path = index->last_path;
	struct stat info;

	/* Root could open a read-only file, but must leave it alone too. */
	if (lstat(path, &info) != 0 || !S_ISREG(info.st_mode) || !(info.st_mode & 0222) ||
	    (uint64_t)info.st_size != index->last_size)
		return TFEV_END;
	TFEV_TRY(tfev_undo_begin(&stage->undo, path, index->last_size, err));

	int fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
	enum tfev_status status =
		fd < 0
			? tfev_fail_errno(err, "%s: cannot write", path)
			: tfev_finish_file(fd, copy_records(stage, stage->header_size, fd, path, err), sync, path, err);

	if (tfev_is_unsupported(status, err) && has_size(path, index->last_size))
		return TFEV_END;
	TFEV_TRY(status);
	return tfev_run_index_wrote(index, path, err);
}

static enum tfev_status join_pieces(struct tfev_stage *stage, struct tfev_tempfile *file, bool sync,
                                    struct tfev_error *err)
{
	int fd;

	TFEV_TRY(tfev_tempfile_open(file, &fd, err));
	return tfev_finish_file(fd, copy_records(stage, 0, fd, file->name, err), sync, file->name, err);
}

/* For a file system that cannot rename. An object store shows the file only once it is closed. */
static enum tfev_status write_under_final_name(struct tfev_stage *stage, const char *path, bool sync,
                                               struct tfev_error *err)
{
	struct tfev_tempfile *file;

	TFEV_TRY(tfev_tempfiles_add(stage->temporaries, path, path, &file, err));
	TFEV_TRY(join_pieces(stage, file, sync, err));
	file->is_live = false;
	return sync ? tfev_sync_parent(path, err) : TFEV_OK;
}

static enum tfev_status become_new_file(struct tfev_stage *stage, const char *run,
                                        struct tfev_run_index *index, bool sync, struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_new_event_file_path(path, run, tfev_path_base(tfev_str(index->last_path)), err));
	TFEV_TRY(spill_to_directory(stage, sync, err));

	struct tfev_tempfile *whole = stage->pieces.items[0];

	if (stage->pieces.count > 1) {
		TFEV_TRY(new_staged_file(stage, &whole, err));
		TFEV_TRY(join_pieces(stage, whole, sync, err));
	}
	TFEV_TRY(tfev_undo_begin(&stage->undo, path, 0, err));

	enum tfev_status status = tfev_tempfile_commit(whole, path, sync, err);

	if (whole->is_live && tfev_is_unsupported(status, err))
		status = write_under_final_name(stage, path, sync, err);
	TFEV_TRY(status);
	return tfev_run_index_wrote(index, path, err);
}

enum tfev_status tfev_stage_commit(struct tfev_stage *stage, const char *run, struct tfev_run_index *index,
                                   bool is_final, bool sync, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&stage->records, err));

	/* A long append could be cut short by kill -9, after which nothing takes its first records back. A
	 * pipe's records stay in any case, and a new file would put a version record in their midst. */
	bool is_whole = is_final && !stage->has_committed;
	bool is_long = is_whole && stage->spilled && stage->record_count > 1;
	enum tfev_status status =
		index->can_append && !is_long ? append_to_last(stage, index, sync, err) : TFEV_END;

	if (status == TFEV_END)
		status = become_new_file(stage, run, index, sync, err);
	if (status == TFEV_OK)
		stage->undo.new_size = index->last_size;
	stage->has_committed = true;
	forget_records(stage);
	return status;
}

enum tfev_status tfev_stage_send(struct tfev_stage *stage, struct tfev_sink *out, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&stage->records, err));
	TFEV_TRY(tfev_sink_flush(out, err));
	TFEV_TRY(copy_records(stage, 0, out->fd, out->name, err));
	forget_records(stage);
	return TFEV_OK;
}

void tfev_stage_free(struct tfev_stage *stage)
{
	forget_records(stage);
	tfev_undo_forget(&stage->undo);
	tfev_buf_free(&stage->records);
	free(stage->pieces.items);
}
