#include "rewrite/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "write/names.h"

#define STAGING_PREFIX ".tfev-partial-"
#define STAGED_RUN ".tfev-run"

static bool is_stream(const struct tfev_output *output)
{
	return tfev_is_dash(output->options->path);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Adds the absolute path without links, also of something that does not exist yet. */
static enum tfev_status resolve(struct tfev_str path, struct tfev_buf *out, struct tfev_error *err)
{
	out->size = 0;
	tfev_buf_add(out, path);

	char *real = realpath(tfev_buf_cstr(out), NULL);
	struct tfev_str parent = tfev_path_parent(path);

	TFEV_TRY(tfev_buf_status(out, err));
	if (real) {
		out->size = 0;
		tfev_buf_text(out, real);
		free(real);
		return tfev_buf_status(out, err);
	}
	if (errno != ENOENT || tfev_str_equal(parent, path) || tfev_str_is(tfev_path_base(path), ".."))
		return tfev_fail_errno(err, "%.*s", TFEV_FMT(path));
	TFEV_TRY(resolve(parent, out, err));
	if (!tfev_str_is(tfev_path_base(path), "."))
		tfev_path_add(out, tfev_path_base(path));
	return tfev_buf_status(out, err);
}

static enum tfev_status check_outside(struct tfev_output *output, const char *input, struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&output->destination);
	struct stat info;

	if (stat(input, &info) != 0 || !S_ISDIR(info.st_mode) || tfev_is_dash(input))
		return TFEV_OK;
	TFEV_TRY(resolve(tfev_str(input), &output->path, err));
	if (tfev_str_take(&rest, tfev_buf_cstr(&output->path)) &&
	    (rest.size == 0 || rest.data[0] == '/' || output->path.size == 1))
		return tfev_fail(err, TFEV_USAGE, "%s: the output must be outside the input %s",
		                 output->options->path, input);
	return tfev_buf_status(&output->path, err);
}

static enum tfev_status refuse_entry(const void *output_path, const char *path, const char *name,
                                     struct tfev_error *err)
{
	if (strcmp(name, "lost+found") == 0 || tfev_str_starts(tfev_str(name), STAGING_PREFIX))
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: the output must be a new or empty directory, and this one is not empty",
	                 (const char *)output_path);
}

static enum tfev_status check_empty(const struct tfev_output *output, struct tfev_error *err)
{
	return tfev_each_entry(output->options->path, refuse_entry, output->options->path, err);
}

static bool must_stay(const char *destination, const char *parent)
{
	struct stat own;
	struct stat above;
	struct stat here;

	return stat(destination, &own) == 0 &&
	       (stat(parent, &above) != 0 || own.st_dev != above.st_dev || access(parent, W_OK) != 0 ||
	        (stat(".", &here) == 0 && is_same_file(&own, &here)));
}

/* The hidden directory's name follows from the destination's, so what a killed job left is found by the next.
 * Its lock keeps out another job that is still running. */
static enum tfev_status make_staging(struct tfev_output *output, struct tfev_error *err)
{
	const char *destination = tfev_buf_cstr(&output->destination);
	struct tfev_buf *staging = &output->staging;

	output->path.size = 0;
	tfev_buf_add(&output->path, tfev_path_parent(tfev_str(destination)));

	const char *parent = tfev_buf_cstr(&output->path);

	TFEV_TRY(tfev_buf_status(&output->path, err));
	output->is_inside = must_stay(destination, parent);
	tfev_buf_printf(staging, "%s/" STAGING_PREFIX "%016" PRIx64, output->is_inside ? destination : parent,
	                tfev_hash(tfev_path_base(tfev_str(destination)), 0));

	const char *path = tfev_buf_cstr(staging);

	TFEV_TRY(tfev_buf_status(staging, err));
	enum tfev_status status = tfev_lock_take(&output->lock, path, output->spool.sync, err);

	TFEV_TRY(tfev_locate(err, status, "%s: cannot write", output->options->path));
	TFEV_TRY(tfev_remove_entries(path, err));
	return check_empty(output, err);
}

enum tfev_status tfev_output_open(struct tfev_output *output, const struct tfev_output_options *options,
                                  const struct tfev_words *inputs, struct tfev_error *err)
{
	*output = (struct tfev_output){.options = options, .spool.sync = !options->no_sync};
	if (!options->path && !options->dry_run)
		return tfev_fail(err, TFEV_USAGE, "name the output with -o");
	if (!options->path || is_stream(output))
		return TFEV_OK;

	TFEV_TRY(tfev_check_run_path(options->path, err));
	TFEV_TRY(resolve(tfev_path_trim(tfev_str(options->path)), &output->destination, err));
	for (size_t i = 0; i < inputs->count; i++)
		TFEV_TRY(check_outside(output, inputs->items[i], err));
	TFEV_TRY(check_empty(output, err));
	return options->dry_run ? TFEV_OK : make_staging(output, err);
}

/* Sets output->path to a place in the hidden directory. */
static enum tfev_status staged_path(struct tfev_output *output, struct tfev_str below, const char *name,
                                    struct tfev_error *err)
{
	output->path.size = 0;
	tfev_buf_join(&output->path, &output->staging);
	tfev_path_add(&output->path, below);
	tfev_path_add(&output->path, tfev_str(name));
	(void)tfev_buf_cstr(&output->path);
	return tfev_buf_status(&output->path, err);
}

static enum tfev_status make_directory(struct tfev_output *output, struct tfev_str below, bool **holds_run,
                                       struct tfev_error *err)
{
	size_t known = output->directories.count;
	size_t made;

	*holds_run = tfev_map_put(&output->directories, below, sizeof **holds_run);
	if (!*holds_run)
		return tfev_no_memory(err);
	if (output->directories.count == known || !output->lock.held)
		return TFEV_OK;
	TFEV_TRY(staged_path(output, below, "", err));
	return tfev_make_directories(output->path.data, output->spool.sync, &made, err);
}

static enum tfev_status add_file(struct tfev_output *output, struct tfev_str below, const char *name,
                                 struct tfev_spooled **file, struct tfev_error *err)
{
	struct tfev_buf shown = {0};

	tfev_buf_text(&shown, output->options->path);
	tfev_path_add(&shown, below);

	enum tfev_status status = staged_path(output, below, name, err);

	if (status == TFEV_OK)
		status = tfev_spool_add(&output->spool, output->lock.held ? output->path.data : NULL,
		                        tfev_buf_cstr(&shown), file, err);
	tfev_buf_free(&shown);
	return status;
}

enum tfev_status tfev_output_run(struct tfev_output *output, struct tfev_str run, struct tfev_spooled **file,
                                 struct tfev_error *err)
{
	bool *holds_run;

	output->name.size = 0;
	tfev_path_add_run(&output->name, run);
	TFEV_TRY(tfev_buf_status(&output->name, err));
	TFEV_TRY(make_directory(output, tfev_buf_str(&output->name), &holds_run, err));
	if (*holds_run)
		return tfev_fail(err, TFEV_INVALID, "two runs would both be written as \"%.*s\"",
		                 TFEV_FMT(tfev_buf_str(&output->name)));
	if (is_stream(output) && output->directories.count > 1)
		return tfev_refuse_runs_on_stdout(err);
	*holds_run = true;

	TFEV_TRY(add_file(output, tfev_buf_str(&output->name), STAGED_RUN, file, err));
	(*file)->stream = is_stream(output) && !output->options->dry_run ? output->options->stream : NULL;
	return TFEV_OK;
}

enum tfev_status tfev_refuse_runs_on_stdout(struct tfev_error *err)
{
	return tfev_fail(err, TFEV_USAGE,
	                 "the result has several runs, but stdout can take only one; pick one with --run, or "
	                 "write to a directory");
}

enum tfev_status tfev_output_file(struct tfev_output *output, struct tfev_str path,
                                  struct tfev_spooled **file, struct tfev_error *err)
{
	struct tfev_str directory = TFEV_STR("");
	struct tfev_str name;
	bool *holds_run;

	(void)tfev_str_split_last(path, '/', &directory, &name);
	TFEV_TRY(make_directory(output, directory, &holds_run, err));
	return add_file(output, path, "", file, err);
}

static enum tfev_status finish_directory(struct tfev_output *output, struct tfev_str below, bool holds_run,
                                         struct tfev_error *err)
{
	struct tfev_buf *final = &output->name;

	TFEV_TRY(staged_path(output, below, "", err));
	final->size = 0;
	tfev_buf_printf(final, "%s/", output->path.data);
	tfev_name_event_file(final, TFEV_STR(""));
	TFEV_TRY(staged_path(output, below, STAGED_RUN, err));
	(void)tfev_buf_cstr(final);
	TFEV_TRY(tfev_buf_status(final, err));

	if (holds_run && rename(output->path.data, final->data) != 0)
		return tfev_fail_errno(err, "%s: cannot create", output->options->path);
	return output->spool.sync ? tfev_sync_parent(final->data, err) : TFEV_OK;
}

enum tfev_status tfev_output_commit(struct tfev_output *output, struct tfev_error *err)
{
	const char *destination = tfev_buf_cstr(&output->destination);
	const char *staging = tfev_buf_cstr(&output->staging);
	struct stat existing;

	if (!output->lock.held)
		return TFEV_OK;
	for (size_t i = 0; i < output->directories.count; i++)
		TFEV_TRY(finish_directory(output, output->directories.items[i].key,
		                          *(bool *)output->directories.items[i].value, err));

	if (output->is_inside) {
		TFEV_TRY(tfev_move_entries(staging, destination, err));
		return output->spool.sync ? tfev_sync_directory(destination, err) : TFEV_OK;
	}
	if (stat(destination, &existing) == 0)
		(void)chmod(staging, existing.st_mode & 07777);
	if (rename(staging, destination) != 0)
		return tfev_fail_errno(err, "%s: cannot create", output->options->path);
	output->is_committed = true;
	return output->spool.sync ? tfev_sync_parent(destination, err) : TFEV_OK;
}

void tfev_output_close(struct tfev_output *output)
{
	const char *staging = tfev_buf_cstr(&output->staging);
	struct tfev_error ignored;

	if (output->lock.held && !output->is_committed && tfev_remove_entries(staging, &ignored) == TFEV_OK)
		output->lock.made = TFEV_MAX(output->lock.made, 1);
	else
		output->lock.made = 0;
	tfev_lock_release(&output->lock, staging);

	tfev_spool_free(&output->spool);
	tfev_map_free(&output->directories);
	tfev_buf_free(&output->destination);
	tfev_buf_free(&output->staging);
	tfev_buf_free(&output->path);
	tfev_buf_free(&output->name);
}
