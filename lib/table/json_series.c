#include "table/json_series.h"

#include "base/number.h"
#include "base/parse.h"
#include "table/document.h"
#include "table/names.h"

/* A row keeps its lists folded if it has more members, or would give more cells. */
#define MOST_MEMBERS 2000
#define MOST_CELLS 4000000

/* One entry of the row as it was. */
struct member {
	struct tfev_entry entry;
	struct tfev_str parent, name; /* The key, parted at its last "/". */
	const cJSON *next;            /* For a list of numbers or dates, the next element; otherwise NULL. */
	size_t length;
	bool holds_steps;
	const cJSON
		*points; /* For a list of rows that have steps or times, or of tuples that do; otherwise NULL. */
	const struct member *steps; /* The list along which this one is unfolded; NULL if it is not. */
};

struct unfolder {
	struct tfev_rows *rows;
	struct tfev_row row;
	TFEV_VEC(struct member) members;
	bool has_tag;
};

static bool names_steps(struct tfev_str name)
{
	return tfev_step_rank(name) < TFEV_NO_RANK || tfev_hints_at_step(name) || tfev_name_is(name, "x");
}

static bool names_values(struct tfev_str name)
{
	return tfev_is_value_name(name) || tfev_name_is(name, "y") || tfev_name_is(name, "ys");
}

static bool rises(const cJSON *list)
{
	int64_t step, previous = INT64_MIN;
	struct tfev_str text;

	TFEV_JSON_EACH (element, list) {
		if (!tfev_json_number(element, &text) || !tfev_parse_integer(text, &step) || step < previous)
			return false;
		previous = step;
	}
	return true;
}

static bool names_wall_time(struct tfev_str name)
{
	return tfev_time_rank(name) < TFEV_NO_RANK && !tfev_name_is(name, "time"); /* That may be a duration. */
}

static bool has_time(const cJSON *object)
{
	TFEV_JSON_EACH (member, object)
		if (member->string && !member->child && names_wall_time(tfev_str(member->string)))
			return true;
	return false;
}

static bool names_points(struct tfev_str name)
{
	return names_values(name) || tfev_name_is(name, "data") || tfev_name_is(name, "points");
}

/* Two pairs may well be a small matrix, unless their name tells. */
static bool holds_points(const cJSON *list, struct tfev_str name)
{
	if (!cJSON_IsArray(list) || !list->child || !list->child->child)
		return false;
	if (cJSON_IsArray(list->child))
		return (cJSON_GetArraySize(list) > 2 || names_points(name)) && tfev_document_holds_points(list);
	TFEV_JSON_EACH (element, list)
		if (!cJSON_IsObject(element))
			return false;
	return tfev_document_has_step(list->child, false) || has_time(list->child);
}

/* Goes over the members in the order in which the row's entries were made of them. */
static enum tfev_status gather(struct unfolder *unfolder, const cJSON *object, struct tfev_error *err)
{
	TFEV_JSON_EACH (node, object) {
		if (cJSON_IsObject(node) && !tfev_json_is_histogram(node)) {
			TFEV_TRY(gather(unfolder, node, err));
			continue;
		}

		struct member member = {
			.entry = unfolder->rows->entries.items[unfolder->row.first + unfolder->members.count]};

		if (!tfev_str_split_last(member.entry.key, '/', &member.parent, &member.name)) {
			member.parent = TFEV_STR("");
			member.name = member.entry.key;
		}
		if (cJSON_IsArray(node) && node->child && !node->child->child) {
			member.next = node->child;
			member.length = (size_t)cJSON_GetArraySize(node);
			member.holds_steps =
				names_steps(member.name) && (tfev_is_surely_step(member.name) || rises(node));
		}
		member.points = holds_points(node, member.name) ? node : NULL;
		unfolder->has_tag |= !member.next && !member.points && !member.entry.is_number &&
		                     tfev_tag_rank(member.entry.key) < TFEV_NO_RANK;
		TFEV_TRY(TFEV_APPEND(unfolder->members, member, err));
	}
	return TFEV_OK;
}

/* A row with a step or a time of its own is one moment, and its lists are vectors. So is one with other
 * numbers, unless it is plainly a run, whose settings they are. */
static bool is_one_moment(const struct unfolder *unfolder, bool has_step_list, bool names_run)
{
	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *member = &unfolder->members.items[i];

		if (member->next || member->points || member->entry.text.size == 0)
			continue;
		if (tfev_is_surely_step(member->entry.key) || tfev_name_is(member->entry.key, "epoch"))
			return true;
		if (!has_step_list &&
		    (tfev_time_rank(member->name) < TFEV_NO_RANK ||
		     (member->entry.is_number && !names_run && !tfev_is_label_name(member->entry.key))))
			return true;
	}
	return false;
}

/* The best list of steps beside a list, with the same length. */
static const struct member *steps_beside(const struct unfolder *unfolder, const struct member *list)
{
	const struct member *best = NULL;

	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *other = &unfolder->members.items[i];

		if (other->holds_steps && other->length == list->length &&
		    (other->parent.size == 0 || tfev_str_equal(other->parent, list->parent)) &&
		    (!best || tfev_step_rank(other->name) < tfev_step_rank(best->name)))
			best = other;
	}
	return best;
}

/* Without lists of steps, a row that names its run or tag has each list counted from 0. Returns whether there
 * is something to unfold. */
static bool pair_lists_with_steps(struct unfolder *unfolder)
{
	bool has_step_list = false;
	bool has_label = false;
	bool names_run = false;
	size_t cells = 0;
	bool has_series = false;

	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *member = &unfolder->members.items[i];

		has_step_list |= member->holds_steps;
		names_run |= !member->next && tfev_is_run_name(member->entry.key);
		has_label |= !member->next && tfev_is_label_name(member->entry.key);
	}
	if ((!has_step_list && !has_label) || is_one_moment(unfolder, has_step_list, names_run))
		return false;
	for (size_t i = 0; i < unfolder->members.count; i++) {
		struct member *member = &unfolder->members.items[i];

		if (member->next && has_step_list)
			member->steps = steps_beside(unfolder, member);
		else if (member->next && member->entry.origin == TFEV_ORIGIN_LIST)
			member->steps = member;
		has_series |= member->steps && !member->holds_steps;
		cells += member->steps == member ? member->length * unfolder->members.count : 0;
	}
	return has_series && cells <= MOST_CELLS;
}

/* "points/values" is the value of the row's tag, or else the series "points". */
static struct tfev_str key_of(const struct unfolder *unfolder, const struct member *list)
{
	if (list->holds_steps && list->steps == list)
		return list->name;
	if (!names_values(list->name))
		return tfev_time_rank(list->name) < TFEV_NO_RANK ? list->name : list->entry.key;
	return unfolder->has_tag ? TFEV_STR("value") : list->parent.size ? list->parent : list->name;
}

static enum tfev_status add_count(struct tfev_rows *rows, size_t count, struct tfev_error *err)
{
	struct tfev_shown shown = tfev_show(tfev_integer((int64_t)count));
	struct tfev_str text = tfev_str(shown.text);

	TFEV_TRY(tfev_arena_keep(&rows->arena, &text, err));
	return tfev_rows_add(rows, TFEV_STR("step"), text, err);
}

static enum tfev_status repeat_member(struct tfev_rows *rows, const struct member *member,
                                      struct tfev_error *err)
{
	TFEV_TRY(TFEV_APPEND(rows->entries, member->entry, err));
	if (member->entry.origin != TFEV_ORIGIN_LIST)
		TFEV_LAST(rows->entries).origin = TFEV_ORIGIN_REPEATED;
	TFEV_LAST(rows->rows).count++;
	return TFEV_OK;
}

static enum tfev_status add_row(struct unfolder *unfolder, const struct member *steps, size_t index,
                                struct tfev_error *err)
{
	struct tfev_rows *rows = unfolder->rows;

	TFEV_TRY(tfev_rows_begin(rows, unfolder->row.text, unfolder->row.line, err));
	TFEV_LAST(rows->rows).group = unfolder->row.group;
	if (!steps->holds_steps)
		TFEV_TRY(add_count(rows, index, err));
	for (size_t i = 0; i < unfolder->members.count; i++) {
		struct member *member = &unfolder->members.items[i];

		if (member->steps == steps) {
			TFEV_TRY(tfev_json_add_entry(rows, key_of(unfolder, member), member->next, err));
			if (member->holds_steps && member == steps)
				TFEV_LAST(rows->entries).origin = TFEV_ORIGIN_STEP_LIST;
			member->next = member->next->next;
		} else if (!member->steps &&
		           ((!member->length && member->entry.origin != TFEV_ORIGIN_LIST) || index == 0)) {
			TFEV_TRY(repeat_member(rows, member, err));
		}
	}
	return TFEV_OK;
}

/* The number of lists of points that are to be unfolded. Only named steps outweigh the row's own numbers. */
static size_t count_lists_of_points(const struct unfolder *unfolder)
{
	size_t lists = 0;
	size_t cells = 0;
	bool has_named_steps = false;
	bool names_run = false;

	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *member = &unfolder->members.items[i];

		names_run |= !member->next && tfev_is_run_name(member->entry.key);
		if (member->points) {
			lists++;
			cells += (size_t)cJSON_GetArraySize(member->points) * unfolder->members.count;
			has_named_steps |= tfev_document_has_step(member->points->child, false);
		}
	}
	return cells > MOST_CELLS || is_one_moment(unfolder, has_named_steps, names_run) ? 0 : lists;
}

/* [STEP, VALUE], [TIME, VALUE] or [TIME, STEP, VALUE]. */
static enum tfev_status add_tuple(struct unfolder *unfolder, const struct member *list, const cJSON *tuple,
                                  size_t index, struct tfev_error *err)
{
	struct tfev_rows *rows = unfolder->rows;
	const cJSON *next = tuple->child->next;
	struct tfev_str key = names_points(list->name) ? TFEV_STR("value") : list->entry.key;

	TFEV_TRY(tfev_json_add_entry(rows, TFEV_STR("step"), tuple->child, err));
	if (next->next || TFEV_LAST(rows->entries).number >= TFEV_RECENT_FROM) {
		TFEV_LAST(rows->entries).key = TFEV_STR("wall_time");
		TFEV_TRY(next->next ? tfev_json_add_entry(rows, TFEV_STR("step"), next, err)
		                    : add_count(rows, index, err));
	}
	return tfev_json_add_entry(rows, key, next->next ? next->next : next, err);
}

/* The rows of "train" and "val" each have a loss, so their lists' names go before it. */
static enum tfev_status put_name_before(struct tfev_rows *rows, size_t first, struct tfev_str name,
                                        struct tfev_error *err)
{
	for (size_t i = first; i < rows->entries.count; i++) {
		struct tfev_str *key = &rows->entries.items[i].key;
		struct tfev_buf longer = {0};

		if (tfev_step_rank(*key) < TFEV_NO_RANK || names_wall_time(*key))
			continue;
		tfev_buf_add(&longer, name);
		if (!names_values(*key)) {
			tfev_buf_byte(&longer, '/');
			tfev_buf_add(&longer, *key);
		}
		TFEV_TRY(tfev_arena_take(&rows->arena, &longer, key, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_points(struct unfolder *unfolder, const struct member *list, bool is_only_list,
                                   struct tfev_error *err)
{
	struct tfev_rows *rows = unfolder->rows;
	size_t index = 0;

	for (const cJSON *point = list->points->child; point; point = point->next, index++) {
		TFEV_TRY(tfev_rows_begin(rows, unfolder->row.text, unfolder->row.line, err));
		TFEV_LAST(rows->rows).group = unfolder->row.group;
		for (size_t i = 0; i < unfolder->members.count; i++) {
			const struct member *member = &unfolder->members.items[i];

			if (!member->points && (member->entry.origin != TFEV_ORIGIN_LIST || index == 0))
				TFEV_TRY(repeat_member(rows, member, err));
		}
		if (cJSON_IsArray(point)) {
			TFEV_TRY(add_tuple(unfolder, list, point, index, err));
			continue;
		}
		if (!tfev_document_has_step(list->points->child, false))
			TFEV_TRY(add_count(rows, index, err));

		size_t first = rows->entries.count;

		TFEV_TRY(tfev_json_add_members(rows, point, err));
		if (!is_only_list)
			TFEV_TRY(put_name_before(rows, first, list->entry.key, err));
	}
	return TFEV_OK;
}

static enum tfev_status split_step_pair(struct unfolder *unfolder, struct tfev_error *err)
{
	struct tfev_rows *rows = unfolder->rows;
	const struct member *pair = NULL;
	bool has_epoch = false;

	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *member = &unfolder->members.items[i];

		has_epoch |= tfev_name_is(member->entry.key, "epoch");
		if (member->length == 2 && member->entry.number == 2 && tfev_is_surely_step(member->entry.key))
			pair = member;
	}
	if (!pair)
		return TFEV_OK;
	if (!has_epoch)
		TFEV_TRY(tfev_json_add_entry(rows, TFEV_STR("epoch"), pair->next, err));
	TFEV_TRY(tfev_json_add_entry(rows, pair->entry.key, pair->next->next, err));

	/* The step takes the place of its list. */
	TFEV_LAST(rows->entries).origin = TFEV_ORIGIN_STEP_PAIR;
	rows->entries.items[unfolder->row.first + (size_t)(pair - unfolder->members.items)] =
		TFEV_LAST(rows->entries);
	rows->entries.count--;
	TFEV_LAST(rows->rows).count--;
	return TFEV_OK;
}

static enum tfev_status unfold(struct unfolder *unfolder, const cJSON *object, struct tfev_error *err)
{
	TFEV_TRY(gather(unfolder, object, err));

	size_t lists_of_points = count_lists_of_points(unfolder);

	if (!lists_of_points && !pair_lists_with_steps(unfolder))
		return split_step_pair(unfolder, err);
	unfolder->rows->rows.count--;
	unfolder->rows->entries.count = unfolder->row.first;
	for (size_t i = 0; i < unfolder->members.count; i++) {
		const struct member *list = &unfolder->members.items[i];

		if (lists_of_points && list->points)
			TFEV_TRY(add_points(unfolder, list, lists_of_points == 1, err));
		for (size_t index = 0; list->steps == list && index < list->length; index++)
			TFEV_TRY(add_row(unfolder, list, index, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_json_unfold_series(struct tfev_rows *rows, const cJSON *object, struct tfev_error *err)
{
	struct unfolder unfolder = {.rows = rows, .row = TFEV_LAST(rows->rows)};
	bool has_list = false;

	for (size_t i = 0; i < unfolder.row.count; i++) {
		enum tfev_origin origin = rows->entries.items[unfolder.row.first + i].origin;

		if (origin == TFEV_ORIGIN_LIST_ELEMENT)
			return TFEV_OK; /* --key has asked for the elements as tags. */
		has_list |= origin != TFEV_ORIGIN_CELL;
	}
	if (!has_list || unfolder.row.problem || unfolder.row.count > MOST_MEMBERS)
		return TFEV_OK;

	enum tfev_status status = unfold(&unfolder, object, err);

	free(unfolder.members.items);
	return status;
}
