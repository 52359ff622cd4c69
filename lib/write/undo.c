#include "write/undo.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum tfev_status tfev_undo_begin(struct tfev_undo *undo, const char *path, uint64_t old_size,
                                 struct tfev_error *err)
{
	tfev_undo_forget(undo);
	*undo = (struct tfev_undo){.path = strdup(path), .old_size = old_size};
	return undo->path ? TFEV_OK : tfev_no_memory(err);
}

enum tfev_status tfev_undo_apply(const struct tfev_undo *undo, struct tfev_error *err)
{
	struct stat info;

	if (!undo->path)
		return TFEV_OK;
	if (stat(undo->path, &info) != 0)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s", undo->path);
	if (undo->new_size && (uint64_t)info.st_size != undo->new_size)
		return tfev_fail(err, TFEV_IO, "%s: another writer has changed the file", undo->path);
	if (undo->old_size == 0)
		return unlink(undo->path) == 0 ? TFEV_OK : tfev_fail_errno(err, "%s: cannot remove", undo->path);
	if ((uint64_t)info.st_size <= undo->old_size)
		return TFEV_OK;

	if (truncate(undo->path, (off_t)undo->old_size) != 0)
		return tfev_fail_errno(err, "%s: cannot cut the file back", undo->path);
	(void)chmod(undo->path, info.st_mode & 0555);
	return TFEV_OK;
}

void tfev_undo_forget(struct tfev_undo *undo)
{
	free(undo->path);
	*undo = (struct tfev_undo){0};
}
