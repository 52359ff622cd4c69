#include "format/member_tree.h"

#include "base/limits.h"

#define MOST_LINKS 40 /* On the way along one path, as in Linux. */

static enum tfev_status make_key(struct tfev_member_tree *tree, const struct tfev_member_node *parent,
                                 struct tfev_str name, struct tfev_error *err)
{
	tree->key.size = 0;
	tfev_buf_little_endian(&tree->key, parent->number, sizeof(uint32_t));
	tfev_buf_add(&tree->key, name);
	return tfev_buf_status(&tree->key, err);
}

static enum tfev_status check_path(struct tfev_str path, struct tfev_error *err)
{
	if (path.size <= TFEV_MAX_MEMBER_PATH)
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID, "a member's path is longer than the limit of %d bytes: \"%.*s\"",
	                 TFEV_MAX_MEMBER_PATH, TFEV_FMT(path));
}

static enum tfev_status count_name(struct tfev_member_tree *tree, struct tfev_str name,
                                   struct tfev_error *err)
{
	tree->bytes_of_names += name.size;
	if (tree->nodes.count > TFEV_MAX_MEMBERS)
		return tfev_fail(err, TFEV_INVALID, "it has more than the limit of %d members", TFEV_MAX_MEMBERS);
	if (tree->bytes_of_names > TFEV_MAX_DOCUMENT)
		return tfev_fail(err, TFEV_INVALID, "the names of its members take more than the limit of %zu MiB",
		                 TFEV_MAX_DOCUMENT / TFEV_MIB);
	return TFEV_OK;
}

/* Moves *node to its child of that name, which is added if need be. */
static enum tfev_status enter(struct tfev_member_tree *tree, struct tfev_member_node **node,
                              struct tfev_str name, struct tfev_error *err)
{
	struct tfev_member_node *parent = *node;

	TFEV_TRY(make_key(tree, parent, name, err));

	struct tfev_member_node *child = tfev_map_put(&tree->nodes, tfev_buf_str(&tree->key), sizeof *child);

	if (!child)
		return tfev_no_memory(err);
	*node = child;
	if (child->parent)
		return TFEV_OK;

	*child = (struct tfev_member_node){.name = tfev_str_skip(TFEV_LAST(tree->nodes).key, sizeof(uint32_t)),
	                                   .number = tree->nodes.count,
	                                   .parent = parent,
	                                   .next_sibling = parent->first_child};
	parent->first_child = child;
	return count_name(tree, name, err);
}

enum tfev_status tfev_member_tree_add(struct tfev_member_tree *tree, struct tfev_str path,
                                      struct tfev_member_node **node, struct tfev_error *err)
{
	*node = &tree->top;
	TFEV_TRY(check_path(path, err));
	for (struct tfev_str part; tfev_str_split(&path, '/', &part);)
		if (part.size && !tfev_str_is(part, "."))
			TFEV_TRY(enter(tree, node, part, err));
	return TFEV_OK;
}

enum tfev_status tfev_member_tree_link(struct tfev_member_tree *tree, struct tfev_member_node *node,
                                       struct tfev_str target, struct tfev_error *err)
{
	TFEV_TRY(check_path(target, err));
	TFEV_TRY(count_name(tree, target, err));
	TFEV_TRY(tfev_arena_keep(&tree->nodes.arena, &target, err));
	node->type = TFEV_NODE_LINK;
	node->link_target = target;
	return TFEV_OK;
}

static enum tfev_status follow(struct tfev_member_tree *tree, const struct tfev_member_node **node,
                               int *links_left, struct tfev_error *err)
{
	if (!*node || (*node)->type != TFEV_NODE_LINK)
		return TFEV_OK;

	struct tfev_str path = (*node)->link_target;

	*node = (*links_left)-- > 0 && path.size && path.data[0] != '/' ? (*node)->parent : NULL;
	for (struct tfev_str part; *node && tfev_str_split(&path, '/', &part);) {
		if (tfev_str_is(part, "..")) {
			*node = (*node)->parent;
		} else if (part.size && !tfev_str_is(part, ".")) {
			TFEV_TRY(make_key(tree, *node, part, err));
			*node = tfev_map_find(&tree->nodes, tfev_buf_str(&tree->key));
			TFEV_TRY(follow(tree, node, links_left, err));
		}
	}
	return TFEV_OK;
}

enum tfev_status tfev_member_tree_follow(struct tfev_member_tree *tree, const struct tfev_member_node **node,
                                         struct tfev_error *err)
{
	int links_left = MOST_LINKS;

	return follow(tree, node, &links_left, err);
}

void tfev_member_tree_free(struct tfev_member_tree *tree)
{
	tfev_map_free(&tree->nodes);
	tfev_buf_free(&tree->key);
}
