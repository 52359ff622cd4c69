#include "write/projector_config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/parse.h"
#include "base/utf8.h"
#include "event/encode.h"
#include "format/text_proto.h"
#include "record/frame.h"
#include "write/names.h"

#define LONGEST_FOLDER_NAME 100

static bool syncs(const struct tfev_projector_config *config)
{
	return !config->options->no_sync;
}

static enum tfev_status read_text(struct tfev_projector_config *config, struct tfev_error *err)
{
	struct tfev_stream stream;
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%s/" TFEV_PROJECTOR_CONFIG, config->options->path));

	enum tfev_status status = tfev_stream_open(&stream, path, err);

	config->existed = status == TFEV_OK || err->errno_value != ENOENT;
	if (status == TFEV_OK)
		status = tfev_stream_read_all(&stream, &config->text, err);
	tfev_stream_close(&stream);
	config->old_size = config->text.size;
	return config->existed ? status : TFEV_OK;
}

static enum tfev_status list_names(struct tfev_projector_config *config, struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&config->text);
	struct tfev_buf name = {0};
	struct tfev_text_field field;

	while (!name.failed && tfev_text_proto_next_string(&rest, &field)) {
		if (!tfev_str_is(field.name, "tensor_name"))
			continue;
		name.size = 0;
		tfev_text_proto_unquote(&name, field.quoted);
		name.failed |= !tfev_map_put(&config->names, tfev_buf_str(&name), sizeof(bool));
	}

	enum tfev_status status = tfev_buf_status(&name, err);

	tfev_buf_free(&name);
	return status;
}

enum tfev_status tfev_projector_config_open(struct tfev_projector_config *config,
                                            const struct tfev_write_options *options, struct tfev_error *err)
{
	*config = (struct tfev_projector_config){.options = options};
	if (tfev_is_dash(options->path))
		return tfev_fail(err, TFEV_USAGE,
		                 "an embedding is files beside the events, so -o must be a directory");
	if (!options->path)
		return TFEV_OK;
	if (!options->dry_run)
		TFEV_TRY(tfev_lock_take(&config->lock, options->path, syncs(config), err));
	TFEV_TRY(read_text(config, err));
	return list_names(config, err);
}

struct tfev_optional_integer tfev_projector_config_last_step(const struct tfev_projector_config *config,
                                                             struct tfev_str tag, bool counts_new)
{
	struct tfev_optional_integer last = {0};
	struct tfev_str before;
	struct tfev_str digits;
	int64_t step;

	for (size_t i = 0; i < config->names.count; i++)
		if ((counts_new || !*(const bool *)config->names.items[i].value) &&
		    tfev_str_split_last(config->names.items[i].key, ':', &before, &digits) &&
		    tfev_str_equal(before, tag) && tfev_parse_integer(digits, &step) &&
		    (!last.given || step > last.value))
			last = (struct tfev_optional_integer){true, step};
	return last;
}

/* The folder is STEP/TAG. A tag may be any text, so two can come to one name, and the later gets a number. */
static enum tfev_status make_folder(struct tfev_projector_config *config, struct tfev_str tag, int64_t step,
                                    struct tfev_error *err)
{
	struct tfev_buf *folder = &config->folder;
	char path[PATH_MAX];
	struct stat info;

	folder->size = 0;
	tfev_buf_printf(folder, "%05" PRId64 "/", step);
	for (size_t i = 0; i < TFEV_MIN(tag.size, LONGEST_FOLDER_NAME); i++) {
		char c = tag.data[i];

		tfev_buf_byte(
			folder, (char)(tfev_is_letter(c) || tfev_is_digit(c) || (i && (c == '.' || c == '-')) ? c : '_'));
	}
	if (tfev_is_event_file_name(tfev_buf_str(folder))) {
		folder->size = 0;
		tfev_buf_printf(folder, "%05" PRId64 "/embedding", step);
	}

	for (size_t size = folder->size, number = 2;; number++) {
		TFEV_TRY(tfev_path_format(path, err, "%s/%s", config->options->path, tfev_buf_cstr(folder)));
		TFEV_TRY(tfev_buf_status(folder, err));
		if (lstat(path, &info) != 0)
			return tfev_tempfiles_mkdir(&config->lock.temporaries, path, syncs(config), err);
		folder->size = size;
		tfev_buf_printf(folder, "-%zu", number);
	}
}

static void add_entry(struct tfev_projector_config *config, struct tfev_str name, bool has_metadata)
{
	struct tfev_buf *text = &config->text;
	const char *folder = tfev_buf_cstr(&config->folder);

	if (text->size && !tfev_str_ends(tfev_buf_str(text), "\n"))
		tfev_buf_byte(text, '\n');
	tfev_buf_text(text, "embeddings {\n  tensor_name: ");
	tfev_text_proto_quote(text, name);
	if (has_metadata)
		tfev_buf_printf(text, "\n  metadata_path: \"%s/" TFEV_PROJECTOR_METADATA "\"", folder);
	tfev_buf_printf(text, "\n  tensor_path: \"%s/" TFEV_PROJECTOR_TENSORS "\"\n}\n", folder);
}

static enum tfev_status claim_name(struct tfev_projector_config *config, const struct tfev_buf *name,
                                   struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(name, err));
	if (tfev_map_find(&config->names, tfev_buf_str(name)))
		return tfev_suggest_option(err,
		                           tfev_fail(err, TFEV_INVALID, "the run has the embedding \"%.*s\" already",
		                                     TFEV_FMT(tfev_buf_str(name))),
		                           "give another --step or --name, or --new-only to leave it out");

	bool *is_new = tfev_map_put(&config->names, tfev_buf_str(name), sizeof *is_new);

	if (!is_new)
		return tfev_no_memory(err);
	*is_new = true;
	return TFEV_OK;
}

enum tfev_status tfev_projector_config_add(struct tfev_projector_config *config, struct tfev_str tag,
                                           int64_t step, bool has_metadata, struct tfev_error *err)
{
	struct tfev_buf name = {0};

	if (tag.size == 0 || tag.size > TFEV_MAX_TAG || !tfev_utf8_valid(tag))
		return tfev_fail(err, TFEV_INVALID, "the name \"%.*s\" is empty, too long or not UTF-8",
		                 TFEV_FMT(tag));
	tfev_buf_add(&name, tag);
	tfev_buf_printf(&name, ":%05" PRId64, step);

	enum tfev_status status = claim_name(config, &name, err);

	if (status == TFEV_OK && config->lock.held)
		status = make_folder(config, tag, step, err);
	if (status == TFEV_OK && config->lock.held)
		add_entry(config, tfev_buf_str(&name), has_metadata);
	tfev_buf_free(&name);
	return status == TFEV_OK ? tfev_buf_status(&config->text, err) : status;
}

enum tfev_status tfev_projector_config_create(struct tfev_projector_config *config, const char *name, int *fd,
                                              const char **path, struct tfev_error *err)
{
	struct tfev_tempfile *file;
	char whole[PATH_MAX];

	TFEV_TRY(tfev_path_format(whole, err, "%s/%s/%s", config->options->path, tfev_buf_cstr(&config->folder),
	                          name));
	TFEV_TRY(tfev_tempfiles_add(&config->lock.temporaries, whole, whole, &file, err));
	*path = file->path;
	return tfev_tempfile_open(file, fd, err);
}

static enum tfev_status fill(struct tfev_projector_config *config, struct tfev_tempfile *file,
                             struct tfev_str content, struct tfev_error *err)
{
	int fd;

	TFEV_TRY(tfev_tempfile_open(file, &fd, err));
	return tfev_finish_file(fd, tfev_write_all(fd, content, file->name, err), syncs(config), file->name, err);
}

static enum tfev_status stage(struct tfev_projector_config *config, const char *target, size_t size,
                              struct tfev_tempfile **file, struct tfev_error *err)
{
	TFEV_TRY(tfev_tempfiles_add_in(&config->lock.temporaries, config->options->path, TFEV_STAGED_PREFIX,
	                               target, file, err));
	return fill(config, *file, tfev_str_head(tfev_buf_str(&config->text), size), err);
}

static enum tfev_status stop_at_event_file(const void *context, int directory, const char *name,
                                           struct tfev_error *err)
{
	bool *is_found = *(bool *const *)context;

	*is_found = tfev_is_event_file_name(tfev_str(name));
	return *is_found ? TFEV_END : TFEV_OK;
}

/* TensorBoard looks for a configuration only in a directory that it knows as a run. */
static enum tfev_status ensure_event_file(struct tfev_projector_config *config, struct tfev_error *err)
{
	const struct tfev_write_options *options = config->options;
	struct tfev_tempfile *file;
	struct tfev_buf record = {0};
	char path[PATH_MAX];
	bool is_found = false;

	TFEV_TRY(tfev_each_entry(options->path, stop_at_event_file, &(bool *){&is_found}, err));
	if (is_found)
		return TFEV_OK;
	TFEV_TRY(tfev_new_event_file_path(path, options->path, TFEV_STR(""), err));
	TFEV_TRY(tfev_tempfiles_add(&config->lock.temporaries, path, path, &file, err));
	tfev_encode_version_record(&record, tfev_number_or(options->time, tfev_now()));

	enum tfev_status status =
		record.failed ? tfev_no_memory(err) : fill(config, file, tfev_buf_str(&record), err);

	tfev_buf_free(&record);
	return status;
}

/* If the sync fails after the rename, the old configuration is put back, so that a retry doubles nothing. */
static enum tfev_status replace(struct tfev_projector_config *config, const char *path,
                                struct tfev_tempfile *fresh, struct tfev_tempfile *old,
                                struct tfev_error *err)
{
	enum tfev_status status = tfev_tempfile_commit(fresh, path, syncs(config), err);

	if (fresh->is_live)
		return status;
	if (status != TFEV_OK && (old ? rename(old->path, path) : unlink(path)) == 0)
		return status;
	if (old)
		(void)unlink(old->path);
	tfev_tempfiles_keep(&config->lock.temporaries);
	return status;
}

enum tfev_status tfev_projector_config_commit(struct tfev_projector_config *config, struct tfev_error *err)
{
	struct tfev_tempfile *fresh;
	struct tfev_tempfile *old = NULL;
	char path[PATH_MAX];

	if (config->text.size == config->old_size)
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/" TFEV_PROJECTOR_CONFIG, config->options->path));
	TFEV_TRY(ensure_event_file(config, err));
	TFEV_TRY(stage(config, path, config->text.size, &fresh, err));
	if (config->existed && syncs(config))
		TFEV_TRY(stage(config, path, config->old_size, &old, err));

	tfev_defer_signals();

	enum tfev_status status = replace(config, path, fresh, old, err);

	tfev_resume_signals();
	return status;
}

void tfev_projector_config_close(struct tfev_projector_config *config)
{
	tfev_lock_release(&config->lock);
	tfev_buf_free(&config->text);
	tfev_buf_free(&config->folder);
	tfev_map_free(&config->names);
}
