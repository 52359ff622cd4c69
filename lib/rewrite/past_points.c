#include "rewrite/past_points.h"

#include "base/match.h"
#include "write/names.h"
#include "write/run_index.h"

static bool only_makes_room(const struct tfev_rewrite_options *options)
{
	bool changes_points = options->renames.count || options->regex_renames.count ||
	                      options->scale_steps.given || options->shift_steps.given ||
	                      options->shift_time.given;
	bool cuts_off_end =
		options->query.until.given || (options->query.steps.given && options->query.steps.last < INT64_MAX);
	bool cuts_off_start = options->query.since.given || options->query.steps.given;

	return (tfev_thins(&options->thin) || cuts_off_start) && !changes_points && !cuts_off_end;
}

static bool has_own_file(const struct tfev_run *run)
{
	for (size_t i = 0; i < run->file_count; i++)
		if (tfev_is_own_file_name(tfev_str(run->files[i].path)))
			return true;
	return false;
}

/* A tag that is dropped by its name or kind can be imported afresh. */
static void forget_dropped_tags(struct tfev_run_index *index, const struct tfev_rewrite_options *options)
{
	const struct tfev_query *query = &options->query;

	for (size_t i = 0; i < index->tags.count; i++) {
		struct tfev_str tag = index->tags.items[i].key;
		struct tfev_tag_history *history = index->tags.items[i].value;

		if ((query->tags.count && !tfev_glob_match_any(&query->tags, tag)) ||
		    tfev_glob_match_any(&query->excludes, tag) ||
		    !(tfev_kept_kinds(options) & TFEV_KIND(history->kind)))
			history->count = 0;
	}
}

enum tfev_status tfev_past_points_read(struct tfev_past_points *past,
                                       const struct tfev_rewrite_options *options, const struct tfev_log *log,
                                       struct tfev_env *env, struct tfev_error *err)
{
	char directory[PATH_MAX];

	if (!only_makes_room(options) || options->output.dry_run)
		return TFEV_OK;
	for (size_t i = 0; i < log->runs.count; i++) {
		if (!has_own_file(&log->runs.items[i]))
			continue;
		TFEV_TRY(tfev_path_copy_parent(directory, log->runs.items[i].files->path, err));

		struct tfev_run_index *index = tfev_map_put(&past->indexes, tfev_str(directory), sizeof *index);

		if (!index)
			return tfev_no_memory(err);
		TFEV_TRY(tfev_run_index_refresh(index, directory, env, err));
		forget_dropped_tags(index, options);
	}
	return TFEV_OK;
}

void tfev_past_points_store(const struct tfev_past_points *past, struct tfev_env *env)
{
	for (size_t i = 0; i < past->indexes.count; i++) {
		struct tfev_error problem;

		if (tfev_run_index_keep_past(past->indexes.items[i].value, past->indexes.items[i].key.data, env,
		                             &problem) == TFEV_OK)
			continue;
		tfev_error_hint(&problem, "the edit is made, but --new-only may add dropped points again");
		tfev_remark_send(env, TFEV_WARNING, &problem);
	}
}

void tfev_past_points_free(struct tfev_past_points *past)
{
	for (size_t i = 0; i < past->indexes.count; i++)
		tfev_run_index_free(past->indexes.items[i].value);
	tfev_map_free(&past->indexes);
}
