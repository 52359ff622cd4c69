/* The members of an archive as a tree of directories, files and links, all in memory. Their names are only
 * keys here, and never reach the file system. */
#ifndef TFEV_FORMAT_MEMBER_TREE_H
#define TFEV_FORMAT_MEMBER_TREE_H

#include "base/map.h"

enum tfev_node_type {
	TFEV_NODE_DIRECTORY,
	TFEV_NODE_FILE,
	TFEV_NODE_LINK,
};

/* Where the bytes of a file lie. */
struct tfev_member_content {
	struct tfev_stream *holder; /* The archive, or a file of inflated members. NULL if they were not kept. */
	uint64_t start, size;
	const char *flaw; /* Why they are missing or incomplete, or NULL. */
};

struct tfev_member_node {
	enum tfev_node_type type;
	struct tfev_str name; /* The last part of its path. */
	size_t number;        /* From 1; the top has 0. */

	/* A file can have children too, if the archive uses its name for a directory as well. */
	struct tfev_member_node *parent, *first_child, *next_sibling;

	struct tfev_member_content content;
	struct tfev_str link_target;
};

/* Zeroed, it is empty. It must not be moved once it has members. */
struct tfev_member_tree {
	struct tfev_member_node top;
	struct tfev_map nodes; /* From a parent's number and a name to struct tfev_member_node. */
	struct tfev_buf key;
	size_t bytes_of_names;
};

/* Gives the node of a path. Those of its parts that are new are added as directories. Empty parts and "." are
 * dropped, and ".." is a name like any other. Fails at the limits, with a message that has no place. */
TFEV_MUST_USE enum tfev_status tfev_member_tree_add(struct tfev_member_tree *tree, struct tfev_str path,
                                                    struct tfev_member_node **node, struct tfev_error *err);

/* Makes the node a symbolic link. */
TFEV_MUST_USE enum tfev_status tfev_member_tree_link(struct tfev_member_tree *tree,
                                                     struct tfev_member_node *node, struct tfev_str target,
                                                     struct tfev_error *err);

/* Replaces *node, if it is a link, by what it leads to in the end. That is NULL if the link leads nowhere, in
 * a circle, or out of the archive. */
TFEV_MUST_USE enum tfev_status tfev_member_tree_follow(struct tfev_member_tree *tree,
                                                       const struct tfev_member_node **node,
                                                       struct tfev_error *err);

void tfev_member_tree_free(struct tfev_member_tree *tree);

#endif
