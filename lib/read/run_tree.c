#include "read/run_tree.h"

#include "base/file.h"
#include "event/hparams.h"

#define UNIX_TIME_DIGITS 10

static const char *const training_splits[] = {"train", "training", NULL};
static const char *const other_splits[] = {"validation", "valid", "val",     "dev", "eval",
                                           "evaluation", "test",  "testing", NULL};

/* `place` is the address of the directory above, or for a LOG its number. NULL if memory ran out. */
static struct tfev_run_node *put_node(struct tfev_log *log, uint64_t place, struct tfev_str name,
                                      struct tfev_buf *key)
{
	key->size = 0;
	tfev_buf_little_endian(key, place, 8);
	tfev_buf_add(key, name);
	return key->failed ? NULL : tfev_map_put(&log->tree, tfev_buf_str(key), sizeof(struct tfev_run_node));
}

/* Also adds the directories on the way. NULL if memory ran out. */
static struct tfev_run_node *put_run(struct tfev_log *log, const struct tfev_run *run, struct tfev_buf *key)
{
	struct tfev_run_node *node = put_node(log, run->input, TFEV_STR(""), key);
	struct tfev_str rest = run->local_name;
	struct tfev_str part;

	while (node && !tfev_str_is(run->local_name, ".") && tfev_str_split(&rest, '/', &part)) {
		struct tfev_run_node *above = node;

		above->holds_train |= tfev_str_index(part, training_splits) >= 0;
		node = put_node(log, (uintptr_t)above, part, key);
		if (node) {
			node->above = above;
			node->path = tfev_str_between(run->local_name.data, part.data + part.size);
		}
	}
	return node;
}

/* A directory comes before those in it, so one pass finds every parent. */
static void link_runs(struct tfev_log *log)
{
	for (size_t i = 0; i < log->tree.count; i++) {
		struct tfev_run_node *node = log->tree.items[i].value;

		if (node->above)
			node->parent = node->above->is_run ? node->above : node->above->parent;
		if (node->parent && node->is_run) {
			node->next_sibling = node->parent->first_child;
			node->parent->first_child = node;
		}
	}
}

enum tfev_status tfev_run_tree_build(struct tfev_log *log, struct tfev_error *err)
{
	struct tfev_buf key = {0};
	size_t placed = 0;

	tfev_run_tree_free(log);
	for (; placed < log->runs.count; placed++) {
		struct tfev_run *run = &log->runs.items[placed];

		run->node = put_run(log, run, &key);
		if (!run->node)
			break;
		run->node->is_run = true;
		run->node->run = *run;
	}
	tfev_buf_free(&key);
	link_runs(log);
	return placed == log->runs.count ? TFEV_OK : tfev_no_memory(err);
}

void tfev_run_tree_free(struct tfev_log *log)
{
	for (size_t i = 0; i < log->tree.count; i++)
		tfev_glance_free(&((struct tfev_run_node *)log->tree.items[i].value)->glance);
	tfev_map_free(&log->tree);
}

struct tfev_str tfev_node_path_from(const struct tfev_run_node *top, const struct tfev_run_node *node)
{
	struct tfev_str path = tfev_str_skip(node->path, top->path.size);

	tfev_str_take(&path, "/");
	return path;
}

enum tfev_status tfev_node_glance(struct tfev_run_node *node, struct tfev_error *err)
{
	if (node->has_glance)
		return TFEV_OK;
	node->has_glance = true;
	return tfev_glance_at(&node->glance, &node->run, err);
}

static bool are_one_donor(const struct tfev_run_node *a, const struct tfev_run_node *b)
{
	return tfev_node_is_time_named(a) && tfev_node_is_time_named(b) &&
	       tfev_hparams_equal(&a->glance.hparams, &b->glance.hparams);
}

enum tfev_status tfev_node_find_donor(struct tfev_run_node *node, struct tfev_error *err)
{
	if (node->knows_donor)
		return TFEV_OK;
	node->knows_donor = true;
	for (struct tfev_run_node *child = node->first_child; child; child = child->next_sibling) {
		TFEV_TRY(tfev_node_glance(child, err));
		if (child->glance.hparams.count == 0)
			continue;
		if (node->donor && !are_one_donor(node->donor, child)) {
			node->donor = NULL;
			break;
		}
		node->donor = child;
	}
	return TFEV_OK;
}

bool tfev_is_time_named(struct tfev_str path)
{
	struct tfev_str name = path.size ? tfev_path_base(path) : path;

	for (size_t i = 0; i < name.size; i++)
		if (i == UNIX_TIME_DIGITS ? name.data[i] != '.' : !tfev_is_digit(name.data[i]))
			return false;
	return name.size > UNIX_TIME_DIGITS + 1;
}

bool tfev_node_is_time_named(const struct tfev_run_node *node)
{
	return node->above && node->above->is_run && tfev_is_time_named(node->path);
}

/* A run called "test" among experiments is an experiment too. */
bool tfev_node_is_split(const struct tfev_run_node *node)
{
	if (!node->above || !(node->above->holds_train || node->above->is_run))
		return false;

	struct tfev_str name = tfev_node_path_from(node->above, node);

	return tfev_str_index(name, training_splits) >= 0 || tfev_str_index(name, other_splits) >= 0;
}

struct tfev_str tfev_add_scalars_key(struct tfev_str folder, struct tfev_str tag)
{
	if (tag.size == 0 || folder.size <= tag.size + 1)
		return TFEV_STR("");

	/* PyTorch joins with underscores, also within the tag, and tensorboardX with slashes. */
	char joint = folder.data[tag.size];

	for (size_t i = 0; i < tag.size; i++)
		if (folder.data[i] != (tag.data[i] == '/' ? joint : tag.data[i]))
			return TFEV_STR("");
	return joint == '_' || joint == '/' ? tfev_str_skip(folder, tag.size + 1) : TFEV_STR("");
}

enum tfev_status tfev_node_find_owner(struct tfev_run_node *node, struct tfev_run_node **owner,
                                      struct tfev_error *err)
{
	*owner = tfev_node_is_split(node) ? node->above : NULL;
	if (!node->parent)
		return TFEV_OK;

	struct tfev_str folder = tfev_node_path_from(node->parent, node);

	if (!tfev_str_has(folder, '_') && !tfev_str_has(folder, '/'))
		return TFEV_OK;
	TFEV_TRY(tfev_node_glance(node, err));
	if (!node->glance.has_other_tags && node->glance.hparams.count == 0 &&
	    tfev_add_scalars_key(folder, tfev_buf_str(&node->glance.first_tag)).size)
		*owner = node->parent;
	return TFEV_OK;
}
