#include "source/checkpoint_folder.h"

#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "source/array_file.h"
#include "tensor/checkpoint.h"

struct walk {
	struct tfev_folder_files *files;
	const char *directory;
	bool descends;
};

/* Any binary data may be called *.bin. A file that cannot be opened counts, so that its reader says why. */
static enum tfev_status is_file_of_arrays(const char *path, bool *is_arrays, struct tfev_error *err)
{
	struct tfev_str name = tfev_path_drop_any_compression(tfev_path_base(tfev_str(path)));

	*is_arrays = tfev_has_checkpoint_name(name) || tfev_str_ends(name, ".npz") || tfev_str_ends(name, ".npy");
	if (!tfev_str_ends(name, ".bin") || tfev_str_starts(name, "pytorch_model") || !tfev_is_regular_file(path))
		return TFEV_OK;
	return tfev_may_hold_arrays(path, is_arrays, err);
}

/* A circle of links ends in a path that is too long, or has too many links. */
static enum tfev_status list_entry(const void *context, int directory, const char *name,
                                   struct tfev_error *err)
{
	const struct walk *walk = context;
	char path[PATH_MAX];
	bool is_listed;

	if (name[0] == '.')
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/%s", walk->directory, name));
	if (tfev_is_folder(path))
		return walk->descends
		           ? tfev_each_entry(path, list_entry, &(struct walk){walk->files, path, true}, err)
		           : TFEV_OK;
	TFEV_TRY(is_file_of_arrays(path, &is_listed, err));
	return !is_listed || tfev_map_put(&walk->files->paths, tfev_str(path), sizeof(bool))
	           ? TFEV_OK
	           : tfev_no_memory(err);
}

static enum tfev_status list(struct tfev_folder_files *files, const char *folder, bool descends,
                             struct tfev_error *err)
{
	struct tfev_str trimmed = tfev_path_trim(tfev_str(folder));
	char top[PATH_MAX];

	TFEV_TRY(tfev_path_format(top, err, "%.*s", (int)trimmed.size, trimmed.data));
	TFEV_TRY(tfev_each_entry(top, list_entry, &(struct walk){files, top, descends}, err));
	tfev_map_sort(&files->paths);
	return TFEV_OK;
}

enum tfev_status tfev_folder_files_list(struct tfev_folder_files *files, const char *folder,
                                        struct tfev_error *err)
{
	return list(files, folder, true, err);
}

static void mark(struct tfev_folder_files *files, const char *path)
{
	bool *is_read = path ? tfev_map_find(&files->paths, tfev_str(path)) : NULL;

	if (is_read)
		*is_read = true;
}

void tfev_folder_files_mark(struct tfev_folder_files *files, const struct tfev_archive *archive)
{
	mark(files, archive->path_in_folder.data);
	for (size_t i = 0; i < archive->members.count; i++)
		mark(files, archive->members.items[i].shard);
}

static const struct tfev_map_entry *first_unread(const struct tfev_folder_files *files, const char *ending)
{
	for (size_t i = 0; i < files->paths.count; i++)
		if (!*(const bool *)files->paths.items[i].value && tfev_str_ends(files->paths.items[i].key, ending))
			return &files->paths.items[i];
	return NULL;
}

const char *tfev_folder_files_take(struct tfev_folder_files *files)
{
	const struct tfev_map_entry *index = first_unread(files, ".index.json");
	const struct tfev_map_entry *file = index ? index : first_unread(files, "");

	if (file)
		*(bool *)file->value = true;
	return file ? file->key.data : NULL;
}

void tfev_folder_files_free(struct tfev_folder_files *files)
{
	tfev_map_free(&files->paths);
}

static void note_unread(const struct tfev_folder_files *files, const char *folder, const char *verb,
                        struct tfev_env *env)
{
	const struct tfev_map_entry *first = first_unread(files, "");
	size_t count = 0;

	if (!first)
		return;
	for (size_t i = 0; i < files->paths.count; i++)
		count += !*(const bool *)files->paths.items[i].value;

	const char *name = first->key.data + tfev_path_trim(tfev_str(folder)).size + 1;

	if (count == 1)
		tfev_note(env, "%s: %s is not %s; name that file to have it %s", folder, name, verb, verb);
	else
		tfev_note(env, "%s: %s and %zu more like it are not %s; name those files to have them %s", folder,
		          name, count - 1, verb, verb);
}

enum tfev_status tfev_note_unread_files(const char *path, const struct tfev_archive *read, const char *verb,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_folder_files files = {0};

	/* Whoever reads the folder says why it cannot be listed. */
	if (!tfev_is_folder(path) || access(path, R_OK) != 0)
		return TFEV_OK;

	enum tfev_status status = list(&files, path, false, err);

	if (read)
		tfev_folder_files_mark(&files, read);
	if (status == TFEV_OK)
		note_unread(&files, path, verb, env);
	tfev_folder_files_free(&files);
	return status;
}
