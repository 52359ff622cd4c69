#include "rewrite/undo.h"

#include "read/scan.h"
#include "rewrite/in_place.h"
#include "write/run_index.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

#define TIME_ROUNDING 1e-5 /* Seconds. A shift rounds each wall time by itself. */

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

/* The wall times of a file. An edit may shift both, but only a writer moves them further apart. */
struct life {
	double begun;  /* That of the version event, or 0. */
	double newest; /* That of the newest point. */
};

static enum tfev_status see_time(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct life *life = context;

	if (point->item->form == TFEV_FORM_VERSION && life->begun == 0 && isfinite(point->item->wall_time))
		life->begun = point->item->wall_time;
	else if (tfev_item_is_value(point->item) && isfinite(point->item->wall_time))
		life->newest = fmax(life->newest, point->item->wall_time);
	return TFEV_OK;
}

static enum tfev_status measure_life(const char *path, double *seconds, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = see_time};
	struct life life = {.newest = -INFINITY};
	struct tfev_query file = {.logs = {.items = &path, .count = 1}};
	struct tfev_scan scan = {.query = &file,
	                         .kinds = TFEV_ALL_KINDS,
	                         .visitor = &visitor,
	                         .context = &life,
	                         .env = &(struct tfev_env){0}};

	TFEV_TRY(tfev_scan(&scan, err));
	*seconds = life.newest - life.begun;
	return TFEV_OK;
}

/* For a file without a mark. A backup's inode last changed just after the new version was written, but a copy
 * of the log has other times, so the points must tell too. */
static enum tfev_status find_later_writes(const struct tfev_file *file, const char *backup, bool *found,
                                          struct tfev_error *err)
{
	struct stat info;
	double now, before;

	if (lstat(backup, &info) != 0)
		return tfev_fail_errno(err, "%s", backup);

	double edited = (double)info.st_ctim.tv_sec + (double)info.st_ctim.tv_nsec / 1e9;
	bool is_fresh_copy = edited == tfev_time_changed(&info);

	TFEV_TRY(measure_life(file->path, &now, err));
	TFEV_TRY(measure_life(backup, &before, err));
	*found = now > before + TIME_ROUNDING || (file->changed > edited && !is_fresh_copy);
	return TFEV_OK;
}

static enum tfev_status check_unchanged(const struct tfev_file *file, struct tfev_edit_mark mark, int number,
                                        struct tfev_error *err)
{
	bool was_written_to = file->size != (uint64_t)mark.size;
	char backup[PATH_MAX];

	TFEV_TRY(tfev_backup_path(file->path, number, backup, err));
	if (!mark.edit)
		TFEV_TRY(find_later_writes(file, backup, &was_written_to, err));
	if (!was_written_to)
		return tfev_in_place_check(file, err);
	tfev_error_set(
		err, "%s: %s", file->path,
		mark.edit ? "the file was written to after the edit, so an undo would lose points"
				  : "the file seems to have been written to after the edit, so an undo might lose points");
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
