#include "rewrite/in_place.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/parse.h"
#include "record/frame.h"
#include "record/reader.h"
#include "write/lock.h"

#ifdef __linux__
#include <sys/vfs.h>
#endif

#define NFS_MAGIC 0x6969
#define SMB_MAGIC_TOP 0x7F /* The top seven bits of the numbers of both CIFS and SMB2. */
#define SETTLING_TIME 1.5  /* Seconds without a change, before a file counts as finished. */
#define MOST_BACKUPS 1000
#define DRAFT_PREFIX ".tfev-edit-"

/* Linux grants a read lease only while no process has the file open for writing. Network file systems refuse
 * one for other reasons too. The signal that would announce a later writer is changed to one that is ignored.
 */
static bool is_open_for_writing(int fd)
{
#ifdef __linux__
	struct statfs system;
	bool is_remote = fstatfs(fd, &system) != 0 || system.f_type == NFS_MAGIC ||
	                 (uint32_t)system.f_type >> 25 == SMB_MAGIC_TOP;

	return !is_remote && fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) != 0 &&
	       errno == EAGAIN;
#else
	return false;
#endif
}

static enum tfev_status check_source(const struct tfev_file *file, struct tfev_stream *source,
                                     struct tfev_error *err)
{
	struct tfev_file now = *file;
	struct tfev_str start;
	struct stat info;

	if (file->pipe)
		return tfev_fail(err, TFEV_USAGE, "%s: a pipe cannot be edited in place", file->path);
	TFEV_TRY(tfev_stream_open(source, file->path, err));
	TFEV_TRY(tfev_stream_peek(source, TFEV_FRAME_HEADER, &start, err));
	if (tfev_records_are_gzip(start))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: a compressed file cannot be edited in place; gunzip it, or use -o", file->path);
	if (fstat(source->fd, &info) != 0)
		return tfev_fail_errno(err, "%s", file->path);

	tfev_file_describe(&now, &info);
	if (now.size != file->size || now.changed != file->changed || now.inode != file->inode)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: the file is still growing, so an edit in place would lose points; stop its "
		                 "writer, or use -o",
		                 file->path);
	if (is_open_for_writing(source->fd))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: another process has the file open for writing, so it may still be growing; "
		                 "stop that, or use -o",
		                 file->path);
	return TFEV_OK;
}

static enum tfev_status check_file(const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_stream source = {0};
	enum tfev_status status = check_source(file, &source, err);

	tfev_stream_close(&source);
	return status;
}

static void let_files_settle(const struct tfev_log *log)
{
	double newest = 0;

	for (size_t run = 0; run < log->runs.count; run++)
		for (size_t file = 0; file < log->runs.items[run].file_count; file++)
			newest = fmax(newest, log->runs.items[run].files[file].changed);

	double wait = newest + SETTLING_TIME - tfev_now();

	if (wait > 0)
		tfev_sleep(fmin(wait, SETTLING_TIME));
}

/* A draft is a new version that is not yet in place. Its name has the number of its process. A job on another
 * machine may lose its draft here; it then fails, and replaces nothing. */
static enum tfev_status remove_if_abandoned(const void *context, int directory, const char *name,
                                            struct tfev_error *err)
{
	struct tfev_str rest = tfev_str(name);
	struct tfev_str digits;
	int64_t owner;

	if (tfev_str_take(&rest, DRAFT_PREFIX) && tfev_str_split(&rest, '-', &digits) &&
	    tfev_parse_integer(digits, &owner) && owner > 0 && owner <= INT32_MAX &&
	    (owner == getpid() || (kill((pid_t)owner, 0) != 0 && errno == ESRCH)))
		(void)unlinkat(directory, name, 0);
	return TFEV_OK;
}

enum tfev_status tfev_in_place_begin(struct tfev_in_place *in_place, const struct tfev_log *log,
                                     struct tfev_error *err)
{
	char directory[PATH_MAX];

	let_files_settle(log);
	for (size_t index = 0; index < log->runs.count; index++) {
		const struct tfev_run *run = &log->runs.items[index];

		for (size_t i = 0; i < run->file_count; i++)
			TFEV_TRY(check_file(&run->files[i], err));
		TFEV_TRY(tfev_path_copy_parent(directory, run->files->path, err));
		if (!in_place->dry_run)
			TFEV_TRY(tfev_each_entry(directory, remove_if_abandoned, NULL, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_in_place_add(struct tfev_in_place *in_place, const struct tfev_file *original,
                                   struct tfev_replacement **replacement, struct tfev_error *err)
{
	struct tfev_tempfile *draft = NULL;
	char directory[PATH_MAX];

	*replacement = tfev_arena_alloc(&in_place->spool.arena, 1, sizeof **replacement);
	if (!*replacement)
		return tfev_no_memory(err);
	(*replacement)->original = original;
	TFEV_TRY(tfev_path_copy_parent(directory, original->path, err));
	if (!in_place->dry_run)
		TFEV_TRY(tfev_tempfiles_add_in(&in_place->temporaries, directory, DRAFT_PREFIX, original->path,
		                               &draft, err));
	TFEV_TRY(tfev_spool_add(&in_place->spool, draft, &(*replacement)->file, err));
	return TFEV_APPEND(in_place->replacements, *replacement, err);
}

/* "events.out.tfevents.1.host" becomes "events.out.tfev-backup.1.host", and then "....host.2". */
static enum tfev_status backup_path(const char *original, int number, char backup[PATH_MAX],
                                    struct tfev_error *err)
{
	struct tfev_str name = tfev_path_base(tfev_str(original));
	struct tfev_buf path = {0};
	const char *rest = original;

	for (const char *mark = strstr(name.data, "tfevents"); mark; mark = strstr(rest, "tfevents")) {
		tfev_buf_printf(&path, "%.*stfev-backup", (int)(mark - rest), rest);
		rest = mark + strlen("tfevents");
	}
	tfev_buf_printf(&path, "%s%s", rest, tfev_is_event_file_name(name) ? "" : ".tfev-backup");
	if (number > 1)
		tfev_buf_printf(&path, ".%d", number);

	const char *text = tfev_buf_cstr(&path);
	enum tfev_status status = path.failed ? tfev_no_memory(err) : tfev_path_format(backup, err, "%s", text);

	tfev_buf_free(&path);
	return status;
}

/* For file systems without hard links. */
static enum tfev_status copy_as_backup(struct tfev_in_place *in_place, const char *original,
                                       const char *backup, mode_t mode, struct tfev_error *err)
{
	struct tfev_tempfile *copy;
	int fd;

	TFEV_TRY(tfev_tempfiles_add(&in_place->temporaries, backup, backup, &copy, err));
	TFEV_TRY(tfev_tempfile_open(copy, &fd, err));
	(void)fchmod(fd, mode & 0777); /* Some of those file systems have no modes either. */
	TFEV_TRY(tfev_finish_file(fd, tfev_copy_file(original, 0, fd, backup, err), in_place->spool.sync, backup,
	                          err));
	copy->is_live = false;
	return TFEV_OK;
}

static enum tfev_status make_backup(struct tfev_in_place *in_place, const char *original, mode_t mode,
                                    struct tfev_error *err)
{
	char backup[PATH_MAX];

	for (int number = 1;; number++) {
		TFEV_TRY(backup_path(original, number, backup, err));
		if (link(original, backup) == 0)
			return TFEV_OK;
		if (errno == EPERM || errno == ENOTSUP || errno == ENOSYS || errno == EMLINK)
			return copy_as_backup(in_place, original, backup, mode, err);
		if (errno != EEXIST || number == MOST_BACKUPS)
			return tfev_fail_errno(err, "%s: cannot make the backup", backup);
	}
}

static struct tfev_str identity_of(const struct stat *info, uint64_t identity[2])
{
	identity[0] = (uint64_t)info->st_dev;
	identity[1] = (uint64_t)info->st_ino;
	return (struct tfev_str){(const char *)identity, 2 * sizeof *identity};
}

static enum tfev_status replace_locked(struct tfev_in_place *in_place,
                                       const struct tfev_replacement *replacement, struct tfev_error *err)
{
	const char *original = replacement->original->path;
	struct tfev_tempfile *draft = replacement->file->temporary;
	struct stat old_info;
	struct stat new_info;
	uint64_t identity[2];

	if (stat(original, &old_info) != 0 || stat(draft->path, &new_info) != 0)
		return tfev_fail_errno(err, "%s: cannot replace", original);

	/* A link such as runs/latest leads to the same file a second time. */
	if (tfev_map_find(&in_place->installed, identity_of(&old_info, identity)))
		return TFEV_OK;
	if (!tfev_map_put(&in_place->installed, identity_of(&new_info, identity), 1))
		return tfev_no_memory(err);

	TFEV_TRY(check_file(replacement->original, err));
	if (chmod(draft->path, old_info.st_mode & 07777) == 0)
		(void)!chown(draft->path, old_info.st_uid, old_info.st_gid); /* Only root can give a file away. */

	TFEV_TRY(make_backup(in_place, original, old_info.st_mode, err));
	if (in_place->spool.sync)
		TFEV_TRY(tfev_sync_parent(original, err));
	return tfev_tempfile_commit(draft, original, in_place->spool.sync, err);
}

/* Under the run's lock, so that no tfev appends between the last check and the rename. A signal waits, so
 * that it leaves no backup of a file that was not replaced. */
static enum tfev_status replace(struct tfev_in_place *in_place, const struct tfev_replacement *replacement,
                                struct tfev_error *err)
{
	struct tfev_lock lock = {0};
	char directory[PATH_MAX];

	TFEV_TRY(tfev_path_copy_parent(directory, replacement->original->path, err));

	enum tfev_status status = tfev_lock_take(&lock, directory, false, err);

	tfev_defer_signals();
	if (status == TFEV_OK)
		status = replace_locked(in_place, replacement, err);
	tfev_resume_signals();
	tfev_lock_release(&lock);
	return status;
}

enum tfev_status tfev_in_place_commit(struct tfev_in_place *in_place, struct tfev_env *env,
                                      struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;
	size_t count = 0;

	if (in_place->dry_run)
		return TFEV_OK;
	for (size_t i = 0; i < in_place->replacements.count; i++)
		TFEV_TRY(check_file(in_place->replacements.items[i]->original, err));
	for (size_t i = in_place->replacements.count; status == TFEV_OK && i > 0; i--) {
		const struct tfev_replacement *replacement = in_place->replacements.items[i - 1];

		if (replacement->differs) {
			status = replace(in_place, replacement, err);
			count += !replacement->file->temporary->is_live;
		}
	}

	if (count)
		tfev_remark(env, status == TFEV_OK ? TFEV_NOTE : TFEV_WARNING,
		            "replaced %zu file%s, keeping each original with \"tfev-backup\" in its name; a running "
		            "TensorBoard needs a restart",
		            count, tfev_plural(count));
	else if (status == TFEV_OK)
		tfev_note(env, "no file needed changing");
	return status;
}

void tfev_in_place_close(struct tfev_in_place *in_place)
{
	tfev_tempfiles_discard(&in_place->temporaries);
	free(in_place->replacements.items);
	tfev_spool_free(&in_place->spool);
	tfev_map_free(&in_place->installed);
}
