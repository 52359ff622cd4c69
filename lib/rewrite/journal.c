/* A journal's fields each end in a NUL. The first is "keep" or "drop", for the backups. Each other is an
 * entry: "BACKUP SIZE PATH", with a path from the journal's directory, so that the log can be moved. */
#include "rewrite/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "read/catalog.h"
#include "rewrite/backup.h"

static const char *const endings[] = {".new", ".open", ".done"};

static enum tfev_status journal_path(const struct tfev_journal *journal, enum tfev_journal_state state,
                                     char path[PATH_MAX], struct tfev_error *err)
{
	return tfev_path_format(path, err, "%s/%s%s", journal->directory, journal->name, endings[state]);
}

static enum tfev_status pointer_path(const struct tfev_journal *journal, const char *file,
                                     char path[PATH_MAX], struct tfev_error *err)
{
	struct tfev_str directory = tfev_path_parent(tfev_str(file));

	return tfev_path_format(path, err, "%.*s/%s", (int)directory.size, directory.data, journal->name);
}

/* Adds the way from a directory to a file. Both paths are absolute and without links. */
static void add_relative_path(struct tfev_buf *out, struct tfev_str directory, const char *file)
{
	size_t shared = 0;

	if (tfev_str_is(directory, "/"))
		directory.size = 0;
	for (size_t i = 0; i <= directory.size && file[i] == (i < directory.size ? directory.data[i] : '/'); i++)
		if (file[i] == '/')
			shared = i;
	for (size_t up = tfev_str_count(tfev_str_skip(directory, shared), '/'); up > 0; up--)
		tfev_buf_text(out, "../");
	tfev_buf_text(out, file + shared + 1);
}

enum tfev_status tfev_journal_path_of(const char *file, char path[PATH_MAX], struct tfev_error *err)
{
	char directory[PATH_MAX];
	char real[PATH_MAX];

	TFEV_TRY(tfev_path_copy_parent(directory, file, err));
	if (!realpath(directory, real))
		return tfev_fail_errno(err, "%s", directory);
	return tfev_path_format(path, err, "%s/%s", strcmp(real, "/") == 0 ? "" : real,
	                        tfev_path_base(tfev_str(file)).data);
}

enum tfev_status tfev_journal_add(struct tfev_journal *journal, struct tfev_journal_entry entry,
                                  struct tfev_error *err)
{
	entry.path = tfev_arena_copy(&journal->arena, tfev_str(entry.path));
	if (!entry.path)
		return tfev_no_memory(err);
	return TFEV_APPEND(journal->entries, entry, err);
}

static bool open_and_lock(struct tfev_journal *journal, const char *path, int access)
{
	if (journal->has_fd)
		close(journal->fd);
	journal->fd = open(path, access | O_CLOEXEC);
	journal->has_fd = journal->fd >= 0;
	return journal->has_fd && flock(journal->fd, LOCK_EX | LOCK_NB) == 0;
}

/* Returns false, with errno set, if the journal cannot be opened or another process holds its lock. A file
 * system without locks cannot tell. NFS locks only a file that is open for writing, but rclone puts off the
 * renaming of such a file. */
static bool take_lock(struct tfev_journal *journal, const char *path)
{
	if (open_and_lock(journal, path, O_RDONLY) || (errno == EBADF && open_and_lock(journal, path, O_RDWR)))
		return true;
	return journal->has_fd && errno != EWOULDBLOCK;
}

static enum tfev_status write_journal(struct tfev_journal *journal, const char *path, struct tfev_buf *text,
                                      struct tfev_error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", path);

	tfev_buf_text(text, journal->drops_backups ? "drop" : "keep");
	tfev_buf_byte(text, '\0');
	for (size_t i = 0; i < journal->entries.count; i++) {
		const struct tfev_journal_entry *entry = &journal->entries.items[i];

		tfev_buf_printf(text, "%d %" PRIu64 " ", entry->backup, entry->size);
		add_relative_path(text, tfev_str(journal->directory), entry->path);
		tfev_buf_byte(text, '\0');
	}

	/* On the mount of an object store, a file exists only once it is closed. Another tfev that comes before
	 * the lock is taken removes the journal, and this change then fails before it has touched a file. */
	TFEV_TRY(tfev_finish_file(fd, tfev_write_buf(fd, text, path, err), journal->sync, path, err));
	return take_lock(journal, path) ? TFEV_OK : tfev_fail_errno(err, "%s: cannot lock", path);
}

static enum tfev_status write_pointer(const struct tfev_journal *journal, const char *file,
                                      struct tfev_buf *text, struct tfev_error *err)
{
	char path[PATH_MAX];
	char target[PATH_MAX];

	TFEV_TRY(pointer_path(journal, file, path, err));
	TFEV_TRY(tfev_path_format(target, err, "%s/.", journal->directory));

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return errno == EEXIST ? TFEV_OK : tfev_fail_errno(err, "%s: cannot write", path);
	add_relative_path(text, tfev_path_parent(tfev_str(file)), target);
	TFEV_TRY(tfev_finish_file(fd, tfev_write_buf(fd, text, path, err), journal->sync, path, err));
	return journal->sync ? tfev_sync_parent(path, err) : TFEV_OK;
}

static enum tfev_status change_state(struct tfev_journal *journal, enum tfev_journal_state state,
                                     struct tfev_error *err)
{
	char old_path[PATH_MAX];
	char new_path[PATH_MAX];

	TFEV_TRY(journal_path(journal, journal->state, old_path, err));
	TFEV_TRY(journal_path(journal, state, new_path, err));
	if (rename(old_path, new_path) != 0)
		return tfev_fail_errno(err, "%s: cannot write", new_path);
	journal->state = state;
	return journal->sync ? tfev_sync_path(journal->directory, err) : TFEV_OK;
}

enum tfev_status tfev_journal_open(struct tfev_journal *journal, struct tfev_error *err)
{
	struct tfev_buf text = {0};
	char path[PATH_MAX];

	(void)snprintf(journal->name, sizeof journal->name, TFEV_JOURNAL_PREFIX "%ld-%.0f", (long)getpid(),
	               tfev_now() * 1e6);
	TFEV_TRY(tfev_path_copy_parent(journal->directory, journal->entries.items[0].path, err));
	TFEV_TRY(journal_path(journal, TFEV_JOURNAL_NEW, path, err));

	enum tfev_status status = write_journal(journal, path, &text, err);

	for (size_t i = 0; status == TFEV_OK && i < journal->entries.count; i++)
		status = write_pointer(journal, journal->entries.items[i].path, &text, err);
	tfev_buf_free(&text);
	if (status == TFEV_OK)
		status = change_state(journal, TFEV_JOURNAL_OPEN, err);
	if (status != TFEV_OK)
		(void)!tfev_journal_remove(journal, &(struct tfev_error){0});
	return status;
}

enum tfev_status tfev_journal_commit(struct tfev_journal *journal, struct tfev_error *err)
{
	return change_state(journal, TFEV_JOURNAL_DONE, err);
}

static enum tfev_status remove_file(const char *path, struct tfev_error *err)
{
	return unlink(path) == 0 || errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s: cannot remove", path);
}

/* Calls a function for each file that has its backup, and a pointer beside it. The last file goes first. */
typedef enum tfev_status backup_fn(const struct tfev_journal *journal, const struct tfev_journal_entry *entry,
                                   const char *backup, struct tfev_error *err);

static enum tfev_status each_backup(const struct tfev_journal *journal, backup_fn *each,
                                    struct tfev_error *err)
{
	char pointer[PATH_MAX];
	char backup[PATH_MAX];
	struct stat info;

	for (size_t i = journal->entries.count; i-- > 0;) {
		const struct tfev_journal_entry *entry = &journal->entries.items[i];

		if (entry->backup == 0)
			continue;
		TFEV_TRY(pointer_path(journal, entry->path, pointer, err));
		TFEV_TRY(tfev_backup_path(entry->path, entry->backup, backup, err));
		if (lstat(pointer, &info) == 0 && lstat(backup, &info) == 0)
			TFEV_TRY(each(journal, entry, backup, err));
		else if (errno != ENOENT)
			return tfev_fail_errno(err, "%s", backup);
	}
	return TFEV_OK;
}

static enum tfev_status drop_backup(const struct tfev_journal *journal,
                                    const struct tfev_journal_entry *entry, const char *backup,
                                    struct tfev_error *err)
{
	return remove_file(backup, err);
}

enum tfev_status tfev_journal_remove(struct tfev_journal *journal, struct tfev_error *err)
{
	char path[PATH_MAX];

	if (journal->state == TFEV_JOURNAL_DONE && journal->drops_backups)
		TFEV_TRY(each_backup(journal, drop_backup, err));
	for (size_t i = 0; i < journal->entries.count; i++) {
		TFEV_TRY(pointer_path(journal, journal->entries.items[i].path, path, err));
		TFEV_TRY(remove_file(path, err));
	}
	TFEV_TRY(journal_path(journal, journal->state, path, err));
	return remove_file(path, err);
}

/* For two files of one size. */
static enum tfev_status compare_files(const char *path, const char *other, bool *are_equal,
                                      struct tfev_error *err)
{
	struct tfev_stream first = {0}, second = {0};
	enum tfev_status status = tfev_stream_open(&first, path, err);

	if (status == TFEV_OK)
		status = tfev_stream_open(&second, other, err);
	if (status == TFEV_OK)
		status = tfev_stream_is_start_of(&first, &second, are_equal, err);
	tfev_stream_close(&first);
	tfev_stream_close(&second);
	return status;
}

/* A file that was not yet replaced is its backup, or has the same bytes. The same size is not enough: a
 * thinned file grows back to it. */
static enum tfev_status check_not_grown(const struct tfev_journal *journal,
                                        const struct tfev_journal_entry *entry, const char *backup,
                                        struct tfev_error *err)
{
	struct stat current, old;

	if (stat(entry->path, &current) != 0 || stat(backup, &old) != 0)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s", entry->path);
	if ((uint64_t)current.st_size == entry->size || tfev_is_same_file(&current, &old))
		return TFEV_OK;

	bool is_original = false;

	if (current.st_size == old.st_size)
		TFEV_TRY(compare_files(entry->path, backup, &is_original, err));
	if (is_original)
		return TFEV_OK;
	return tfev_fail(
		err, TFEV_INVALID,
		"%s: the file was written to after the edit, so putting its backup back would lose points; "
		"move away either the file or %s",
		entry->path, backup);
}

static enum tfev_status put_back_locked(const struct tfev_journal *journal,
                                        const struct tfev_journal_entry *entry, const char *backup,
                                        struct tfev_error *err)
{
	TFEV_TRY(check_not_grown(journal, entry, backup, err));
	if (rename(backup, entry->path) != 0)
		return tfev_fail_errno(err, "%s: cannot put the backup back", entry->path);

	/* A rename leaves both names if they lead to one file, as they do until the file is replaced. */
	TFEV_TRY(remove_file(backup, err));
	return journal->sync ? tfev_sync_parent(entry->path, err) : TFEV_OK;
}

static enum tfev_status put_back(const struct tfev_journal *journal, const struct tfev_journal_entry *entry,
                                 const char *backup, struct tfev_error *err)
{
	struct tfev_lock lock = {0};
	enum tfev_status status = tfev_lock_run_of(&lock, entry->path, journal->locks, err);

	if (status == TFEV_OK)
		status = put_back_locked(journal, entry, backup, err);
	tfev_lock_release(&lock);
	return status;
}

enum tfev_status tfev_journal_roll_back(struct tfev_journal *journal, struct tfev_error *err)
{
	if (journal->state == TFEV_JOURNAL_DONE)
		TFEV_TRY(change_state(journal, TFEV_JOURNAL_OPEN, err));
	TFEV_TRY(each_backup(journal, check_not_grown, err));
	TFEV_TRY(each_backup(journal, put_back, err));
	return tfev_journal_remove(journal, err);
}

void tfev_journal_free(struct tfev_journal *journal)
{
	if (journal->has_fd)
		close(journal->fd);
	free(journal->entries.items);
	tfev_arena_free(&journal->arena);
}

static enum tfev_status read_file(const char *path, struct tfev_buf *text, struct tfev_error *err)
{
	struct tfev_stream stream = {0};
	enum tfev_status status = tfev_stream_open(&stream, path, err);

	text->size = 0;
	if (status == TFEV_OK)
		status = tfev_stream_read_all(&stream, text, err);
	tfev_stream_close(&stream);
	return status;
}

/* Opens and locks the journal, in whichever state it is. Gives TFEV_END if there is none. */
static enum tfev_status take_over(struct tfev_journal *journal, char path[PATH_MAX], struct tfev_error *err)
{
	for (size_t state = 0; state < TFEV_COUNT(endings); state++) {
		journal->state = (enum tfev_journal_state)state;
		TFEV_TRY(journal_path(journal, journal->state, path, err));
		if (take_lock(journal, path))
			return TFEV_OK;
		if (errno == EWOULDBLOCK)
			return tfev_fail(err, TFEV_INVALID, "%s: another tfev is editing this log in place", path);
		if (errno != ENOENT)
			return tfev_fail_errno(err, "%s", path);
	}
	return TFEV_END;
}

/* Only a new journal can be cut short, and then its last field is of no use. */
static enum tfev_status parse_entries(struct tfev_journal *journal, const char *name, struct tfev_str rest,
                                      struct tfev_error *err)
{
	struct tfev_str field, backup_text, size_text;
	char path[PATH_MAX];
	int64_t backup, size;

	journal->drops_backups = tfev_str_split(&rest, '\0', &field) && tfev_str_is(field, "drop");
	while (tfev_str_split(&rest, '\0', &field) && rest.data) {
		if (!tfev_str_split(&field, ' ', &backup_text) || !tfev_parse_integer(backup_text, &backup) ||
		    !tfev_str_split(&field, ' ', &size_text) || !tfev_parse_integer(size_text, &size) || backup < 1 ||
		    backup > INT32_MAX || field.size == 0 || tfev_str_ends(field, "/"))
			return tfev_fail(err, TFEV_INVALID,
			                 "%s: the journal of an interrupted edit is damaged; remove it, and put the "
			                 "backups back with `tfev edit --undo`",
			                 name);
		TFEV_TRY(tfev_path_format(path, err, "%s/%s", journal->directory, field.data));
		TFEV_TRY(
			tfev_journal_add(journal, (struct tfev_journal_entry){path, (int)backup, (uint64_t)size}, err));
	}
	return TFEV_OK;
}

/* `found` is the path of a pointer or of the journal. Gives TFEV_END if it is a pointer that leads nowhere.
 */
static enum tfev_status load(struct tfev_journal *journal, const char *found, struct tfev_buf *text,
                             struct tfev_error *err)
{
	const char *name = tfev_path_base(tfev_str(found)).data;
	const char *ending = strchr(name + 1, '.');
	char path[PATH_MAX];

	(void)snprintf(journal->name, sizeof journal->name, "%.*s",
	               (int)(ending ? (size_t)(ending - name) : strlen(name)), name);
	if (!ending)
		TFEV_TRY(read_file(found, text, err));
	TFEV_TRY(tfev_path_copy_parent(path, found, err));
	TFEV_TRY(tfev_path_format(journal->directory, err, "%s%s%.*s", path, text->size ? "/" : "",
	                          (int)text->size, tfev_buf_str(text).data));
	TFEV_TRY(take_over(journal, path, err));
	TFEV_TRY(read_file(path, text, err));
	return parse_entries(journal, path, tfev_buf_str(text), err);
}

/* A pointer whose journal is gone, as when the run that held the journal was removed. */
static enum tfev_status meet_orphan(const char *directory, struct tfev_recovery *recovery,
                                    struct tfev_env *env, struct tfev_error *err)
{
	tfev_error_set(
		err,
		"%s: an edit in place was interrupted here, and its journal is gone, so the run may be partly edited",
		directory);
	if (!recovery->removes_orphans) {
		tfev_error_hint(err, "run `tfev edit --undo` first");
		return TFEV_INVALID;
	}
	tfev_remark_send(env, TFEV_WARNING, err);
	recovery->found_orphan = true;
	return TFEV_OK;
}

static bool is_replaced(const struct tfev_journal_entry *entry)
{
	char backup[PATH_MAX];
	struct tfev_error ignored; /* No backup has a path that is too long. */
	struct stat current, old;

	return tfev_backup_path(entry->path, entry->backup, backup, &ignored) == TFEV_OK &&
	       stat(entry->path, &current) == 0 && stat(backup, &old) == 0 &&
	       !tfev_is_same_file(&current, &old) &&
	       (uint64_t)tfev_edit_mark_read(entry->path).size == entry->size;
}

/* A writer may have added to a new file since the kill, which rules out a rollback. If every file had been
 * replaced by then, the edit can stand, and the log needs nobody's help. */
static enum tfev_status commit_if_written_to(struct tfev_journal *journal, struct tfev_error *err)
{
	for (size_t i = 0; i < journal->entries.count; i++)
		if (!is_replaced(&journal->entries.items[i]))
			return TFEV_OK;

	enum tfev_status status = each_backup(journal, check_not_grown, err);

	return status == TFEV_INVALID ? tfev_journal_commit(journal, err) : status;
}

enum tfev_status tfev_journal_recover(const char *directory, const char *name, bool sync,
                                      struct tfev_recovery *recovery, struct tfev_env *env,
                                      struct tfev_error *err)
{
	struct tfev_journal journal = {.sync = sync};
	struct tfev_buf text = {0};
	char found[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_path_format(found, err, "%s/%s", directory, name));
	if (lstat(found, &info) != 0 || !S_ISREG(info.st_mode))
		return TFEV_OK; /* It went with the rest of its change, after the directory was listed. */

	enum tfev_status status = load(&journal, found, &text, err);

	if (status == TFEV_OK && journal.state == TFEV_JOURNAL_OPEN)
		status = commit_if_written_to(&journal, err);
	if (status == TFEV_OK) {
		recovery->rolled_back |= journal.state == TFEV_JOURNAL_OPEN;
		recovery->finished |= journal.state == TFEV_JOURNAL_DONE;
		status = journal.state == TFEV_JOURNAL_OPEN ? tfev_journal_roll_back(&journal, err)
		                                            : tfev_journal_remove(&journal, err);
	} else if (status == TFEV_END && info.st_size > 0) {
		status = meet_orphan(directory, recovery, env, err);
	}
	tfev_buf_free(&text);
	tfev_journal_free(&journal);
	TFEV_TRY(tfev_end_is_ok(status));
	return remove_file(found, err);
}
