#include "read/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/match.h"
#include "source/convert.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* A directory on the way down from a LOG. */
struct ancestor {
	const struct ancestor *parent;
	struct stat info;
};

struct listing {
	TFEV_VEC(struct tfev_file) files;
	struct tfev_words directories;
};

struct search {
	struct tfev_log *log;
	const struct tfev_query *query;
	unsigned flags;
	struct tfev_env *env;
	size_t input;
	struct tfev_str root; /* The current LOG, without trailing slashes. */
	struct tfev_buf scratch;
	struct tfev_file converted; /* What the files made from the current LOG have in common. */
};

void tfev_file_describe(struct tfev_file *file, const struct stat *info)
{
	file->size = (uint64_t)info->st_size;
	file->device = (uint64_t)info->st_dev;
	file->inode = (uint64_t)info->st_ino;
	file->changed = (double)info->st_mtim.tv_sec + (double)info->st_mtim.tv_nsec / 1e9;
}

/* A copy that lives as long as the log, or NULL. */
static const char *join(struct search *search, struct tfev_str directory, struct tfev_str name)
{
	search->scratch.size = 0;
	tfev_buf_add(&search->scratch, directory);
	tfev_path_add(&search->scratch, name);
	return search->scratch.failed ? NULL
	                              : tfev_arena_copy(&search->log->arena, tfev_buf_str(&search->scratch));
}

static int compare_files(const void *a, const void *b)
{
	return strcmp(((const struct tfev_file *)a)->path, ((const struct tfev_file *)b)->path);
}

static int compare_runs(const void *left, const void *right)
{
	const struct tfev_run *a = left;
	const struct tfev_run *b = right;
	int order = tfev_str_compare(a->name, b->name);

	return order ? order : TFEV_ORDER(a->input, b->input);
}

/* `below` is the run's path below the LOG: a C string, empty for the top. */
static enum tfev_status add_run(struct search *search, struct tfev_str below, const struct tfev_file *files,
                                size_t count, struct tfev_error *err)
{
	struct tfev_run run = {
		.local_name = below.size ? below : TFEV_STR("."),
		.input = search->input,
		.files = tfev_arena_alloc(&search->log->arena, count, sizeof *files),
		.file_count = count,
	};

	run.name = search->query->logs.count > 1 ? tfev_str(join(search, search->root, below)) : run.local_name;
	if (!run.files || !run.name.data)
		return tfev_no_memory(err);
	memcpy(run.files, files, count * sizeof *files);
	tfev_sort(run.files, count, sizeof *files, compare_files);
	return TFEV_APPEND(search->log->runs, run, err);
}

static enum tfev_status list_entry(struct search *search, const char *directory, int fd,
                                   const struct dirent *entry, struct listing *listing,
                                   struct tfev_error *err)
{
	struct tfev_str name = tfev_str(entry->d_name);
	bool has_event_name = tfev_is_event_file_name(name);
	struct stat info;

	if (tfev_str_is(name, ".") || tfev_str_is(name, "..") || (entry->d_type == DT_REG && !has_event_name))
		return TFEV_OK;

	struct tfev_file file = {.path = join(search, tfev_str(directory), name)};

	if (!file.path)
		return tfev_no_memory(err);
	if (fstatat(fd, entry->d_name, &info, 0) != 0) {
		if (errno != ENOENT && errno != ELOOP && (has_event_name || entry->d_type != DT_LNK))
			return tfev_fail_errno(err, "%s", file.path);
		if (has_event_name)
			tfev_remark(search->env, TFEV_WARNING, "%s: skipped: %s", file.path, strerror(errno));
		return TFEV_OK;
	}

	if (S_ISDIR(info.st_mode))
		return TFEV_APPEND(listing->directories, file.path, err);
	if (has_event_name && !S_ISREG(info.st_mode))
		tfev_note(search->env, "%s: skipped: not a regular file", file.path);
	if (!has_event_name || !S_ISREG(info.st_mode))
		return TFEV_OK;
	tfev_file_describe(&file, &info);
	return TFEV_APPEND(listing->files, file, err);
}

static enum tfev_status list_directory(struct search *search, const char *path, struct listing *listing,
                                       struct tfev_error *err)
{
	DIR *directory = opendir(path);
	enum tfev_status status = TFEV_OK;

	if (!directory)
		return errno == ENOENT ? TFEV_OK : tfev_fail_errno(err, "%s: cannot list", path);

	while (status == TFEV_OK) {
		errno = 0;

		const struct dirent *entry = readdir(directory);

		if (entry)
			status = list_entry(search, path, dirfd(directory), entry, listing, err);
		else
			status = errno ? tfev_fail_errno(err, "%s: cannot list", path) : TFEV_END;
	}
	closedir(directory);
	return tfev_end_is_ok(status);
}

static bool is_own_ancestor(const struct ancestor *directory)
{
	for (const struct ancestor *above = directory->parent; above; above = above->parent)
		if (above->info.st_dev == directory->info.st_dev && above->info.st_ino == directory->info.st_ino)
			return true;
	return false;
}

static enum tfev_status search_directory(struct search *search, const char *path,
                                         const struct ancestor *parent, struct tfev_error *err)
{
	struct ancestor self = {.parent = parent};
	struct listing listing = {0};
	struct tfev_str below = tfev_str_skip(tfev_str(path), search->root.size);

	if (stat(path, &self.info) == 0 && is_own_ancestor(&self)) {
		tfev_note(search->env, "%s: skipped: it links to a directory above it", path);
		return TFEV_OK;
	}
	tfev_str_take(&below, "/");

	enum tfev_status status = list_directory(search, path, &listing, err);

	if (status == TFEV_OK && listing.files.count)
		status = add_run(search, below, listing.files.items, listing.files.count, err);
	if (search->flags & TFEV_LOG_TOP_ONLY)
		listing.directories.count = 0;
	for (size_t i = 0; status == TFEV_OK && i < listing.directories.count; i++)
		status = search_directory(search, listing.directories.items[i], &self, err);

	free(listing.files.items);
	free(listing.directories.items);
	return status;
}

/* A zeroed stream that the log will close. */
static enum tfev_status new_pipe(struct tfev_log *log, struct tfev_stream **pipe, struct tfev_error *err)
{
	*pipe = tfev_arena_alloc(&log->arena, 1, sizeof **pipe);
	if (!*pipe)
		return tfev_no_memory(err);
	return TFEV_APPEND(log->pipes, *pipe, err);
}

static enum tfev_status add_converted_run(void *context, struct tfev_str name, struct tfev_extent extent,
                                          struct tfev_error *err)
{
	struct search *search = context;
	struct tfev_file file = search->converted;

	file.start = extent.start;
	file.size = extent.size;
	TFEV_TRY(tfev_arena_keep(&search->log->arena, &name, err));
	return add_run(search, tfev_str_is(name, ".") ? TFEV_STR("") : name, &file, 1, err);
}

static enum tfev_status convert(struct search *search, struct tfev_source *source, struct tfev_error *err)
{
	struct tfev_stream *scratch;
	int fd;

	TFEV_TRY(new_pipe(search->log, &scratch, err));
	TFEV_TRY(tfev_open_scratch(&fd, err));
	tfev_stream_borrow(scratch, fd, 0, 0, source->name);
	scratch->owns_fd = true;
	search->converted =
		(struct tfev_file){.path = source->name, .named = true, .converted = true, .pipe = scratch};
	return tfev_source_convert(source, fd, add_converted_run, search, err);
}

/* A file that is a LOG by itself. An empty one counts as an event file. */
static enum tfev_status add_named_file(struct search *search, const char *path, const struct tfev_file *file,
                                       struct tfev_error *err)
{
	static const struct tfev_source_options options = {.is_log = true};
	struct tfev_source source = {0};
	struct tfev_stream stream = {0};

	if (!(search->flags & TFEV_LOG_ANY_SOURCE) || file->size == 0)
		return add_run(search, TFEV_STR(""), file, 1, err);

	enum tfev_status status = tfev_file_open(file, &stream, err);

	stream.path = path;
	if (status == TFEV_OK)
		status = tfev_source_adopt(&source, &stream, &options, search->env, err);
	if (status == TFEV_OK)
		status = source.format->family == TFEV_FAMILY_EVENT_FILE ? add_run(search, TFEV_STR(""), file, 1, err)
		                                                         : convert(search, &source, err);
	tfev_stream_close(&stream);
	tfev_source_close(&source);
	return status == TFEV_END ? tfev_fail(err, TFEV_IO, "%s: %s", path, strerror(ENOENT)) : status;
}

static enum tfev_status add_pipe(struct search *search, const char *path, struct tfev_error *err)
{
	struct tfev_stream *pipe;

	for (size_t i = 0; i < search->input && tfev_is_dash(path); i++)
		if (tfev_is_dash(search->query->logs.items[i]))
			return tfev_fail(err, TFEV_USAGE, "stdin can be read only once");

	TFEV_TRY(new_pipe(search->log, &pipe, err));
	TFEV_TRY(tfev_stream_open(pipe, path, err));
	if (search->flags & (TFEV_LOG_REREAD | TFEV_LOG_ANY_SOURCE))
		TFEV_TRY(tfev_stream_spool(pipe, search->env, err));

	struct tfev_file file = {.path = pipe->name, .size = pipe->size, .named = true, .pipe = pipe};

	return add_named_file(search, path, &file, err);
}

static enum tfev_status search_input(struct search *search, const char *path, struct tfev_error *err)
{
	struct tfev_file file = {.path = path, .named = true};
	size_t runs_before = search->log->runs.count;
	struct stat info;

	search->root = tfev_path_trim(tfev_str(path));
	if (!*path)
		return tfev_fail(err, TFEV_USAGE, "the name of a LOG is empty");
	if (tfev_is_dash(path))
		return add_pipe(search, path, err);
	if (stat(path, &info) != 0)
		return errno == ENOENT && (search->flags & TFEV_LOG_MAY_BE_ABSENT) ? TFEV_OK
		                                                                   : tfev_fail_errno(err, "%s", path);
	if (S_ISREG(info.st_mode)) {
		tfev_file_describe(&file, &info);
		return add_named_file(search, path, &file, err);
	}
	if (!S_ISDIR(info.st_mode))
		return add_pipe(search, path, err);

	const char *top = join(search, search->root, TFEV_STR(""));

	TFEV_TRY(top ? search_directory(search, top, NULL, err) : tfev_no_memory(err));
	if (search->log->runs.count == runs_before && !(search->flags & TFEV_LOG_MAY_BE_EMPTY))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: no event file in this directory or below it (their names contain \"tfevents\")",
		                 path);
	return TFEV_OK;
}

static void warn_of_unmatched_runs(const struct tfev_log *log, const struct tfev_words *globs,
                                   struct tfev_env *env)
{
	for (size_t i = 0; i < globs->count; i++) {
		struct tfev_nearest nearest = {.typed = tfev_str(globs->items[i])};
		size_t run = 0;

		for (; run < log->runs.count && !tfev_glob_match(nearest.typed, log->runs.items[run].name); run++)
			tfev_nearest_offer(&nearest, log->runs.items[run].name);
		if (run == log->runs.count)
			tfev_remark(env, TFEV_WARNING, "no run matches \"%s\"%s", globs->items[i], nearest.hint);
	}
}

static void select_runs(struct tfev_log *log, const struct tfev_query *query)
{
	log->runs_found = log->runs.count;
	log->runs.count = 0;

	for (size_t i = 0; i < log->runs_found; i++) {
		struct tfev_run run = log->runs.items[i];

		if (query->runs.count && !tfev_glob_match_any(&query->runs, run.name))
			continue;
		if (log->runs_matched++ % TFEV_MAX(query->shard.count, 1) != query->shard.index)
			continue;
		log->runs.items[log->runs.count++] = run;
		log->bytes += tfev_run_bytes(&run);
	}
}

enum tfev_status tfev_log_open(struct tfev_log *log, const struct tfev_query *query, unsigned flags,
                               struct tfev_env *env, struct tfev_error *err)
{
	struct search search = {.log = log, .query = query, .flags = flags, .env = env};
	enum tfev_status status = TFEV_OK;

	*log = (struct tfev_log){0};
	for (; status == TFEV_OK && search.input < query->logs.count; search.input++)
		status = search_input(&search, query->logs.items[search.input], err);
	tfev_buf_free(&search.scratch);
	TFEV_TRY(status);

	TFEV_SORT(log->runs, compare_runs);
	warn_of_unmatched_runs(log, &query->runs, env);
	select_runs(log, query);
	return TFEV_OK;
}

enum tfev_status tfev_log_open_path(struct tfev_log *log, const char *path, unsigned flags,
                                    struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_query query = {.logs = {.items = &path, .count = 1}};

	return tfev_log_open(log, &query, flags, env, err);
}

void tfev_log_free(struct tfev_log *log)
{
	for (size_t i = 0; i < log->pipes.count; i++)
		tfev_stream_close(log->pipes.items[i]);
	free(log->pipes.items);
	free(log->runs.items);
	tfev_arena_free(&log->arena);
	*log = (struct tfev_log){0};
}

uint64_t tfev_run_bytes(const struct tfev_run *run)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < run->file_count; i++)
		bytes += run->files[i].size;
	return bytes;
}

enum tfev_status tfev_file_open(const struct tfev_file *file, struct tfev_stream *stream,
                                struct tfev_error *err)
{
	if (file->pipe) {
		tfev_stream_borrow(stream, file->pipe->fd, file->pipe->start + file->start, file->size, file->path);
		stream->seekable = file->pipe->seekable;
		return TFEV_OK;
	}

	errno = 0;

	enum tfev_status status = tfev_stream_open(stream, file->path, err);

	if (status != TFEV_OK)
		return errno == ENOENT ? TFEV_END : status;
	stream->seekable = true;
	stream->size = TFEV_MIN(stream->size, file->size);
	return TFEV_OK;
}
