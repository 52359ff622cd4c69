#include "rewrite/in_place.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum tfev_status tfev_in_place_add(struct tfev_in_place *in_place, const struct tfev_file *original,
                                   struct tfev_replacement **replacement, struct tfev_error *err)
{
	struct tfev_tempfile *draft = NULL;
	char directory[PATH_MAX];

	*replacement = tfev_arena_alloc(&in_place->spool.arena, 1, sizeof **replacement);
	if (!*replacement)
		return tfev_no_memory(err);
	(*replacement)->original = original;
	if (in_place->recordless.count && TFEV_LAST(in_place->recordless) == original) {
		in_place->recordless.count--;
		(*replacement)->differs = true;
	}
	TFEV_TRY(tfev_path_copy_parent(directory, original->path, err));
	if (!in_place->dry_run)
		TFEV_TRY(tfev_tempfiles_add_in(&in_place->temporaries, directory, TFEV_DRAFT_PREFIX, original->path,
		                               &draft, err));
	TFEV_TRY(tfev_spool_add(&in_place->spool, draft, &(*replacement)->file, err));
	return TFEV_APPEND(in_place->replacements, *replacement, err);
}

enum tfev_status tfev_in_place_see_damage(struct tfev_in_place *in_place, const struct tfev_file *file,
                                          uint64_t size, struct tfev_error *err)
{
	struct tfev_spared_file *spared = tfev_map_find(&in_place->spared, tfev_str(file->path));

	if (spared) {
		spared->differs = true;
		in_place->spared_damage += size;
		return TFEV_OK;
	}
	if (in_place->replacements.count && TFEV_LAST(in_place->replacements)->original == file)
		TFEV_LAST(in_place->replacements)->differs = true;
	else if (in_place->recordless.count == 0 || TFEV_LAST(in_place->recordless) != file)
		return TFEV_APPEND(in_place->recordless, file, err);
	return TFEV_OK;
}

uint64_t tfev_in_place_bytes_left(const struct tfev_in_place *in_place)
{
	uint64_t bytes = in_place->spared_damage;

	for (size_t i = 0; i < in_place->recordless.count; i++)
		bytes += in_place->recordless.items[i]->size;
	return bytes;
}

/* Gives each path that is to be replaced the first replacement for it: a link such as runs/latest leads to
 * the same files a second time. */
static enum tfev_status list_paths(const struct tfev_in_place *in_place, struct tfev_map *paths,
                                   struct tfev_error *err)
{
	char path[PATH_MAX];

	for (size_t i = in_place->replacements.count; i-- > 0;) {
		struct tfev_replacement *replacement = in_place->replacements.items[i];

		if (tfev_map_find(&in_place->spared, tfev_str(replacement->original->path)))
			continue;
		TFEV_TRY(tfev_in_place_check(replacement->original, err));
		if (!replacement->differs)
			continue;
		TFEV_TRY(tfev_journal_path_of(replacement->original->path, path, err));

		struct tfev_replacement **listed = tfev_map_put(paths, tfev_str(path), sizeof(void *));

		if (!listed)
			return tfev_no_memory(err);
		if (!*listed)
			*listed = replacement;
	}
	return TFEV_OK;
}

/* Whether a file is a link to another that is replaced, and so needs no replacing itself. */
static bool follows_another(const struct tfev_map *paths, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) && strcmp(real, path) != 0 && tfev_map_find(paths, tfev_str(real));
}

/* In a directory like /tmp, tfev could make a backup of another user's file, but neither replace the file nor
 * remove the backup again. */
static enum tfev_status check_owner(const char *path, struct tfev_error *err)
{
	char parent[PATH_MAX];
	struct stat file, directory;
	uid_t user = geteuid();

	TFEV_TRY(tfev_path_copy_parent(parent, path, err));
	if (lstat(path, &file) != 0 || stat(parent, &directory) != 0)
		return tfev_fail_errno(err, "%s", path);
	if ((directory.st_mode & S_ISVTX) && user != 0 && user != file.st_uid && user != directory.st_uid)
		return tfev_fail(err, TFEV_IO, "%s: cannot replace another user's file in a sticky directory", path);
	return TFEV_OK;
}

/* Fills the journal, and leaves in `replacements` the one for each of its entries, in the same order. */
static enum tfev_status plan(struct tfev_in_place *in_place, struct tfev_map *paths, struct tfev_error *err)
{
	struct tfev_edit_mark mark = {.edit = (int64_t)(tfev_now() * 1e6)};

	TFEV_TRY(list_paths(in_place, paths, err));
	in_place->replacements.count = 0;
	for (size_t i = 0; i < paths->count; i++) {
		struct tfev_replacement *replacement = *(struct tfev_replacement **)paths->items[i].value;
		struct tfev_journal_entry entry = {paths->items[i].key.data, .size = replacement->file->size};

		if (follows_another(paths, entry.path))
			continue;
		TFEV_TRY(check_owner(replacement->original->path, err));
		TFEV_TRY(tfev_backups_next(&in_place->backups, replacement->original->path, &entry.backup, err));
		TFEV_TRY(tfev_journal_add(&in_place->journal, entry, err));
		in_place->replacements.items[in_place->replacements.count++] = replacement;

		mark.backup = in_place->journal.drops_backups ? 0 : entry.backup;
		mark.size = (int64_t)entry.size;
		tfev_edit_mark_write(replacement->file->temporary->path, mark);
	}
	return TFEV_OK;
}

/* As far as the file system allows. Only root can give a file away, but any member can keep its group. */
static void copy_permissions(const char *path, const struct stat *original)
{
	(void)chmod(path, original->st_mode & 07777);
	if (chown(path, original->st_uid, original->st_gid) != 0)
		(void)!chown(path, (uid_t)-1, original->st_gid);
}

/* For file systems without hard links. Half a copy must never have the name of a backup. */
static enum tfev_status copy_as_backup(struct tfev_in_place *in_place, const char *original,
                                       const char *backup, const struct stat *info, struct tfev_error *err)
{
	struct tfev_tempfile *copy;
	char directory[PATH_MAX];
	int fd;

	TFEV_TRY(tfev_path_copy_parent(directory, original, err));
	TFEV_TRY(tfev_tempfiles_add_in(&in_place->temporaries, directory, TFEV_DRAFT_PREFIX, backup, &copy, err));
	TFEV_TRY(tfev_tempfile_open(copy, &fd, err));
	copy_permissions(copy->path, info);
	TFEV_TRY(tfev_finish_file(fd, tfev_copy_file(original, 0, fd, backup, err), in_place->spool.sync, backup,
	                          err));
	return tfev_tempfile_commit(copy, backup, false, err);
}

static enum tfev_status make_backup(struct tfev_in_place *in_place, const char *original, int number,
                                    const struct stat *info, struct tfev_error *err)
{
	char backup[PATH_MAX];

	TFEV_TRY(tfev_backup_path(original, number, backup, err));
	if (link(original, backup) == 0)
		return TFEV_OK;

	/* File systems refuse links with all kinds of errors: rclone's is EIO. */
	if (errno != EEXIST)
		return copy_as_backup(in_place, original, backup, info, err);
	return tfev_fail_errno(err, "%s: cannot make the backup", backup);
}

/* Replaces the file at the index *backed_up, and counts it there as soon as it has its backup. */
static enum tfev_status replace_locked(struct tfev_in_place *in_place, size_t *backed_up,
                                       struct tfev_error *err)
{
	const struct tfev_replacement *replacement = in_place->replacements.items[*backed_up];
	const char *original = replacement->original->path;
	struct tfev_tempfile *draft = replacement->file->temporary;
	struct stat info;

	if (stat(original, &info) != 0)
		return tfev_fail_errno(err, "%s: cannot replace", original);
	TFEV_TRY(tfev_in_place_check(replacement->original, err));
	copy_permissions(draft->path, &info);

	TFEV_TRY(make_backup(in_place, original, in_place->journal.entries.items[*backed_up].backup, &info, err));
	++*backed_up;
	if (in_place->spool.sync)
		TFEV_TRY(tfev_sync_parent(original, err));
	return tfev_tempfile_commit(draft, original, in_place->spool.sync, err);
}

/* Each under its run's lock, so that no tfev appends between the last check and the rename. */
static enum tfev_status replace_each(struct tfev_in_place *in_place, size_t *backed_up,
                                     struct tfev_error *err)
{
	while (*backed_up < in_place->replacements.count) {
		struct tfev_lock lock = {0};
		enum tfev_status status =
			tfev_lock_run_of(&lock, in_place->journal.entries.items[*backed_up].path, &in_place->locks, err);

		if (status == TFEV_OK)
			status = replace_locked(in_place, backed_up, err);
		tfev_lock_release(&lock);
		TFEV_TRY(status);
		if (tfev_signal_is_waiting())
			return tfev_fail(err, TFEV_IO, "the edit was interrupted");
	}
	return tfev_journal_commit(&in_place->journal, err);
}

static void roll_back(struct tfev_journal *journal, size_t backed_up, struct tfev_env *env)
{
	struct tfev_error failure;

	/* A backup that this edit did not make may be that of another edit at the same time. */
	for (size_t i = backed_up; i < journal->entries.count; i++)
		journal->entries.items[i].backup = 0;
	if (tfev_journal_roll_back(journal, &failure) == TFEV_OK)
		tfev_note(env, "the edit was rolled back, so no file has changed");
	else
		tfev_remark(env, TFEV_WARNING, "the log is partly edited until `tfev edit --undo` rolls it back: %s",
		            failure.message);
}

/* Where writers cannot append, each call makes a file, and the empty ones would pile up. One that stays does
 * no harm. A file with a backup from an earlier edit is needed for its mark. */
static void remove_needless_files(const struct tfev_in_place *in_place)
{
	for (size_t i = 0; in_place->journal.drops_backups && i < in_place->replacements.count; i++) {
		const struct tfev_journal_entry *entry = &in_place->journal.entries.items[i];

		if (in_place->replacements.items[i]->is_needless && entry->backup == 1 &&
		    tfev_is_own_file_name(tfev_str(entry->path)))
			(void)unlink(entry->path);
	}
}

static enum tfev_status replace_all_or_none(struct tfev_in_place *in_place, struct tfev_env *env,
                                            struct tfev_error *err)
{
	size_t count = 0;

	TFEV_TRY(tfev_journal_open(&in_place->journal, err));

	enum tfev_status status = replace_each(in_place, &count, err);

	if (status != TFEV_OK) {
		roll_back(&in_place->journal, count, env);
		return status;
	}

	/* The edit is made, and a status of failure would invite making it again. */
	if (tfev_journal_remove(&in_place->journal, err) != TFEV_OK)
		tfev_remark_send(env, TFEV_WARNING, err);
	else
		remove_needless_files(in_place);
	tfev_note(env, "replaced %zu file%s, keeping %s; a running TensorBoard needs a restart", count,
	          tfev_plural(count),
	          in_place->journal.drops_backups ? "no backup"
	                                          : "each original with \"tfev-backup\" in its name");
	return TFEV_OK;
}

static void warn_of_files_left(const struct tfev_in_place *in_place, struct tfev_env *env)
{
	for (size_t i = 0; i < in_place->recordless.count; i++)
		tfev_remark(env, TFEV_WARNING, "%s: left as it is: the file holds no intact record",
		            in_place->recordless.items[i]->path);
	for (size_t i = 0; i < in_place->replacements.count; i++) {
		const struct tfev_replacement *replacement = in_place->replacements.items[i];
		struct tfev_spared_file *spared =
			tfev_map_find(&in_place->spared, tfev_str(replacement->original->path));

		if (spared)
			spared->differs |= replacement->differs;
	}
	for (size_t i = 0; i < in_place->spared.count; i++) {
		const struct tfev_spared_file *spared = in_place->spared.items[i].value;

		if (spared->differs)
			tfev_remark(env, TFEV_WARNING, "not repaired: %s", spared->reason);
	}
}

enum tfev_status tfev_in_place_commit(struct tfev_in_place *in_place, struct tfev_env *env,
                                      struct tfev_error *err)
{
	struct tfev_map paths = {0};

	warn_of_files_left(in_place, env);
	if (in_place->dry_run)
		return TFEV_OK;

	enum tfev_status status = plan(in_place, &paths, err);

	tfev_map_free(&paths);
	TFEV_TRY(status);
	if (in_place->replacements.count == 0) {
		tfev_note(env, "no file %s", tfev_in_place_bytes_left(in_place) ? "was changed" : "needed changing");
		return TFEV_OK;
	}

	return replace_all_or_none(in_place, env, err);
}

void tfev_in_place_close(struct tfev_in_place *in_place)
{
	tfev_tempfiles_discard(&in_place->temporaries);
	free(in_place->replacements.items);
	free(in_place->recordless.items);
	tfev_map_free(&in_place->spared);
	tfev_spool_free(&in_place->spool);
	tfev_journal_free(&in_place->journal);
	tfev_map_free(&in_place->backups.highest);
	tfev_run_locks_release(&in_place->locks);
}
