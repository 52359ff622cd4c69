#include "read/search.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/match.h"

void tfev_search_free(struct tfev_search *search)
{
	tfev_buf_free(&search->scratch);
	free(search->tracker_files.items);
}

const char *tfev_search_join(struct tfev_search *search, struct tfev_str directory, struct tfev_str name)
{
	search->scratch.size = 0;
	tfev_buf_add(&search->scratch, directory);
	tfev_path_add(&search->scratch, name);
	return search->scratch.failed ? NULL
	                              : tfev_arena_copy(&search->log->arena, tfev_buf_str(&search->scratch));
}

struct tfev_str tfev_search_below_root(const struct tfev_search *search, const char *path)
{
	struct tfev_str below = tfev_str_skip(tfev_str(path), search->root.size);

	while (tfev_str_take(&below, "/"))
		continue;
	return below;
}

/* Its data is NULL if memory ran out. */
static struct tfev_str run_name(struct tfev_search *search, struct tfev_str below)
{
	if (search->query->logs.count > 1)
		return tfev_str(tfev_search_join(search, search->root, below));
	return below.size ? below : TFEV_STR(".");
}

enum tfev_status tfev_search_add_run(struct tfev_search *search, struct tfev_str below, struct tfev_run run,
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
	return TFEV_APPEND(search->log->runs, run, err);
}

enum tfev_status tfev_search_add_lone_file(struct tfev_search *search, struct tfev_str below,
                                           struct tfev_file file, struct tfev_error *err)
{
	struct tfev_run run = {.files = &file, .file_count = 1, .device = file.device, .inode = file.inode};

	return tfev_search_add_run(search, below, run, err);
}

enum tfev_status tfev_search_new_pipe(struct tfev_search *search, struct tfev_stream **pipe,
                                      struct tfev_error *err)
{
	*pipe = tfev_arena_alloc(&search->log->arena, 1, sizeof **pipe);
	if (!*pipe)
		return tfev_no_memory(err);
	return TFEV_APPEND(search->log->pipes, *pipe, err);
}

/* Under --fold, a glob selects all that lies below the trial that it matches. */
static bool matches_directory_above(const struct tfev_words *globs, struct tfev_str name)
{
	for (struct tfev_str last; tfev_str_split_last(name, '/', &name, &last);)
		if (tfev_glob_match_any(globs, name))
			return true;
	return tfev_glob_match_any(globs, TFEV_STR("."));
}

/* Whether --run could select the run of that name or, for a directory, a run below it. */
static enum tfev_status could_select(struct tfev_search *search, struct tfev_str name, bool is_directory,
                                     bool *selects, struct tfev_error *err)
{
	const struct tfev_words *globs = &search->query->runs;

	*selects =
		globs->count == 0 || tfev_glob_match_any(globs, name) || (is_directory && tfev_str_is(name, "."));
	*selects |= tfev_query_folds(search->query) && matches_directory_above(globs, name);
	search->scratch.size = 0;
	tfev_buf_add(&search->scratch, name);
	tfev_buf_byte(&search->scratch, '/');
	for (size_t i = 0; is_directory && i < globs->count; i++)
		*selects |= tfev_glob_may_extend(tfev_str(globs->items[i]), tfev_buf_str(&search->scratch));
	return tfev_buf_status(&search->scratch, err);
}

enum tfev_status tfev_search_could_select(struct tfev_search *search, struct tfev_str below, bool *selects,
                                          struct tfev_error *err)
{
	struct tfev_str name = run_name(search, below);

	return name.data ? could_select(search, name, false, selects, err) : tfev_no_memory(err);
}

enum tfev_status tfev_search_meet_obstacle(struct tfev_search *search, struct tfev_obstacle obstacle,
                                           struct tfev_error *err)
{
	struct tfev_str cause = tfev_str(obstacle.error ? strerror(obstacle.error) : obstacle.cause);
	struct tfev_str run = run_name(
		search, tfev_search_below_root(search, obstacle.run_path ? obstacle.run_path : obstacle.path));
	bool is_selected;

	if (!run.data || obstacle.error == ENOMEM)
		return tfev_no_memory(err);
	TFEV_TRY(could_select(search, run, !obstacle.run_path, &is_selected, err));
	search->has_unselected_obstacle |= !is_selected;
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

	struct tfev_unread unread = {obstacle.path, run, tfev_arena_copy(&search->log->arena, cause),
	                             obstacle.is_damage};

	if (!unread.cause)
		return tfev_no_memory(err);
	if (!(search->flags & TFEV_LOG_CALLER_TELLS_UNREAD))
		tfev_remark(search->env, obstacle.is_damage ? TFEV_DAMAGE : TFEV_WARNING, "%s: %s%s", unread.path,
		            obstacle.is_damage ? "" : "skipped: ", unread.cause);
	return TFEV_APPEND(search->log->unread, unread, err);
}

enum tfev_status tfev_search_meet_omission(struct tfev_search *search, const struct tfev_omission *omission,
                                           struct tfev_error *err)
{
	struct tfev_arena *arena = &search->log->arena;

	if (!omission->run.size)
		return tfev_search_meet_obstacle(
			search, (struct tfev_obstacle){omission->path, .cause = omission->cause}, err);
	if (!tfev_query_has_tag(search->query, omission->tag, TFEV_SCALAR))
		return TFEV_OK;

	struct tfev_left_out values = {run_name(search, omission->run), omission->tag,
	                               tfev_arena_copy(arena, tfev_str(omission->cause)),
	                               omission->is_gap_or_nan};

	if (!values.run.data || !values.cause)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_arena_keep(arena, &values.run, err));
	TFEV_TRY(tfev_arena_keep(arena, &values.tag, err));
	return TFEV_APPEND(search->log->left_out, values, err);
}

bool tfev_search_is_for_judge(const struct tfev_search *search)
{
	return (search->flags & (TFEV_LOG_CALLER_TELLS_UNREAD | TFEV_LOG_BASELINE)) &&
	       !(search->flags & TFEV_LOG_FOLLOWED);
}

enum tfev_status tfev_search_meet_journal(struct tfev_search *search, const char *directory,
                                          struct tfev_error *err)
{
	struct tfev_unread run = {
		directory, run_name(search, tfev_search_below_root(search, directory)),
		.cause = "an edit in place is under way or was killed, so some files may be edited and others not"};
	bool is_selected;

	if (!run.run.data)
		return tfev_no_memory(err);
	TFEV_TRY(could_select(search, run.run, false, &is_selected, err));
	if (!is_selected)
		return TFEV_OK;

	if (search->flags & TFEV_LOG_BASELINE) {
		tfev_error_set(err, "%s: cannot trust this part of the baseline: %s", directory, run.cause);
		tfev_error_hint(err, TFEV_HALF_EDITED_FIX);
		return TFEV_INVALID;
	}
	if (search->log->half_edited.count == 0 && !tfev_search_is_for_judge(search) &&
	    !(search->flags & TFEV_LOG_CALLER_RECOVERS))
		tfev_remark(search->env, TFEV_WARNING, "%s: %s; " TFEV_HALF_EDITED_FIX, directory, run.cause);
	return TFEV_APPEND(search->log->half_edited, run, err);
}

void tfev_search_skip_side_file(struct tfev_search *search, const char *path)
{
	if (search->side_files++ == 0 || strcmp(path, search->first_side_file) < 0)
		search->first_side_file = path;
}

bool tfev_search_finds_unreadable(const struct tfev_search *search, const char *path)
{
	return (search->flags & (TFEV_LOG_SKIP_UNREADABLE | TFEV_LOG_BASELINE)) &&
	       faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0;
}
