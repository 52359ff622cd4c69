#include "rewrite/references.h"

#include "event/value.h"
#include "event/wire.h"

#define FIELD(number) TFEV_KEY((uint64_t)(number), TFEV_WIRE_BYTES)

/* Paths of field numbers from a SummaryMetadata. Each ends in 0. */
static const uint8_t to_mesh_name[] = {1, 2, 2, 0}; /* plugin_data.content.name */
static const uint8_t to_metric_name[] = {1, 2, 2,
                                         5, 1, 0}; /* plugin_data.content.experiment.metric_infos.name */

/* Paths from a Value, through tensor.string_val.category.chart. */
static const uint8_t to_chart_pattern[] = {8, 8, 2, 2, 2, 1, 0}; /* multiline.tag */
static const uint8_t to_margin_series[] = {8, 8, 2, 2, 3, 1, 0}; /* margin.series */

/* Adds the new content of a field to `out`. */
typedef enum tfev_status edit_fn(void *context, struct tfev_str content, struct tfev_buf *out,
                                 struct tfev_error *err);

/* Copies a message, with every field at the end of the path edited. All other bytes stay as they are. */
static enum tfev_status edit_fields(struct tfev_str message, const uint8_t *path, edit_fn *edit,
                                    void *context, struct tfev_buf *out, struct tfev_error *err)
{
	struct tfev_buf content = {0};
	struct tfev_str rest = message;
	enum tfev_status status = TFEV_OK;

	for (struct tfev_field field; status == TFEV_OK && tfev_wire_field(&rest, &field); message = rest) {
		if (field.key != FIELD(path[0])) {
			tfev_buf_add(out, field.whole);
			continue;
		}
		content.size = 0;
		status = path[1] ? edit_fields(field.content, path + 1, edit, context, &content, err)
		                 : edit(context, field.content, &content, err);
		tfev_wire_add_bytes(out, field.key, tfev_buf_str(&content));
	}
	tfev_buf_add(out, message);
	out->failed |= content.failed;
	tfev_buf_free(&content);
	return status == TFEV_OK ? tfev_buf_status(out, err) : status;
}

struct tfev_str tfev_mesh_name(const struct tfev_item *item)
{
	struct tfev_str name = tfev_str_is(item->plugin, "mesh") ? tfev_item_metadata(item) : TFEV_STR("");

	for (const uint8_t *number = to_mesh_name; *number && name.size; number++)
		name = tfev_wire_find(name, FIELD(*number));
	return name;
}

struct renaming {
	struct tfev_renames *renames;
	struct tfev_str prefix;
	bool flattens;
};

static enum tfev_status rename_mesh(void *context, struct tfev_str name, struct tfev_buf *out,
                                    struct tfev_error *err)
{
	const struct renaming *renaming = context;

	tfev_buf_add(out, renaming->prefix);
	return tfev_renames_apply(renaming->renames, name, TFEV_TENSOR, out, err);
}

/* A MetricName is a group, which is a run below the session's, and a tag. */
static enum tfev_status rename_metric(void *context, struct tfev_str name, struct tfev_buf *out,
                                      struct tfev_error *err)
{
	const struct renaming *renaming = context;
	struct tfev_str group = tfev_wire_find(name, FIELD(1));
	struct tfev_str old_tag = tfev_wire_find(name, FIELD(2));
	struct tfev_buf tag = {0};

	tfev_buf_add(&tag, renaming->prefix);
	if (renaming->flattens) {
		tfev_add_run_prefix(&tag, group);
		group.size = 0;
	}

	enum tfev_status status = tfev_renames_apply(renaming->renames, old_tag, TFEV_SCALAR, &tag, err);

	if (tfev_str_equal(tfev_buf_str(&tag), old_tag)) {
		tfev_buf_add(out, name);
	} else {
		if (group.size)
			tfev_wire_add_bytes(out, FIELD(1), group);
		tfev_wire_add_bytes(out, FIELD(2), tfev_buf_str(&tag));
	}
	tfev_buf_free(&tag);
	return status;
}

enum tfev_status tfev_rename_in_metadata(struct tfev_renames *renames, struct tfev_str prefix, bool flattens,
                                         struct tfev_str metadata, struct tfev_buf *out,
                                         struct tfev_error *err)
{
	struct renaming renaming = {renames, prefix, flattens};
	struct tfev_str plugin = tfev_wire_find(tfev_wire_find(metadata, FIELD(1)), FIELD(1));

	if (tfev_str_is(plugin, "mesh"))
		return edit_fields(metadata, to_mesh_name, rename_mesh, &renaming, out, err);
	if (tfev_str_is(plugin, "hparams"))
		return edit_fields(metadata, to_metric_name, rename_metric, &renaming, out, err);
	tfev_buf_add(out, metadata);
	return tfev_buf_status(out, err);
}

static enum tfev_status collect(void *set, struct tfev_str text, struct tfev_buf *out, struct tfev_error *err)
{
	return text.size == 0 || tfev_map_put(set, text, 1) ? TFEV_OK : tfev_no_memory(err);
}

/* A series has three tags: the value and its lower and upper bound. */
static enum tfev_status collect_margin(void *set, struct tfev_str series, struct tfev_buf *out,
                                       struct tfev_error *err)
{
	for (int number = 1; number <= 3; number++)
		TFEV_TRY(collect(set, tfev_wire_find(series, FIELD(number)), out, err));
	return TFEV_OK;
}

enum tfev_status tfev_layout_check_add_layout(struct tfev_layout_check *check, const struct tfev_item *layout,
                                              struct tfev_error *err)
{
	struct tfev_buf unused = {0};
	enum tfev_status status =
		edit_fields(layout->content, to_chart_pattern, collect, &check->patterns, &unused, err);

	if (status == TFEV_OK)
		status =
			edit_fields(layout->content, to_margin_series, collect_margin, &check->exact_tags, &unused, err);
	tfev_buf_free(&unused);
	return status;
}

enum tfev_status tfev_layout_check_add_rename(struct tfev_layout_check *check, struct tfev_str old_tag,
                                              struct tfev_str new_tag, struct tfev_error *err)
{
	struct tfev_str *known = tfev_map_put(&check->renamed, new_tag, sizeof *known);

	if (!known)
		return tfev_no_memory(err);
	if (known->data)
		return TFEV_OK;
	*known = old_tag;
	return tfev_arena_keep(&check->renamed.arena, known, err);
}

static void warn_of_lost_line(struct tfev_env *env, struct tfev_str pattern, struct tfev_str old_tag,
                              struct tfev_str new_tag)
{
	tfev_remark(
		env, TFEV_WARNING,
		"the Custom Scalars layout has the pattern \"%.*s\", which no longer matches \"%.*s\" now that "
		"it is \"%.*s\"",
		TFEV_FMT(pattern), TFEV_FMT(old_tag), TFEV_FMT(new_tag));
}

/* TensorBoard matches a pattern at the start of a tag. */
static enum tfev_status check_pattern(const struct tfev_layout_check *check, struct tfev_str pattern,
                                      const struct tfev_regex *regex, struct tfev_env *env,
                                      struct tfev_error *err)
{
	struct tfev_str before[TFEV_REGEX_GROUPS];
	struct tfev_str after[TFEV_REGEX_GROUPS];

	for (size_t i = 0; i < check->renamed.count; i++) {
		struct tfev_str new_tag = check->renamed.items[i].key;
		const struct tfev_str *old_tag = check->renamed.items[i].value;

		TFEV_TRY(tfev_regex_search(regex, *old_tag, before, err));
		TFEV_TRY(tfev_regex_search(regex, new_tag, after, err));
		if (before[0].data == old_tag->data && after[0].data != new_tag.data) {
			warn_of_lost_line(env, pattern, *old_tag, new_tag);
			break;
		}
	}
	return TFEV_OK;
}

enum tfev_status tfev_layout_check_remark(const struct tfev_layout_check *check, struct tfev_env *env,
                                          struct tfev_error *err)
{
	for (size_t i = 0; i < check->renamed.count; i++) {
		const struct tfev_str *old_tag = check->renamed.items[i].value;

		if (tfev_map_find(&check->exact_tags, *old_tag))
			warn_of_lost_line(env, *old_tag, *old_tag, check->renamed.items[i].key);
	}
	for (size_t i = 0; i < check->patterns.count && check->renamed.count; i++) {
		struct tfev_str pattern = check->patterns.items[i].key;
		struct tfev_regex regex = {0};
		enum tfev_status status = tfev_regex_compile(&regex, pattern, err);

		if (status == TFEV_OK)
			status = check_pattern(check, pattern, &regex, env, err);
		tfev_regex_free(&regex);
		if (status == TFEV_USAGE)
			tfev_remark(
				env, TFEV_WARNING,
				"the Custom Scalars layout has the pattern \"%.*s\", which tfev cannot read; it may no "
				"longer match the renamed tags",
				TFEV_FMT(pattern));
		else
			TFEV_TRY(status);
	}
	return TFEV_OK;
}

void tfev_layout_check_free(struct tfev_layout_check *check)
{
	tfev_map_free(&check->patterns);
	tfev_map_free(&check->exact_tags);
	tfev_map_free(&check->renamed);
}
