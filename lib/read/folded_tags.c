#include "read/folded_tags.h"

#include "base/file.h"
#include "format/text.h"
#include "read/run_tree.h"

/* TensorBoard looks for these by their tags. */
static bool describes_run(const struct tfev_item *value)
{
	return tfev_str_starts(value->tag, "_hparams_/") || tfev_str_is(value->plugin, "custom_scalars");
}

/* A folder's name may be any bytes, but a tag must be UTF-8. */
static void join(struct tfev_buf *out, struct tfev_str folder, struct tfev_str tag)
{
	struct tfev_str rest = folder;
	struct tfev_str key = tfev_add_scalars_key(rest, tag);

	for (struct tfev_str part; key.size == 0 && rest.size && tfev_str_split(&rest, '/', &part);) {
		tfev_text_add_utf8(out, part);
		tfev_buf_byte(out, '/');
		key = tfev_add_scalars_key(rest, tag);
	}
	tfev_buf_add(out, tag);
	if (key.size) {
		tfev_buf_byte(out, '/');
		tfev_text_add_utf8(out, key);
	}
}

static bool is_taken(const struct tfev_folded_tags *tags)
{
	return !tags->text.failed && tfev_map_find(&tags->taken, tfev_buf_str(&tags->text));
}

/* Changes tags->text to a tag that is free. */
static void avoid_clash(struct tfev_folded_tags *tags, struct tfev_str taken, bool is_metric)
{
	tags->text.size = 0;
	tfev_buf_text(&tags->text, is_metric ? "hparam/" : "");
	tfev_buf_add(&tags->text, taken);

	size_t size = tags->text.size;

	for (size_t number = 2; is_taken(tags); number++) {
		tags->text.size = size;
		tfev_buf_printf(&tags->text, "~%zu", number);
	}
}

static enum tfev_status make_tag(struct tfev_folded_tags *tags, struct tfev_str folder, bool is_metric,
                                 struct tfev_str *tag, struct tfev_error *err)
{
	struct tfev_str clash = {0};

	tags->text.size = 0;
	join(&tags->text, folder, *tag);
	if (is_taken(tags)) {
		clash = tfev_buf_str(&tags->text);
		TFEV_TRY(tfev_arena_keep(&tags->taken.arena, &clash, err));
		avoid_clash(tags, clash, is_metric);
	}
	if (tags->text.failed || !tfev_map_put(&tags->taken, tfev_buf_str(&tags->text), 1))
		return tfev_no_memory(err);
	*tag = TFEV_LAST(tags->taken).key;
	if (clash.data && !tags->clash.data) {
		tags->clash = clash;
		tags->substitute = *tag;
	}
	return TFEV_OK;
}

enum tfev_status tfev_fold_tag(struct tfev_folded_tags *tags, struct tfev_str folder, struct tfev_item *value,
                               struct tfev_error *err)
{
	bool is_metric = tfev_is_time_named(folder);

	if (describes_run(value))
		return TFEV_OK;

	/* All the folders of add_hparams in one directory count as one, without a name. */
	if (is_metric)
		folder.size -= tfev_path_base(folder).size;
	tags->text.size = 0;
	tfev_buf_little_endian(&tags->text, folder.size * 2 + is_metric, 8);
	tfev_buf_add(&tags->text, folder);
	tfev_buf_add(&tags->text, value->tag);

	struct tfev_str *folded =
		tags->text.failed ? NULL : tfev_map_put(&tags->by_stored, tfev_buf_str(&tags->text), sizeof *folded);

	if (!folded)
		return tfev_no_memory(err);
	if (folded->data)
		value->tag = *folded;
	else
		TFEV_TRY(make_tag(tags, folder, is_metric, &value->tag, err));
	*folded = value->tag;
	return TFEV_OK;
}

void tfev_folded_tags_free(struct tfev_folded_tags *tags)
{
	tfev_map_free(&tags->by_stored);
	tfev_map_free(&tags->taken);
	tfev_buf_free(&tags->text);
}
