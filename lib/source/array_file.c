#include "source/array_file.h"

#include <errno.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/match.h"
#include "record/foreign.h"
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

/* A path that cannot be opened is left to whoever goes on to read it. But a failure that may not come again
 * must not decide what the path is. */
static enum tfev_status keep_if_transient(enum tfev_status status, const struct tfev_error *err)
{
	bool is_transient = status == TFEV_NOMEM ||
	                    (status == TFEV_IO && (err->errno_value == ENOMEM || err->errno_value == EIO));

	return is_transient ? status : TFEV_OK;
}

/* Fails once it meets a file of a log, or anything that could hide one. A cycle of links ends in a path that
 * is too long, or has too many links. */
static enum tfev_status find_no_log(const void *folder, int directory, const char *name,
                                    struct tfev_error *err)
{
	char path[PATH_MAX];
	struct stat info;

	TFEV_TRY(tfev_path_format(path, err, "%s/%s", (const char *)folder, name));
	if (is_log_name(tfev_str(name)))
		return tfev_fail(err, TFEV_INVALID, "%s: is part of a log", path);
	if (stat(path, &info) != 0)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s", path);
	return S_ISDIR(info.st_mode) ? tfev_each_entry(path, find_no_log, path, err) : TFEV_OK;
}

static enum tfev_status detect_in_folder(const char *path, bool *is_arrays, struct tfev_error *err)
{
	struct tfev_buf found = {0};
	enum tfev_status status = tfev_find_checkpoint(path, &found, err);

	/* Several checkpoints are an error, but one for the reader of checkpoints to give. */
	if (status == TFEV_INVALID || (status == TFEV_OK && found.size)) {
		status = tfev_each_entry(path, find_no_log, path, err);
		*is_arrays = status == TFEV_OK;
	}
	tfev_buf_free(&found);
	return status;
}

/* A zip file may be an archive of logs instead. What was listed before any damage still tells. */
static enum tfev_status detect_in_zip(const struct tfev_stream *file, bool *is_arrays, struct tfev_error *err)
{
	struct tfev_zip zip = {0};
	enum tfev_status status = tfev_zip_read(&zip, file, err);

	for (size_t i = 0; i < zip.members.count; i++) {
		struct tfev_str name = tfev_path_base(zip.members.items[i].name);

		*is_arrays &= !is_log_name(name) || tfev_str_ends(name, ".npy");
	}
	tfev_zip_free(&zip);
	return status;
}

static enum tfev_status detect_in_file(const char *path, bool *is_arrays, struct tfev_error *err)
{
	struct tfev_source source;
	enum tfev_status status = tfev_source_open(&source, path, &usual_options, NULL, err);
	const struct tfev_stream *file = &source.text.stream;

	if (status == TFEV_OK)
		*is_arrays =
			source.format->family == TFEV_FAMILY_ARRAYS ||
			(source.format->family != TFEV_FAMILY_EVENT_FILE && tfev_has_checkpoint_name(tfev_str(path)));

	/* A compressed zip file cannot be listed without inflating it all, so its name decides. */
	if (status == TFEV_OK && file->inflater &&
	    tfev_str_ends(tfev_path_drop_compression(tfev_str(path)), ".zip"))
		*is_arrays = false;
	if (*is_arrays && file->seekable && tfev_is_zip(tfev_buf_str(&file->ahead)))
		status = detect_in_zip(file, is_arrays, err);
	tfev_source_close(&source);
	return status;
}

enum tfev_status tfev_detect_array_file(const char *path, bool *is_arrays, struct tfev_error *err)
{
	*is_arrays = false;
	if (tfev_is_regular_file(path))
		return keep_if_transient(detect_in_file(path, is_arrays, err), err);
	return tfev_is_folder(path) ? keep_if_transient(detect_in_folder(path, is_arrays, err), err) : TFEV_OK;
}

enum tfev_status tfev_may_hold_arrays(const char *path, bool *may_hold, struct tfev_error *err)
{
	struct tfev_source source;
	enum tfev_status status = tfev_source_open(&source, path, &usual_options, NULL, err);

	*may_hold = status != TFEV_OK || source.format->family == TFEV_FAMILY_ARRAYS ||
	            tfev_foreign_format_of(tfev_buf_str(&source.text.stream.ahead));
	tfev_source_close(&source);
	return keep_if_transient(status, err);
}

enum tfev_status tfev_refuse_checkpoint(const char *path, struct tfev_error *err)
{
	tfev_error_set(err, "%s: this is a checkpoint, not a LOG", path);
	tfev_error_hint(err, "`tfev summarize` prints the statistics of its tensors, and `tfev plot` draws a "
	                     "series of checkpoints");
	return TFEV_INVALID;
}

static enum tfev_status refuse_series(const void *folder, int directory, const char *name,
                                      struct tfev_error *err)
{
	struct tfev_str stem, ending;

	if (tfev_glob_match(TFEV_STR("checkpoint[_-]*"), tfev_str(name)) && !strchr(name, '.'))
		ending = TFEV_STR("");
	else if (!tfev_has_checkpoint_name(tfev_str(name)) ||
	         !tfev_str_split_last(tfev_str(name), '.', &stem, &ending))
		return TFEV_OK;
	tfev_error_set(err, "%s: no event file in this directory or below it, but checkpoints such as %s",
	               (const char *)folder, name);
	tfev_error_hint(err, "name them all, as in `tfev plot %.*s/%.*s*%s%.*s`",
	                TFEV_FMT(tfev_path_trim(tfev_str(folder))), ending.size ? 0 : (int)strlen("checkpoint-"),
	                name, ending.size ? "." : "", TFEV_FMT(ending));
	return TFEV_INVALID;
}

enum tfev_status tfev_refuse_checkpoint_folder(const char *path, struct tfev_error *err)
{
	struct tfev_buf found = {0};
	enum tfev_status status = tfev_find_checkpoint(path, &found, err);

	/* That fails for several safetensors files, which are probably a series. */
	bool has_one = status == TFEV_OK && found.size;

	tfev_buf_free(&found);
	if (has_one)
		status = tfev_each_entry(path, find_no_log, path, err);
	TFEV_TRY(keep_if_transient(status, err));
	if (has_one && status == TFEV_OK)
		return tfev_refuse_checkpoint(path, err);
	status = tfev_each_entry(path, refuse_series, path, err);
	return status == TFEV_INVALID ? status : keep_if_transient(status, err);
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
		status =
			tfev_fail(err, TFEV_INVALID,
		              "%s: is a directory, without a safetensors file, pytorch_model.bin or model.pt", path);
		tfev_error_hint(err, "name the files to read");
	}
	if (status == TFEV_OK)
		status = open_file(archive, tfev_buf_cstr(&found), env, err);
	archive->name = path;
	archive->path_in_folder = found;
	return status;
}
