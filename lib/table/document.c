#include "table/document.h"

#include <math.h>

#include "base/limits.h"
#include "base/parse.h"
#include "table/names.h"

#define EARLIEST_TIME 1e8

static bool number_of(const cJSON *item, double *number)
{
	struct tfev_str text;

	return tfev_json_number(item, &text) && tfev_parse_double(text, number);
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

static bool has_step_member(const cJSON *object, bool as_list)
{
	TFEV_JSON_EACH (member, object)
		if (names_step(member) && (as_list ? is_list(member) && !member->child->child : !member->child))
			return true;
	return false;
}

static bool holds_number(const cJSON *node)
{
	struct tfev_str text;

	TFEV_JSON_EACH (child, node)
		if (holds_number(child))
			return true;
	return tfev_json_number(node, &text);
}

/* [TIME, STEP, VALUE] or [STEP, VALUE], and not the rows of some matrix. */
static bool holds_points(const cJSON *list)
{
	int size = cJSON_GetArraySize(list->child);
	double previous = -INFINITY;
	double first;

	TFEV_JSON_EACH (tuple, list) {
		if (!cJSON_IsArray(tuple) || cJSON_GetArraySize(tuple) != size || !number_of(tuple->child, &first))
			return false;
		if (size == 3 ? first < EARLIEST_TIME : size != 2 || first <= previous || first != floor(first))
			return false;
		previous = first;
	}
	return true;
}

static enum tfev_status add_list(struct tfev_document *document, const cJSON *node,
                                 const struct tfev_buf *path, size_t owner_size, struct tfev_error *err)
{
	struct tfev_document_list list = {
		.node = node, .path = tfev_buf_str(path), .owner_size = owner_size, .has_steps = names_step(node)};

	if (cJSON_IsObject(node->child)) {
		list.shape = TFEV_LIST_OF_ROWS;
		list.has_steps = cJSON_IsObject(node);
		TFEV_JSON_EACH (row, node)
			list.has_steps = list.has_steps || has_step_member(row, false);
	} else if (cJSON_IsArray(node->child)) {
		list.shape = TFEV_LIST_OF_TUPLES;
	}
	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(tfev_arena_keep(&document->arena, &list.path, err));
	return TFEV_APPEND(document->lists, list, err);
}

static enum tfev_status find_lists(struct tfev_document *document, const cJSON *node, struct tfev_buf *path,
                                   size_t owner_size, struct tfev_error *err)
{
	struct tfev_str number;

	if (is_list(node))
		return add_list(document, node, path, owner_size, err);
	document->loose_numbers += tfev_json_number(node, &number);
	if (!cJSON_IsObject(node) || path->size > TFEV_MAX_TAG)
		return TFEV_OK;

	size_t lead = path->size;

	owner_size = has_step_member(node, true) ? lead : owner_size;
	TFEV_JSON_EACH (member, node) {
		path->size = lead;
		tfev_buf_text(path, lead ? "/" : "");
		tfev_json_add_string(path, member->string);
		TFEV_TRY(find_lists(document, member, path, owner_size, err));
	}
	return TFEV_OK;
}

/* How likely a list is to be the table, or a part of it. 0 is not at all. */
static int merit_of(const struct tfev_document *document, const struct tfev_document_list *list)
{
	if (!holds_number(list->node))
		return 0;
	if (list->shape == TFEV_LIST_OF_ROWS)
		return list->has_steps ? 4 : 1;
	if (list->shape == TFEV_LIST_OF_VALUES)
		return 3;
	if (document->column_names && tfev_str_is(list->path, "data"))
		return 5;
	return holds_points(list->node) ? 2 : 0;
}

static void choose_lists(struct tfev_document *document)
{
	int best = 1;

	for (size_t i = 0; i < document->lists.count; i++)
		best = TFEV_MAX(best, merit_of(document, &document->lists.items[i]));

	for (size_t i = 0; i < document->lists.count; i++) {
		struct tfev_document_list *list = &document->lists.items[i];
		bool is_label = best == 3 && list->shape == TFEV_LIST_OF_VALUES &&
		                (tfev_time_rank(list->path) < TFEV_NO_RANK ||
		                 tfev_tag_rank(list->path) < TFEV_NO_RANK || tfev_name_is(list->path, "run"));

		list->is_used = is_label || merit_of(document, list) == best;
		document->used_count += list->is_used;
	}

	/* One row of a log can have lists in it too, but then it has its own step and more numbers than lists. */
	if (best < 4 && has_step_member(document->root, false) && document->loose_numbers > document->used_count)
		document->used_count = 0;
}

enum tfev_status tfev_document_open(struct tfev_document *document, cJSON *root, struct tfev_error *err)
{
	const cJSON *names = cJSON_GetObjectItemCaseSensitive(root, "columns");
	struct tfev_buf path = {0};

	*document = (struct tfev_document){.root = root, .column_names = cJSON_IsArray(names) ? names : NULL};

	enum tfev_status status = find_lists(document, root, &path, 0, err);

	tfev_buf_free(&path);
	choose_lists(document);
	return status;
}

struct maker {
	struct tfev_document *document;
	struct tfev_rows rows;
	tfev_rows_fn *each;
	void *context;
};

static enum tfev_status begin_row(struct maker *maker, struct tfev_str group, uint64_t number,
                                  struct tfev_error *err)
{
	tfev_rows_clear(&maker->rows);
	TFEV_TRY(tfev_rows_begin(&maker->rows, TFEV_STR(""), number, err));
	maker->rows.rows.items->group = group;
	maker->rows.rows.items->starts_list = number == 1;
	return TFEV_OK;
}

static enum tfev_status add_tuple(struct maker *maker, const cJSON *tuple, struct tfev_error *err)
{
	static const char *const point[] = {"wall_time", "step", "value"};
	const cJSON *names = maker->document->column_names;
	size_t size = (size_t)cJSON_GetArraySize(tuple);

	if (!names) {
		TFEV_JSON_EACH (element, tuple)
			TFEV_TRY(tfev_json_add_entry(&maker->rows, tfev_str(point[3 - size--]), element, err));
		return TFEV_OK;
	}

	const cJSON *name = names->child;
	struct tfev_str key;

	TFEV_JSON_EACH (element, tuple) {
		if (!name)
			break;
		(void)tfev_json_number(name, &key);
		TFEV_TRY(tfev_json_add_entry(&maker->rows, key, element, err));
		name = name->next;
	}
	if (size != (size_t)cJSON_GetArraySize(names))
		maker->rows.rows.items->problem = "the row does not have a value for each name in \"columns\"";
	return TFEV_OK;
}

/* For a list that is a table by itself. */
static enum tfev_status make_rows(struct maker *maker, const struct tfev_document_list *list,
                                  struct tfev_error *err)
{
	bool is_the_table = maker->document->used_count == 1 &&
	                    (list->shape == TFEV_LIST_OF_ROWS || maker->document->column_names);
	uint64_t number = 0;

	TFEV_JSON_EACH (element, list->node) {
		TFEV_TRY(begin_row(maker, is_the_table ? TFEV_STR("") : list->path, ++number, err));
		if (element->string && !has_step_member(element, false))
			TFEV_TRY(tfev_rows_add(&maker->rows, TFEV_STR("step"), tfev_str(element->string), err));
		TFEV_TRY(list->shape == TFEV_LIST_OF_TUPLES ? add_tuple(maker, element, err)
		                                            : tfev_json_add_row(&maker->rows, element, err));
		TFEV_TRY(maker->each(maker->context, &maker->rows, err));
	}
	return TFEV_OK;
}

static struct tfev_str owner_of(const struct tfev_document_list *list)
{
	return tfev_str_head(list->path, list->owner_size);
}

/* The list of steps that goes with a list of values, or NULL. */
static const struct tfev_document_list *steps_for(const struct tfev_document *document,
                                                  const struct tfev_document_list *list)
{
	for (const struct tfev_document_list *other = document->lists.items;
	     other < document->lists.items + document->lists.count; other++)
		if (other->is_used && other->has_steps && tfev_str_equal(owner_of(other), owner_of(list)))
			return other;
	return NULL;
}

/* Takes the next element of every list with this owner. Sets *any unless all are used up. */
static enum tfev_status zip_lists(struct maker *maker, struct tfev_str owner, bool *any,
                                  struct tfev_error *err)
{
	*any = false;
	for (size_t i = 0; i < maker->document->lists.count; i++) {
		struct tfev_document_list *list = &maker->document->lists.items[i];

		if (list->next && tfev_str_equal(owner_of(list), owner)) {
			TFEV_TRY(tfev_json_add_entry(
				&maker->rows, tfev_str_skip(list->path, owner.size + (owner.size > 0)), list->next, err));
			list->next = list->next->next;
			*any = true;
		}
	}
	return TFEV_OK;
}

static enum tfev_status make_zipped_rows(struct maker *maker, struct tfev_str owner, struct tfev_error *err)
{
	bool any = true;

	for (uint64_t number = 1; any; number++) {
		TFEV_TRY(begin_row(maker, owner, number, err));
		TFEV_TRY(zip_lists(maker, owner, &any, err));
		if (any)
			TFEV_TRY(maker->each(maker->context, &maker->rows, err));
	}
	return TFEV_OK;
}

static enum tfev_status make_all_rows(struct maker *maker, struct tfev_error *err)
{
	struct tfev_document *document = maker->document;

	for (size_t i = 0; i < document->lists.count; i++) {
		struct tfev_document_list *list = &document->lists.items[i];
		bool is_column = list->is_used && list->shape == TFEV_LIST_OF_VALUES;
		const struct tfev_document_list *steps = is_column ? steps_for(document, list) : NULL;

		list->next = is_column && (steps || cJSON_IsArray(list->node)) ? list->node->child : NULL;
		list->steps =
			steps && cJSON_GetArraySize(steps->node) != cJSON_GetArraySize(list->node) ? steps : NULL;
		if (list->is_used && !list->next)
			TFEV_TRY(make_rows(maker, list, err));
	}
	for (size_t i = 0; i < document->lists.count; i++)
		if (document->lists.items[i].next)
			TFEV_TRY(make_zipped_rows(maker, owner_of(&document->lists.items[i]), err));
	return TFEV_OK;
}

enum tfev_status tfev_document_each_row(struct tfev_document *document, tfev_rows_fn *each, void *context,
                                        struct tfev_error *err)
{
	struct maker maker = {.document = document, .each = each, .context = context};
	enum tfev_status status = make_all_rows(&maker, err);

	tfev_rows_free(&maker.rows);
	return tfev_end_is_ok(status);
}

void tfev_document_free(struct tfev_document *document)
{
	cJSON_Delete(document->root);
	free(document->lists.items);
	tfev_arena_free(&document->arena);
	*document = (struct tfev_document){0};
}
