/* The backups that an edit in place leaves: their names, and which edit each belongs to. */
#ifndef TFEV_REWRITE_BACKUP_H
#define TFEV_REWRITE_BACKUP_H

#include "base/file.h"
#include "base/map.h"

/* A file's backups count from 1. "events.out.tfevents.1.host" has "events.out.tfev-backup.1.host", then
 * "events.out.tfev-backup.1.host.2". Allocates nothing, so that an edit can be rolled back without memory. */
TFEV_MUST_USE enum tfev_status tfev_backup_path(const char *original, int number, char backup[PATH_MAX],
                                                struct tfev_error *err);

/* The backups in some directories. A zeroed list is empty. */
struct tfev_backups {
	struct tfev_map highest; /* From the path of a file's first backup to its highest number. */
};

/* Call this for each entry of a directory. */
TFEV_MUST_USE enum tfev_status tfev_backups_see(struct tfev_backups *backups, const char *directory,
                                                const char *name, struct tfev_error *err);

/* The number of a file's newest backup, or 0 if it has none; and the number for a new one. */
TFEV_MUST_USE enum tfev_status tfev_backups_last(const struct tfev_backups *backups, const char *original,
                                                 int *number, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_backups_next(const struct tfev_backups *backups, const char *original,
                                                 int *number, struct tfev_error *err);

/* What an edit notes on each file that it makes, in an extended attribute. The mark stays with the file when
 * that becomes a backup in its turn, and when it is put back. */
struct tfev_edit_mark {
	int64_t edit;   /* When the edit was made, in microseconds. All its files have the same. */
	int64_t backup; /* The number of the backup of the version before, or 0 if none was kept. */
	int64_t size;   /* The file's size as the edit left it. */
};

/* Where the file system has no extended attributes, nothing is written, and a zeroed mark is read. */
void tfev_edit_mark_write(const char *path, struct tfev_edit_mark mark);
struct tfev_edit_mark tfev_edit_mark_read(const char *path);

#endif
