#include "table/asides.h"

#include <math.h>

#include "table/names.h"
#include "table/sample.h"

#define ROUNDING 0.002 /* The share by which a total may be off. */

static void count_line(struct tfev_passed_lines *passed, uint64_t line)
{
	if (passed->count++ == 0)
		passed->first = line;
}

static bool lacks_step(const struct tfev_table *table, const struct tfev_row *row,
                       const struct tfev_entry *entries)
{
	for (size_t i = 0; i < row->count && i < table->columns.positions.count; i++)
		if (tfev_step_rank(table->columns.positions.items[i]->name) < TFEV_NO_RANK && entries[i].text.size)
			return false;
	return true;
}

static bool holds_values(const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;

	return evidence->numbers + evidence->dates + evidence->clocks > evidence->words;
}

/* Elsewhere than among steps, "all" may be a CPU's name and "best" a model's. */
static bool sums_up(const struct tfev_column *column, struct tfev_str cell)
{
	/* Among times of day, a heading is "Average:" in some language. */
	if (column->evidence.clocks && tfev_str_ends(cell, ":") && !tfev_is_digit(cell.data[0]))
		return true;
	return tfev_is_summary_word(cell) || ((tfev_name_is(cell, "all") || tfev_name_is(cell, "best")) &&
	                                      tfev_step_rank(column->name) < TFEV_NO_RANK);
}

static bool is_totals(const struct tfev_table *table, const struct tfev_row *row,
                      const struct tfev_entry *entries)
{
	bool is_first = true;

	for (size_t i = 0; i < row->count && i < table->columns.positions.count; i++) {
		const struct tfev_column *column = table->columns.positions.items[i];

		if (entries[i].text.size == 0)
			continue;
		if (is_first && holds_values(column) && sums_up(column, entries[i].text))
			return i + 1 < row->count;

		/* Among other words, "mean" may well name a metric or a method, and "total" a loss. */
		if (column->role != TFEV_ROLE_TAG && column->role != TFEV_ROLE_RUN &&
		    tfev_is_total_word(entries[i].text))
			return lacks_step(table, row, entries) && tfev_cells_hold_number(entries, row->count);
		if (entries[0].text.size)
			return false;
		is_first = false;
	}
	return false;
}

bool tfev_pass_totals(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries)
{
	if (table->syntax.head.dialect.is_dump || !is_totals(table, row, entries))
		return false;
	count_line(&table->columns.totals, row->line);
	return true;
}

bool tfev_pass_totals_in_step(struct tfev_table *table, const struct tfev_entry *cell, uint64_t line)
{
	if (table->syntax.form != TFEV_DELIMITED || table->syntax.head.dialect.is_dump ||
	    !sums_up(cell->column, cell->text))
		return false;
	count_line(&table->columns.totals, line);
	return true;
}

static bool is_near(double value, double wanted)
{
	return fabs(value - wanted) <= ROUNDING * fabs(wanted);
}

bool tfev_pass_bare_totals(struct tfev_table *table, const struct tfev_metric_row *row)
{
	bool is_sum = true;
	bool is_mean = row->values.count > 1; /* One value of a flat curve would be its mean by chance. */

	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_column *column = row->values.items[i].column;
		double value = row->values.items[i].value;

		if (column->points < 2 || table->plan.tag)
			return false;
		is_sum &= is_near(value, column->sum);
		is_mean &= is_near(value, column->sum / (double)column->points);
	}
	if (is_sum || is_mean)
		count_line(&table->columns.totals, row->line);
	return is_sum || is_mean;
}

bool tfev_pass_prose(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries)
{
	bool lacks_bars = table->syntax.form == TFEV_DELIMITED && table->syntax.head.dialect.delimiter == '|' &&
	                  row->count == 1 && tfev_str_has(entries->text, ' ');

	return (table->columns.is_past_fence || lacks_bars) && tfev_pass_title(table, row, entries);
}

bool tfev_pass_title(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries)
{
	struct tfev_columns *columns = &table->columns;

	if (tfev_dialect_is_aligned(&table->syntax.head.dialect) && tfev_is_banner(row, entries)) {
		tfev_find_title_date(row, entries, &columns->date);
		return true;
	}
	columns->is_past_fence |= tfev_is_fence(row->text);
	if (tfev_cells_hold_number(entries, row->count))
		return false;
	count_line(&columns->titles, row->line);
	columns->title.size = 0;
	tfev_buf_add(&columns->title, row->text);
	return true;
}

/* The row must have no quotes, so that its cells lie in its text. */
static void join_dates(struct tfev_row *row, struct tfev_entry *entries, size_t needed)
{
	struct tfev_date date;
	double time;

	for (size_t i = 0; i < needed && row->count > needed; i++) {
		struct tfev_str next = entries[i + 1].text;

		if (entries[i].is_number || !tfev_date_parse(entries[i].text, &date) || date.has_time ||
		    !tfev_parse_time_of_day(next, &time))
			continue;
		entries[i].text = tfev_str_between(entries[i].text.data, next.data + next.size);
		memmove(&entries[i + 1], &entries[i + 2], (row->count - i - 2) * sizeof *entries);
		row->count--;
	}
}

/* For a first column of text with a space in it, such as "map auto_home". The row must have no quotes. */
static void join_first_words(const struct tfev_table *table, struct tfev_row *row, struct tfev_entry *entries)
{
	struct tfev_column *const *columns = table->columns.positions.items;
	size_t surplus = row->count - table->columns.positions.count;

	if (surplus == 0 || !columns[0]->evidence.words || !holds_values(columns[1]) ||
	    tfev_cells_hold_number(entries, surplus + 1) || !tfev_cells_hold_number(&entries[surplus + 1], 1) ||
	    entries[surplus].text.size == 0)
		return;
	entries[0].text =
		tfev_str_between(row->text.data, entries[surplus].text.data + entries[surplus].text.size);
	entries[0].text = tfev_str_trim(entries[0].text);
	row->count -= surplus;
	memmove(&entries[1], &entries[surplus + 1], (row->count - 1) * sizeof *entries);
}

void tfev_join_split_cells(const struct tfev_table *table, struct tfev_row *row, struct tfev_entry *entries)
{
	size_t needed = table->columns.positions.count;

	if (needed < 2)
		return;
	if (!tfev_str_has(row->text, '"')) {
		join_dates(row, entries, needed);
		join_first_words(table, row, entries);
	}
	if (row->count <= needed || !table->columns.has_header || !entries[needed - 2].is_number ||
	    tfev_cells_hold_number(&entries[needed - 1], 1) ||
	    TFEV_LAST(table->columns.positions)->evidence.numbers || tfev_str_has(row->text, '\n'))
		return;

	struct tfev_str number = entries[needed - 2].text;

	entries[needed - 1].text =
		tfev_str_trim(tfev_str_between(number.data + number.size, row->text.data + row->text.size));
	row->count = needed;
}

bool tfev_row_stops_early(const struct tfev_table *table, const struct tfev_row *row)
{
	struct tfev_str header = table->syntax.head.header;
	struct tfev_str text = tfev_str_trim(row->text);
	struct tfev_str name = table->columns.positions.items[row->count - 1]->key;
	size_t edge = (size_t)(text.data + text.size - row->text.data);

	return row->count > 1 && edge < header.size && edge >= name.size && tfev_is_space(header.data[edge]) &&
	       tfev_str_equal(tfev_str_skip(tfev_str_head(header, edge), edge - name.size), name);
}
