#include "tensor/from_text.h"

#include <inttypes.h>

#include "base/parse.h"
#include "format/media.h"
#include "table/observation.h"
#include "table/plan.h"

struct column {
	TFEV_VEC(double) values;
	TFEV_VEC(int64_t) steps;
};

struct loader {
	struct tfev_archive *archive;
	const struct tfev_table_options *options;
	struct tfev_env *env;
	bool as_picture;

	struct tfev_text text;
	struct tfev_table table;
	struct tfev_table_options table_options;
	struct tfev_map columns;
	TFEV_VEC(double) values; /* Of the one array being read. */
	struct tfev_shape shape;
	bool is_ragged;
	struct tfev_buf path;
};

static enum tfev_status add_values(struct loader *loader, struct tfev_str key, struct tfev_error *err)
{
	if (loader->is_ragged && loader->as_picture)
		return tfev_fail(err, TFEV_INVALID, "%s: %.*s%sthe rows differ in length, so this is no picture",
		                 loader->archive->name, TFEV_FMT(key), key.size ? ": " : "");
	if (loader->is_ragged)
		loader->shape = (struct tfev_shape){1, {loader->values.count}};
	return tfev_archive_add(loader->archive, key, &loader->shape, loader->values.items, loader->values.count,
	                        err);
}

/* The first element at each depth gives the shape. null is NaN. */
static enum tfev_status flatten(struct loader *loader, const cJSON *node, size_t depth,
                                struct tfev_error *err)
{
	struct tfev_str text;
	double value = cJSON_IsBool(node) ? (double)cJSON_IsTrue(node) : NAN;

	if (!cJSON_IsArray(node)) {
		(void)tfev_json_number(node, &text);
		loader->is_ragged |= depth != loader->shape.rank;
		if (cJSON_IsNull(node) || cJSON_IsBool(node) || tfev_parse_double(text, &value))
			return TFEV_APPEND(loader->values, value, err);
		if (loader->values.count)
			return tfev_fail(err, TFEV_INVALID, "%s: %s%selement %zu, \"%.*s\", is not a number",
			                 loader->archive->name, tfev_buf_cstr(&loader->path),
			                 loader->path.size ? ": " : "", loader->values.count, TFEV_FMT(text));
		return TFEV_END;
	}

	loader->is_ragged |=
		depth >= loader->shape.rank || loader->shape.sizes[depth] != (uint64_t)cJSON_GetArraySize(node);
	TFEV_JSON_EACH (element, node)
		TFEV_TRY(flatten(loader, element, depth + 1, err));
	return TFEV_OK;
}

static enum tfev_status add_json(struct loader *loader, const cJSON *node, struct tfev_error *err)
{
	size_t lead = loader->path.size;

	if (cJSON_IsObject(node)) {
		TFEV_JSON_EACH (member, node) {
			loader->path.size = lead;
			tfev_buf_text(&loader->path, lead ? "/" : "");
			tfev_json_add_string(&loader->path, member->string);
			TFEV_TRY(add_json(loader, member, err));
		}
		return TFEV_OK;
	}

	loader->shape.rank = loader->values.count = 0;
	loader->is_ragged = false;
	for (const cJSON *first = node; cJSON_IsArray(first) && loader->shape.rank < TFEV_MAX_RANK;
	     first = first->child)
		loader->shape.sizes[loader->shape.rank++] = (uint64_t)cJSON_GetArraySize(first);

	enum tfev_status status = flatten(loader, node, 0, err);

	TFEV_TRY(tfev_end_is_ok(status));
	TFEV_TRY(tfev_buf_status(&loader->path, err));
	TFEV_TRY(add_values(loader, tfev_buf_str(&loader->path), err));
	TFEV_LAST(loader->archive->members).npy.holds = status == TFEV_END ? "text or objects" : NULL;
	return TFEV_OK;
}

static bool holds_rows(const cJSON *node)
{
	TFEV_JSON_EACH (child, node)
		if (cJSON_IsArray(node) ? cJSON_IsObject(child) : holds_rows(child))
			return true;
	return false;
}

/* Gives TFEV_END if the JSON is rows, and so a table. */
static enum tfev_status load_json(struct loader *loader, struct tfev_error *err)
{
	struct tfev_str text = tfev_str_trim(tfev_text_rest(&loader->text));
	cJSON *root;

	while (tfev_json_value_size(text) == 0 || tfev_json_value_size(text) == text.size) {
		if (loader->text.ended || loader->text.buf.size > TFEV_MAX_DOCUMENT)
			break;
		TFEV_TRY(tfev_text_double(&loader->text, err));
		text = tfev_str_trim(tfev_text_rest(&loader->text));
	}
	if (tfev_json_value_size(text) && tfev_json_value_size(text) < text.size)
		return TFEV_END;
	TFEV_TRY(tfev_text_fill_all(&loader->text, err));

	enum tfev_status status = tfev_json_parse(tfev_text_rest(&loader->text), 1, &root, err);

	TFEV_TRY(tfev_locate(err, status, "%s", loader->archive->name));
	status = holds_rows(root) ? TFEV_END : add_json(loader, root, err);
	cJSON_Delete(root);
	return status;
}

static bool take_word(struct tfev_str *rest, struct tfev_str *word)
{
	size_t size = 0;

	*rest = tfev_str_trim(*rest);
	while (size < rest->size && !tfev_is_space(rest->data[size]))
		size++;
	*word = tfev_str_head(*rest, size);
	*rest = tfev_str_skip(*rest, size);
	return size > 0;
}

static enum tfev_status add_numbers(void *context, struct tfev_str line, struct tfev_error *err)
{
	struct loader *loader = context;
	struct tfev_str word;
	double value;

	while (take_word(&line, &word)) {
		if (!tfev_parse_double(word, &value))
			return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a number", TFEV_FMT(word));
		TFEV_TRY(TFEV_APPEND(loader->values, value, err));
	}
	return TFEV_OK;
}

static bool starts_with_plain_numbers(struct tfev_str text)
{
	struct tfev_str line;
	struct tfev_str word;
	double value;

	text = tfev_str_trim(text);
	if (tfev_str_has(text, ',') || !tfev_str_split(&text, '\n', &line) || line.size == 0)
		return false;
	while (take_word(&line, &word))
		if (!tfev_parse_double(word, &value))
			return false;
	return true;
}

static enum tfev_status add_to_matrix(void *context, const struct tfev_observation *row,
                                      struct tfev_error *err)
{
	struct loader *loader = context;

	if (loader->shape.sizes[0]++ == 0)
		loader->shape.sizes[1] = row->values.count;
	if (loader->as_picture && row->values.count != loader->shape.sizes[1])
		return tfev_fail(err, TFEV_INVALID,
		                 "the row has %zu numbers, but the first has %" PRIu64
		                 "; write nan for a missing pixel",
		                 row->values.count, loader->shape.sizes[1]);
	loader->is_ragged = !loader->as_picture;
	for (size_t i = 0; i < row->values.count; i++)
		TFEV_TRY(TFEV_APPEND(loader->values, row->values.items[i].value, err));
	return TFEV_OK;
}

static enum tfev_status add_to_columns(void *context, const struct tfev_observation *row,
                                       struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_measurement *value = &row->values.items[i];
		struct column *column = tfev_map_put(
			&loader->columns, value->tag.data ? value->tag : tfev_heading_tag(&loader->table, value->heading),
			sizeof *column);

		if (!column)
			return tfev_no_memory(err);
		TFEV_TRY(TFEV_APPEND(column->values, value->value, err));
		if (loader->options->step_column && row->step.given)
			TFEV_TRY(TFEV_APPEND(column->steps, row->step.value, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_column(struct tfev_archive *archive, struct tfev_str name,
                                   const struct column *column, struct tfev_error *err)
{
	struct tfev_str steps = {(const char *)column->steps.items, column->steps.count * sizeof(int64_t)};
	int64_t *copy = tfev_arena_alloc(&archive->arena, column->steps.count + 1, sizeof *copy);

	if (!copy)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_archive_add(archive, name, &(struct tfev_shape){1, {column->values.count}},
	                          column->values.items, column->values.count, err));
	if (steps.size)
		TFEV_LAST(archive->members).steps = memcpy(copy, steps.data, steps.size);
	return TFEV_OK;
}

static enum tfev_status load_table(struct loader *loader, struct tfev_error *err)
{
	struct tfev_table *table = &loader->table;
	struct tfev_table_options *options = &loader->table_options;

	*options = *loader->options;
	options->name = NULL;
	options->run_column = "none";
	TFEV_TRY(tfev_table_open(table, &loader->text, options, loader->env, err));

	/* Without a header, the cells are one array if that has been given a name, or is a single row. */
	bool is_one_row = table->text.ended && !tfev_str_has(tfev_str_trim(tfev_buf_str(&table->text.buf)), '\n');
	bool is_pooled = table->form == TFEV_DELIMITED && !table->head.header.data && !options->columns &&
	                 !options->step_column && !options->keys.count &&
	                 (loader->options->name || is_one_row || table->head.width == 1);

	TFEV_TRY(tfev_table_plan(table, 0, err));
	tfev_plan_remark_left_out(table, !options->step_column);
	if (loader->as_picture || is_pooled) {
		loader->shape = (struct tfev_shape){.rank = 2};
		TFEV_TRY(tfev_table_read(table, add_to_matrix, loader, err));
		return add_values(loader, TFEV_STR(""), err);
	}

	TFEV_TRY(tfev_table_read(table, add_to_columns, loader, err));
	for (size_t i = 0; i < loader->columns.count; i++)
		TFEV_TRY(
			add_column(loader->archive, loader->columns.items[i].key, loader->columns.items[i].value, err));
	return TFEV_OK;
}

static enum tfev_status load_text(struct loader *loader, struct tfev_error *err)
{
	const struct tfev_table_options *options = loader->options;
	struct tfev_text *text = &loader->text;

	while (!text->ended && text->buf.size < 64 * TFEV_KIB)
		TFEV_TRY(tfev_text_fill(text, err));
	if (tfev_looks_like_json(tfev_text_rest(text))) {
		enum tfev_status status = load_json(loader, err);

		if (status != TFEV_END)
			return status;
	} else if (!loader->as_picture && !options->step_column && !options->columns && !options->keys.count &&
	           starts_with_plain_numbers(tfev_text_rest(text))) {
		loader->is_ragged = true;
		TFEV_TRY(tfev_text_each_line(text, add_numbers, loader, err));
		return add_values(loader, TFEV_STR(""), err);
	}
	return load_table(loader, err);
}

static enum tfev_status load_picture(struct tfev_archive *archive, struct tfev_source *source,
                                     struct tfev_error *err)
{
	struct tfev_buf bytes = {0};
	enum tfev_status status = tfev_source_read_all(source, &bytes, err);

	archive->picture = tfev_buf_str(&bytes);
	if (status == TFEV_OK)
		status = tfev_arena_keep(&archive->arena, &archive->picture, err);
	tfev_buf_free(&bytes);
	if (status == TFEV_OK && !tfev_media_identify(archive->picture).complete)
		return tfev_fail(err, TFEV_INVALID, "%s: byte %zu: the picture is cut short or damaged",
		                 archive->name, archive->picture.size);
	return status;
}

static enum tfev_status load(struct loader *loader, struct tfev_source *source, struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(tfev_source_peek(source, 4, &start, err));
	if (loader->as_picture && (tfev_str_starts(start, "\x89PNG") || tfev_str_starts(start, "\xFF\xD8\xFF") ||
	                           tfev_str_starts(start, "GIF8")))
		return load_picture(loader->archive, source, err);
	TFEV_TRY(tfev_text_adopt(&loader->text, source, err));
	return load_text(loader, err);
}

enum tfev_status tfev_archive_from_text(struct tfev_archive *archive, struct tfev_source *source,
                                        const struct tfev_table_options *options, bool as_picture,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct loader loader = {.archive = archive, .options = options, .env = env, .as_picture = as_picture};

	*archive = (struct tfev_archive){.name = source->name};

	enum tfev_status status = load(&loader, source, err);

	for (size_t i = 0; i < loader.columns.count; i++) {
		struct column *column = loader.columns.items[i].value;

		free(column->values.items);
		free(column->steps.items);
	}
	tfev_map_free(&loader.columns);
	tfev_source_close(source);
	tfev_text_close(&loader.text);
	tfev_table_close(&loader.table);
	tfev_buf_free(&loader.path);
	free(loader.values.items);
	return status;
}
