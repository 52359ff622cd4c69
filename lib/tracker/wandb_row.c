#include "tracker/wandb_row.h"

#include <math.h>

#include "base/parse.h"
#include "event/message.h"
#include "event/wire.h"
#include "format/json.h"
#include "proto/wandb.pb-c.h"

/* Parts the levels of a path. A slash cannot, as "sample/score" is no part of the picture "sample". */
#define LEVEL '\0'

/* The keys of proto/wandb.proto that are also read by hand. */
enum {
	RECORD_HISTORY = TFEV_KEY(2, TFEV_WIRE_BYTES),
	RECORD_STATS = TFEV_KEY(7, TFEV_WIRE_BYTES),
	HISTORY_ITEM = TFEV_KEY(1, TFEV_WIRE_BYTES),
	HISTORY_STEP = TFEV_KEY(2, TFEV_WIRE_BYTES),
	ITEM_KEY = TFEV_KEY(1, TFEV_WIRE_BYTES),
	ITEM_NESTED_KEY = TFEV_KEY(2, TFEV_WIRE_BYTES),
	ITEM_VALUE = TFEV_KEY(16, TFEV_WIRE_BYTES),
};

#define MOST_QUICK_LEVELS 8
#define STEP_NUMBER "\x08" /* The key of WandbStep.num. */

/* A value that is no JSON object. */
struct tfev_wandb_leaf {
	struct tfev_str path, json;
	size_t parent_size; /* The size of the path of the object that holds it, or 0 at the top. */
};

/* An object with a member "_type": a histogram, or the description of a file. */
struct typed_object {
	bool is_histogram;
	struct tfev_str counts, edges;
};

/* Adds a leaf whose path is in row->path. */
static enum tfev_status add_nested_leaf(struct tfev_wandb_row *row, size_t parent_size, struct tfev_str json,
                                        struct tfev_error *err)
{
	struct tfev_wandb_leaf leaf = {tfev_buf_str(&row->path), json, parent_size};

	TFEV_TRY(tfev_buf_status(&row->path, err));
	TFEV_TRY(tfev_arena_keep(&row->arena, &leaf.path, err));
	return TFEV_APPEND(row->leaves, leaf, err);
}

static enum tfev_status add_members(struct tfev_wandb_row *row, const cJSON *object, struct tfev_error *err)
{
	size_t parent_size = row->path.size;

	TFEV_JSON_EACH (member, object) {
		row->path.size = parent_size;
		tfev_buf_byte(&row->path, LEVEL);
		tfev_json_add_string(&row->path, member->string);
		if (cJSON_IsObject(member)) {
			TFEV_TRY(add_members(row, member, err));
			continue;
		}
		row->json.size = 0;
		tfev_json_print(&row->json, member);

		struct tfev_str json = tfev_buf_str(&row->json);

		TFEV_TRY(tfev_buf_status(&row->json, err));
		TFEV_TRY(tfev_arena_keep(&row->arena, &json, err));
		TFEV_TRY(add_nested_leaf(row, parent_size, json, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_item(struct tfev_wandb_row *row, const Tfev__WandbItem *item,
                                 struct tfev_error *err)
{
	struct tfev_str json = tfev_from_proto(item->value_json);
	struct tfev_str key = tfev_from_proto(item->n_nested_key ? item->nested_key[0] : item->key);
	bool is_object = json.size && json.data[0] == '{';
	size_t parent_size = 0;
	cJSON *object;

	if (item->n_nested_key < 2 && !is_object)
		return TFEV_APPEND(row->leaves, ((struct tfev_wandb_leaf){key, json, 0}), err);

	row->path.size = 0;
	tfev_buf_add(&row->path, key);
	for (size_t level = 1; level < item->n_nested_key; level++) {
		parent_size = row->path.size;
		tfev_buf_byte(&row->path, LEVEL);
		tfev_buf_add(&row->path, tfev_from_proto(item->nested_key[level]));
	}
	if (!is_object)
		return add_nested_leaf(row, parent_size, json, err);

	enum tfev_status status = tfev_json_parse(json, 1, &object, err);

	if (status == TFEV_OK)
		status = add_members(row, object, err);
	cJSON_Delete(object);
	return status;
}

static struct tfev_str last_key(const struct tfev_wandb_leaf *leaf)
{
	return tfev_str_skip(leaf->path, leaf->parent_size + 1);
}

static enum tfev_status find_typed_objects(struct tfev_wandb_row *row, struct tfev_error *err)
{
	for (size_t i = 0; i < row->leaves.count; i++) {
		const struct tfev_wandb_leaf *leaf = &row->leaves.items[i];

		if (leaf->parent_size == 0 || !tfev_str_is(last_key(leaf), "_type"))
			continue;

		struct typed_object *object =
			tfev_map_put(&row->objects, tfev_str_head(leaf->path, leaf->parent_size), sizeof *object);

		if (!object)
			return tfev_no_memory(err);
		object->is_histogram = tfev_str_is(leaf->json, "\"histogram\"");
	}
	return TFEV_OK;
}

/* The outermost typed object that holds what has this path, or NULL. */
static struct typed_object *typed_object_above(const struct tfev_wandb_row *row, struct tfev_str path)
{
	struct typed_object *object = NULL;

	for (size_t size = 0; row->objects.count && !object && size < path.size; size++)
		if (path.data[size] == LEVEL)
			object = tfev_map_find(&row->objects, tfev_str_head(path, size));
	return object;
}

/* Besides Python's bare NaN and Infinity, there are the strings that W&B's server gives back for them. */
static bool read_number(struct tfev_str json, double *number)
{
	if (tfev_parse_double(json, number))
		return true;
	return (tfev_str_is(json, "\"NaN\"") || tfev_str_is(json, "\"Infinity\"") ||
	        tfev_str_is(json, "\"-Infinity\"")) &&
	       tfev_parse_double((struct tfev_str){json.data + 1, json.size - 2}, number);
}

/* Whether the JSON is a list of exactly `count` finite numbers. */
static bool read_list(struct tfev_str json, double *numbers, size_t count)
{
	struct tfev_str field;

	if (!tfev_str_take(&json, "[") || !tfev_str_ends(json, "]"))
		return false;
	json.size--;
	for (size_t i = 0; i < count; i++)
		if (!tfev_str_split(&json, ',', &field) || !tfev_parse_double(tfev_str_trim(field), &numbers[i]) ||
		    !isfinite(numbers[i]))
			return false;
	return !json.data;
}

/* W&B keeps no sums, so each value counts as the middle of its bin. */
static enum tfev_status read_histogram(struct tfev_wandb_row *row, const struct typed_object *object,
                                       struct tfev_wandb_value *value, struct tfev_error *err)
{
	size_t size = tfev_str_count(object->counts, ',') + 1;
	struct tfev_histogram *histogram = tfev_arena_alloc(&row->arena, 1, sizeof *histogram);
	double *counts = tfev_arena_alloc(&row->arena, size, sizeof *counts);
	double *edges = tfev_arena_alloc(&row->arena, size + 1, sizeof *edges);

	value->type = TFEV_WANDB_BAD_HISTOGRAM;
	if (!histogram || !counts || !edges)
		return tfev_no_memory(err);
	if (!read_list(object->counts, counts, size) || !read_list(object->edges, edges, size + 1))
		return TFEV_OK;

	*histogram = (struct tfev_histogram){
		.min = edges[0], .max = edges[size], .size = size, .limits = edges + 1, .counts = counts};
	for (size_t i = 0; i < size; i++) {
		double middle = edges[i] / 2 + edges[i + 1] / 2;

		if (edges[i] > edges[i + 1])
			return TFEV_OK;
		histogram->total += counts[i];
		histogram->sum += counts[i] * middle;
		histogram->sum_squares += counts[i] * middle * middle;
	}
	value->type = TFEV_WANDB_HISTOGRAM;
	value->histogram = histogram;
	return TFEV_OK;
}

/* Adds a value whose tag is still its path. */
static enum tfev_status add_value(struct tfev_wandb_row *row, struct tfev_wandb_value value, bool is_nested,
                                  struct tfev_error *err)
{
	if (is_nested) {
		char *tag = tfev_arena_copy(&row->arena, value.tag);

		if (!tag)
			return tfev_no_memory(err);
		for (size_t i = 0; i < value.tag.size; i++)
			if (tag[i] == LEVEL)
				tag[i] = '/';
		value.tag.data = tag;
	}
	return TFEV_APPEND(row->values, value, err);
}

/* Takes the step and the time from the keys that the client adds to each row. Returns false for any other. */
static bool take_client_key(struct tfev_wandb_row *row, const struct tfev_wandb_leaf *leaf)
{
	struct tfev_str key = leaf->path;
	int64_t step;
	double time;

	if (key.size == 0 || key.data[0] != '_')
		return false;
	if (tfev_str_is(key, "_step")) {
		if (tfev_parse_integer(leaf->json, &step))
			row->step = (struct tfev_optional_integer){true, step};
		return true;
	}
	if (tfev_str_is(key, "_timestamp")) {
		if (tfev_parse_double(leaf->json, &time) && isfinite(time))
			row->time = (struct tfev_optional_number){true, time};
		return true;
	}
	return tfev_str_is(key, "_runtime") ||
	       (tfev_str_take(&key, "_wandb") && (key.size == 0 || key.data[0] == LEVEL));
}

static enum tfev_status take_leaf(struct tfev_wandb_row *row, const struct tfev_wandb_leaf *leaf,
                                  struct tfev_error *err)
{
	struct typed_object *object = leaf->parent_size ? typed_object_above(row, leaf->path) : NULL;
	struct tfev_wandb_value value = {leaf->path, .type = TFEV_WANDB_NO_METRIC};

	if (object && tfev_str_is(last_key(leaf), "values"))
		object->counts = leaf->json;
	if (object && tfev_str_is(last_key(leaf), "bins"))
		object->edges = leaf->json;
	if (object || take_client_key(row, leaf))
		return TFEV_OK;

	if (read_number(leaf->json, &value.number))
		value.type = TFEV_WANDB_NUMBER;
	else if (tfev_str_is(leaf->json, "null"))
		value.type = TFEV_WANDB_NULL;
	return add_value(row, value, leaf->parent_size > 0, err);
}

static enum tfev_status take_parents(struct tfev_wandb_row *row, struct tfev_error *err)
{
	struct tfev_wandb_value parent = {.type = TFEV_WANDB_NO_METRIC};

	for (size_t i = 0; i < row->leaves.count; i++) {
		struct tfev_str path = tfev_str_head(row->leaves.items[i].path, row->leaves.items[i].parent_size);

		if (path.size == 0 || tfev_str_equal(path, parent.tag))
			continue;
		parent.tag = path;
		TFEV_TRY(add_value(row, parent, true, err));
	}
	return TFEV_OK;
}

static enum tfev_status take_leaves(struct tfev_wandb_row *row, struct tfev_error *err)
{
	TFEV_TRY(find_typed_objects(row, err));
	for (size_t i = 0; i < row->leaves.count; i++)
		TFEV_TRY(take_leaf(row, &row->leaves.items[i], err));

	for (size_t i = 0; i < row->objects.count; i++) {
		const struct typed_object *object = row->objects.items[i].value;
		struct tfev_wandb_value value = {.tag = row->objects.items[i].key};

		if (object->is_histogram && !typed_object_above(row, value.tag)) {
			TFEV_TRY(read_histogram(row, object, &value, err));
			TFEV_TRY(add_value(row, value, true, err));
		}
	}
	return take_parents(row, err);
}

static enum tfev_status take_items(struct tfev_wandb_row *row, Tfev__WandbItem *const *items, size_t count,
                                   struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++)
		TFEV_TRY(add_item(row, items[i], err));
	return take_leaves(row, err);
}

static void clear(struct tfev_wandb_row *row)
{
	row->kind = TFEV_WANDB_OTHER;
	row->step.given = row->time.given = false;
	row->values.count = row->leaves.count = 0;
	if (row->objects.count)
		tfev_map_free(&row->objects);
	tfev_arena_free(&row->arena);
}

enum tfev_status tfev_wandb_row_decode_plainly(struct tfev_wandb_row *row, struct tfev_str record,
                                               struct tfev_error *err)
{
	Tfev__WandbMeasurement *message;

	clear(row);
	TFEV_TRY(tfev_message_unpack(&tfev__wandb_measurement__descriptor, record, &row->arena, &message, err));

	const Tfev__WandbHistory *history = message->history;
	const Tfev__WandbStats *stats = message->stats;

	if (history) {
		row->kind = TFEV_WANDB_HISTORY;
		if (history->step)
			row->step = (struct tfev_optional_integer){true, history->step->num};
		return take_items(row, history->item, history->n_item, err);
	}
	if (stats) {
		row->kind = TFEV_WANDB_STATS;
		if (stats->timestamp)
			row->time = (struct tfev_optional_number){true, (double)stats->timestamp->seconds +
			                                                    stats->timestamp->nanos / 1e9};
		return take_items(row, stats->item, stats->n_item, err);
	}
	return TFEV_OK;
}

/* Removes a field of bytes with this key from the front of *rest, if one is there. */
static TFEV_INLINE bool take_field(struct tfev_str *rest, uint64_t key, struct tfev_str *content)
{
	struct tfev_str after = *rest;
	uint64_t found, size;

	if (!tfev_wire_varint(&after, &found) || found != key ||
	    rest->size - after.size != tfev_varint_size(key) || !tfev_wire_varint(&after, &size) ||
	    size > after.size)
		return false;
	*content = tfev_str_head(after, (size_t)size);
	*rest = tfev_str_skip(after, (size_t)size);
	return true;
}

/* Gives TFEV_END unless the item is a key or a few nested ones, and then a value. */
static enum tfev_status add_item_quickly(struct tfev_wandb_row *row, struct tfev_str bytes,
                                         struct tfev_error *err)
{
	ProtobufCBinaryData levels[MOST_QUICK_LEVELS];
	Tfev__WandbItem item = {.nested_key = levels};
	struct tfev_str content;

	if (take_field(&bytes, ITEM_KEY, &content))
		item.key = tfev_to_proto(content);
	while (item.n_nested_key < MOST_QUICK_LEVELS && take_field(&bytes, ITEM_NESTED_KEY, &content))
		levels[item.n_nested_key++] = tfev_to_proto(content);
	if (!take_field(&bytes, ITEM_VALUE, &content) || bytes.size)
		return TFEV_END;
	item.value_json = tfev_to_proto(content);
	return add_item(row, &item, err);
}

/* Gives TFEV_END unless the history is items, and then perhaps a step. */
static enum tfev_status take_history_quickly(struct tfev_wandb_row *row, struct tfev_str history,
                                             struct tfev_error *err)
{
	struct tfev_str item, step;
	uint64_t number = 0;

	row->kind = TFEV_WANDB_HISTORY;
	while (take_field(&history, HISTORY_ITEM, &item))
		TFEV_TRY(add_item_quickly(row, item, err));
	if (take_field(&history, HISTORY_STEP, &step)) {
		if (step.size &&
		    !(tfev_str_take(&step, STEP_NUMBER) && tfev_wire_varint(&step, &number) && step.size == 0))
			return TFEV_END;
		row->step = (struct tfev_optional_integer){true, (int64_t)number};
	}
	return history.size ? TFEV_END : take_leaves(row, err);
}

/* protobuf-c allocates several times for each item, which is a third of the time of reading a run. So the
 * usual records are read in place: rows with their fields in order, and records that hold no measurement.
 * Gives TFEV_END for any other. */
static enum tfev_status decode_quickly(struct tfev_wandb_row *row, struct tfev_str record,
                                       struct tfev_error *err)
{
	struct tfev_str history = {0};

	for (struct tfev_field field; tfev_wire_field(&record, &field);) {
		if (field.key == RECORD_HISTORY && !history.data)
			history = field.content;
		else if (field.key >> 3 == RECORD_HISTORY >> 3 || field.key >> 3 == RECORD_STATS >> 3)
			return TFEV_END;
	}
	if (record.size)
		return TFEV_END;
	return history.data ? take_history_quickly(row, history, err) : TFEV_OK;
}

enum tfev_status tfev_wandb_row_decode(struct tfev_wandb_row *row, struct tfev_str record,
                                       struct tfev_error *err)
{
	clear(row);

	enum tfev_status status = decode_quickly(row, record, err);

	return status == TFEV_END ? tfev_wandb_row_decode_plainly(row, record, err) : status;
}

void tfev_wandb_row_free(struct tfev_wandb_row *row)
{
	free(row->values.items);
	free(row->leaves.items);
	tfev_map_free(&row->objects);
	tfev_buf_free(&row->path);
	tfev_buf_free(&row->json);
	tfev_arena_free(&row->arena);
}
