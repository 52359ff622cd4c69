/* Without a depth, the trials are found in three steps:
 *
 *  1. The sub-runs that writers are known to make (read/run_tree.h) join their directory.
 *  2. A directory with such sub-runs is a trial, and so is a run with hparams of its own. The directories
 *     above a trial are a sweep.
 *  3. Any other run joins the nearest directory above it that has curves, unless that is a sweep. */
#include "read/fold.h"

#include "base/file.h"
#include "read/run_tree.h"

/* Only reading tells a folder of add_scalars from a trial, and a mere note is worth little reading. */
#define MOST_GLANCES_FOR_NOTE 8

struct sub_run {
	const struct tfev_run_node *node, *trial;
	struct tfev_str folder;
};

static struct tfev_run_node *node_at(const struct tfev_log *log, size_t index)
{
	return log->tree.items[index].value;
}

/* Sets *gives if the run above has no hparams, and takes those of this one. */
static enum tfev_status gives_hparams(struct tfev_run_node *node, bool *gives, struct tfev_error *err)
{
	struct tfev_run_node *parent = node->parent;

	TFEV_TRY(tfev_node_glance(parent, err));
	TFEV_TRY(tfev_node_find_donor(parent, err));
	*gives = parent->donor && parent->glance.hparams.count == 0;
	return TFEV_OK;
}

/* A folder of add_hparams is a trial of its own if there are several with different hparams. */
static enum tfev_status find_known_owner(struct tfev_run_node *node, struct tfev_run_node **owner,
                                         struct tfev_error *err)
{
	if (!tfev_node_is_time_named(node))
		return tfev_node_find_owner(node, owner, err);
	TFEV_TRY(tfev_node_find_donor(node->parent, err));
	*owner = node->parent->donor && node->glance.hparams.count ? node->parent : NULL;
	return TFEV_OK;
}

/* The nearest directory above that is a run or has sub-runs, or NULL. */
static struct tfev_run_node *find_host(const struct tfev_run_node *node)
{
	struct tfev_run_node *above = node->above;

	while (above && !above->is_run && !above->has_sub_runs)
		above = above->above;
	return above;
}

static void mark_sweep_above(const struct tfev_run_node *trial)
{
	for (struct tfev_run_node *above = trial->above; above && !above->holds_trials; above = above->above)
		above->holds_trials = true;
}

static enum tfev_status mark_sweep_if_trial(struct tfev_run_node *node, struct tfev_error *err)
{
	bool is_part = !node->has_sub_runs;

	if (node->joins || !node->above || node->above->holds_trials)
		return TFEV_OK;
	if (is_part && node->is_run && find_host(node)) {
		TFEV_TRY(tfev_node_glance(node, err));
		is_part = node->glance.hparams.count == 0;
		if (!is_part && node->parent)
			TFEV_TRY(gives_hparams(node, &is_part, err));
	}
	if (!is_part)
		mark_sweep_above(node);
	return TFEV_OK;
}

static enum tfev_status join_curves_above(struct tfev_run_node *node, struct tfev_error *err)
{
	struct tfev_run_node *above = find_host(node);

	if (!above || above->holds_trials)
		return TFEV_OK;
	if (!above->has_sub_runs)
		TFEV_TRY(tfev_node_glance(above, err));
	if (above->has_sub_runs || above->glance.has_values)
		node->joins = above;
	return TFEV_OK;
}

static enum tfev_status join_by_layout(const struct tfev_log *log, struct tfev_error *err)
{
	for (size_t i = 0; i < log->runs.count; i++) {
		struct tfev_run_node *node = log->runs.items[i].node;

		TFEV_TRY(find_known_owner(node, &node->joins, err));
		if (node->joins)
			node->joins->has_sub_runs = true;
	}
	for (size_t i = 0; i < log->tree.count; i++)
		TFEV_TRY(mark_sweep_if_trial(node_at(log, i), err));
	for (size_t i = 0; i < log->runs.count; i++)
		if (!log->runs.items[i].node->joins)
			TFEV_TRY(join_curves_above(log->runs.items[i].node, err));
	return TFEV_OK;
}

static size_t count_parts(struct tfev_str name)
{
	size_t count = 0;

	for (struct tfev_str part; tfev_str_split(&name, '/', &part);)
		count += part.size && !tfev_str_is(part, ".");
	return count;
}

/* With several LOGs a name starts with its LOG, but no trial reaches above that. */
static void join_by_depth(const struct tfev_log *log, size_t depth)
{
	for (size_t i = 0; i < log->runs.count; i++) {
		struct tfev_run_node *node = log->runs.items[i].node;
		struct tfev_run_node *trial = node;

		for (size_t parts = count_parts(node->run.name); parts > depth && trial->above; parts--)
			trial = trial->above;
		node->joins = trial == node ? NULL : trial;
	}
}

/* By trial. The trial's own files come first, and those of add_hparams last, so that a curve keeps its tag if
 * add_hparams has a metric of the same name. */
static int compare_sub_runs(const void *left, const void *right)
{
	const struct sub_run *a = left;
	const struct sub_run *b = right;
	int order = TFEV_ORDER((uintptr_t)a->trial, (uintptr_t)b->trial);

	if (order == 0)
		order = tfev_is_time_named(a->folder) - tfev_is_time_named(b->folder);
	return order ? order : tfev_str_compare(a->folder, b->folder);
}

static void list_sub_runs(const struct tfev_log *log, struct sub_run *list)
{
	for (size_t i = 0; i < log->tree.count; i++)
		node_at(log, i)->holds_trials = false;
	for (size_t i = 0; i < log->runs.count; i++) {
		const struct tfev_run_node *node = log->runs.items[i].node;
		const struct tfev_run_node *trial = node;

		while (trial->joins)
			trial = trial->joins;
		list[i] = (struct sub_run){node, trial, tfev_node_path_from(trial, node)};
		mark_sweep_above(trial);
	}
	tfev_sort(list, log->runs.count, sizeof *list, compare_sub_runs);
}

/* Turns the name of a sub-run into that of its trial. */
static enum tfev_status remove_folder(struct tfev_log *log, struct tfev_str *name, struct tfev_str folder,
                                      struct tfev_error *err)
{
	*name = name->size > folder.size ? tfev_path_trim(tfev_str_head(*name, name->size - folder.size))
	                                 : TFEV_STR(".");
	return tfev_arena_keep(&log->arena, name, err);
}

static enum tfev_status join_files(struct tfev_log *log, const struct sub_run *parts, size_t count,
                                   struct tfev_run *trial, struct tfev_error *err)
{
	trial->file_count = 0;
	for (size_t i = 0; i < count; i++)
		trial->file_count += parts[i].node->run.file_count;
	trial->files = tfev_arena_alloc(&log->arena, trial->file_count, sizeof *trial->files);
	if (!trial->files)
		return tfev_no_memory(err);

	struct tfev_file *file = trial->files;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < parts[i].node->run.file_count; j++, file++) {
			*file = parts[i].node->run.files[j];
			file->folder = parts[i].folder;
			file->sub_run = (uint32_t)i;
		}
	}
	return TFEV_OK;
}

static enum tfev_status make_trial(struct tfev_log *log, const struct sub_run *parts, size_t count,
                                   struct tfev_run *trial, struct tfev_error *err)
{
	*trial = parts->node->run;
	trial->is_folded = true;
	if (count == 1 && parts->node == parts->trial) {
		const struct tfev_glance *glance = &trial->node->glance;

		if (!trial->node->holds_trials)
			return TFEV_OK;
		TFEV_TRY(tfev_node_glance(trial->node, err));
		trial->only_holds_trials = !glance->has_values && !glance->is_partial;
		return TFEV_OK;
	}
	if (parts->folder.size) {
		TFEV_TRY(remove_folder(log, &trial->name, parts->folder, err));
		TFEV_TRY(remove_folder(log, &trial->local_name, parts->folder, err));
	}
	return join_files(log, parts, count, trial, err);
}

static enum tfev_status make_trials(struct tfev_log *log, struct sub_run *list, struct tfev_error *err)
{
	size_t count = log->runs.count;

	list_sub_runs(log, list);
	log->runs.count = 0;
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && list[end].trial == list[first].trial)
			end++;
		TFEV_TRY(make_trial(log, &list[first], end - first, &log->runs.items[log->runs.count++], err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_fold_runs(struct tfev_log *log, const struct tfev_query *query, struct tfev_error *err)
{
	if (query->fold_depth)
		join_by_depth(log, query->fold_depth);
	else
		TFEV_TRY(join_by_layout(log, err));

	struct sub_run *list = tfev_calloc(log->runs.count, sizeof *list);
	enum tfev_status status = list ? make_trials(log, list, err) : tfev_no_memory(err);

	free(list);
	return status;
}

/* `trials` has the name of the first selected run of each trial in each group so far. Sets *earlier if the
 * run's trial is among them. */
static enum tfev_status meet_trial(struct tfev_map *trials, const struct tfev_run *run,
                                   const struct tfev_run_group *group, size_t *glances, const char **earlier,
                                   struct tfev_error *err)
{
	struct tfev_run_node *node = run->node;
	struct tfev_run_node *owner = NULL;

	if (tfev_node_is_split(node))
		owner = node->above;
	else if (node->parent && (tfev_node_is_time_named(node) || (*glances)++ < MOST_GLANCES_FOR_NOTE))
		TFEV_TRY(find_known_owner(node, &owner, err));
	if (!owner && !node->first_child)
		return TFEV_OK;

	uintptr_t key[] = {(uintptr_t)(owner ? owner : node), (uintptr_t)group};
	const char **first =
		tfev_map_put(trials, (struct tfev_str){(const char *)key, sizeof key}, sizeof *first);

	if (!first)
		return tfev_no_memory(err);
	*earlier = *first;
	*first = run->name.data;
	return TFEV_OK;
}

enum tfev_status tfev_suggest_fold(const struct tfev_log *log, const struct tfev_query *query,
                                   const struct tfev_run_groups *groups, struct tfev_env *env,
                                   struct tfev_error *err)
{
	struct tfev_map trials = {0};
	enum tfev_status status = TFEV_OK;
	const char *earlier = NULL;
	size_t glances = 0;

	for (size_t i = 0; !tfev_query_folds(query) && status == TFEV_OK && !earlier && i < log->runs.count;
	     i++) {
		const struct tfev_run_group *group = groups ? tfev_group_of(groups, &log->runs.items[i]) : NULL;

		if (groups && !group)
			continue;
		status = meet_trial(&trials, &log->runs.items[i], group, &glances, &earlier, err);
		if (earlier)
			tfev_note(env,
			          "the runs %s and %s look like parts of one trial; --fold makes one run of each trial",
			          earlier, log->runs.items[i].name.data);
	}
	tfev_map_free(&trials);
	return status;
}
