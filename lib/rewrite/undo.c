#include "rewrite/undo.h"

#include "rewrite/in_place.h"
#include "write/run_index.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

struct undo {
	struct tfev_in_place in_place;
	struct tfev_log log;
	int64_t last_edit;    /* The latest mark's time. Files without a mark count as one edit, at time 0. */
	struct tfev_map seen; /* The paths in the journal: a link such as runs/latest gives a file a second. */
};

typedef enum tfev_status file_fn(struct undo *undo, const struct tfev_file *file, struct tfev_error *err);

static enum tfev_status each_file(struct undo *undo, file_fn *each, struct tfev_error *err)
{
	for (size_t run = 0; run < undo->log.runs.count; run++)
		for (size_t i = 0; i < undo->log.runs.items[run].file_count; i++)
			TFEV_TRY(each(undo, &undo->log.runs.items[run].files[i], err));
	return TFEV_OK;
}

static enum tfev_status find_last_edit(struct undo *undo, const struct tfev_file *file,
                                       struct tfev_error *err)
{
	int64_t edit = tfev_edit_mark_read(file->path).edit;

	undo->last_edit = TFEV_MAX(undo->last_edit, edit);
	return TFEV_OK;
}

/* Without a mark, times must tell: a backup's inode last changed just after the new version was written. */
static enum tfev_status check_unchanged(const struct tfev_file *file, struct tfev_edit_mark mark, int number,
                                        struct tfev_error *err)
{
	char backup[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_backup_path(file->path, number, backup, err));
	if (lstat(backup, &info) != 0)
		return tfev_fail_errno(err, "%s", backup);

	double edited = (double)info.st_ctim.tv_sec + (double)info.st_ctim.tv_nsec / 1e9;

	if (mark.edit ? file->size == (uint64_t)mark.size : file->changed <= edited)
		return tfev_in_place_check(file, err);
	tfev_error_set(err, "%s: %s", file->path,
	               mark.edit ? "the file was written to after the edit, so an undo would lose points"
	                         : "the file is newer than its backup, so an undo might lose points");
	tfev_error_hint(err, "to undo it anyway, rename %s to its name", tfev_path_base(tfev_str(backup)).data);
	return TFEV_INVALID;
}

static enum tfev_status add_if_edited_last(struct undo *undo, const struct tfev_file *file,
                                           struct tfev_error *err)
{
	struct tfev_edit_mark mark = tfev_edit_mark_read(file->path);
	char path[PATH_MAX];
	int number;

	if (mark.edit != undo->last_edit)
		return TFEV_OK;
	TFEV_TRY(tfev_backups_last(&undo->in_place.backups, file->path, &number, err));
	if (mark.edit && (mark.backup == 0 || mark.backup != number))
		return tfev_fail(err, TFEV_INVALID, "%s: its last edit cannot be undone: %s", file->path,
		                 mark.backup ? "the backup is gone" : "it was made with --no-backup");

	TFEV_TRY(tfev_journal_path_of(file->path, path, err));
	if (number == 0 || tfev_map_find(&undo->seen, tfev_str(path)))
		return TFEV_OK;
	if (!tfev_map_put(&undo->seen, tfev_str(path), 1))
		return tfev_no_memory(err);
	TFEV_TRY(check_unchanged(file, mark, number, err));
	return tfev_journal_add(&undo->in_place.journal, (struct tfev_journal_entry){path, number, file->size},
	                        err);
}

/* A signal waits until every backup is back. */
static enum tfev_status put_back(struct tfev_journal *journal, struct tfev_error *err)
{
	tfev_defer_signals();

	enum tfev_status status = tfev_journal_open(journal, err);

	if (status == TFEV_OK) {
		for (size_t i = 0; i < journal->entries.count; i++)
			tfev_run_index_forget_past(journal->entries.items[i].path);
		status = tfev_journal_roll_back(journal, err);
		if (status != TFEV_OK)
			tfev_error_hint(err, "run the undo again to finish it");
	}
	tfev_resume_signals();
	return status;
}

static enum tfev_status undo_last_edit(struct undo *undo, const struct tfev_query *query,
                                       struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_in_place *in_place = &undo->in_place;

	TFEV_TRY(tfev_in_place_open_log(in_place, &undo->log, query, env, err));

	/* The newest backups may be those of an earlier edit, so the user must decide. */
	if (in_place->recovery.found_orphan) {
		tfev_error_set(err, "the interrupted edit cannot be rolled back without its journal");
		tfev_error_hint(err, "if any run shows that edit, run the undo again to put the newest backups back");
		return TFEV_INVALID;
	}
	if (in_place->recovery.rolled_back)
		return TFEV_OK;
	if (undo->log.runs_matched == 0)
		return tfev_fail(err, TFEV_INVALID, "no run is selected");
	TFEV_TRY(each_file(undo, find_last_edit, err));
	TFEV_TRY(each_file(undo, add_if_edited_last, err));

	size_t count = in_place->journal.entries.count;

	if (count == 0)
		return tfev_fail(err, TFEV_INVALID, "%s: nothing to undo: no event file has a backup",
		                 query->logs.items[0]);
	if (!in_place->dry_run)
		TFEV_TRY(put_back(&in_place->journal, err));
	tfev_note(env, "%s %zu backup%s back%s", in_place->dry_run ? "would put" : "put", count,
	          tfev_plural(count), in_place->dry_run ? "" : "; a running TensorBoard needs a restart");
	return TFEV_OK;
}

enum tfev_status tfev_undo(const struct tfev_rewrite_options *options, struct tfev_env *env,
                           struct tfev_error *err)
{
	struct undo undo = {.in_place = {.dry_run = options->output.dry_run,
	                                 .journal.sync = !options->output.no_sync,
	                                 .recovery.removes_orphans = true}};
	enum tfev_status status = undo_last_edit(&undo, &options->query, env, err);

	tfev_in_place_close(&undo.in_place);
	tfev_map_free(&undo.seen);
	tfev_log_free(&undo.log);
	return status;
}
