#include "table/document.h"

#include <math.h>

#include "base/limits.h"
#include "base/parse.h"
#include "table/names.h"

static bool number_of(const cJSON *item, double *number)
{
	struct tfev_str text;

	(void)tfev_json_number(item, &text); /* A number in quotes is one too. */
	return tfev_parse_double(text, number);
}

static bool is_keyed_by_number(const cJSON *node)
{
	int64_t index;

	if (!cJSON_IsObject(node) || !node->child)
		return false;
	TFEV_JSON_EACH (member, node)
		if (!tfev_parse_integer(tfev_str(member->string), &index))
			return false;
	return true;
}

static bool is_list(const cJSON *node)
{
	return (cJSON_IsArray(node) && node->child) || is_keyed_by_number(node);
}

static bool names_step(const cJSON *member)
{
	return member->string && tfev_step_rank(tfev_str(member->string)) < TFEV_NO_RANK;
}

bool tfev_document_has_step(const cJSON *object, bool as_list)
{
	TFEV_JSON_EACH (member, object)
		if (names_step(member) && (as_list ? is_list(member) && !member->child->child : !member->child))
			return true;
	return false;
}

static bool integer_member(const cJSON *object, const char *key, int64_t *value)
{
	struct tfev_str text;

	return tfev_json_number(cJSON_GetObjectItemCaseSensitive(object, key), &text) &&
	       tfev_parse_integer(text, value);
}

bool tfev_document_range(const cJSON *object, int64_t *start, int64_t *interval)
{
	return integer_member(object, "start_step", start) && integer_member(object, "step_interval", interval);
}

static bool holds_number(const cJSON *node)
{
	double number;

	TFEV_JSON_EACH (child, node)
		if (holds_number(child))
			return true;
	return number_of(node, &number);
}

bool tfev_document_holds_points(const cJSON *list)
{
	int size = cJSON_GetArraySize(list->child);
	double previous = -INFINITY;
	double first;

	TFEV_JSON_EACH (tuple, list) {
		if (!cJSON_IsArray(tuple) || cJSON_GetArraySize(tuple) != size || !number_of(tuple->child, &first))
			return false;
		if (size == 3 ? first < TFEV_EARLIEST_TIME : size != 2 || first <= previous || first != floor(first))
			return false;
		previous = first;
	}
	return true;
}

static enum tfev_status add_list(struct tfev_document *document, const cJSON *node,
                                 const struct tfev_buf *path, struct tfev_document_list list,
                                 struct tfev_error *err)
{
	list.node = node;
	list.length = cJSON_GetArraySize(node);
	list.path = tfev_buf_str(path);
	list.has_steps = names_step(node);

	if (tfev_json_is_histogram(node)) {
		list.shape = TFEV_LIST_OF_BUCKETS;
	} else if (cJSON_IsObject(node->child)) {
		list.shape = TFEV_LIST_OF_ROWS;
		list.has_steps = cJSON_IsObject(node);
		TFEV_JSON_EACH (row, node)
			list.has_steps = list.has_steps || tfev_document_has_step(row, false);
	} else if (cJSON_IsArray(node->child)) {
		list.shape = TFEV_LIST_OF_TUPLES;
	}
	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(tfev_arena_keep(&document->arena, &list.path, err));
	return TFEV_APPEND(document->lists, list, err);
}

/* As {"hosts": [{"name": "a", "samples": [{...}, {...}]}]} has it: a list of one object, around the rows. */
static bool only_wraps_rows(const cJSON *node)
{
	if (!cJSON_IsArray(node) || !cJSON_IsObject(node->child) || node->child->next ||
	    tfev_document_has_step(node->child, false))
		return false;
	TFEV_JSON_EACH (member, node->child)
		if (cJSON_IsArray(member) && cJSON_IsObject(member->child) && member->child->next)
			return true;
	return false;
}

/* `outer` has only `owner` and `owner_size` set, for the lists that are found. */
static enum tfev_status find_lists(struct tfev_document *document, const cJSON *node, struct tfev_buf *path,
                                   struct tfev_document_list outer, struct tfev_error *err)
{
	struct tfev_str number;

	if (only_wraps_rows(node))
		node = node->child;
	if (is_list(node) || (path->size && tfev_json_is_histogram(node)))
		return add_list(document, node, path, outer, err);
	document->loose_numbers += tfev_json_number(node, &number);
	if (!cJSON_IsObject(node) || path->size > TFEV_MAX_TAG)
		return TFEV_OK;

	size_t lead = path->size;
	int64_t start, interval;

	if (tfev_document_has_step(node, true) || tfev_document_range(node, &start, &interval))
		outer = (struct tfev_document_list){.owner = node, .owner_size = lead};
	TFEV_JSON_EACH (member, node) {
		path->size = lead;
		tfev_buf_text(path, lead ? "/" : "");
		tfev_json_add_string(path, member->string);
		TFEV_TRY(find_lists(document, member, path, outer, err));
	}
	return TFEV_OK;
}

/* How likely a list is to be the table, or a part of it. */
enum score {
	NO_SCORE,
	FEW_ROWS,
	POINTS,
	VALUES,
	MANY_ROWS,
	ROWS_WITH_STEPS,
	NAMED_DATA
};

/* `longest` is the length of the longest list of values. */
static enum score score_of(const struct tfev_document *document, const struct tfev_document_list *list,
                           int longest)
{
	if (list->shape == TFEV_LIST_OF_BUCKETS || !holds_number(list->node))
		return NO_SCORE;
	if (list->shape == TFEV_LIST_OF_ROWS && list->has_steps)
		return ROWS_WITH_STEPS;
	if (list->shape == TFEV_LIST_OF_ROWS)
		return longest && list->length > longest ? MANY_ROWS : FEW_ROWS;
	if (list->shape == TFEV_LIST_OF_VALUES)
		return VALUES;
	if (document->column_names && tfev_str_is(list->path, "data"))
		return NAMED_DATA;
	return tfev_document_holds_points(list->node) ? POINTS : NO_SCORE;
}

static void choose_lists(struct tfev_document *document)
{
	enum score best = FEW_ROWS;
	int longest = 0;

	for (size_t i = 0; i < document->lists.count; i++)
		if (score_of(document, &document->lists.items[i], 0) == VALUES)
			longest = TFEV_MAX(longest, document->lists.items[i].length);
	for (size_t i = 0; i < document->lists.count; i++)
		best = TFEV_MAX(best, score_of(document, &document->lists.items[i], longest));

	for (size_t i = 0; i < document->lists.count; i++) {
		struct tfev_document_list *list = &document->lists.items[i];
		bool is_label = best == VALUES && list->shape == TFEV_LIST_OF_VALUES &&
		                (tfev_time_rank(list->path) < TFEV_NO_RANK ||
		                 tfev_tag_rank(list->path) < TFEV_NO_RANK || tfev_name_is(list->path, "run") ||
		                 (list->owner && list->length == longest && tfev_is_label_name(list->path)));

		list->is_used = is_label || score_of(document, list, longest) == best;
		document->used_count += list->is_used;
	}

	/* One row of a log can have lists in it too, but then it has its own step and more numbers than lists. */
	if (best < ROWS_WITH_STEPS && tfev_document_has_step(document->root, false) &&
	    document->loose_numbers > document->used_count)
		document->used_count = 0;
	if (best != NAMED_DATA)
		document->column_names = NULL;
}

/* The "index" that pandas puts beside "columns" and "data". */
static const cJSON *row_names_of(const struct tfev_document *document)
{
	const cJSON *index = cJSON_GetObjectItemCaseSensitive(document->root, "index");

	if (!document->column_names || !cJSON_IsArray(index))
		return NULL;
	TFEV_JSON_EACH (name, document->column_names)
		if (tfev_json_is_string(name) && tfev_step_rank(tfev_str(name->valuestring)) < TFEV_NO_RANK)
			return NULL;
	return index;
}

enum tfev_status tfev_document_open(struct tfev_document *document, cJSON *root, struct tfev_error *err)
{
	const cJSON *names = cJSON_GetObjectItemCaseSensitive(root, "columns");
	struct tfev_buf path = {0};

	*document = (struct tfev_document){.root = root, .column_names = cJSON_IsArray(names) ? names : NULL};

	enum tfev_status status = find_lists(document, root, &path, (struct tfev_document_list){0}, err);

	tfev_buf_free(&path);
	choose_lists(document);
	document->row_names = row_names_of(document);
	return status;
}

void tfev_document_free(struct tfev_document *document)
{
	cJSON_Delete(document->root);
	free(document->lists.items);
	tfev_arena_free(&document->arena);
	*document = (struct tfev_document){0};
}
