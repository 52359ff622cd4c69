#include "rewrite/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/directory.h"
#include "write/names.h"

#define STAGING_PREFIX ".tfev-partial-"
#define STAGED_RUN ".tfev-run"

struct directory {
	const char *path; /* The directory's place in the hidden one, or NULL if nothing goes to disk. */
	struct tfev_spooled *events; /* The event file, if the directory is a run. */
};

static bool is_stream(const struct tfev_output *output)
{
	return tfev_is_dash(output->options->path);
}

/* Gives the absolute path without links, also of something that does not exist yet. */
static enum tfev_status resolve(const char *path, char real[PATH_MAX], struct tfev_error *err)
{
	struct tfev_str base = tfev_path_base(tfev_str(path));
	char parent[PATH_MAX];

	if (realpath(path, real))
		return TFEV_OK;
	if (errno != ENOENT || strcmp(path, ".") == 0 || tfev_str_is(base, ".."))
		return tfev_fail_errno(err, "%s", path);
	TFEV_TRY(tfev_path_copy_parent(parent, path, err));
	TFEV_TRY(resolve(parent, real, err));
	if (tfev_str_is(base, "."))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(parent, err, "%s", strcmp(real, "/") == 0 ? "" : real));
	return tfev_path_format(real, err, "%s/%.*s", parent, (int)base.size, base.data);
}

static enum tfev_status check_outside(const struct tfev_output *output, const char *input,
                                      struct tfev_error *err)
{
	struct tfev_str rest = tfev_str(output->destination);
	char real[PATH_MAX];
	struct stat info;

	if (stat(input, &info) != 0 || !S_ISDIR(info.st_mode) || tfev_is_dash(input))
		return TFEV_OK;
	TFEV_TRY(resolve(input, real, err));
	if (tfev_str_take(&rest, real) && (rest.size == 0 || rest.data[0] == '/' || strcmp(real, "/") == 0))
		return tfev_fail(err, TFEV_USAGE, "%s: the output must be outside the input %s",
		                 output->options->path, input);
	return TFEV_OK;
}

static enum tfev_status refuse_entry(const void *output_path, int directory, const char *name,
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

/* A mount point cannot be replaced by a rename, and the working directory should not be. */
static bool must_stay(const char *destination, const char *parent)
{
	struct stat own;
	struct stat above;
	struct stat here;

	return stat(destination, &own) == 0 &&
	       (stat(parent, &above) != 0 || own.st_dev != above.st_dev || access(parent, W_OK) != 0 ||
	        (stat(".", &here) == 0 && tfev_is_same_file(&own, &here)));
}

/* The hidden directory's name follows from the destination's, so what a killed job left is found by the next.
 * Its lock keeps out another job that is still running. */
static enum tfev_status make_staging(struct tfev_output *output, struct tfev_error *err)
{
	const char *destination = output->destination;
	const char *name = output->options->path;
	char parent[PATH_MAX];
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_copy_parent(parent, destination, err));
	output->is_inside = must_stay(destination, parent);
	TFEV_TRY(tfev_path_format(path, err, "%s/" STAGING_PREFIX "%016" PRIx64,
	                          output->is_inside ? destination : parent,
	                          tfev_hash(tfev_path_base(tfev_str(destination)), 0)));

	enum tfev_status status = tfev_lock_take(&output->lock, path, output->spool.sync, err);

	TFEV_TRY(tfev_locate(err, status, "%s: cannot write", name));
	TFEV_TRY(tfev_tempfiles_add(&output->lock.temporaries, path, name, &output->staging, err));
	output->staging->is_live = true;
	TFEV_TRY(tfev_remove_entries(path, "", err));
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
	TFEV_TRY(resolve(options->path, output->destination, err));
	for (size_t i = 0; i < inputs->count; i++)
		TFEV_TRY(check_outside(output, inputs->items[i], err));
	TFEV_TRY(check_empty(output, err));
	return options->dry_run ? TFEV_OK : make_staging(output, err);
}

static enum tfev_status make_directory(struct tfev_output *output, struct tfev_str below,
                                       struct directory **directory, struct tfev_error *err)
{
	char path[PATH_MAX];

	*directory = tfev_map_put(&output->directories, below, sizeof **directory);
	if (!*directory)
		return tfev_no_memory(err);
	if ((*directory)->path || !output->staging)
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/%.*s", output->staging->path, (int)below.size, below.data));
	TFEV_TRY(tfev_tempfiles_mkdir(&output->lock.temporaries, path, output->spool.sync, err));
	(*directory)->path = tfev_arena_copy(&output->directories.arena, tfev_str(path));
	return (*directory)->path ? TFEV_OK : tfev_no_memory(err);
}

/* Messages call the file by the output's path and `below`. */
static enum tfev_status add_file(struct tfev_output *output, const struct directory *directory,
                                 struct tfev_str name, struct tfev_str below, struct tfev_spooled **file,
                                 struct tfev_error *err)
{
	struct tfev_tempfile *temporary = NULL;
	char path[PATH_MAX];
	char shown[PATH_MAX];

	if (directory->path) {
		TFEV_TRY(tfev_path_format(path, err, "%s/%.*s", directory->path, (int)name.size, name.data));
		TFEV_TRY(tfev_path_format(shown, err, "%s%s%.*s", output->options->path, below.size ? "/" : "",
		                          (int)below.size, below.data));
		TFEV_TRY(tfev_tempfiles_add(&output->lock.temporaries, path, shown, &temporary, err));
	}
	return tfev_spool_add(&output->spool, temporary, file, err);
}

enum tfev_status tfev_output_run(struct tfev_output *output, struct tfev_str run, struct tfev_spooled **file,
                                 struct tfev_error *err)
{
	struct directory *directory;

	output->name.size = 0;
	tfev_path_add_run(&output->name, run);
	TFEV_TRY(tfev_buf_status(&output->name, err));
	TFEV_TRY(make_directory(output, tfev_buf_str(&output->name), &directory, err));
	if (directory->events)
		return tfev_fail(err, TFEV_INVALID, "two runs would both be written as \"%.*s\"",
		                 TFEV_FMT(tfev_buf_str(&output->name)));
	if (is_stream(output) && output->directories.count > 1)
		return tfev_refuse_runs_on_stdout(err);

	TFEV_TRY(add_file(output, directory, TFEV_STR(STAGED_RUN), tfev_buf_str(&output->name), file, err));
	(*file)->stream = is_stream(output) && !output->options->dry_run ? output->options->stream : NULL;
	directory->events = *file;
	return TFEV_OK;
}

bool tfev_output_has_run(const struct tfev_output *output, struct tfev_str path)
{
	const struct directory *directory = tfev_map_find(&output->directories, path);

	return directory && directory->events;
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
	struct tfev_str parent = TFEV_STR("");
	struct tfev_str name = path;
	struct directory *directory;

	(void)tfev_str_split_last(path, '/', &parent, &name);
	TFEV_TRY(make_directory(output, parent, &directory, err));
	return add_file(output, directory, name, path, file, err);
}

/* Gives the directory's event file, if it has one, its real name. The file is still temporary under that. */
static enum tfev_status finish_directory(struct tfev_output *output, const struct directory *directory,
                                         struct tfev_error *err)
{
	char path[PATH_MAX];
	struct tfev_tempfile *renamed;

	if (!directory->events)
		return output->spool.sync ? tfev_sync_path(directory->path, err) : TFEV_OK;
	TFEV_TRY(tfev_new_event_file_path(path, directory->path, TFEV_STR(""), err));
	TFEV_TRY(tfev_tempfiles_add(&output->lock.temporaries, path, "", &renamed, err));
	renamed->is_live = true;
	return tfev_tempfile_commit(directory->events->temporary, path, output->spool.sync, err);
}

static enum tfev_status move_entry(const void *destination, int staging, const char *name,
                                   struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%s/%s", (const char *)destination, name));
	return renameat(staging, name, AT_FDCWD, path) == 0 ? TFEV_OK
	                                                    : tfev_fail_errno(err, "%s: cannot write", path);
}

static enum tfev_status move_into_place(struct tfev_output *output, struct tfev_error *err)
{
	struct stat existing;

	if (output->is_inside)
		return tfev_each_entry(output->staging->path, move_entry, output->destination, err);
	if (stat(output->destination, &existing) == 0)
		(void)chmod(output->staging->path, existing.st_mode & 07777);
	TFEV_TRY(tfev_tempfile_commit(output->staging, output->destination, false, err));
	tfev_tempfiles_keep(&output->lock.temporaries);
	return TFEV_OK;
}

enum tfev_status tfev_output_commit(struct tfev_output *output, struct tfev_error *err)
{
	if (!output->staging)
		return TFEV_OK;
	for (size_t i = 0; i < output->directories.count; i++)
		TFEV_TRY(finish_directory(output, output->directories.items[i].value, err));

	tfev_defer_signals();

	enum tfev_status status = move_into_place(output, err);

	tfev_resume_signals();
	if (status != TFEV_OK || !output->spool.sync)
		return status;
	return output->is_inside ? tfev_sync_path(output->destination, err)
	                         : tfev_sync_parent(output->destination, err);
}

void tfev_output_close(struct tfev_output *output)
{
	tfev_lock_release(&output->lock);
	tfev_spool_free(&output->spool);
	tfev_map_free(&output->directories);
	tfev_buf_free(&output->name);
}
