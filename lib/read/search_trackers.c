/* The runs of trackers in a directory or an archive, and the choice between those and the event files. */
#include "base/file.h"
#include "read/search.h"

static bool takes_tracker(int from, const struct tfev_source_format *tracker)
{
	return from == TFEV_FROM_UNSET || from == TFEV_FROM_ALL ||
	       strcmp(tfev_from_names[from - 1], tracker->tracker.word) == 0;
}

bool tfev_search_wants_file(const struct tfev_search *search, struct tfev_str name)
{
	if (tfev_is_event_file_name(name))
		return search->from <= TFEV_FROM_ALL && !search->lists_only_trackers;

	const struct tfev_source_format *tracker = tfev_tracker_of_file_name(name);

	return tracker && !(search->flags & TFEV_LOG_TOP_ONLY) && takes_tracker(search->from, tracker);
}

static enum tfev_status list_tracker_file(struct tfev_search *search, const struct tfev_source_format *format,
                                          const struct tfev_file *file, bool is_companion,
                                          struct tfev_error *err)
{
	struct tfev_tracker_file found = {format,      file->path, file->pipe,
	                                  file->start, file->size, .is_companion = is_companion};

	if (!is_companion && format->tracker.is_file)
		found.is_companion = !format->tracker.is_file(&found);
	if ((found.is_companion && !file->is_in_archive) || !takes_tracker(search->from, format))
		return TFEV_OK;
	search->trackers_changed = fmax(search->trackers_changed, file->changed);
	return TFEV_APPEND(search->tracker_files, found, err);
}

enum tfev_status tfev_search_list_file(struct tfev_search *search, struct tfev_listing *listing,
                                       const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_str name = tfev_path_base(tfev_str(file->path));

	if (tfev_is_event_file_name(name))
		return TFEV_APPEND(listing->files, *file, err);
	return list_tracker_file(search, tfev_tracker_of_file_name(name), file, false, err);
}

enum tfev_status tfev_search_list_companion(struct tfev_search *search,
                                            const struct tfev_source_format *tracker,
                                            const struct tfev_file *file, struct tfev_error *err)
{
	return list_tracker_file(search, tracker, file, true, err);
}

enum tfev_status tfev_search_list_directory(struct tfev_search *search, const char *path,
                                            const struct tfev_stream *archive, struct tfev_error *err)
{
	struct tfev_tracker_file found = {.path = path, .holder = archive, .is_directory = true};

	/* A run that is followed may be about to get its file. */
	if (search->flags & (TFEV_LOG_TOP_ONLY | TFEV_LOG_FOLLOWED))
		return TFEV_OK;
	found.format = tfev_tracker_of_run_directory(&found);
	if (!found.format || !takes_tracker(search->from, found.format))
		return TFEV_OK;
	return TFEV_APPEND(search->tracker_files, found, err);
}

/* The tracker of the first of the files that is no companion, or NULL. */
static const struct tfev_source_format *first_tracker(const struct tfev_tracker_file *files, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!files[i].is_companion)
			return files[i].format;
	return NULL;
}

const struct tfev_source_format *tfev_search_first_tracker(const struct tfev_search *search)
{
	return first_tracker(search->tracker_files.items, search->tracker_files.count);
}

static int compare_files(const void *left, const void *right)
{
	const struct tfev_tracker_file *a = left;
	const struct tfev_tracker_file *b = right;

	return a->format != b->format ? TFEV_ORDER(a->format, b->format) : strcmp(a->path, b->path);
}

/* Makes a source of the files of each tracker. */
static enum tfev_status each_source(struct tfev_search *search, const struct tfev_source_options *options,
                                    tfev_source_fn *each, void *context, struct tfev_error *err)
{
	const char *name = tfev_search_join(search, search->root, TFEV_STR(""));
	const struct tfev_tracker_file *files = search->tracker_files.items;

	if (!name)
		return tfev_no_memory(err);
	TFEV_SORT(search->tracker_files, compare_files);
	for (size_t first = 0, end = 1; first < search->tracker_files.count; first = end++) {
		while (end < search->tracker_files.count && files[end].format == files[first].format)
			end++;

		struct tfev_source source = {.name = name,
		                             .format = files[first].format,
		                             .options = options,
		                             .env = search->env,
		                             .files = &files[first],
		                             .file_count = end - first};

		if (first_tracker(source.files, source.file_count))
			TFEV_TRY(each(context, &source, err));
	}
	return TFEV_OK;
}

/* A directory's name alone is no reason for a note, as it may be that of a run of event files. */
static enum tfev_status note_left_out(void *context, struct tfev_source *source, struct tfev_error *err)
{
	bool has_files = false;

	for (size_t i = 0; i < source->file_count; i++)
		has_files |= !source->files[i].is_directory && !source->files[i].is_companion;
	if (has_files)
		tfev_note(source->env,
		          "%s: it also holds %s runs, which are left out; `--from %s` or `--from all` reads them",
		          source->name, source->format->tracker.title, source->format->tracker.word);
	return TFEV_OK;
}

static enum tfev_status convert(void *context, struct tfev_source *source, struct tfev_error *err)
{
	struct tfev_search *search = context;

	return tfev_search_convert(search, source, search->trackers_changed, err);
}

enum tfev_status tfev_search_add_tracker_runs(struct tfev_search *search, bool has_events,
                                              struct tfev_error *err)
{
	struct tfev_source_options options = tfev_search_source_options(search);
	const struct tfev_news *news = tfev_search_news(search);

	/* A tracker that is being followed is not dropped when an event file appears beside it. */
	bool is_left_out = has_events && search->from == TFEV_FROM_UNSET && !(news && news->readings);

	if (search->tracker_files.count == 0)
		return TFEV_OK;
	return each_source(search, &options, is_left_out ? note_left_out : convert, search, err);
}

void tfev_search_describe_absence(const struct tfev_search *search, const char *path, const char *where,
                                  struct tfev_error *err)
{
	const struct tfev_source_format *found = tfev_search_first_tracker(search);

	if (found)
		tfev_error_set(err, "%s: no %s run, or only deleted ones", path, found->tracker.title);
	else if (search->from > TFEV_FROM_ALL)
		tfev_error_set(err, "%s: no run of %s %s", path, tfev_from_names[search->from - 1], where);
	else if (search->lists_only_trackers)
		tfev_error_set(err, "%s: is %s, and holds no run of W&B or MLflow", path,
		               tfev_is_regular_file(path) ? "an archive" : "a directory");
	else
		tfev_error_set(err, "%s: no event file %s (their names contain \"tfevents\")", path, where);
}

static enum tfev_status list_tracker_files(struct tfev_search *search, const char *path,
                                           struct tfev_error *err)
{
	struct tfev_file file = {.path = path};
	struct stat info;

	if (tfev_is_dash(path) || stat(path, &info) != 0)
		return TFEV_END;
	tfev_file_describe(&file, &info);
	if (!S_ISDIR(info.st_mode))
		return S_ISREG(info.st_mode) ? tfev_search_archive(search, &file, err) : TFEV_END;

	TFEV_TRY(tfev_search_tree(search, err));
	if (tfev_search_first_tracker(search))
		return TFEV_OK;
	tfev_search_describe_absence(search, path, "in this directory or below it", err);
	return TFEV_INVALID;
}

enum tfev_status tfev_each_tracker_source(const char *path, const struct tfev_source_options *options,
                                          tfev_source_fn *each, void *context, struct tfev_env *env,
                                          struct tfev_error *err)
{
	struct tfev_log log = {0};
	struct tfev_query query = {.logs = {.items = &path, .count = 1}};
	struct tfev_search search = {.log = &log,
	                             .query = &query,
	                             .env = env,
	                             .lists_only_trackers = true,
	                             .from = options->from,
	                             .root = tfev_path_trim(tfev_str(path))};
	enum tfev_status status = list_tracker_files(&search, path, err);

	if (status == TFEV_OK)
		status = each_source(&search, options, each, context, err);
	tfev_search_free(&search);
	tfev_log_free(&log);
	return status;
}
