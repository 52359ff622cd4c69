#include "table/columns.h"

#include <math.h>
#include <stdio.h>

#include "base/limits.h"
#include "table/names.h"

static enum tfev_status find_column(struct tfev_table *table, struct tfev_str key, struct tfev_column **found,
                                    struct tfev_error *err)
{
	struct tfev_column *column = *found = tfev_map_put(&table->columns.all, key, sizeof *column);
	struct tfev_buf name = {0};

	if (!column)
		return tfev_no_memory(err);
	if (column->key.data)
		return TFEV_OK;
	if (table->columns.all.count > TFEV_MAX_COLUMNS)
		return tfev_fail(err, TFEV_INVALID, "%s: past the limit of %d columns", table->name,
		                 TFEV_MAX_COLUMNS);

	column->key = TFEV_LAST(table->columns.all).key;
	column->evidence.lowest = INFINITY;
	tfev_text_add_utf8(&name, key);
	return tfev_arena_take(&table->columns.all.arena, &name, &column->name, err);
}

/* An empty name becomes columnN, and one that the header already has becomes NAME_N, by position. */
static enum tfev_status add_position(struct tfev_table *table, struct tfev_str name, struct tfev_error *err)
{
	struct tfev_column *column = tfev_map_find(&table->columns.all, name);
	bool nameless = name.size == 0 || tfev_str_starts(name, "Unnamed: ");
	struct tfev_buf key = {0};

	tfev_buf_add(&key, nameless ? TFEV_STR("column") : name);
	if (nameless || (column && column->header_number == table->columns.header_count))
		tfev_buf_printf(&key, nameless ? "%zu" : "_%zu", table->columns.positions.count + 1);

	enum tfev_status status =
		key.failed ? tfev_no_memory(err) : find_column(table, tfev_buf_str(&key), &column, err);

	tfev_buf_free(&key);
	TFEV_TRY(status);
	column->is_nameless = nameless;
	column->header_number = table->columns.header_count;
	return TFEV_APPEND(table->columns.positions, column, err);
}

static enum tfev_status take_header(struct tfev_table *table, const struct tfev_entry *entries, size_t count,
                                    struct tfev_error *err)
{
	table->columns.positions.count = 0;
	table->columns.header_count++;
	table->columns.has_header = true;
	for (size_t i = 0; i < count; i++)
		TFEV_TRY(add_position(table, entries[i].text, err));
	return TFEV_OK;
}

static enum tfev_status take_listed_names(struct tfev_table *table, const char *list, struct tfev_error *err)
{
	struct tfev_rows rows = {0};
	enum tfev_status status =
		tfev_csv_parse(&(struct tfev_dialect){.delimiter = ','}, tfev_str(list), 1, 1, &rows, err);

	if (status == TFEV_OK && rows.rows.count && rows.rows.items->problem)
		status = tfev_fail(err, TFEV_USAGE, "--columns: %s", rows.rows.items->problem);
	if (status == TFEV_OK && rows.rows.count)
		status = take_header(table, rows.entries.items, rows.entries.count, err);
	tfev_rows_free(&rows);
	return status;
}

enum tfev_status tfev_columns_start(struct tfev_table *table, struct tfev_error *err)
{
	table->columns.positions.count = 0;
	table->columns.previous = NULL;
	if (table->options->columns)
		return take_listed_names(table, table->options->columns, err);
	if (table->syntax.head.header.data)
		return take_header(table, table->syntax.head.names.entries.items,
		                   table->syntax.head.names.entries.count, err);

	table->columns.header_count++;
	for (size_t i = 0; i < table->syntax.head.width; i++)
		TFEV_TRY(add_position(table, TFEV_STR(""), err));
	return TFEV_OK;
}

/* Rows repeat their keys in the same order, so guessing spares nearly every hash lookup. */
static enum tfev_status bind_by_key(struct tfev_table *table, struct tfev_entry *entries, size_t count,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct tfev_column *column = table->columns.previous ? table->columns.previous->successor : NULL;

		if (!column || !tfev_str_equal(column->key, entries[i].key)) {
			TFEV_TRY(find_column(table, entries[i].key, &column, err));
			if (table->columns.previous)
				table->columns.previous->successor = column;
		}
		entries[i].column = table->columns.previous = column;
	}
	return TFEV_OK;
}

/* A restarted logger writes its header again, perhaps with other columns. */
static bool is_new_header(const struct tfev_table *table, const struct tfev_entry *entries, size_t count)
{
	size_t known = 0;
	size_t names = 0;
	bool names_step = false;

	for (size_t i = 0; i < count; i++)
		if (entries[i].is_number)
			return false;
	for (size_t i = 0; i < count; i++) {
		struct tfev_numeral numeral = tfev_numeral_read(entries[i].text);

		if (tfev_numeral_is_number(&numeral))
			return false;
		names += !numeral.is_missing;
		known += tfev_map_find(&table->columns.all, entries[i].text) != NULL;
		names_step |= tfev_is_surely_step(entries[i].text);
	}
	if (table->syntax.form != TFEV_DELIMITED && table->columns.positions.count == 0)
		return names > 0;
	return names > 1 && (names_step || 2 * known >= names) && !table->plan.tag;
}

/* Names the columns at the first JSON row that is a list. TensorBoard's own download is [TIME, STEP, VALUE].
 */
static enum tfev_status name_json_positions(struct tfev_table *table, const struct tfev_entry *entries,
                                            size_t count, struct tfev_error *err)
{
	if (count == 3 && entries[0].is_number && entries[0].number >= TFEV_EARLIEST_TIME &&
	    entries[1].number == floor(entries[1].number))
		return take_listed_names(table, "wall_time,step,value", err);
	for (size_t i = 0; i < count; i++)
		TFEV_TRY(add_position(table, TFEV_STR(""), err));
	return TFEV_OK;
}

static enum tfev_status bind_by_position(struct tfev_table *table, struct tfev_rows *rows,
                                         struct tfev_row *row, struct tfev_error *err)
{
	struct tfev_entry *entries = tfev_row_entries(rows, row);
	size_t needed = table->columns.positions.count;
	size_t count = row->count;
	char problem[128];

	for (size_t i = 0; i < count && i < needed; i++)
		entries[i].column = table->columns.positions.items[i];

	/* A delimiter may trail the header, the row, or both. */
	while (count > needed && entries[count - 1].text.size == 0)
		count--;
	while (count < needed && table->columns.has_header &&
	       table->columns.positions.items[needed - 1]->is_nameless)
		needed--;
	if (count == needed)
		return TFEV_OK;

	row->unterminated = row->ends_input && count < needed;
	(void)snprintf(problem, sizeof problem, "the row has %zu cell%s, but %s %zu", count, tfev_plural(count),
	               table->options->columns     ? "--columns names"
	               : table->columns.has_header ? "the header has"
	                                           : "most rows have",
	               needed);
	row->problem = tfev_arena_copy(&rows->arena, tfev_str(problem));
	return row->problem ? TFEV_OK : tfev_no_memory(err);
}

enum tfev_status tfev_columns_bind(struct tfev_table *table, struct tfev_rows *rows, struct tfev_row *row,
                                   struct tfev_error *err)
{
	struct tfev_entry *entries = tfev_row_entries(rows, row);

	if (row->unterminated && table->options->may_grow && !row->problem)
		row->problem = "the line has no end yet";
	if (row->problem || row->count == 0)
		return TFEV_OK;
	if (entries[0].key.data)
		return bind_by_key(table, entries, row->count, err);

	if (table->syntax.head.header.data && !entries[0].is_number &&
	    tfev_str_equal(tfev_str_trim(row->text), tfev_str_trim(table->syntax.head.header))) {
		TFEV_TRY(tfev_columns_start(table, err));
		return TFEV_END;
	}
	if (!table->options->columns && !row->unterminated && is_new_header(table, entries, row->count)) {
		TFEV_TRY(take_header(table, entries, row->count, err));
		return TFEV_END;
	}
	if (table->columns.positions.count == 0)
		TFEV_TRY(name_json_positions(table, entries, row->count, err));
	return bind_by_position(table, rows, row, err);
}
