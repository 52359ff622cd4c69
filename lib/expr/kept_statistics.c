#include "expr/kept_statistics.h"

/* NULL if the node is no series. */
static const struct tfev_node *first_tag_of(const struct tfev_node *node)
{
	if (!node || !node->is_series)
		return NULL;
	if (node->operation == TFEV_OP_TAG)
		return node;
	return first_tag_of(node->left->is_series ? node->left : node->right);
}

enum tfev_status tfev_kept_statistic_find(const struct tfev_evaluator *evaluator,
                                          const struct tfev_node *node, struct tfev_kept_statistic **kept)
{
	const struct tfev_binding *binding = evaluator->binding;
	const struct tfev_measured_tag *tag =
		tfev_measured_tag_named(evaluator->run, binding->tags[first_tag_of(node->left)->pattern]);
	struct tfev_buf key = {0};

	*kept = NULL;
	if (!tag || !tag->kept_statistics || node->right || tfev_has_statistic(node->left) ||
	    !tfev_window_takes_one_pass(&node->window))
		return TFEV_OK;

	tfev_buf_add(&key, (struct tfev_str){(const char *)&node, sizeof(void *)});
	for (size_t i = 0; i < binding->expr->pattern_count; i++) {
		tfev_buf_little_endian(&key, binding->tags[i].size, sizeof(uint64_t));
		tfev_buf_add(&key, binding->tags[i]);
	}
	*kept = key.failed ? NULL : tfev_map_put(tag->kept_statistics, tfev_buf_str(&key), sizeof **kept);
	tfev_buf_free(&key);
	return *kept ? TFEV_OK : tfev_no_memory(evaluator->err);
}

static void forget(struct tfev_kept_statistic *kept)
{
	tfev_series_reader_close(kept->reader);
	kept->reader = NULL;
	tfev_aggregate_reset(&kept->aggregate);
}

enum tfev_status tfev_kept_statistic_update(const struct tfev_evaluator *evaluator,
                                            const struct tfev_node *node, struct tfev_kept_statistic *kept)
{
	struct tfev_result result = {0};
	struct tfev_batch points = {.count = 1};

	if (kept->reader && kept->revision != tfev_series_reader_revision(kept->reader))
		forget(kept);
	if (!kept->reader) {
		kept->aggregate = (struct tfev_aggregate){.node = node, .filters = tfev_is_condition(node->left)};
		TFEV_TRY(tfev_series_reader_open(evaluator, node->left, &kept->reader, &result));
		kept->tag = result.tag;
		kept->revision = tfev_series_reader_revision(kept->reader);
	}
	while (points.count && !result.has_problem) {
		TFEV_TRY(tfev_series_reader_next(kept->reader, &points, &result, evaluator->err));
		TFEV_TRY(tfev_aggregate_add(&kept->aggregate, &points, NULL, evaluator->err));
	}
	if (result.has_problem)
		forget(kept);
	return TFEV_OK;
}

void tfev_kept_statistics_free(struct tfev_map *entries)
{
	for (size_t i = 0; i < entries->count; i++)
		forget(entries->items[i].value);
	tfev_map_free(entries);
}
