#include "read/catalog.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/match.h"
#include "read/deriver.h"
#include "read/fold.h"
#include "read/run_tree.h"
#include "read/search.h"
#include "read/side_file.h"
#include "source/array_file.h"

#define MOST_HELD_FILES 256

void tfev_file_describe(struct tfev_file *file, const struct stat *info)
{
	file->size = (uint64_t)info->st_size;
	file->device = (uint64_t)info->st_dev;
	file->inode = (uint64_t)info->st_ino;
	file->changed = tfev_time_changed(info);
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

/* Events are read from a pipe as they come, if one pass is enough. Any other format needs a file. */
static enum tfev_status spool_if_needed(const struct tfev_search *search, struct tfev_stream *pipe,
                                        struct tfev_error *err)
{
	struct tfev_str start;

	if (search->flags & (TFEV_LOG_REREAD | TFEV_LOG_BASELINE))
		return tfev_stream_spool(pipe, search->env, err);
	if (pipe->seekable || (search->flags & TFEV_LOG_FOLLOWED))
		return TFEV_OK;
	TFEV_TRY(tfev_stream_peek(pipe, TFEV_FRAME_HEADER, &start, err));
	if (start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data))
		return TFEV_OK;
	return tfev_stream_spool(pipe, search->env, err);
}

static enum tfev_status add_pipe(struct tfev_search *search, const char *path, struct tfev_error *err)
{
	struct tfev_stream *pipe;

	for (size_t i = 0; i < search->input && tfev_is_dash(path); i++)
		if (tfev_is_dash(search->query->logs.items[i]))
			return tfev_fail(err, TFEV_USAGE, "stdin can be read only once");

	TFEV_TRY(tfev_search_new_pipe(search, &pipe, err));
	TFEV_TRY(tfev_stream_open(pipe, path, err));
	TFEV_TRY(spool_if_needed(search, pipe, err));

	struct tfev_file file = {.path = pipe->name, .size = pipe->size, .named = true, .pipe = pipe};

	return tfev_search_add_named_file(search, path, &file, err);
}

/* The shell gives the side files too for "run/events.out.*". A file with another name was meant to be read.
 */
static enum tfev_status meet_named_side_file(struct tfev_search *search, const char *path,
                                             struct tfev_error *err)
{
	size_t inputs = search->query->logs.count;

	tfev_search_skip_side_file(search, path);
	if (strstr(path, "events.out.tfevents.") && (search->log->runs.count || search->input + 1 < inputs))
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID, "%s: not an event file: it holds no intact record", path);
}

static enum tfev_status add_regular_file(struct tfev_search *search, const char *path,
                                         const struct stat *info, struct tfev_error *err)
{
	struct tfev_file file = {.path = path, .named = true};

	if (tfev_search_finds_unreadable(search, path))
		return tfev_search_meet_obstacle(search, (struct tfev_obstacle){path, path, .error = errno}, err);
	tfev_file_describe(&file, info);
	if (!(search->flags & TFEV_LOG_BASELINE) && tfev_is_side_file(&file))
		return meet_named_side_file(search, path, err);
	return tfev_search_add_named_file(search, path, &file, err);
}

/* For a LOG whose type cannot be found, for the reason in errno. */
static enum tfev_status cannot_find(struct tfev_search *search, const char *path, struct tfev_error *err)
{
	if (errno == ENOENT && (search->flags & TFEV_LOG_MAY_BE_ABSENT))
		return TFEV_OK;
	if (search->flags & TFEV_LOG_SKIP_UNREADABLE)
		return tfev_search_meet_obstacle(search, (struct tfev_obstacle){.path = path, .error = errno}, err);
	return tfev_fail_errno(err, "%s", path);
}

static enum tfev_status search_directory(struct tfev_search *search, const char *path, struct tfev_error *err)
{
	const struct tfev_log *log = search->log;
	size_t runs_before = log->runs.count;
	size_t unread_before = log->unread.count;

	search->has_unselected_obstacle = false;
	TFEV_TRY(tfev_search_tree(search, err));
	TFEV_TRY(tfev_search_add_tracker_runs(search, log->runs.count > runs_before, err));
	if (log->runs.count > runs_before || search->has_unselected_obstacle ||
	    (search->flags & TFEV_LOG_MAY_BE_EMPTY))
		return TFEV_OK;

	/* A baseline need not be of the kind that --from chooses for the LOGs. */
	if ((search->flags & TFEV_LOG_BASELINE) && search->from != TFEV_FROM_UNSET &&
	    !search->tracker_files.count) {
		search->from = TFEV_FROM_UNSET;
		return search_directory(search, path, err);
	}
	if (log->unread.count > unread_before)
		return tfev_fail(err, TFEV_INVALID, "%s: no event file that can be read; %s: %s", path,
		                 TFEV_LAST(log->unread).path, TFEV_LAST(log->unread).cause);
	TFEV_TRY(tfev_refuse_checkpoint_folder(path, err));
	tfev_search_describe_absence(search, path, "in this directory or below it", err);
	return TFEV_INVALID;
}

static enum tfev_status search_input(struct tfev_search *search, const char *path, struct tfev_error *err)
{
	struct stat info;

	search->root = tfev_path_trim(tfev_str(path));
	search->from = search->query->from;
	search->tracker_files.count = 0;
	search->trackers_changed = 0;
	if (!*path)
		return tfev_fail(err, TFEV_USAGE, "the name of a LOG is empty");
	if (tfev_is_dash(path))
		return add_pipe(search, path, err);
	if (stat(path, &info) != 0)
		return cannot_find(search, path, err);
	if (S_ISREG(info.st_mode))
		return add_regular_file(search, path, &info, err);
	return S_ISDIR(info.st_mode) ? search_directory(search, path, err) : add_pipe(search, path, err);
}

static void note_side_files(const struct tfev_search *search)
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

static enum tfev_status arrange_runs(struct tfev_log *log, const struct tfev_query *query,
                                     struct tfev_error *err)
{
	TFEV_SORT(log->runs, compare_runs);
	TFEV_TRY(tfev_run_tree_build(log, err));
	if (!tfev_query_folds(query))
		return TFEV_OK;
	TFEV_TRY(tfev_fold_runs(log, query, err));
	TFEV_SORT(log->runs, compare_runs);
	return tfev_run_tree_build(log, err);
}

static void select_runs(struct tfev_log *log, const struct tfev_query *query, unsigned flags)
{
	log->runs_found = log->runs.count;
	log->runs.count = 0;

	for (size_t i = 0; i < log->runs_found; i++) {
		struct tfev_run run = log->runs.items[i];

		if (run.only_holds_trials && (flags & TFEV_LOG_TRIALS_ONLY))
			continue;
		if (query->runs.count && !tfev_glob_match_any(&query->runs, run.name))
			continue;
		if (log->runs_matched++ % TFEV_MAX(query->shard.count, 1) != query->shard.index)
			continue;
		log->runs.items[log->runs.count++] = run;
		log->bytes += tfev_run_bytes(&run);
	}
}

static enum tfev_status hold_open(struct tfev_log *log, struct tfev_file *file, struct tfev_error *err)
{
	struct stat info;

	TFEV_TRY(TFEV_RESERVE(log->held_fds, log->held_fds.count + 1, err));

	/* A failure is left for the scan to meet and report. */
	file->held_fd = open(file->path, O_RDONLY | O_CLOEXEC);
	if (file->held_fd < 0)
		return TFEV_OK;
	log->held_fds.items[log->held_fds.count++] = file->held_fd;
	file->is_held = fstat(file->held_fd, &info) == 0;
	if (file->is_held && (uint64_t)info.st_ino != file->inode)
		tfev_file_describe(file, &info);
	return TFEV_OK;
}

/* Cron may thin out tfev's own files at any moment, which replaces them. A reader that opened one again would
 * go on in the middle of another file. */
static enum tfev_status hold_own_files(struct tfev_log *log, struct tfev_error *err)
{
	struct rlimit descriptors;
	rlim_t most =
		getrlimit(RLIMIT_NOFILE, &descriptors) == 0 ? TFEV_MIN(descriptors.rlim_cur / 8, MOST_HELD_FILES) : 0;

	for (size_t run = 0; run < log->runs.count; run++)
		for (size_t i = 0; i < log->runs.items[run].file_count && log->held_fds.count < most; i++) {
			struct tfev_file *file = &log->runs.items[run].files[i];

			if (!file->pipe && tfev_is_own_file_name(tfev_str(file->path)))
				TFEV_TRY(hold_open(log, file, err));
		}
	return TFEV_OK;
}

enum tfev_status tfev_log_open(struct tfev_log *log, const struct tfev_query *query, unsigned flags,
                               struct tfev_env *env, struct tfev_error *err)
{
	/* A log that is followed gets its derived points as they come. */
	bool derives = query->derive.deriver && !(flags & TFEV_LOG_FOLLOWED);
	struct tfev_search search = {
		.log = log, .query = query, .flags = flags | (derives ? TFEV_LOG_REREAD : 0), .env = env};
	enum tfev_status status = TFEV_OK;

	*log = (struct tfev_log){0};
	for (; status == TFEV_OK && search.input < query->logs.count; search.input++)
		status = search_input(&search, query->logs.items[search.input], err);
	log->has_pipes = log->pipes.count > (search.converted != NULL);
	tfev_search_free(&search);
	note_side_files(&search);
	TFEV_TRY(status);

	TFEV_TRY(arrange_runs(log, query, err));
	TFEV_SORT(log->unread, compare_unread);
	TFEV_SORT(log->half_edited, compare_unread);

	const struct tfev_query *selectors = flags & TFEV_LOG_BASELINE ? &(struct tfev_query){0} : query;

	TFEV_TRY(find_unmatched_globs(log, &selectors->runs, env, err));
	select_runs(log, selectors, flags);

	/* A writer has the run's lock, and a follower notices a new file itself. */
	if (!(flags & (TFEV_LOG_TOP_ONLY | TFEV_LOG_FOLLOWED | TFEV_LOG_CALLER_RECOVERS)))
		TFEV_TRY(hold_own_files(log, err));
	return derives ? query->derive.deriver->extend_log(query, log, flags, env, err) : TFEV_OK;
}

enum tfev_status tfev_log_open_path(struct tfev_log *log, const char *path, unsigned flags,
                                    struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_query query = {.logs = {.items = &path, .count = 1}};

	return tfev_log_open(log, &query, flags, env, err);
}

enum tfev_status tfev_log_new_scratch(struct tfev_log *log, struct tfev_stream **scratch,
                                      struct tfev_error *err)
{
	int fd;

	TFEV_TRY(tfev_search_new_pipe(&(struct tfev_search){.log = log}, scratch, err));
	TFEV_TRY(tfev_open_scratch(&fd, err));
	tfev_stream_borrow(*scratch, fd, 0, 0, "temporary file");
	(*scratch)->owns_fd = true;
	return TFEV_OK;
}

void tfev_log_free(struct tfev_log *log)
{
	for (size_t i = 0; i < log->pipes.count; i++)
		tfev_stream_close(log->pipes.items[i]);
	for (size_t i = 0; i < log->held_fds.count; i++)
		close(log->held_fds.items[i]);
	tfev_run_tree_free(log);
	free(log->held_fds.items);
	free(log->pipes.items);
	free(log->runs.items);
	free(log->unread.items);
	free(log->left_out.items);
	free(log->half_edited.items);
	free(log->underived.items);
	free(log->other_members.items);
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

		/* The first bytes of a pipe were read to find its format. */
		if (!stream->seekable)
			tfev_buf_join(&stream->ahead, &file->pipe->ahead);
		stream->offset = stream->ahead.size;
		return tfev_buf_status(&stream->ahead, err);
	}
	if (file->is_held) {
		tfev_stream_borrow(stream, file->held_fd, 0, file->size, file->path);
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
