/* Finds the tags that an expression's globs stand for. */
#include "base/match.h"
#include "expr/evaluate.h"

struct binder {
	struct tfev_binding binding;
	const struct tfev_node *part;
	struct tfev_str *tags;
	tfev_binding_fn *each;
	void *context;
	uint64_t count;
};

static enum tfev_status bind_from(struct binder *binder, size_t index, struct tfev_error *err);

static bool uses_pattern(const struct tfev_node *node, size_t index)
{
	return node && ((tfev_names_tag(node) && node->pattern == index) || uses_pattern(node->left, index) ||
	                uses_pattern(node->right, index));
}

/* The tag may be NULL. */
static bool suits(const struct tfev_tag_pattern *pattern, const struct tfev_measured_tag *tag)
{
	return tag && (pattern->needs_scalars ? tag->kind == TFEV_SCALAR : tag->kind != TFEV_HPARAMS);
}

/* A tag such as acc[0] means itself. A star is always a glob, or a tag called * would hide all others. */
static bool acts_as_glob(struct tfev_str text, const struct tfev_measured_run *run)
{
	return tfev_is_glob(text) && (tfev_str_has(text, '*') || !tfev_map_find(&run->tags, text));
}

/* Goes on with each matching tag of a run, but for those that `seen` has too. */
static enum tfev_status bind_matches(struct binder *binder, size_t index, const struct tfev_measured_run *run,
                                     const struct tfev_measured_run *seen, struct tfev_error *err)
{
	const struct tfev_tag_pattern *pattern = &binder->binding.expr->patterns[index];
	struct tfev_str prefix = tfev_glob_prefix(pattern->text);
	bool is_first_glob = binder->binding.matched.size == 0;

	for (size_t i = tfev_map_search(&run->tags, prefix); i < run->tags.count; i++) {
		struct tfev_str tag = run->tags.items[i].key;

		if (!tfev_str_has_prefix(tag, prefix))
			break;
		if (!suits(pattern, tfev_measured_tag_at(run, i)) || !tfev_glob_match(pattern->text, tag) ||
		    (seen && suits(pattern, tfev_measured_tag_named(seen, tag))))
			continue;
		binder->tags[index] = tag;
		if (is_first_glob)
			binder->binding.matched = tag;
		TFEV_TRY(bind_from(binder, index + 1, err));
	}
	if (is_first_glob)
		binder->binding.matched.size = 0;
	return TFEV_OK;
}

static enum tfev_status bind_from(struct binder *binder, size_t index, struct tfev_error *err)
{
	const struct tfev_scope *scope = binder->binding.scope;
	const struct tfev_expr *expr = binder->binding.expr;
	uint64_t before = binder->count;

	if (index == expr->pattern_count) {
		if (++binder->count > TFEV_MAX_BINDINGS)
			return tfev_fail(err, TFEV_INVALID, "%.*s: its globs match in more than %d ways",
			                 TFEV_FMT(expr->name), TFEV_MAX_BINDINGS);
		return binder->each(binder->context, &binder->binding, err);
	}

	const struct tfev_tag_pattern *pattern = &expr->patterns[index];

	/* A tag that only the baseline has is one that the run has lost. */
	if (acts_as_glob(pattern->text, scope->run) && uses_pattern(binder->part, index)) {
		TFEV_TRY(bind_matches(binder, index, scope->run, NULL, err));
		if (pattern->is_in_baseline && scope->baseline)
			TFEV_TRY(bind_matches(binder, index, scope->baseline, scope->run, err));
	}
	binder->tags[index] = pattern->text;
	return binder->count == before ? bind_from(binder, index + 1, err) : TFEV_OK;
}

enum tfev_status tfev_expr_each_binding(const struct tfev_expr *expr, const struct tfev_scope *scope,
                                        tfev_binding_fn *each, void *context, struct tfev_error *err)
{
	return tfev_part_each_binding(expr, expr->root, scope, each, context, err);
}

enum tfev_status tfev_part_each_binding(const struct tfev_expr *expr, const struct tfev_node *part,
                                        const struct tfev_scope *scope, tfev_binding_fn *each, void *context,
                                        struct tfev_error *err)
{
	struct tfev_str *tags = tfev_calloc(expr->pattern_count, sizeof *tags);
	struct binder binder = {.binding = {.scope = scope, .expr = expr, .tags = tags},
	                        .part = part,
	                        .tags = tags,
	                        .each = each,
	                        .context = context};
	enum tfev_status status = tags ? bind_from(&binder, 0, err) : tfev_no_memory(err);

	free(tags);
	return status;
}

/* Adds the source from *from on, as far as the last glob within the node. */
static void describe(const struct tfev_binding *binding, const struct tfev_node *node, const char **from,
                     struct tfev_buf *out)
{
	if (node->left)
		describe(binding, node->left, from, out);
	if (node->right)
		describe(binding, node->right, from, out);
	if (!tfev_names_tag(node) || tfev_str_equal(node->name, binding->tags[node->pattern]))
		return;

	const char *inside = node->is_bare || node->is_series ? node->source.data
	                                                      : memchr(node->source.data, '(', node->source.size);
	const char *glob = inside ? memmem(inside, (size_t)(node->source.data + node->source.size - inside),
	                                   node->name.data, node->name.size)
	                          : NULL;

	if (glob) {
		tfev_buf_add(out, tfev_str_between(*from, glob));
		tfev_buf_add(out, binding->tags[node->pattern]);
		*from = glob + node->name.size;
	}
}

void tfev_binding_describe(const struct tfev_binding *binding, const struct tfev_node *node,
                           struct tfev_buf *out)
{
	struct tfev_str source = node == binding->expr->root ? binding->expr->source : node->source;
	const char *from = source.data;

	describe(binding, node, &from, out);
	tfev_buf_add(out, tfev_str_between(from, source.data + source.size));
}
