/* Arrays from nested JSON lists, alone or under keys. */
#include "base/limits.h"
#include "base/parse.h"
#include "format/json.h"
#include "tensor/from_text.h"

struct loader {
	struct tfev_archive *archive;
	bool as_picture;

	/* The array that is being read. */
	struct tfev_buf path;
	TFEV_VEC(double) values;
	struct tfev_shape shape;
	bool is_ragged;
};

/* null is NaN. Gives TFEV_END if not even the first element is a number. */
static enum tfev_status add_element(struct loader *loader, const cJSON *node, struct tfev_error *err)
{
	struct tfev_str text = TFEV_STR("");
	double value = cJSON_IsBool(node) ? (double)cJSON_IsTrue(node) : NAN;

	(void)tfev_json_number(node, &text);
	if (cJSON_IsNull(node) || cJSON_IsBool(node) || tfev_parse_double(text, &value))
		return TFEV_APPEND(loader->values, value, err);
	if (loader->values.count == 0)
		return TFEV_END;
	return tfev_fail(err, TFEV_INVALID, "element %zu, \"%.*s\", is not a number", loader->values.count,
	                 TFEV_FMT(text));
}

static enum tfev_status flatten(struct loader *loader, const cJSON *node, size_t depth,
                                struct tfev_error *err)
{
	if (!cJSON_IsArray(node)) {
		loader->is_ragged |= depth != loader->shape.rank;
		return add_element(loader, node, err);
	}

	loader->is_ragged |=
		depth >= loader->shape.rank || loader->shape.sizes[depth] != (uint64_t)cJSON_GetArraySize(node);
	TFEV_JSON_EACH (element, node)
		TFEV_TRY(flatten(loader, element, depth + 1, err));
	return TFEV_OK;
}

/* The first element at each depth gives the shape. */
static enum tfev_status read_array(struct loader *loader, const cJSON *node, struct tfev_error *err)
{
	loader->shape.rank = loader->values.count = 0;
	loader->is_ragged = false;
	for (const cJSON *first = node; cJSON_IsArray(first) && loader->shape.rank < TFEV_MAX_RANK;
	     first = first->child)
		loader->shape.sizes[loader->shape.rank++] = (uint64_t)cJSON_GetArraySize(first);

	TFEV_TRY(flatten(loader, node, 0, err));
	if (loader->is_ragged && loader->as_picture)
		return tfev_fail(err, TFEV_INVALID, "the rows differ in length, so this is no picture");
	if (loader->is_ragged)
		loader->shape = (struct tfev_shape){1, {loader->values.count}};
	return TFEV_OK;
}

static enum tfev_status add_array(struct loader *loader, const cJSON *node, struct tfev_error *err)
{
	struct tfev_member place = {.archive = loader->archive, .key = tfev_buf_str(&loader->path)};
	enum tfev_status status = tfev_member_locate(&place, read_array(loader, node, err), err);

	TFEV_TRY(tfev_end_is_ok(status));
	TFEV_TRY(tfev_buf_status(&loader->path, err));
	TFEV_TRY(tfev_archive_add(loader->archive, place.key, &loader->shape, loader->values.items,
	                          loader->values.count, err));
	TFEV_LAST(loader->archive->members).type.holds = status == TFEV_END ? "text or objects" : NULL;
	return TFEV_OK;
}

static enum tfev_status add_arrays(struct loader *loader, const cJSON *node, struct tfev_error *err)
{
	size_t lead = loader->path.size;

	if (!cJSON_IsObject(node))
		return add_array(loader, node, err);
	TFEV_JSON_EACH (member, node) {
		loader->path.size = lead;
		tfev_buf_text(&loader->path, lead ? "/" : "");
		tfev_json_add_string(&loader->path, member->string);
		TFEV_TRY(add_arrays(loader, member, err));
	}
	return TFEV_OK;
}

static bool holds_rows(const cJSON *node)
{
	TFEV_JSON_EACH (child, node)
		if (cJSON_IsArray(node) ? cJSON_IsObject(child) : holds_rows(child))
			return true;
	return false;
}

/* Reads the whole text, but gives TFEV_END as soon as a second value follows the first. */
static enum tfev_status read_lone_value(struct tfev_text *text, struct tfev_error *err)
{
	for (;;) {
		struct tfev_str rest = tfev_str_trim(tfev_text_rest(text));
		size_t size = tfev_json_value_size(rest);

		if (size && size < rest.size)
			return TFEV_END;
		if (text->ended || text->buf.size > TFEV_MAX_DOCUMENT)
			return tfev_text_fill_all(text, err);
		TFEV_TRY(tfev_text_double(text, err));
	}
}

enum tfev_status tfev_archive_add_json(struct tfev_archive *archive, struct tfev_text *text, bool as_picture,
                                       struct tfev_error *err)
{
	struct loader loader = {.archive = archive, .as_picture = as_picture};
	cJSON *root;

	TFEV_TRY(read_lone_value(text, err));

	enum tfev_status status = tfev_json_parse(tfev_text_rest(text), 1, &root, err);

	TFEV_TRY(tfev_locate(err, status, "%s", archive->name));
	status = holds_rows(root) ? TFEV_END : add_arrays(&loader, root, err);
	cJSON_Delete(root);
	tfev_buf_free(&loader.path);
	free(loader.values.items);
	return status;
}
