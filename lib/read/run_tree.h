/* The directories of a log as a tree, with all its runs, selected or not. It knows the sub-runs that writers
 * make for one trial:
 *
 *     a/train, a/validation    Keras's callback, and scripts with a writer for each split
 *     a/losses_train           PyTorch's add_scalars; tensorboardX has a/losses/train
 *     a/1798166200.123456      add_hparams
 *
 * Private to lib/read. */
#ifndef TFEV_READ_RUN_TREE_H
#define TFEV_READ_RUN_TREE_H

#include "read/glance.h"

struct tfev_run_node {
	struct tfev_str path;        /* Below its LOG; empty for the LOG itself. */
	struct tfev_run_node *above; /* The directory that holds this one, or NULL. */
	bool holds_train;            /* It has a subdirectory with the name of the training split. */

	/* The rest of the tree links only runs, past any directories between them. */
	bool is_run;
	struct tfev_run run;
	struct tfev_run_node *parent, *first_child, *next_sibling;

	/* What has been read so far. */
	struct tfev_glance glance;
	bool has_glance;
	bool knows_hparams; /* The glance's hparams are those of the whole run. */
	struct tfev_run_node *donor;
	bool knows_donor;

	/* For read/fold.c. */
	struct tfev_run_node *joins; /* The directory of which this one is a sub-run, or NULL. */
	bool has_sub_runs, holds_trials;
};

/* Replaces the log's tree by one of log->runs, and gives each run its node. */
TFEV_MUST_USE enum tfev_status tfev_run_tree_build(struct tfev_log *log, struct tfev_error *err);

void tfev_run_tree_free(struct tfev_log *log);

/* The path from a directory down to a node in or below it. */
struct tfev_str tfev_node_path_from(const struct tfev_run_node *top, const struct tfev_run_node *node);

/* Fills node->glance, the first time. */
TFEV_MUST_USE enum tfev_status tfev_node_glance(struct tfev_run_node *node, struct tfev_error *err);

/* Sets node->donor to the one child that has hparams, or to NULL if none or several have. Folders of
 * add_hparams that agree count as one, since a trial may call that at every epoch. */
TFEV_MUST_USE enum tfev_status tfev_node_find_donor(struct tfev_run_node *node, struct tfev_error *err);

/* Whether the node is named as add_hparams names its folders, and lies in a run. */
bool tfev_node_is_time_named(const struct tfev_run_node *node);

/* Whether the node's name is that of a split, such as "validation". */
bool tfev_node_is_split(const struct tfev_run_node *node);

/* Sets *owner to the directory whose curves the run holds, if it is a split or a folder of add_scalars; and
 * otherwise to NULL. */
TFEV_MUST_USE enum tfev_status tfev_node_find_owner(struct tfev_run_node *node, struct tfev_run_node **owner,
                                                    struct tfev_error *err);

/* Whether the last part of a path is a time such as 1798166200.123456. */
bool tfev_is_time_named(struct tfev_str path);

/* If add_scalars names a folder so when it writes this tag, returns the key that ends the name: "train" for
 * "losses_train" and "losses". Otherwise returns nothing. */
struct tfev_str tfev_add_scalars_key(struct tfev_str folder, struct tfev_str tag);

#endif
