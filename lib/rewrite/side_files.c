#include "rewrite/side_files.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/directory.h"
#include "event/encode.h"
#include "rewrite/projector.h"
#include "rewrite/rename.h"
#include "write/names.h"

#define PROFILE_PLUGIN "profile"
#define PROJECTOR_PLUGIN "org_tensorflow_tensorboard_projector"
#define DEBUGGER_PREFIX "tfdbg_events."
#define MOST_NAMED 10

/* A directory on the way down from a LOG. */
struct directory {
	const struct directory *parent; /* NULL for the LOG itself. */
	const char *path;
	struct stat info;
	bool is_selected; /* The directory is, or belongs to, a run that is being rewritten. */

	/* Within a profile: the directory whose "plugins" holds the profile, and the profile's own directory. */
	const struct directory *profiled, *profile;
};

struct listing {
	struct tfev_words *names;
	struct tfev_arena *arena;
};

struct walk;

typedef enum tfev_status file_fn(struct walk *walk, const struct directory *directory, const char *path,
                                 const struct stat *info, struct tfev_error *err);

struct walk {
	const struct tfev_rewrite_options *options;
	const struct tfev_log *log;
	size_t root_size;
	struct tfev_file_copier copier;
	struct tfev_projector projector;
	struct tfev_map runs;      /* The selected runs, each as the number of its LOG and its path below that. */
	struct tfev_map debuggers; /* From a directory of the output to the source of its debugger files. */
	struct tfev_map parents;   /* The directories of the LOGs that are event files. */

	file_fn *visit;       /* What is done with each file. */
	size_t input;         /* The number of the current LOG. */
	struct tfev_str root; /* The current LOG, without trailing slashes. */
	bool found_any;
	struct tfev_buf key, target, left;
};

static struct tfev_str path_below(const struct walk *walk, const struct directory *directory)
{
	struct tfev_str below = tfev_str_skip(tfev_str(directory->path), walk->root.size);

	tfev_str_take(&below, "/");
	return below;
}

static struct tfev_str run_name(const struct walk *walk, const struct directory *directory)
{
	return walk->options->query.logs.count > 1 ? tfev_str(directory->path) : path_below(walk, directory);
}

/* Sets walk->target to the directory's place in the output. */
static enum tfev_status find_target(struct walk *walk, const struct directory *directory,
                                    struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = walk->options;
	struct tfev_str name =
		options->job == TFEV_MERGE ? path_below(walk, directory) : run_name(walk, directory);

	walk->target.size = 0;
	if (options->split && name.size)
		tfev_buf_text(&walk->target, tfev_kind_names[TFEV_OTHER]);
	if (!options->flatten)
		tfev_path_add_run(&walk->target, name);
	return tfev_buf_status(&walk->target, err);
}

/* Below the top, the Projector looks only into runs, and a split or a fold may have left walk->target without
 * events.
 */
static enum tfev_status make_target_a_run(struct walk *walk, double wall_time, struct tfev_error *err)
{
	struct tfev_output *output = walk->copier.output;
	struct tfev_spooled *file;

	if (tfev_output_has_run(output, tfev_buf_str(&walk->target)))
		return TFEV_OK;
	walk->key.size = 0;
	tfev_encode_version_record(&walk->key, wall_time);
	TFEV_TRY(tfev_buf_status(&walk->key, err));
	TFEV_TRY(tfev_output_run(output, tfev_buf_str(&walk->target), &file, err));
	TFEV_TRY(tfev_spool_write(&output->spool, file, tfev_buf_str(&walk->key), err));
	return tfev_spool_finish(&output->spool, file, err);
}

/* Whether the directory is "plugins/NAME", where a plugin keeps files for the run two levels up. */
static bool belongs_to_plugin(const struct directory *directory, const char *name)
{
	return directory->parent && directory->parent->parent &&
	       tfev_str_is(tfev_path_base(tfev_str(directory->path)), name) &&
	       tfev_str_is(tfev_path_base(tfev_str(directory->parent->path)), "plugins");
}

/* A configuration among the plugin's assets describes the run two levels up, and is copied as that run's. */
static enum tfev_status copy_embeddings(struct walk *walk, const struct directory *directory,
                                        struct tfev_error *err)
{
	const struct directory *run =
		belongs_to_plugin(directory, PROJECTOR_PLUGIN) ? directory->parent->parent : directory;
	struct tfev_str name = run_name(walk, run);

	TFEV_TRY(find_target(walk, run, err));
	if ((walk->options->split || tfev_query_folds(&walk->options->query)) && walk->target.size)
		TFEV_TRY(make_target_a_run(walk, (double)run->info.st_mtime, err));
	walk->key.size = 0;
	if (walk->options->flatten)
		tfev_add_run_prefix(&walk->key, tfev_str_skip(name, TFEV_MIN(walk->root_size, name.size)));
	TFEV_TRY(tfev_buf_status(&walk->key, err));

	struct tfev_projector_source source = {walk->options->query.logs.items[walk->input], directory->path,
	                                       tfev_buf_str(&walk->target), tfev_buf_str(&walk->key)};

	return tfev_projector_add(&walk->projector, &source, err);
}

/* Profiles of one name from several inputs stay apart. */
static enum tfev_status copy_profile_file(struct walk *walk, const struct directory *directory,
                                          const char *path, struct tfev_error *err)
{
	const struct directory *profile = directory->profile;

	TFEV_TRY(find_target(walk, directory->profiled, err));
	tfev_path_add_run(&walk->target, TFEV_STR("plugins/" PROFILE_PLUGIN));
	tfev_path_add_run(&walk->target, tfev_path_base(tfev_str(profile->path)));
	TFEV_TRY(tfev_copier_reserve(&walk->copier, &profile->info, &walk->target, err));
	tfev_path_add_run(&walk->target, tfev_str(path + strlen(profile->path)));
	return tfev_end_is_ok(tfev_copier_copy(&walk->copier, path, &walk->target, err));
}

/* The debugger refuses a directory with two sets of files, so only the first input's set is copied. */
static enum tfev_status copy_debugger_file(struct walk *walk, const struct directory *directory,
                                           const char *path, struct tfev_error *err)
{
	TFEV_TRY(find_target(walk, directory, err));

	size_t known = walk->debuggers.count;
	struct stat *owner = tfev_map_put(&walk->debuggers, tfev_buf_str(&walk->target), sizeof *owner);

	if (!owner)
		return tfev_no_memory(err);
	if (walk->debuggers.count > known)
		*owner = directory->info;
	if (!tfev_is_same_file(owner, &directory->info))
		return TFEV_OK;
	tfev_path_add_run(&walk->target, tfev_path_base(tfev_str(path)));
	return tfev_end_is_ok(tfev_copier_copy(&walk->copier, path, &walk->target, err));
}

static enum tfev_status copy_file(struct walk *walk, const struct directory *directory, const char *path,
                                  const struct stat *info, struct tfev_error *err)
{
	struct tfev_str name = tfev_path_base(tfev_str(path));

	walk->found_any = true;
	if (directory->profile)
		return copy_profile_file(walk, directory, path, err);
	if (tfev_str_starts(name, DEBUGGER_PREFIX))
		return copy_debugger_file(walk, directory, path, err);
	return tfev_str_is(name, TFEV_PROJECTOR_CONFIG) ? copy_embeddings(walk, directory, err) : TFEV_OK;
}

static void name_as_left(struct walk *walk, const char *path)
{
	if (++walk->copier.counts->files_left <= MOST_NAMED)
		tfev_buf_printf(&walk->left, "%s%s", walk->left.size ? ", " : "", path);
}

static enum tfev_status name_file_if_left(struct walk *walk, const struct directory *directory,
                                          const char *path, const struct stat *info, struct tfev_error *err)
{
	if (!tfev_copier_has_copied(&walk->copier, info))
		name_as_left(walk, path);
	return tfev_buf_status(&walk->left, err);
}

/* For a LOG that is an event file: names what TensorBoard shows along with it. */
static enum tfev_status name_neighbours(struct walk *walk, const char *file, struct tfev_error *err)
{
	static const char *const shown[] = {TFEV_PROJECTOR_CONFIG, "plugins/" PROFILE_PLUGIN,
	                                    "plugins/" PROJECTOR_PLUGIN};
	struct tfev_str parent = tfev_path_parent(tfev_str(file));
	char path[PATH_MAX];
	struct stat info;

	if (tfev_map_find(&walk->parents, parent))
		return TFEV_OK;
	if (!tfev_map_put(&walk->parents, parent, 1))
		return tfev_no_memory(err);
	for (size_t i = 0; i < TFEV_COUNT(shown); i++) {
		TFEV_TRY(tfev_path_format(path, err, "%.*s/%s", (int)parent.size, parent.data, shown[i]));
		if (stat(path, &info) == 0)
			TFEV_TRY(name_file_if_left(walk, NULL, path, &info, err));
	}
	return TFEV_OK;
}

static enum tfev_status list_name(const void *context, int directory, const char *name,
                                  struct tfev_error *err)
{
	const struct listing *listing = context;
	const char *copy = tfev_arena_copy(listing->arena, tfev_str(name));

	if (!copy)
		return tfev_no_memory(err);
	return TFEV_APPEND(*listing->names, copy, err);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static enum tfev_status make_run_key(struct walk *walk, size_t input, struct tfev_str below,
                                     struct tfev_error *err)
{
	walk->key.size = 0;
	tfev_buf_little_endian(&walk->key, input, 8);
	tfev_buf_add(&walk->key, below.size ? below : TFEV_STR("."));
	return tfev_buf_status(&walk->key, err);
}

/* The side files of a folded run stay in the folders of its sub-runs. */
static enum tfev_status select_run(struct walk *walk, const struct tfev_run *run, struct tfev_error *err)
{
	for (size_t i = 0; i < run->file_count; i++) {
		struct tfev_str folder = run->files[i].folder;
		bool is_top = tfev_str_is(run->local_name, ".");

		TFEV_TRY(make_run_key(walk, run->input, is_top ? folder : run->local_name, err));
		if (!is_top && folder.size) {
			tfev_buf_byte(&walk->key, '/');
			tfev_buf_add(&walk->key, folder);
		}
		if (walk->key.failed || !tfev_map_put(&walk->runs, tfev_buf_str(&walk->key), 1))
			return tfev_no_memory(err);
	}
	return TFEV_OK;
}

/* A directory without event files goes with the one above it. */
static enum tfev_status decide_selection(struct walk *walk, struct directory *directory,
                                         const struct tfev_words *names, struct tfev_error *err)
{
	TFEV_TRY(make_run_key(walk, walk->input, path_below(walk, directory), err));
	for (size_t i = 0; i < names->count; i++)
		if (tfev_is_event_file_name(tfev_str(names->items[i])))
			directory->is_selected = tfev_map_find(&walk->runs, tfev_buf_str(&walk->key)) != NULL;
	return TFEV_OK;
}

static enum tfev_status walk_directory(struct walk *walk, struct directory *directory,
                                       struct tfev_error *err);

/* Walks into the entry if `descends` and it is a directory; visits it if not `descends` and it is a file. */
static enum tfev_status walk_entry(struct walk *walk, const struct directory *directory, const char *name,
                                   bool descends, struct tfev_error *err)
{
	char path[PATH_MAX];
	struct directory child = {directory, path, .is_selected = directory->is_selected,
	                          .profiled = directory->profiled, .profile = directory->profile};

	if (descends ? tfev_str_starts(tfev_str(name), TFEV_PARTIAL_PREFIX) : tfev_is_log_file_name(name))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/%s", directory->path, name));
	if (stat(path, &child.info) != 0 || (S_ISDIR(child.info.st_mode) != 0) != descends)
		return TFEV_OK;
	if (!descends)
		return directory->is_selected ? walk->visit(walk, directory, path, &child.info, err) : TFEV_OK;

	for (const struct directory *above = directory; above; above = above->parent)
		if (tfev_is_same_file(&above->info, &child.info))
			return TFEV_OK;
	if (!child.profile && belongs_to_plugin(directory, PROFILE_PLUGIN)) {
		child.profiled = directory->parent->parent;
		child.profile = &child;
	}
	return walk_directory(walk, &child, err);
}

/* In the order of names, files first. A directory that cannot be listed has been reported by the catalog. */
static enum tfev_status walk_directory(struct walk *walk, struct directory *directory, struct tfev_error *err)
{
	struct tfev_words names = {0};
	struct tfev_arena arena = {0};
	enum tfev_status status = TFEV_OK;

	if (access(directory->path, R_OK | X_OK) == 0)
		status = tfev_each_entry(directory->path, list_name, &(struct listing){&names, &arena}, err);
	TFEV_SORT(names, compare_names);
	if (status == TFEV_OK)
		status = decide_selection(walk, directory, &names, err);
	for (size_t i = 0; status == TFEV_OK && i < names.count; i++)
		status = walk_entry(walk, directory, names.items[i], false, err);
	for (size_t i = 0; status == TFEV_OK && i < names.count; i++)
		status = walk_entry(walk, directory, names.items[i], true, err);
	free(names.items);
	tfev_arena_free(&arena);
	return status;
}

/* A tracker's files are the runs themselves, and no side files. */
static bool is_only_of_trackers(const struct tfev_log *log, size_t input)
{
	bool has_converted = false;

	for (size_t i = 0; i < log->runs.count; i++) {
		if (log->runs.items[i].input != input)
			continue;
		if (!log->runs.items[i].files->converted)
			return false;
		has_converted = true;
	}
	return has_converted;
}

static enum tfev_status walk_logs(struct walk *walk, file_fn *visit, struct tfev_error *err)
{
	const struct tfev_words *logs = &walk->options->query.logs;
	char path[PATH_MAX];

	walk->visit = visit;
	for (walk->input = 0; walk->input < logs->count; walk->input++) {
		struct directory top = {.path = path,
		                        .is_selected = walk->log->runs_matched == walk->log->runs_found};

		walk->root = tfev_path_trim(tfev_str(logs->items[walk->input]));
		TFEV_TRY(tfev_path_format(path, err, "%.*s", (int)walk->root.size, walk->root.data));
		if (!tfev_is_dash(logs->items[walk->input]) && stat(path, &top.info) == 0 &&
		    S_ISDIR(top.info.st_mode) && !is_only_of_trackers(walk->log, walk->input))
			TFEV_TRY(walk_directory(walk, &top, err));
	}
	return TFEV_OK;
}

static enum tfev_status copy_and_remark(struct walk *walk, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = walk->options;
	bool copies = !tfev_is_dash(options->output.path) && (tfev_kept_kinds(options) & TFEV_KIND(TFEV_OTHER));

	for (size_t i = 0; i < walk->log->runs.count; i++)
		TFEV_TRY(select_run(walk, &walk->log->runs.items[i], err));
	if (copies) {
		TFEV_TRY(walk_logs(walk, copy_file, err));
		TFEV_TRY(tfev_projector_finish(&walk->projector, err));
	}
	if (!copies || walk->found_any)
		TFEV_TRY(walk_logs(walk, name_file_if_left, err));
	for (size_t i = 0; i < options->query.logs.count; i++)
		if (tfev_is_regular_file(options->query.logs.items[i]) &&
		    !tfev_is_archive_name(tfev_str(options->query.logs.items[i])))
			TFEV_TRY(name_neighbours(walk, options->query.logs.items[i], err));
	for (size_t i = 0; i < walk->log->other_members.count; i++)
		name_as_left(walk, walk->log->other_members.items[i]);

	uint64_t left = walk->copier.counts->files_left;

	if (left > MOST_NAMED)
		tfev_buf_printf(&walk->left, " and %" PRIu64 " more", left - MOST_NAMED);
	if (left)
		tfev_note(walk->copier.env, "not copied: %s", tfev_buf_cstr(&walk->left));
	return tfev_buf_status(&walk->left, err);
}

enum tfev_status tfev_copy_side_files(const struct tfev_rewrite_options *options, const struct tfev_log *log,
                                      size_t root_size, struct tfev_output *output,
                                      struct tfev_rewrite_counts *counts, struct tfev_env *env,
                                      struct tfev_error *err)
{
	struct walk walk = {options, log, root_size, .copier = {output, counts, .env = env},
	                    .projector.copier = &walk.copier};
	enum tfev_status status = copy_and_remark(&walk, err);

	tfev_projector_free(&walk.projector);
	tfev_copier_free(&walk.copier);
	tfev_map_free(&walk.runs);
	tfev_map_free(&walk.debuggers);
	tfev_map_free(&walk.parents);
	tfev_buf_free(&walk.key);
	tfev_buf_free(&walk.target);
	tfev_buf_free(&walk.left);
	return status;
}
