#include "table/columns.h"

#include <math.h>
#include <stdio.h>

#include "base/limits.h"
#include "table/asides.h"
#include "table/names.h"
#include "table/number_within.h"
#include "table/sample.h"

#define MOST_COMPARED_NAMES 100 /* More than any report has. */

enum tfev_status tfev_columns_find(struct tfev_table *table, struct tfev_str key, struct tfev_column **found,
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
		key.failed ? tfev_no_memory(err) : tfev_columns_find(table, tfev_buf_str(&key), &column, err);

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

static enum tfev_status take_first_header(struct tfev_table *table, struct tfev_error *err)
{
	table->columns.positions.count = 0;
	table->columns.previous = NULL;
	table->columns.section = (struct tfev_str){0};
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

enum tfev_status tfev_columns_start(struct tfev_table *table, struct tfev_error *err)
{
	table->columns.totals = table->columns.titles = (struct tfev_passed_lines){0};
	table->columns.date = table->syntax.head.date;
	table->columns.is_past_fence = false;
	table->columns.title.size = 0;
	return take_first_header(table, err);
}

/* Rows repeat their keys in the same order, so guessing spares nearly every hash lookup. */
static enum tfev_status bind_by_key(struct tfev_table *table, struct tfev_entry *entries, size_t count,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct tfev_column *column = table->columns.previous ? table->columns.previous->successor : NULL;

		if (!column || !tfev_str_equal(column->key, entries[i].key)) {
			TFEV_TRY(tfev_columns_find(table, entries[i].key, &column, err));
			if (table->columns.previous)
				table->columns.previous->successor = column;
		}
		entries[i].column = table->columns.previous = column;
		if (!entries[i].is_number)
			TFEV_TRY(tfev_find_number_within(table, &entries[i], err));
	}
	return TFEV_OK;
}

/* A restarted logger writes its header again, perhaps with other columns. */
static bool is_new_header(const struct tfev_table *table, const struct tfev_entry *entries, size_t count)
{
	size_t known = 0;
	size_t names = 0;
	bool names_step = false;

	if (entries[0].is_number || tfev_cells_hold_number(entries, count))
		return false;
	for (size_t i = 0; i < count; i++) {
		names += !tfev_numeral_read(entries[i].text).is_missing;
		known += tfev_map_find(&table->columns.all, entries[i].text) != NULL;
		names_step |= tfev_is_surely_step(entries[i].text);
	}
	if (table->syntax.form != TFEV_DELIMITED && table->columns.positions.count == 0)
		return names > 0;
	if (table->syntax.head.is_titled && names == count && count == table->columns.positions.count)
		return true; /* Another table of the report, which happens to be as wide. */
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

static bool is_in_first_header(const struct tfev_table *table, struct tfev_str name)
{
	for (size_t i = 0; i < table->syntax.head.names.entries.count && i < MOST_COMPARED_NAMES; i++)
		if (tfev_str_equal(name, table->syntax.head.names.entries.items[i].text))
			return true;
	return false;
}

/* For the header of a table in a report of several. Its last name that the first table lacks stands for it.
 */
static enum tfev_status start_section(struct tfev_table *table, const struct tfev_entry *names, size_t count,
                                      struct tfev_error *err)
{
	TFEV_TRY(take_header(table, names, count, err));
	table->columns.section = (struct tfev_str){0};
	for (size_t i = count; i > 0 && table->columns.section.size == 0; i--)
		if (!is_in_first_header(table, names[i - 1].text))
			table->columns.section = table->columns.positions.items[i - 1]->key;
	return TFEV_OK;
}

/* What seemed a title is a header if it has a word for each cell of a row that fits the old header no more.
 */
static enum tfev_status try_title_as_header(struct tfev_table *table, size_t cells, struct tfev_error *err)
{
	struct tfev_rows words = {0};

	TFEV_TRY(tfev_buf_status(&table->columns.title, err));

	enum tfev_status status = tfev_csv_parse(&(struct tfev_dialect){.delimiter = TFEV_SPACES},
	                                         tfev_buf_str(&table->columns.title), 1, 1, &words, err);

	if (status == TFEV_OK && words.entries.count == cells && cells > 2) {
		table->columns.titles.count--;
		status = start_section(table, words.entries.items, cells, err);
	}
	tfev_rows_free(&words);
	return status;
}

/* Makes a row of aligned text fit the columns, if it can. Gives TFEV_END for a title. */
static enum tfev_status fit_aligned_row(struct tfev_table *table, struct tfev_row *row,
                                        struct tfev_entry *entries, struct tfev_error *err)
{
	if (row->count != table->columns.positions.count && !row->unterminated) {
		if (tfev_pass_title(table, row, entries))
			return TFEV_END;
		if (table->columns.title.size && table->syntax.head.header.data && !table->options->columns)
			TFEV_TRY(try_title_as_header(table, row->count, err));
	}
	table->columns.title.size = 0;
	if (row->count > table->columns.positions.count)
		tfev_join_split_cells(table, row, entries);
	return TFEV_OK;
}

static bool holds_aligned_text(const struct tfev_table *table)
{
	return table->syntax.form == TFEV_DELIMITED && tfev_dialect_is_aligned(&table->syntax.head.dialect);
}

static enum tfev_status bind_by_position(struct tfev_table *table, struct tfev_rows *rows,
                                         struct tfev_row *row, struct tfev_error *err)
{
	struct tfev_entry *entries = tfev_row_entries(rows, row);
	size_t needed = table->columns.positions.count;
	size_t count = row->count;
	char problem[128];

	for (size_t i = 0; i < count && i < needed; i++) {
		entries[i].column = table->columns.positions.items[i];
		if (!entries[i].is_number)
			TFEV_TRY(tfev_find_number_within(table, &entries[i], err));
	}

	/* A delimiter may trail the header, the row, or both. */
	while (count > needed && entries[count - 1].text.size == 0)
		count--;
	while (count < needed && table->columns.has_header &&
	       table->columns.positions.items[needed - 1]->is_nameless)
		needed--;
	if (count == needed || (holds_aligned_text(table) && count < needed && !row->unterminated &&
	                        tfev_row_stops_early(table, row)))
		return TFEV_OK;
	if (tfev_pass_prose(table, row, entries))
		return TFEV_END;

	row->unterminated = row->ends_input && count < needed;
	(void)snprintf(problem, sizeof problem, "the row has %zu cell%s, but %s %zu", count, tfev_plural(count),
	               table->options->columns     ? "--columns names"
	               : table->columns.has_header ? "the header has"
	                                           : "most rows have",
	               needed);
	row->problem = tfev_arena_copy(&rows->arena, tfev_str(problem));
	return row->problem ? TFEV_OK : tfev_no_memory(err);
}

/* A tool that aligns its columns anew each time repeats the header with other spaces. */
static bool is_same_but_for_spaces(struct tfev_str a, struct tfev_str b)
{
	for (;; a = tfev_str_skip(a, 1), b = tfev_str_skip(b, 1)) {
		a = tfev_str_trim(a);
		b = tfev_str_trim(b);
		if (a.size == 0 || b.size == 0 || a.data[0] != b.data[0])
			return a.size == 0 && b.size == 0;
	}
}

/* Gives TFEV_END for a row of delimited text that is a header, or no part of the table. */
static enum tfev_status pass_non_data(struct tfev_table *table, const struct tfev_row *row,
                                      struct tfev_entry *entries, struct tfev_error *err)
{
	const struct tfev_csv_head *head = &table->syntax.head;

	if (head->header.data && is_same_but_for_spaces(row->text, head->header)) {
		TFEV_TRY(take_first_header(table, err));
		return TFEV_END;
	}
	if ((tfev_is_fence(row->text) && !head->dialect.is_dump) ||
	    (tfev_dialect_is_aligned(&head->dialect) && !row->unterminated && tfev_is_banner(row, entries)))
		return tfev_pass_title(table, row, entries) ? TFEV_END : TFEV_OK;
	if (tfev_pass_totals(table, row, entries))
		return TFEV_END;
	if (!head->is_stamped || row->unterminated || !tfev_is_stamped_header(entries, row->count) ||
	    tfev_str_has(row->text, '('))
		return TFEV_OK;
	tfev_name_stamp(entries, tfev_stamp_size(entries, row->count));
	TFEV_TRY(table->options->columns ? take_first_header(table, err)
	                                 : start_section(table, entries, row->count, err));
	return TFEV_END;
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

	if (table->syntax.form == TFEV_DELIMITED && !entries[0].is_number)
		TFEV_TRY(pass_non_data(table, row, entries, err));
	if (!table->options->columns && !row->unterminated && is_new_header(table, entries, row->count)) {
		bool is_other_table = holds_aligned_text(table) && table->syntax.head.header.data &&
		                      !tfev_str_equal(entries->text, table->syntax.head.names.entries.items->text);

		TFEV_TRY((is_other_table ? start_section : take_header)(table, entries, row->count, err));
		return TFEV_END;
	}
	if (table->columns.positions.count == 0)
		TFEV_TRY(name_json_positions(table, entries, row->count, err));
	if (holds_aligned_text(table))
		TFEV_TRY(fit_aligned_row(table, row, entries, err));
	return bind_by_position(table, rows, row, err);
}
