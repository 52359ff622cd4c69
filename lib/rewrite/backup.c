#include "rewrite/backup.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "record/frame.h"

#ifdef __linux__
#include <sys/xattr.h>
#endif

#define BACKUP_WORD "tfev-backup"
#define MOST_BACKUPS 1000
#define MARK_NAME "user.tfev.edit"
#define MARK_ROOM 64

enum tfev_status tfev_backup_path(const char *original, int number, char backup[PATH_MAX],
                                  struct tfev_error *err)
{
	struct tfev_str name = tfev_path_base(tfev_str(original));
	const char *rest = original;
	char start[PATH_MAX] = "";
	char ending[16] = "";

	for (const char *word = strstr(name.data, "tfevents"); word; word = strstr(rest, "tfevents")) {
		TFEV_TRY(tfev_path_format(backup, err, "%s%.*s" BACKUP_WORD, start, (int)(word - rest), rest));
		TFEV_TRY(tfev_path_format(start, err, "%s", backup));
		rest = word + strlen("tfevents");
	}
	if (number > 1)
		(void)snprintf(ending, sizeof ending, ".%d", number);
	return tfev_path_format(backup, err, "%s%s%s%s", start, rest,
	                        tfev_is_event_file_name(name) ? "" : "." BACKUP_WORD, ending);
}

static enum tfev_status raise_highest(struct tfev_backups *backups, struct tfev_str first_backup, int number,
                                      struct tfev_error *err)
{
	int *highest = tfev_map_put(&backups->highest, first_backup, sizeof *highest);

	if (!highest)
		return tfev_no_memory(err);
	*highest = TFEV_MAX(*highest, number);
	return TFEV_OK;
}

/* An event file's own name may end in a number, so a name that does is noted under both readings. */
enum tfev_status tfev_backups_see(struct tfev_backups *backups, const char *directory, const char *name,
                                  struct tfev_error *err)
{
	struct tfev_str stem, ending;
	char path[PATH_MAX];
	int64_t number;

	if (!strstr(name, BACKUP_WORD))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/%s", directory, name));
	if (tfev_str_split_last(tfev_str(path), '.', &stem, &ending) && tfev_parse_integer(ending, &number) &&
	    number > 1 && number <= MOST_BACKUPS)
		TFEV_TRY(raise_highest(backups, stem, (int)number, err));
	return raise_highest(backups, tfev_str(path), 1, err);
}

/* The second backup of "a.tfevents" would have the name of the first backup of "a.tfevents.2". */
static bool belongs_to_neighbour(const char *original, int number)
{
	struct tfev_error ignored;
	char neighbour[PATH_MAX];
	struct stat info;

	return number > 1 && tfev_path_format(neighbour, &ignored, "%s.%d", original, number) == TFEV_OK &&
	       lstat(neighbour, &info) == 0;
}

enum tfev_status tfev_backups_last(const struct tfev_backups *backups, const char *original, int *number,
                                   struct tfev_error *err)
{
	char backup[PATH_MAX];
	char directory[PATH_MAX];
	char key[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_backup_path(original, 1, backup, err));
	TFEV_TRY(tfev_path_copy_parent(directory, original, err));
	TFEV_TRY(tfev_path_format(key, err, "%s/%s", directory, tfev_path_base(tfev_str(backup)).data));

	const int *highest = tfev_map_find(&backups->highest, tfev_str(key));

	for (*number = highest ? *highest : 0; *number > 0; --*number) {
		TFEV_TRY(tfev_backup_path(original, *number, backup, err));
		if (lstat(backup, &info) == 0 && !belongs_to_neighbour(original, *number))
			break;
	}
	return TFEV_OK;
}

enum tfev_status tfev_backups_next(const struct tfev_backups *backups, const char *original, int *number,
                                   struct tfev_error *err)
{
	char backup[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_backups_last(backups, original, number, err));
	while (++*number <= MOST_BACKUPS) {
		TFEV_TRY(tfev_backup_path(original, *number, backup, err));
		if (lstat(backup, &info) != 0 && !belongs_to_neighbour(original, *number))
			return TFEV_OK;
	}
	return tfev_fail(err, TFEV_IO, "%s: cannot make the backup: the file has %d already", original,
	                 MOST_BACKUPS);
}

#ifdef __linux__
void tfev_edit_mark_write(const char *path, struct tfev_edit_mark mark)
{
	char text[MARK_ROOM];

	(void)snprintf(text, sizeof text, "%" PRId64 " %" PRId64 " %" PRId64, mark.edit, mark.backup, mark.size);
	(void)lsetxattr(path, MARK_NAME, text, strlen(text), 0);
}

struct tfev_edit_mark tfev_edit_mark_read(const char *path)
{
	char text[MARK_ROOM];
	ssize_t size = lgetxattr(path, MARK_NAME, text, sizeof text);
	struct tfev_str rest = {text, size > 0 ? (size_t)size : 0};
	struct tfev_edit_mark mark;
	int64_t *fields[] = {&mark.edit, &mark.backup, &mark.size};
	struct tfev_str word;

	for (size_t i = 0; i < TFEV_COUNT(fields); i++)
		if (!tfev_str_split(&rest, ' ', &word) || !tfev_parse_integer(word, fields[i]))
			return (struct tfev_edit_mark){0};
	return mark;
}
#else
void tfev_edit_mark_write(const char *path, struct tfev_edit_mark mark)
{
}

struct tfev_edit_mark tfev_edit_mark_read(const char *path)
{
	return (struct tfev_edit_mark){0};
}
#endif
