#include "table/json_rows.h"

#include "base/limits.h"
#include "base/parse.h"
#include "table/json_series.h"
#include "table/names.h"
#include "table/options.h"

bool tfev_json_is_histogram(const cJSON *value)
{
	static const char *const bounds[] = {"bins",       "edges",       "binedges",
	                                     "packedbins", "bucketlimit", "bucketlimits"};
	bool has_bounds = false;
	bool has_counts = false;

	if (!cJSON_IsObject(value))
		return false;
	TFEV_JSON_EACH (member, value) {
		bool is_bounds = false;

		for (size_t i = 0; i < TFEV_COUNT(bounds) && member->child; i++)
			is_bounds |= tfev_name_is(tfev_str(member->string), bounds[i]);
		if (member->child && tfev_step_rank(tfev_str(member->string)) < TFEV_NO_RANK)
			return false;
		has_bounds |= is_bounds;
		has_counts |= !is_bounds && cJSON_IsArray(member);
	}
	return has_bounds && has_counts;
}

size_t tfev_json_count_numbers(const cJSON *value)
{
	struct tfev_str text;
	size_t count = tfev_json_number(value, &text);

	TFEV_JSON_EACH (child, value)
		count += tfev_json_count_numbers(child);
	return count;
}

enum tfev_status tfev_json_add_entry(struct tfev_rows *rows, struct tfev_str key, const cJSON *value,
                                     struct tfev_error *err)
{
	struct tfev_buf buf = {0};
	struct tfev_str text;

	if (tfev_json_is_string(value))
		tfev_json_add_string(&buf, value->valuestring);
	else if (value->child)
		tfev_buf_text(&buf, "[...]");
	else if (!cJSON_IsNull(value) && !cJSON_IsArray(value) && !cJSON_IsObject(value))
		tfev_json_print(&buf, value);
	TFEV_TRY(tfev_arena_take(&rows->arena, &buf, &text, err));
	return tfev_rows_add(rows, key, text, err);
}

/* Whether a --key asks for the elements of the list at this path, and not merely for all that starts alike.
 */
static bool asks_for_elements(const struct tfev_words *keys, struct tfev_str path)
{
	for (size_t i = 0; i < keys->count; i++) {
		struct tfev_str list, element;

		if (tfev_str_split_last(tfev_str(keys->items[i]), '/', &list, &element) &&
		    tfev_glob_match(list, path) &&
		    (tfev_str_is(element, "*") || (element.size && tfev_is_digit(element.data[0]))))
			return true;
	}
	return false;
}

static enum tfev_status add_at_path(struct tfev_rows *rows, const struct tfev_buf *path, const cJSON *value,
                                    enum tfev_origin origin, struct tfev_error *err)
{
	struct tfev_str key = tfev_buf_str(path);

	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(tfev_arena_keep(&rows->arena, &key, err));
	TFEV_TRY(tfev_json_add_entry(rows, key, value, err));
	TFEV_LAST(rows->entries).origin = origin;
	return TFEV_OK;
}

/* Returns whether the last row can take no entry at this path, and gives it that as its problem. */
static bool refuse_if_past_limits(struct tfev_rows *rows, const struct tfev_buf *path)
{
	if (path->size <= TFEV_MAX_TAG && TFEV_LAST(rows->rows).count < TFEV_MAX_COLUMNS)
		return false;
	TFEV_LAST(rows->rows).problem = "past the limit of 200000 keys, or of 64 KiB for a key";
	return true;
}

/* Adds all that a list or an object holds, however deep, under paths such as "gpus/0/power". */
static enum tfev_status add_elements(struct tfev_rows *rows, const cJSON *parent, struct tfev_buf *path,
                                     struct tfev_error *err)
{
	size_t lead = path->size;
	size_t index = 0;

	TFEV_JSON_EACH (element, parent) {
		path->size = lead;
		tfev_buf_byte(path, '/');
		if (element->string)
			tfev_json_add_string(path, element->string);
		else
			tfev_buf_printf(path, "%zu", index++);
		if (refuse_if_past_limits(rows, path))
			break;
		TFEV_TRY(element->child ? add_elements(rows, element, path, err)
		                        : add_at_path(rows, path, element, TFEV_ORIGIN_LIST_ELEMENT, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_list(struct tfev_rows *rows, const cJSON *list, struct tfev_buf *path,
                                 struct tfev_error *err)
{
	size_t numbers = tfev_json_count_numbers(list);

	/* The rows of a history may have their numbers in quotes. */
	if (numbers == 0 && !(list->child && list->child->child))
		return add_at_path(rows, path, list, TFEV_ORIGIN_CELL, err);
	if (asks_for_elements(&rows->options->keys, tfev_buf_str(path)))
		return add_elements(rows, list, path, err);
	if (!list->child->next && !list->child->child)
		return add_at_path(rows, path, list->child, TFEV_ORIGIN_ONLY_ELEMENT, err);
	TFEV_TRY(add_at_path(rows, path, list, TFEV_ORIGIN_LIST, err));
	TFEV_LAST(rows->entries).number = (double)numbers;
	return TFEV_OK;
}

static enum tfev_status add_members(struct tfev_rows *rows, const cJSON *object, struct tfev_buf *path,
                                    struct tfev_error *err)
{
	size_t lead = path->size;

	TFEV_JSON_EACH (member, object) {
		path->size = lead;
		tfev_json_add_string(path, member->string);
		if (refuse_if_past_limits(rows, path))
			break;
		if (cJSON_IsObject(member) && !tfev_json_is_histogram(member)) {
			tfev_buf_byte(path, '/');
			TFEV_TRY(add_members(rows, member, path, err));
		} else if (cJSON_IsArray(member) && rows->options) {
			TFEV_TRY(add_list(rows, member, path, err));
		} else {
			TFEV_TRY(add_at_path(rows, path, member, TFEV_ORIGIN_CELL, err));
		}
	}
	return TFEV_OK;
}

enum tfev_status tfev_json_add_members(struct tfev_rows *rows, const cJSON *object, struct tfev_error *err)
{
	struct tfev_buf path = {0};
	enum tfev_status status = add_members(rows, object, &path, err);

	tfev_buf_free(&path);
	return status;
}

enum tfev_status tfev_json_add_row(struct tfev_rows *rows, const cJSON *value, struct tfev_error *err)
{
	if (cJSON_IsArray(value)) {
		TFEV_JSON_EACH (element, value)
			TFEV_TRY(tfev_json_add_entry(rows, (struct tfev_str){0}, element, err));
		return TFEV_OK;
	}
	if (!cJSON_IsObject(value))
		return tfev_json_add_entry(rows, TFEV_STR("value"), value, err);

	bool may_unfold = rows->options && TFEV_LAST(rows->rows).count == 0;

	TFEV_TRY(tfev_json_add_members(rows, value, err));
	return may_unfold ? tfev_json_unfold_series(rows, value, err) : TFEV_OK;
}

enum tfev_status tfev_json_row_plainly(struct tfev_rows *rows, struct tfev_error *err)
{
	struct tfev_row *row = &TFEV_LAST(rows->rows);
	cJSON *root;
	enum tfev_status status = tfev_json_parse(row->text, row->line, &root, err);

	if (status == TFEV_INVALID) {
		row->problem = tfev_arena_copy(&rows->arena, tfev_str(err->message));
		row->problem_has_place = true;
		return row->problem ? TFEV_OK : tfev_no_memory(err);
	}
	if (status == TFEV_OK)
		status = tfev_json_add_row(rows, root, err);
	cJSON_Delete(root);
	return status;
}

/* Each of these removes something from the front of *rest, and the spaces before it. */
static TFEV_INLINE bool take_byte(struct tfev_str *rest, char byte)
{
	while (rest->size && rest->data[0] == ' ')
		*rest = tfev_str_skip(*rest, 1);
	if (rest->size == 0 || rest->data[0] != byte)
		return false;
	*rest = tfev_str_skip(*rest, 1);
	return true;
}

static TFEV_INLINE bool take_string(struct tfev_str *rest, struct tfev_str *content)
{
	const char *closing = take_byte(rest, '"') ? memchr(rest->data, '"', rest->size) : NULL;

	if (!closing)
		return false;
	*content = tfev_str_between(rest->data, closing);
	*rest = tfev_str_skip(*rest, content->size + 1);
	return true;
}

static TFEV_INLINE enum tfev_status take_member(struct tfev_rows *rows, struct tfev_str *rest,
                                                struct tfev_error *err)
{
	struct tfev_str key;
	struct tfev_str text;
	double number;

	if (!take_string(rest, &key) || key.size > TFEV_MAX_TAG || !take_byte(rest, ':'))
		return TFEV_END;
	if (take_byte(rest, '"')) {
		*rest = (struct tfev_str){rest->data - 1, rest->size + 1};
		return take_string(rest, &text) ? tfev_rows_add(rows, key, text, err) : TFEV_END;
	}

	const char *stop = tfev_scan_double(rest->data, rest->data + rest->size, &number);

	if (!stop)
		return tfev_str_take(rest, "null") ? tfev_rows_add(rows, key, TFEV_STR(""), err) : TFEV_END;
	text = tfev_str_between(rest->data, stop);
	*rest = tfev_str_skip(*rest, text.size);
	return tfev_rows_add_number(rows, key, text, number, err);
}

/* No branch in the loop, so that the compiler vectorises it. */
static bool is_plain_ascii(struct tfev_str text)
{
	uint8_t odd = 0;

	for (size_t i = 0; i < text.size; i++)
		odd |= (uint8_t)((text.data[i] == '\\') | ((int8_t)text.data[i] <= 0));
	return !odd;
}

enum tfev_status tfev_json_row_quickly(struct tfev_rows *rows, struct tfev_error *err)
{
	struct tfev_row *row = &TFEV_LAST(rows->rows);
	struct tfev_str rest = row->text;
	enum tfev_status status =
		is_plain_ascii(rest) && take_byte(&rest, '{') ? take_member(rows, &rest, err) : TFEV_END;

	while (status == TFEV_OK && row->count < TFEV_MAX_COLUMNS && take_byte(&rest, ','))
		status = take_member(rows, &rest, err);
	if (status == TFEV_OK && take_byte(&rest, '}') && rest.size == 0)
		return TFEV_OK;

	rows->entries.count = row->first;
	row->count = 0;
	return status == TFEV_OK ? TFEV_END : status;
}

enum tfev_status tfev_json_parse_row(struct tfev_rows *rows, struct tfev_error *err)
{
	enum tfev_status status = tfev_json_row_quickly(rows, err);

	return status == TFEV_END ? tfev_json_row_plainly(rows, err) : status;
}

size_t tfev_json_comments_size(struct tfev_str text)
{
	struct tfev_str rest = tfev_str_trim(text);
	struct tfev_str line;

	while (tfev_json_is_comment(rest) && tfev_str_has(rest, '\n') && tfev_str_split(&rest, '\n', &line))
		rest = tfev_str_trim(rest);
	return rest.size ? (size_t)(rest.data - text.data) : text.size;
}
