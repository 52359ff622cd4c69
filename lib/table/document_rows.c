/* Makes rows of the lists that were chosen in a document. */
#include "base/map.h"
#include "base/number.h"
#include "table/document.h"
#include "table/names.h"

/* The lists of values that have one owner, and so make rows together. */
struct list_set {
	struct tfev_document_list *first, *last;
	const struct tfev_document_list *steps;
};

struct maker {
	struct tfev_document *document;
	struct tfev_rows rows;
	struct tfev_map sets; /* By the path of their owner. */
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

/* "loss/values" is just "loss". */
static struct tfev_str group_of(const struct tfev_document_list *list)
{
	struct tfev_str parent;
	struct tfev_str last;

	return tfev_str_split_last(list->path, '/', &parent, &last) && tfev_is_value_name(last) ? parent
	                                                                                        : list->path;
}

/* For a list that is a table by itself. */
static enum tfev_status make_rows(struct maker *maker, const struct tfev_document_list *list,
                                  struct tfev_error *err)
{
	bool is_the_table = maker->document->used_count == 1 &&
	                    (list->shape == TFEV_LIST_OF_ROWS || maker->document->column_names);
	const cJSON *row_name = maker->document->row_names ? maker->document->row_names->child : NULL;
	uint64_t number = 0;

	TFEV_JSON_EACH (element, list->node) {
		TFEV_TRY(begin_row(maker, is_the_table ? TFEV_STR("") : group_of(list), ++number, err));
		if (element->string && !tfev_document_has_step(element, false))
			TFEV_TRY(tfev_rows_add(&maker->rows, TFEV_STR("step"), tfev_str(element->string), err));
		if (row_name) {
			TFEV_TRY(tfev_json_add_entry(&maker->rows, TFEV_STR("index"), row_name, err));
			row_name = row_name->next;
		}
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

static enum tfev_status add_step(struct maker *maker, int64_t start, int64_t interval, uint64_t row,
                                 struct tfev_error *err)
{
	int64_t step;

	if (__builtin_mul_overflow(interval, row, &step) || __builtin_add_overflow(start, step, &step)) {
		maker->rows.rows.items->problem = "the step does not fit in 64 bits";
		return TFEV_OK;
	}

	struct tfev_shown shown = tfev_show(tfev_integer(step));
	struct tfev_str text = tfev_str(shown.text);

	TFEV_TRY(tfev_arena_keep(&maker->rows.arena, &text, err));
	return tfev_rows_add(&maker->rows, TFEV_STR("step"), text, err);
}

/* Each row takes the next element of every list. One that is used up leaves the set. */
static enum tfev_status make_zipped_rows(struct maker *maker, struct list_set *set, struct tfev_str owner,
                                         struct tfev_error *err)
{
	int64_t start, interval;
	bool has_range = set->first && !set->steps && tfev_document_range(set->first->owner, &start, &interval);

	for (uint64_t number = 1; set->first; number++) {
		TFEV_TRY(begin_row(maker, owner, number, err));
		if (has_range)
			TFEV_TRY(add_step(maker, start, interval, number - 1, err));
		for (struct tfev_document_list **link = &set->first, *list; (list = *link);) {
			struct tfev_str key =
				tfev_str_skip(list->path, TFEV_MIN(list->path.size, owner.size + (owner.size > 0)));

			TFEV_TRY(tfev_json_add_entry(&maker->rows, key, list->next, err));
			list->next = list->next->next;
			if (list->next)
				link = &list->neighbour;
			else
				*link = list->neighbour;
		}
		TFEV_TRY(maker->each(maker->context, &maker->rows, err));
	}
	return TFEV_OK;
}

static enum tfev_status find_sets(struct maker *maker, struct tfev_error *err)
{
	for (size_t i = 0; i < maker->document->lists.count; i++) {
		const struct tfev_document_list *list = &maker->document->lists.items[i];
		struct list_set *set = tfev_map_put(&maker->sets, owner_of(list), sizeof *set);

		if (!set)
			return tfev_no_memory(err);
		if (!set->steps && list->is_used && list->has_steps)
			set->steps = list;
	}
	return TFEV_OK;
}

static void join_set(struct list_set *set, struct tfev_document_list *list)
{
	const struct tfev_document_list *steps = set->steps;

	list->next = list->node->child;
	list->neighbour = NULL;
	list->steps = steps && steps->length != list->length ? steps : NULL;
	*(set->last ? &set->last->neighbour : &set->first) = list;
	set->last = list;
}

static enum tfev_status make_all_rows(struct maker *maker, struct tfev_error *err)
{
	TFEV_TRY(find_sets(maker, err));
	for (size_t i = 0; i < maker->document->lists.count; i++) {
		struct tfev_document_list *list = &maker->document->lists.items[i];
		struct list_set *set = tfev_map_find(&maker->sets, owner_of(list));

		if (list->is_used && list->shape == TFEV_LIST_OF_VALUES && (set->steps || cJSON_IsArray(list->node)))
			join_set(set, list);
		else if (list->is_used)
			TFEV_TRY(make_rows(maker, list, err));
	}
	for (size_t i = 0; i < maker->sets.count; i++)
		TFEV_TRY(make_zipped_rows(maker, maker->sets.items[i].value, maker->sets.items[i].key, err));
	return TFEV_OK;
}

enum tfev_status tfev_document_each_row(struct tfev_document *document,
                                        const struct tfev_table_options *options, tfev_rows_fn *each,
                                        void *context, struct tfev_error *err)
{
	struct maker maker = {.document = document, .rows.options = options, .each = each, .context = context};
	enum tfev_status status = make_all_rows(&maker, err);

	tfev_rows_free(&maker.rows);
	tfev_map_free(&maker.sets);
	return tfev_end_is_ok(status);
}
