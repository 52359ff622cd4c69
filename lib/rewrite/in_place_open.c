/* Gets a log ready for an edit in place: recovers from a killed edit, locks the runs, and makes sure that no
 * other program is writing to their files. */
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
#include "write/names.h"

#ifdef __linux__
#include <sys/vfs.h>
#endif

#define NFS_MAGIC 0x6969
#define SMB_MAGIC_TOP 0x7F /* The top seven bits of the numbers of both CIFS and SMB2. */
#define SETTLING_TIME 1.5  /* Seconds without a change, before a file counts as finished. */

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

static enum tfev_status check_format(const struct tfev_file *file, struct tfev_stream *source,
                                     struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(tfev_stream_peek(source, TFEV_FOREIGN_START, &start, err));

	enum tfev_compression compression = tfev_compression_of_records(start);

	if (compression)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: a compressed file cannot be edited in place; run %s on it, or use -o",
		                 file->path, compression == TFEV_ZSTD ? "unzstd" : "gunzip");

	bool has_header = start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data);
	const struct tfev_foreign_format *format = has_header ? NULL : tfev_foreign_format_of(start);

	if (format)
		return tfev_fail(err, TFEV_INVALID, "%s: %s, so it cannot be edited in place; %s", file->path,
		                 format->description, format->fix);
	return TFEV_OK;
}

static enum tfev_status check_source(const struct tfev_file *file, struct tfev_stream *source,
                                     struct tfev_error *err)
{
	struct tfev_file now = *file;
	struct stat info;

	if (file->converted)
		return tfev_fail(err, TFEV_INVALID, "%s: only event files can be edited in place; use -o",
		                 file->path);
	if (file->is_in_archive)
		return tfev_fail(err, TFEV_INVALID, "%s: a file in an archive cannot be edited in place; use -o",
		                 file->path);
	if (file->pipe)
		return tfev_fail(err, TFEV_USAGE, "%s: a pipe cannot be edited in place", file->path);
	TFEV_TRY(tfev_stream_open(source, file->path, err));
	TFEV_TRY(check_format(file, source, err));
	if (fstat(source->fd, &info) != 0)
		return tfev_fail_errno(err, "%s", file->path);

	tfev_file_describe(&now, &info);
	if (now.inode != file->inode)
		return tfev_fail(err, TFEV_INVALID, "%s: another process replaced the file during the edit",
		                 file->path);
	if (now.size != file->size || now.changed != file->changed)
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

enum tfev_status tfev_in_place_check(const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_stream source = {0};
	enum tfev_status status = check_source(file, &source, err);

	tfev_stream_close(&source);
	return status;
}

/* tfev adds to its own files only under their run's lock, so those need no time. */
static void let_files_settle(const struct tfev_log *log, const struct tfev_run_locks *locks)
{
	double newest = 0;

	for (size_t run = 0; run < log->runs.count; run++)
		for (size_t i = 0; i < log->runs.items[run].file_count; i++) {
			const struct tfev_file *file = &log->runs.items[run].files[i];

			if (!tfev_is_own_file_name(tfev_str(file->path)) || !tfev_run_locks_cover(locks, file->path))
				newest = fmax(newest, file->changed);
		}

	double wait = newest + SETTLING_TIME - tfev_now();

	if (wait > 0)
		tfev_sleep(fmin(wait, SETTLING_TIME));
}

/* A draft's name has the number of its process. A job on another machine may lose its draft here; it then
 * fails, and replaces nothing. */
static bool is_abandoned_draft(struct tfev_str name)
{
	struct tfev_str digits;
	int64_t owner;

	return tfev_str_take(&name, TFEV_DRAFT_PREFIX) && tfev_str_split(&name, '-', &digits) &&
	       tfev_parse_integer(digits, &owner) && owner > 0 && owner <= INT32_MAX &&
	       (owner == getpid() || (kill((pid_t)owner, 0) != 0 && errno == ESRCH));
}

struct survey {
	struct tfev_in_place *in_place;
	struct tfev_env *env;
	char directory[PATH_MAX];
};

static enum tfev_status recover_entry(const void *context, int directory, const char *name,
                                      struct tfev_error *err)
{
	const struct survey *survey = context;
	struct tfev_in_place *in_place = survey->in_place;

	if (!in_place->dry_run && tfev_str_starts(tfev_str(name), TFEV_JOURNAL_PREFIX))
		return tfev_journal_recover(survey->directory, name, in_place->journal.sync, &in_place->recovery,
		                            survey->env, err);
	if (!in_place->dry_run && is_abandoned_draft(tfev_str(name)) && unlinkat(directory, name, 0) == 0)
		in_place->recovery.rolled_back = true;
	return TFEV_OK;
}

static enum tfev_status list_backup(const void *context, int directory, const char *name,
                                    struct tfev_error *err)
{
	const struct survey *survey = context;

	if (!survey->in_place->dry_run && tfev_str_starts(tfev_str(name), TFEV_JOURNAL_PREFIX))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: another edit in place began here meanwhile; run the command again",
		                 survey->directory);
	return tfev_backups_see(&survey->in_place->backups, survey->directory, name, err);
}

static enum tfev_status survey_runs(struct survey *survey, const struct tfev_log *log, tfev_entry_fn *each,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < log->runs.count; i++) {
		const struct tfev_file *first = log->runs.items[i].files;

		if (first->pipe)
			return tfev_in_place_check(first, err);
		TFEV_TRY(tfev_path_copy_parent(survey->directory, first->path, err));
		TFEV_TRY(tfev_each_entry(survey->directory, each, survey, err));
	}
	return TFEV_OK;
}

static bool are_all_locked(const struct tfev_log *log, const struct tfev_run_locks *locks)
{
	for (size_t i = 0; i < log->runs.count; i++)
		if (!tfev_run_locks_cover(locks, log->runs.items[i].files->path))
			return false;
	return true;
}

/* The files may have changed before the locks were had, and runs may have appeared. The first listing has
 * made the remarks. If the runs are too many, each is locked only while its files are replaced. */
static enum tfev_status lock_and_list_again(struct tfev_run_locks *locks, struct tfev_log *log,
                                            const struct tfev_query *query, struct tfev_error *err)
{
	bool fits;

	do {
		tfev_run_locks_release(locks);
		fits = tfev_run_locks_fit(log);
		if (fits)
			TFEV_TRY(tfev_run_locks_take(locks, log, err));
		tfev_log_free(log);
		TFEV_TRY(tfev_log_open(log, query, TFEV_LOG_CALLER_RECOVERS, &(struct tfev_env){0}, err));
	} while (fits && !are_all_locked(log, locks));
	return TFEV_OK;
}

enum tfev_status tfev_in_place_open_log(struct tfev_in_place *in_place, struct tfev_log *log,
                                        const struct tfev_query *query, struct tfev_env *env,
                                        struct tfev_error *err)
{
	struct survey survey = {.in_place = in_place, .env = env};

	TFEV_TRY(tfev_log_open(log, query, in_place->dry_run ? 0 : TFEV_LOG_CALLER_RECOVERS, env, err));
	TFEV_TRY(survey_runs(&survey, log, recover_entry, err));
	if (in_place->recovery.rolled_back && !in_place->recovery.found_orphan)
		tfev_note(env, "rolled back an edit in place that was interrupted");

	TFEV_TRY(lock_and_list_again(&in_place->locks, log, query, err));
	in_place->journal.locks = &in_place->locks;
	return survey_runs(&survey, log, list_backup, err);
}

/* Lists the file in `spared` if its format is all that speaks against replacing it. */
static enum tfev_status check_or_spare(struct tfev_in_place *in_place, const struct tfev_file *file,
                                       struct tfev_error *err)
{
	struct tfev_stream source = {0};
	bool is_spared = in_place->spares_other_formats && !file->pipe &&
	                 tfev_stream_open(&source, file->path, err) == TFEV_OK &&
	                 check_format(file, &source, err) == TFEV_INVALID;

	tfev_stream_close(&source);
	if (!is_spared)
		return tfev_in_place_check(file, err);

	struct tfev_spared_file *spared = tfev_map_put(&in_place->spared, tfev_str(file->path), sizeof *spared);

	if (spared)
		spared->reason = tfev_arena_copy(&in_place->spared.arena, tfev_str(err->message));
	return spared && spared->reason ? TFEV_OK : tfev_no_memory(err);
}

enum tfev_status tfev_in_place_begin(struct tfev_in_place *in_place, const struct tfev_log *log,
                                     struct tfev_error *err)
{
	size_t count = 0;

	/* This is likely the same command again, and a shift or a thinning must not be made twice. */
	if (in_place->recovery.finished)
		return tfev_fail(
			err, TFEV_INVALID,
			"an interrupted edit had already replaced all its files, so tfev only cleaned up after "
			"it; run the command again if it is a further edit");

	let_files_settle(log, &in_place->locks);
	for (size_t run = 0; run < log->runs.count; run++)
		for (size_t i = 0; i < log->runs.items[run].file_count; i++) {
			const struct tfev_file *file = &log->runs.items[run].files[i];

			count += !file->is_derived;
			TFEV_TRY(file->is_derived ? TFEV_OK : check_or_spare(in_place, file, err));
		}

	/* With nothing that it could replace, the command was a mistake. */
	return count && count == in_place->spared.count ? tfev_in_place_check(log->runs.items->files, err)
	                                                : TFEV_OK;
}
