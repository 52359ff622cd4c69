#include "base/directory.h"

#include <dirent.h>
#include <stdio.h>

#include "base/file.h"

static enum tfev_status move_entry(const char *from, const char *to, const char *name, struct tfev_error *err)
{
	struct tfev_buf old_path = {0};
	struct tfev_buf new_path = {0};
	enum tfev_status status = TFEV_OK;

	tfev_buf_printf(&old_path, "%s/%s", from, name);
	tfev_buf_printf(&new_path, "%s/%s", to ? to : "", name);
	if (old_path.failed || new_path.failed)
		status = tfev_no_memory(err);
	else if (!to)
		tfev_remove_tree(tfev_buf_cstr(&old_path));
	else if (rename(tfev_buf_cstr(&old_path), tfev_buf_cstr(&new_path)) != 0)
		status = tfev_fail_errno(err, "%s: cannot create", tfev_buf_cstr(&new_path));
	tfev_buf_free(&old_path);
	tfev_buf_free(&new_path);
	return status;
}

enum tfev_status tfev_move_entries(const char *from, const char *to, struct tfev_error *err)
{
	DIR *directory = opendir(from);
	enum tfev_status status = TFEV_OK;

	if (!directory)
		return tfev_fail_errno(err, "%s", from);
	for (struct dirent *entry; status == TFEV_OK && (entry = readdir(directory));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			status = move_entry(from, to, entry->d_name, err);
	(void)closedir(directory);
	return status;
}
