#include "read/inherit.h"

#include "event/hparams.h"
#include "read/run_tree.h"

static enum tfev_status read_own_hparams(struct tfev_run_node *node, struct tfev_error *err)
{
	if (node->knows_hparams)
		return TFEV_OK;
	node->knows_hparams = true;
	TFEV_TRY(tfev_node_glance(node, err));
	return node->glance.is_partial ? tfev_glance_seek_hparams(&node->glance, &node->run, err) : TFEV_OK;
}

/* What a run took from one child reaches another only if they are parts of one trial. Otherwise the only run
 * of a sweep that has hparams would pass them to all others. */
static enum tfev_status find_from_ancestor(struct tfev_run_node *node, struct tfev_run_node *ancestor,
                                           struct tfev_run_node **source, struct tfev_error *err)
{
	struct tfev_run_node *owner = NULL;

	TFEV_TRY(read_own_hparams(ancestor, err));
	if (ancestor->glance.hparams.count) {
		*source = ancestor;
		return TFEV_OK;
	}
	TFEV_TRY(tfev_node_find_donor(ancestor, err));
	if (ancestor->donor)
		TFEV_TRY(tfev_node_find_owner(node, &owner, err));
	if (ancestor->donor && (owner == ancestor || tfev_node_is_time_named(ancestor->donor)))
		*source = ancestor->donor;
	return TFEV_OK;
}

/* Sets *source to the relative whose hparams the node takes, or to NULL. */
static enum tfev_status find_source(struct tfev_run_node *node, struct tfev_run_node **source,
                                    struct tfev_error *err)
{
	TFEV_TRY(tfev_node_find_donor(node, err));
	*source = node->donor;
	for (struct tfev_run_node *ancestor = node->parent; ancestor && !*source; ancestor = ancestor->parent)
		TFEV_TRY(find_from_ancestor(node, ancestor, source, err));
	return TFEV_OK;
}

enum tfev_status tfev_inherit_hparams(const struct tfev_run *run, struct tfev_map *hparams,
                                      struct tfev_error *err)
{
	struct tfev_run_node *node = run->node;
	struct tfev_run_node *source;

	if (!node)
		return TFEV_OK;
	if (node->first_child && !node->knows_hparams) {
		node->knows_hparams = true;
		tfev_map_free(&node->glance.hparams);
		TFEV_TRY(tfev_hparams_copy(&node->glance.hparams, hparams, err));
	}
	if (hparams->count)
		return TFEV_OK;
	TFEV_TRY(find_source(node, &source, err));
	return source ? tfev_hparams_copy(hparams, &source->glance.hparams, err) : TFEV_OK;
}

enum tfev_status tfev_find_hparams(const struct tfev_run *run, const struct tfev_map **hparams,
                                   struct tfev_error *err)
{
	struct tfev_run_node *source = NULL;

	TFEV_TRY(read_own_hparams(run->node, err));
	if (run->node->glance.hparams.count == 0)
		TFEV_TRY(find_source(run->node, &source, err));
	*hparams = &(source ? source : run->node)->glance.hparams;
	return TFEV_OK;
}
