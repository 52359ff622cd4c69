#include "write/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "event/encode.h"
#include "write/names.h"

#define SCRATCH_NAME "temporary file"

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
static enum tfev_status spill_to_file(struct tfev_stage *stage, bool sync, struct tfev_error *err)
{
	int fd;

	if (!stage->spilled)
		TFEV_TRY(tfev_tempfiles_add_in(stage->temporaries, stage->directory, TFEV_STAGED_PREFIX,
		                               stage->directory, &stage->file, err));
	TFEV_TRY(tfev_tempfile_open(stage->file, &fd, err));

	enum tfev_status status = stage->spilled ? TFEV_OK : write_header(stage, fd, err);

	stage->spilled = true;
	if (status == TFEV_OK)
		status = tfev_write_buf(fd, &stage->records, stage->directory, err);
	return tfev_finish_file(fd, status, sync, stage->directory, err);
}

enum tfev_status tfev_stage_spill(struct tfev_stage *stage, struct tfev_error *err)
{
	if (stage->directory)
		return spill_to_file(stage, false, err);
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
	stage->records.size = 0;
}

static enum tfev_status copy_records(struct tfev_stage *stage, int to, const char *name,
                                     struct tfev_error *err)
{
	if (stage->spilled && stage->directory)
		TFEV_TRY(tfev_copy_file(stage->file->path, stage->header_size, to, name, err));
	else if (stage->spilled)
		TFEV_TRY(tfev_copy_fd(stage->scratch, 0, SCRATCH_NAME, to, name, err));
	return tfev_write_buf(to, &stage->records, name, err);
}

/* Gives TFEV_END if the file is not ours to write to. */
static enum tfev_status append_to_last(struct tfev_stage *stage, struct tfev_run_index *index, bool sync,
                                       struct tfev_error *err)
{
	const char *path = index->last_path;
	int fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0 && (errno == EACCES || errno == EPERM || errno == ELOOP))
		return TFEV_END;
	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", path);

	/* An append cannot be undone, so a signal lets it finish. */
	tfev_defer_signals();

	enum tfev_status status = copy_records(stage, fd, path, err);

	tfev_resume_signals();
	TFEV_TRY(tfev_finish_file(fd, status, sync, path, err));
	return tfev_run_index_wrote(index, path, err);
}

static enum tfev_status become_new_file(struct tfev_stage *stage, const char *run,
                                        struct tfev_run_index *index, bool sync, struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_new_event_file_path(path, run, tfev_path_base(tfev_str(index->last_path)), err));
	TFEV_TRY(spill_to_file(stage, sync, err));
	TFEV_TRY(tfev_tempfile_commit(stage->file, path, sync, err));
	return tfev_run_index_wrote(index, path, err);
}

enum tfev_status tfev_stage_commit(struct tfev_stage *stage, const char *run, struct tfev_run_index *index,
                                   bool sync, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&stage->records, err));

	enum tfev_status status = index->can_append ? append_to_last(stage, index, sync, err) : TFEV_END;

	if (status == TFEV_END)
		status = become_new_file(stage, run, index, sync, err);
	forget_records(stage);
	return status;
}

enum tfev_status tfev_stage_send(struct tfev_stage *stage, struct tfev_sink *out, struct tfev_error *err)
{
	TFEV_TRY(tfev_sink_flush(out, err));
	TFEV_TRY(copy_records(stage, out->fd, out->name, err));
	forget_records(stage);
	return TFEV_OK;
}

void tfev_stage_free(struct tfev_stage *stage)
{
	forget_records(stage);
	tfev_buf_free(&stage->records);
}
