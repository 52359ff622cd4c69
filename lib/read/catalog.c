#include "read/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/match.h"
#include "read/side_file.h"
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
	const char *path;
	TFEV_VEC(struct tfev_file) files;
	struct tfev_words directories;
	const char *dvc_pointer; /* A side file that stands for an event file, which may be absent. */
};

struct search {
	struct tfev_log *log;
	const struct tfev_query *query;
	unsigned flags;
	struct tfev_env *env;
	size_t input;
	struct tfev_str root; /* The current LOG, without trailing slashes. */
	struct tfev_buf scratch;
	size_t side_files;           /* How many have been passed over. */
	const char *first_side_file; /* The least of their paths. */
	struct tfev_file converted;  /* What the files made from the current LOG have in common. */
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

static int compare_unread(const void *a, const void *b)
{
	return strcmp(((const struct tfev_unread *)a)->path, ((const struct tfev_unread *)b)->path);
}

/* The part of a path below the current LOG: a C string, empty for the top. */
static struct tfev_str below_root(const struct search *search, const char *path)
{
	struct tfev_str below = tfev_str_skip(tfev_str(path), search->root.size);

	while (tfev_str_take(&below, "/"))
		continue;
	return below;
}

/* Its data is NULL if memory ran out. */
static struct tfev_str run_name(struct search *search, struct tfev_str below)
{
	if (search->query->logs.count > 1)
		return tfev_str(join(search, search->root, below));
	return below.size ? below : TFEV_STR(".");
}

/* `run` has its files, which are copied, and its identity. */
static enum tfev_status add_run(struct search *search, struct tfev_str below, struct tfev_run run,
                                struct tfev_error *err)
{
	const struct tfev_file *files = run.files;

	run.name = run_name(search, below);
	run.local_name = below.size ? below : TFEV_STR(".");
	run.input = search->input;
	run.files = tfev_arena_alloc(&search->log->arena, run.file_count, sizeof *files);
	if (!run.files || !run.name.data)
		return tfev_no_memory(err);
	memcpy(run.files, files, run.file_count * sizeof *files);
	tfev_sort(run.files, run.file_count, sizeof *files, compare_files);
	return TFEV_APPEND(search->log->runs, run, err);
}

static enum tfev_status add_lone_file(struct search *search, struct tfev_str below, struct tfev_file file,
                                      struct tfev_error *err)
{
	struct tfev_run run = {.files = &file, .file_count = 1, .device = file.device, .inode = file.inode};

	return add_run(search, below, run, err);
}

/* Something that cannot be read. */
struct obstacle {
	const char *path;
	const char *run_path; /* The directory of the run that it belongs to, or NULL if it may be a directory. */
	int error;            /* An errno value, or 0 if there is a `cause`. */
	const char *cause;
	bool is_fatal; /* It ends the search, unless TFEV_LOG_SKIP_UNREADABLE is set. */
};

/* Whether --run could select the run of that name or, for a directory, a run below it. */
static enum tfev_status could_select(struct search *search, struct tfev_str name, bool is_directory,
                                     bool *selects, struct tfev_error *err)
{
	const struct tfev_words *globs = &search->query->runs;

	*selects =
		globs->count == 0 || tfev_glob_match_any(globs, name) || (is_directory && tfev_str_is(name, "."));
	search->scratch.size = 0;
	tfev_buf_add(&search->scratch, name);
	tfev_buf_byte(&search->scratch, '/');
	for (size_t i = 0; is_directory && i < globs->count; i++)
		*selects |= tfev_glob_may_extend(tfev_str(globs->items[i]), tfev_buf_str(&search->scratch));
	return tfev_buf_status(&search->scratch, err);
}

/* Fails, lists the obstacle as unread, or passes over it if --run leaves it out. */
static enum tfev_status meet_obstacle(struct search *search, struct obstacle obstacle, struct tfev_error *err)
{
	struct tfev_str cause = tfev_str(obstacle.error ? strerror(obstacle.error) : obstacle.cause);
	struct tfev_str run =
		run_name(search, below_root(search, obstacle.run_path ? obstacle.run_path : obstacle.path));
	bool is_selected;

	if (!run.data || obstacle.error == ENOMEM)
		return tfev_no_memory(err);
	TFEV_TRY(could_select(search, run, !obstacle.run_path, &is_selected, err));
	if (!is_selected)
		return TFEV_OK;

	if (search->flags & TFEV_LOG_BASELINE)
		return tfev_fail(err, TFEV_IO, "%s: cannot read this part of the baseline: %s", obstacle.path,
		                 cause.data);
	if (obstacle.is_fatal && !(search->flags & TFEV_LOG_SKIP_UNREADABLE)) {
		errno = obstacle.error;
		return obstacle.run_path ? tfev_fail_errno(err, "%s", obstacle.path)
		                         : tfev_fail_errno(err, "%s: cannot list", obstacle.path);
	}

	struct tfev_unread unread = {obstacle.path, run, tfev_arena_copy(&search->log->arena, cause)};

	if (!unread.cause)
		return tfev_no_memory(err);
	if (!(search->flags & TFEV_LOG_CALLER_TELLS_UNREAD))
		tfev_remark(search->env, TFEV_WARNING, "%s: skipped: %s", unread.path, unread.cause);
	return TFEV_APPEND(search->log->unread, unread, err);
}

/* Directories that a file system or a desktop keeps for itself, and that only their owner may list. */
static bool is_system_directory(struct tfev_str name)
{
	static const char *const names[] = {"lost+found",
	                                    ".fseventsd",
	                                    "$RECYCLE.BIN",
	                                    ".Spotlight-V100",
	                                    ".TemporaryItems",
	                                    "System Volume Information",
	                                    NULL};

	return tfev_str_index(name, names) >= 0 || tfev_str_starts(name, ".Trash");
}

static enum tfev_status cannot_list(struct search *search, const char *path, int error,
                                    struct tfev_error *err)
{
	bool is_top = below_root(search, path).size == 0;

	if (error == ENOENT || (!is_top && is_system_directory(tfev_path_base(tfev_str(path)))))
		return TFEV_OK;
	return meet_obstacle(search, (struct obstacle){.path = path, .error = error, .is_fatal = true}, err);
}

/* For an entry whose type cannot be found, for the reason in errno. */
static enum tfev_status cannot_follow(struct search *search, const struct listing *listing, const char *path,
                                      struct tfev_error *err)
{
	struct obstacle obstacle = {.path = path, .error = errno};
	struct tfev_str name = tfev_path_base(tfev_str(path));
	struct stat info;
	bool is_link = lstat(path, &info) == 0 && S_ISLNK(info.st_mode);

	if (tfev_is_event_file_name(name))
		obstacle.run_path = listing->path;
	else if ((search->flags & TFEV_LOG_TOP_ONLY) || is_system_directory(name))
		return TFEV_OK;

	/* A link such as "last.ckpt" is no run, and what was removed since it was listed is no part of the log.
	 */
	if (is_link ? tfev_is_side_file_name(name) : obstacle.error == ENOENT)
		return TFEV_OK;

	if (obstacle.error == ENOENT)
		obstacle = (struct obstacle){path, obstacle.run_path, .cause = "the link leads nowhere"};
	else
		obstacle.is_fatal = obstacle.error != ELOOP && (obstacle.run_path || !is_link);
	return meet_obstacle(search, obstacle, err);
}

static void pass_over_side_file(struct search *search, const char *path)
{
	if (search->side_files++ == 0 || strcmp(path, search->first_side_file) < 0)
		search->first_side_file = path;
}

/* Otherwise a file that cannot be opened is an error of the scan that meets it. */
static bool is_skipped_as_unreadable(const struct search *search, const char *path)
{
	return (search->flags & (TFEV_LOG_SKIP_UNREADABLE | TFEV_LOG_BASELINE)) &&
	       faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0;
}

static enum tfev_status list_file(struct search *search, const char *path, const struct stat *info,
                                  struct listing *listing, struct tfev_error *err)
{
	struct tfev_file file = {.path = path};

	if (!S_ISREG(info->st_mode)) {
		tfev_note(search->env, "%s: skipped: not a regular file", path);
		return TFEV_OK;
	}
	if (tfev_is_side_file(path)) {
		pass_over_side_file(search, path);
		if (tfev_str_ends(tfev_str(path), ".dvc"))
			listing->dvc_pointer = path;
		return TFEV_OK;
	}
	if (is_skipped_as_unreadable(search, path))
		return meet_obstacle(search, (struct obstacle){path, listing->path, .error = errno}, err);
	tfev_file_describe(&file, info);
	return TFEV_APPEND(listing->files, file, err);
}

static enum tfev_status list_entry(struct search *search, int fd, const struct dirent *entry,
                                   struct listing *listing, struct tfev_error *err)
{
	struct tfev_str name = tfev_str(entry->d_name);
	bool has_event_name = tfev_is_event_file_name(name);
	struct stat info;

	if (tfev_str_is(name, ".") || tfev_str_is(name, "..") || (entry->d_type == DT_REG && !has_event_name))
		return TFEV_OK;

	const char *path = join(search, tfev_str(listing->path), name);

	if (!path)
		return tfev_no_memory(err);
	if (tfev_str_starts(name, TFEV_PARTIAL_PREFIX)) {
		tfev_note(search->env, "%s: skipped: the unfinished output of a rewrite", path);
		return TFEV_OK;
	}
	if (fstatat(fd, entry->d_name, &info, 0) != 0)
		return cannot_follow(search, listing, path, err);
	if (S_ISDIR(info.st_mode))
		return TFEV_APPEND(listing->directories, path, err);
	return has_event_name ? list_file(search, path, &info, listing, err) : TFEV_OK;
}

static enum tfev_status list_directory(struct search *search, struct listing *listing, struct tfev_error *err)
{
	DIR *directory = opendir(listing->path);
	enum tfev_status status = TFEV_OK;

	if (!directory)
		return cannot_list(search, listing->path, errno, err);

	while (status == TFEV_OK) {
		errno = 0;

		const struct dirent *entry = readdir(directory);

		if (!entry) {
			status = errno ? cannot_list(search, listing->path, errno, err) : TFEV_OK;
			break;
		}
		status = list_entry(search, dirfd(directory), entry, listing, err);
	}
	closedir(directory);
	return status;
}

static enum tfev_status add_listed_run(struct search *search, const struct listing *listing,
                                       const struct stat *info, struct tfev_error *err)
{
	struct tfev_run run = {.files = listing->files.items,
	                       .file_count = listing->files.count,
	                       .device = (uint64_t)info->st_dev,
	                       .inode = (uint64_t)info->st_ino};
	struct obstacle absent = {listing->dvc_pointer, listing->path,
	                          .cause = "the event file that it stands for is absent; `dvc pull` fetches it"};

	if (run.file_count)
		return add_run(search, below_root(search, listing->path), run, err);
	return listing->dvc_pointer ? meet_obstacle(search, absent, err) : TFEV_OK;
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
	struct listing listing = {.path = path};

	if (stat(path, &self.info) == 0 && is_own_ancestor(&self)) {
		tfev_note(search->env, "%s: skipped: it links to a directory above it", path);
		return TFEV_OK;
	}

	enum tfev_status status = list_directory(search, &listing, err);

	if (status == TFEV_OK)
		status = add_listed_run(search, &listing, &self.info, err);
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
	return add_lone_file(search, tfev_str_is(name, ".") ? TFEV_STR("") : name, file, err);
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
		return add_lone_file(search, TFEV_STR(""), *file, err);

	enum tfev_status status = tfev_file_open(file, &stream, err);

	stream.path = path;
	if (status == TFEV_OK)
		status = tfev_source_adopt(&source, &stream, &options, search->env, err);
	if (status == TFEV_OK)
		status = source.format->family == TFEV_FAMILY_EVENT_FILE
		             ? add_lone_file(search, TFEV_STR(""), *file, err)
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

/* The shell gives the side files too for "run/events.out.*". A file with another name was meant to be read.
 */
static enum tfev_status meet_named_side_file(struct search *search, const char *path, struct tfev_error *err)
{
	size_t inputs = search->query->logs.count;

	pass_over_side_file(search, path);
	if (strstr(path, "events.out.tfevents.") && (search->log->runs.count || search->input + 1 < inputs))
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID, "%s: not an event file: it holds no intact record", path);
}

static enum tfev_status add_regular_file(struct search *search, const char *path, const struct stat *info,
                                         struct tfev_error *err)
{
	struct tfev_file file = {.path = path, .named = true};

	if (is_skipped_as_unreadable(search, path))
		return meet_obstacle(search, (struct obstacle){path, path, .error = errno}, err);
	if (!(search->flags & TFEV_LOG_ANY_SOURCE) && tfev_is_side_file(path))
		return meet_named_side_file(search, path, err);
	tfev_file_describe(&file, info);
	return add_named_file(search, path, &file, err);
}

/* For a LOG whose type cannot be found, for the reason in errno. */
static enum tfev_status cannot_find(struct search *search, const char *path, struct tfev_error *err)
{
	if (errno == ENOENT && (search->flags & TFEV_LOG_MAY_BE_ABSENT))
		return TFEV_OK;
	if (search->flags & TFEV_LOG_SKIP_UNREADABLE)
		return meet_obstacle(search, (struct obstacle){.path = path, .error = errno}, err);
	return tfev_fail_errno(err, "%s", path);
}

static enum tfev_status search_input(struct search *search, const char *path, struct tfev_error *err)
{
	const struct tfev_log *log = search->log;
	size_t runs_before = log->runs.count;
	size_t unread_before = log->unread.count;
	struct stat info;

	search->root = tfev_path_trim(tfev_str(path));
	if (!*path)
		return tfev_fail(err, TFEV_USAGE, "the name of a LOG is empty");
	if (tfev_is_dash(path))
		return add_pipe(search, path, err);
	if (stat(path, &info) != 0)
		return cannot_find(search, path, err);
	if (S_ISREG(info.st_mode))
		return add_regular_file(search, path, &info, err);
	if (!S_ISDIR(info.st_mode))
		return add_pipe(search, path, err);

	const char *top = join(search, search->root, TFEV_STR(""));

	TFEV_TRY(top ? search_directory(search, top, NULL, err) : tfev_no_memory(err));
	if (log->runs.count > runs_before || (search->flags & TFEV_LOG_MAY_BE_EMPTY))
		return TFEV_OK;
	if (log->unread.count > unread_before)
		return tfev_fail(err, TFEV_INVALID, "%s: no event file that can be read; %s: %s", path,
		                 TFEV_LAST(log->unread).path, TFEV_LAST(log->unread).cause);
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: no event file in this directory or below it (their names contain \"tfevents\")",
	                 path);
}

static void note_side_files(const struct search *search)
{
	if (search->side_files == 1)
		tfev_note(search->env, "%s: skipped: a side file, with no event in it", search->first_side_file);
	else if (search->side_files)
		tfev_note(search->env, "%s: skipped, with %zu more: side files, with no event in them",
		          search->first_side_file, search->side_files - 1);
}

static enum tfev_status find_unmatched_globs(struct tfev_log *log, const struct tfev_words *globs,
                                             struct tfev_env *env, struct tfev_error *err)
{
	for (size_t i = 0; i < globs->count; i++) {
		struct tfev_nearest nearest = {.typed = tfev_str(globs->items[i])};
		size_t run = 0;

		for (; run < log->runs.count && !tfev_glob_match(nearest.typed, log->runs.items[run].name); run++)
			tfev_nearest_offer(&nearest, log->runs.items[run].name);
		if (run < log->runs.count)
			continue;
		tfev_remark(env, TFEV_WARNING, "no run matches \"%s\"%s", globs->items[i], nearest.hint);
		TFEV_TRY(TFEV_APPEND(log->unmatched_globs, globs->items[i], err));
	}
	return TFEV_OK;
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
	note_side_files(&search);
	TFEV_TRY(status);

	TFEV_SORT(log->runs, compare_runs);
	TFEV_SORT(log->unread, compare_unread);

	const struct tfev_query *selectors = flags & TFEV_LOG_BASELINE ? &(struct tfev_query){0} : query;

	TFEV_TRY(find_unmatched_globs(log, &selectors->runs, env, err));
	select_runs(log, selectors);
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
	free(log->unread.items);
	free(log->unmatched_globs.items);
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
