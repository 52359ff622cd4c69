#include "source/array_file.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "record/frame.h"
#include "source/source.h"
#include "tensor/checkpoint.h"

static const struct tfev_source_options usual_options = {0};

bool tfev_is_folder(const char *path)
{
	struct stat info;

	return !tfev_is_dash(path) && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool is_log_name(struct tfev_str name)
{
	return tfev_is_event_file_name(name) || tfev_is_wandb_name(name) || tfev_is_mlflow_name(name);
}

/* Fails once it meets a file of a log, or anything that could hide one. A cycle of links ends in a path that
 * is too long, or has too many links. */
static enum tfev_status find_no_log(const void *folder, int directory, const char *name,
                                    struct tfev_error *err)
{
	char path[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_path_format(path, err, "%s/%s", (const char *)folder, name));
	if (is_log_name(tfev_str(name)) || stat(path, &info) != 0)
		return tfev_fail(err, TFEV_INVALID, "%s: may hold a log", path);
	return S_ISDIR(info.st_mode) ? tfev_each_entry(path, find_no_log, path, err) : TFEV_OK;
}

/* Whoever goes on to read the path will report any failure, so these two ignore it. */
static bool is_checkpoint_folder(const char *path)
{
	struct tfev_buf found = {0};
	struct tfev_error ignored;
	bool has_checkpoint = tfev_find_checkpoint(path, &found, &ignored) == TFEV_INVALID || found.size;

	tfev_buf_free(&found);
	return has_checkpoint && tfev_each_entry(path, find_no_log, path, &ignored) == TFEV_OK;
}

/* A zip file may be an archive of logs instead. */
static bool zips_a_log(const struct tfev_stream *file)
{
	struct tfev_zip zip = {0};
	struct tfev_error ignored;
	bool has_log = false;

	/* What was listed before any damage still tells. */
	if (file->seekable && tfev_is_zip(tfev_buf_str(&file->ahead)) &&
	    tfev_zip_read(&zip, file, &ignored) != TFEV_NOMEM)
		for (size_t i = 0; i < zip.members.count; i++)
			has_log |= is_log_name(tfev_path_base(zip.members.items[i].name)) &&
			           !tfev_str_ends(zip.members.items[i].name, ".npy");
	tfev_zip_free(&zip);
	return has_log;
}

bool tfev_is_array_file(const char *path)
{
	struct tfev_source source = {0};
	struct tfev_error ignored;

	if (!tfev_is_regular_file(path))
		return tfev_is_folder(path) && is_checkpoint_folder(path);

	bool holds_arrays =
		tfev_source_open(&source, path, &usual_options, NULL, &ignored) == TFEV_OK &&
		(source.format->family == TFEV_FAMILY_ARRAYS ||
	     (source.format->family != TFEV_FAMILY_EVENT_FILE && tfev_has_checkpoint_name(tfev_str(path))));

	holds_arrays = holds_arrays && !zips_a_log(&source.text.stream);
	tfev_source_close(&source);
	return holds_arrays;
}

static enum tfev_status open_file(struct tfev_archive *archive, const char *path, struct tfev_env *env,
                                  struct tfev_error *err)
{
	struct tfev_source source;
	enum tfev_status status = tfev_source_open(&source, path, &usual_options, env, err);

	if (status == TFEV_OK && source.format->family == TFEV_FAMILY_ARRAYS)
		status = tfev_archive_open(archive, &source.text.stream, err);
	else if (status == TFEV_OK && source.format->family == TFEV_FAMILY_TEXT)
		status = tfev_fail(err, TFEV_INVALID, "%s: this is %s, and no checkpoint or other file of arrays",
		                   source.name, tfev_text_rest(&source.text).size ? "text" : "empty");
	else if (status == TFEV_OK)
		status = tfev_source_refuse(&source, err);
	tfev_source_close(&source);
	return status;
}

enum tfev_status tfev_array_file_open(struct tfev_archive *archive, const char *path, struct tfev_env *env,
                                      struct tfev_error *err)
{
	if (!tfev_is_folder(path))
		return open_file(archive, path, env, err);

	struct tfev_buf found = {0};
	enum tfev_status status = tfev_find_checkpoint(path, &found, err);

	if (status == TFEV_OK && found.size == 0) {
		status = tfev_fail(err, TFEV_INVALID,
		                   "%s: is a directory, without a safetensors file or pytorch_model.bin", path);
		tfev_error_hint(err, "name the files to read");
	}
	if (status == TFEV_OK)
		status = open_file(archive, tfev_buf_cstr(&found), env, err);
	archive->name = path;
	archive->path_in_folder = found;
	return status;
}
