#include "base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>

#include "base/file.h"

static enum tfev_status visit_entries(DIR *entries, const char *directory, tfev_entry_fn *each,
                                      const void *context, struct tfev_buf *path, struct tfev_error *err)
{
	for (;;) {
		errno = 0;

		const struct dirent *entry = readdir(entries);

		if (!entry)
			return errno ? tfev_fail_errno(err, "%s: cannot list", directory) : TFEV_OK;
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		path->size = 0;
		tfev_buf_printf(path, "%s/%s", directory, entry->d_name);

		const char *text = tfev_buf_cstr(path);

		TFEV_TRY(tfev_buf_status(path, err));
		TFEV_TRY(each(context, text, entry->d_name, err));
	}
}

enum tfev_status tfev_each_entry(const char *directory, tfev_entry_fn *each, const void *context,
                                 struct tfev_error *err)
{
	DIR *entries = opendir(directory);
	struct tfev_buf path = {0};

	if (!entries)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s", directory);

	enum tfev_status status = visit_entries(entries, directory, each, context, &path, err);

	(void)closedir(entries);
	tfev_buf_free(&path);
	return status;
}

static enum tfev_status move_entry(const void *to, const char *path, const char *name, struct tfev_error *err)
{
	struct tfev_buf joined = {0};

	tfev_buf_printf(&joined, "%s/%s", (const char *)to, name);

	const char *new_path = tfev_buf_cstr(&joined);
	enum tfev_status status = tfev_buf_status(&joined, err);

	if (status == TFEV_OK && rename(path, new_path) != 0)
		status = tfev_fail_errno(err, "%s: cannot create", new_path);
	tfev_buf_free(&joined);
	return status;
}

enum tfev_status tfev_move_entries(const char *from, const char *to, struct tfev_error *err)
{
	return tfev_each_entry(from, move_entry, to, err);
}

static enum tfev_status remove_entry(const void *context, const char *path, const char *name,
                                     struct tfev_error *err)
{
	tfev_remove_tree(path);
	return TFEV_OK;
}

enum tfev_status tfev_remove_entries(const char *directory, struct tfev_error *err)
{
	return tfev_each_entry(directory, remove_entry, NULL, err);
}
