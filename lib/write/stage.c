#include "write/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "event/encode.h"
#include "write/names.h"

#define WAITING_PREFIX ".tfev-staged-"
#define SCRATCH_NAME "temporary file"

static enum tfev_status write_header(struct tfev_stage *stage, int fd, struct tfev_error *err)
{
	struct tfev_buf header = {0};

	if (!stage->brings_version)
		tfev_encode_version_record(&header, tfev_now());
	stage->brings_version = false;
	stage->header_size = header.size;

	enum tfev_status status = header.failed
	                              ? tfev_no_memory(err)
	                              : tfev_write_all(fd, tfev_buf_str(&header), stage->directory, err);

	tfev_buf_free(&header);
	return status;
}

/* The file is closed each time, because an import may fill more runs than there are descriptors. */
static enum tfev_status spill_to_file(struct tfev_stage *stage, bool sync, struct tfev_error *err)
{
	bool first = !stage->spilled;

	if (first) {
		stage->path.size = 0;
		tfev_buf_printf(&stage->path, "%s/" WAITING_PREFIX "%ld-%zu", stage->directory, (long)getpid(),
		                stage->number);
		TFEV_TRY(tfev_buf_status(&stage->path, err));
	}

	int fd =
		open(tfev_buf_cstr(&stage->path), O_WRONLY | O_CLOEXEC | (first ? O_CREAT | O_EXCL : O_APPEND), 0666);

	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", stage->directory);
	stage->spilled = true;

	enum tfev_status status = first ? write_header(stage, fd, err) : TFEV_OK;

	if (status == TFEV_OK)
		status = tfev_write_all(fd, tfev_buf_str(&stage->records), stage->directory, err);
	stage->records.size = 0;
	return tfev_finish_file(fd, status, sync, stage->directory, err);
}

enum tfev_status tfev_stage_spill(struct tfev_stage *stage, struct tfev_error *err)
{
	struct tfev_str records = tfev_buf_str(&stage->records);

	TFEV_TRY(tfev_buf_status(&stage->records, err));
	if (stage->directory)
		return spill_to_file(stage, false, err);

	if (!stage->spilled)
		TFEV_TRY(tfev_open_scratch(&stage->scratch, err));
	stage->spilled = true;
	stage->records.size = 0;
	return tfev_write_all(stage->scratch, records, SCRATCH_NAME, err);
}

static void drop(struct tfev_stage *stage)
{
	if (stage->spilled && stage->directory)
		unlink(tfev_buf_cstr(&stage->path));
	else if (stage->spilled)
		close(stage->scratch);
	stage->spilled = stage->brings_version = false;
	stage->records.size = 0;
}

static enum tfev_status copy_spilled(struct tfev_stage *stage, int to, const char *name,
                                     struct tfev_error *err)
{
	const char *from_name = stage->directory ? tfev_buf_cstr(&stage->path) : SCRATCH_NAME;
	int from = stage->directory ? open(from_name, O_RDONLY | O_CLOEXEC) : dup(stage->scratch);

	if (from < 0)
		return tfev_fail_errno(err, "%s", from_name);

	enum tfev_status status = lseek(from, (off_t)stage->header_size, SEEK_SET) < 0
	                              ? tfev_fail_errno(err, "%s", from_name)
	                              : tfev_copy_fd(from, from_name, to, name, err);

	close(from);
	return status;
}

static enum tfev_status pour(struct tfev_stage *stage, int to, const char *name, struct tfev_error *err)
{
	enum tfev_status status = stage->spilled ? copy_spilled(stage, to, name, err) : TFEV_OK;

	if (status == TFEV_OK)
		status = tfev_write_all(to, tfev_buf_str(&stage->records), name, err);
	drop(stage);
	return status;
}

/* Gives TFEV_END if the file is not ours to write to. */
static enum tfev_status append_to_last(struct tfev_stage *stage, const char *path, bool sync,
                                       struct tfev_error *err)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return errno == EACCES || errno == EPERM || errno == ELOOP
		           ? TFEV_END
		           : tfev_fail_errno(err, "%s: cannot write", path);
	return tfev_finish_file(fd, pour(stage, fd, path, err), sync, path, err);
}

static enum tfev_status become_new_file(struct tfev_stage *stage, const char *path, bool sync,
                                        struct tfev_error *err)
{
	TFEV_TRY(spill_to_file(stage, sync, err));
	if (rename(tfev_buf_cstr(&stage->path), path) != 0)
		return tfev_fail_errno(err, "%s: cannot create", path);
	stage->spilled = false;
	return sync ? tfev_sync_parent(path, err) : TFEV_OK;
}

static enum tfev_status land(struct tfev_stage *stage, struct tfev_buf *path, struct tfev_run_index *index,
                             bool sync, struct tfev_error *err)
{
	size_t directory_size = path->size;

	tfev_buf_join(path, &index->last_name);
	TFEV_TRY(tfev_buf_status(path, err));

	enum tfev_status status =
		index->can_append ? append_to_last(stage, tfev_buf_cstr(path), sync, err) : TFEV_END;

	if (status != TFEV_END)
		return status == TFEV_OK ? tfev_run_index_wrote(index, tfev_buf_cstr(path), false, err) : status;

	path->size = directory_size;
	tfev_name_event_file(path, tfev_buf_str(&index->last_name));
	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(become_new_file(stage, tfev_buf_cstr(path), sync, err));
	return tfev_run_index_wrote(index, tfev_buf_cstr(path), true, err);
}

enum tfev_status tfev_stage_land(struct tfev_stage *stage, const char *run, struct tfev_run_index *index,
                                 bool sync, struct tfev_error *err)
{
	struct tfev_buf path = {0};

	TFEV_TRY(tfev_buf_status(&stage->records, err));
	tfev_buf_printf(&path, "%s/", run);

	enum tfev_status status = land(stage, &path, index, sync, err);

	tfev_buf_free(&path);
	return status;
}

enum tfev_status tfev_stage_send(struct tfev_stage *stage, struct tfev_sink *out, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&stage->records, err));
	TFEV_TRY(tfev_sink_flush(out, err));
	return pour(stage, out->fd, out->name, err);
}

void tfev_stage_free(struct tfev_stage *stage)
{
	drop(stage);
	tfev_buf_free(&stage->records);
	tfev_buf_free(&stage->path);
}

void tfev_stage_sweep(int directory_fd)
{
	int fd = openat(directory_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory) {
		if (fd >= 0)
			close(fd);
		return;
	}
	for (struct dirent *entry; (entry = readdir(directory));)
		if (tfev_str_starts(tfev_str(entry->d_name), WAITING_PREFIX))
			unlinkat(fd, entry->d_name, 0);
	closedir(directory);
}
