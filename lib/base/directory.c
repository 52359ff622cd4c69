#include "base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/str.h"

static enum tfev_status each_entry_at(int parent, const char *path, int flags, tfev_entry_fn *each,
                                      const void *context, struct tfev_error *err)
{
	int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);

	if (fd < 0)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s", path);

	DIR *entries = fdopendir(fd);
	enum tfev_status status = entries ? TFEV_OK : tfev_fail_errno(err, "%s: cannot list", path);

	while (status == TFEV_OK) {
		errno = 0;

		const struct dirent *entry = readdir(entries);

		if (!entry)
			status = errno ? tfev_fail_errno(err, "%s: cannot list", path) : TFEV_END;
		else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			status = each(context, fd, entry->d_name, err);
	}
	(void)(entries ? closedir(entries) : close(fd));
	return tfev_end_is_ok(status);
}

enum tfev_status tfev_each_entry(const char *path, tfev_entry_fn *each, const void *context,
                                 struct tfev_error *err)
{
	return each_entry_at(AT_FDCWD, path, 0, each, context, err);
}

static enum tfev_status remove_entry(const void *prefix, int directory, const char *name,
                                     struct tfev_error *err)
{
	if (tfev_str_starts(tfev_str(name), prefix) && unlinkat(directory, name, 0) != 0 &&
	    each_entry_at(directory, name, O_NOFOLLOW, remove_entry, "", err) == TFEV_OK)
		(void)unlinkat(directory, name, AT_REMOVEDIR);
	return TFEV_OK;
}

enum tfev_status tfev_remove_entries(const char *path, const char *prefix, struct tfev_error *err)
{
	return tfev_each_entry(path, remove_entry, prefix, err);
}
