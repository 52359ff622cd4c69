#include "table/sample.h"

#include "base/date.h"
#include "table/names.h"
#include "table/numeral.h"

bool tfev_sample_is_value(const struct tfev_table_sample *sample, const struct tfev_entry *cell)
{
	struct tfev_date date;
	double time;

	if (cell->is_number)
		return true;

	struct tfev_numeral numeral = tfev_numeral_read(cell->text);

	/* Where spaces part the columns, "10 200" is two numbers. */
	if (tfev_numeral_is_number(&numeral))
		return !tfev_dialect_is_aligned(&sample->head->dialect) || !tfev_str_has(numeral.digits, ' ');
	return tfev_date_parse(cell->text, &date) || tfev_parse_time_of_day(cell->text, &time);
}

bool tfev_sample_is_word(const struct tfev_table_sample *sample, const struct tfev_entry *cell)
{
	return !tfev_sample_is_value(sample, cell) && !tfev_numeral_read(cell->text).is_missing;
}

struct tfev_cell_counts tfev_sample_count_first(const struct tfev_table_sample *sample, size_t index,
                                                size_t most)
{
	const struct tfev_entry *cells = tfev_sample_cells(sample, index);
	struct tfev_cell_counts counts = {0};

	for (size_t i = 0; i < tfev_sample_row(sample, index)->count && i < most; i++) {
		if (tfev_sample_is_value(sample, &cells[i])) {
			counts.values++;
			counts.value_bytes += cells[i].text.size;
		} else if (!tfev_numeral_read(cells[i].text).is_missing) {
			counts.words++;
			counts.word_bytes += cells[i].text.size;
		}
	}
	return counts;
}

size_t tfev_stamp_size(const struct tfev_entry *cells, size_t count)
{
	struct tfev_date date;
	double time;

	if (count < 3 || cells[0].is_number)
		return 0;
	if (tfev_parse_time_of_day(cells[0].text, &time))
		return 1;
	if (!tfev_date_parse(cells[0].text, &date))
		return 0;
	if (date.has_time)
		return 1;
	return tfev_parse_time_of_day(cells[1].text, &time) ? 2 : 0;
}

void tfev_name_stamp(struct tfev_entry *names, size_t size)
{
	names[0].text = TFEV_STR("date");
	names[size - 1].text = TFEV_STR("time");
}

bool tfev_is_stamped_header(const struct tfev_entry *cells, size_t count)
{
	size_t stamp = tfev_stamp_size(cells, count);

	if (stamp == 0 || count < stamp + 2)
		return false;
	for (size_t i = stamp; i < count; i++) {
		struct tfev_numeral numeral = tfev_numeral_read(cells[i].text);

		if (numeral.is_missing || tfev_numeral_is_number(&numeral))
			return false;
	}
	return true;
}

bool tfev_cells_hold_number(const struct tfev_entry *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (cells[i].is_number)
			return true;
	for (size_t i = 0; i < count; i++) {
		struct tfev_numeral numeral = tfev_numeral_read(cells[i].text);

		if (tfev_numeral_is_number(&numeral))
			return true;
	}
	return false;
}

/* Without the marks around a title, as in "=== title ===". */
static struct tfev_str without_rules(struct tfev_str line)
{
	const struct tfev_str marks = TFEV_STR("=-*[] \t\r");

	while (line.size && tfev_str_has(marks, line.data[0]))
		line = tfev_str_skip(line, 1);
	while (line.size && tfev_str_has(marks, line.data[line.size - 1]))
		line.size--;
	return line;
}

/* A line that is only a date, or a Unix time as `date +%s` prints it. */
static bool read_line_of_date(const struct tfev_row *row, const struct tfev_entry *cells,
                              struct tfev_date *date)
{
	if (row->count != 1 || !cells->is_number ||
	    !(cells->number >= TFEV_RECENT_FROM && cells->number < TFEV_RECENT_TO))
		return tfev_date_parse(without_rules(row->text), date);
	*date = (struct tfev_date){
		.year = 1970, .month = 1, .day = 1, .time_of_day = cells->number, .has_time = true, .has_zone = true};
	return true;
}

bool tfev_is_banner(const struct tfev_row *row, const struct tfev_entry *cells)
{
	struct tfev_title_date date = {0};

	if (read_line_of_date(row, cells, &date.value))
		return true;
	if (row->count == 0 || cells[0].text.size == 0 || !tfev_is_letter(cells[0].text.data[0]) ||
	    tfev_cells_hold_number(cells, row->count))
		return false;
	tfev_find_title_date(row, cells, &date);
	return date.given;
}

void tfev_find_title_date(const struct tfev_row *row, const struct tfev_entry *cells,
                          struct tfev_title_date *date)
{
	struct tfev_date found;
	bool is_found = read_line_of_date(row, cells, &found);

	for (size_t i = 0; i < row->count && !is_found; i++)
		is_found = !cells[i].is_number && tfev_date_parse(cells[i].text, &found);
	if (is_found)
		*date = (struct tfev_title_date){true, found};
}

bool tfev_sample_holds_units(const struct tfev_table_sample *sample, size_t index)
{
	size_t units = 0;

	for (size_t i = 0; i < tfev_sample_row(sample, index)->count; i++)
		units += tfev_is_unit(tfev_sample_cells(sample, index)[i].text);
	return 2 * units > tfev_sample_count(sample, index).words;
}

size_t tfev_sample_words_above_words(const struct tfev_table_sample *sample, size_t index, size_t data)
{
	size_t count = 0;

	for (size_t i = 0; i < tfev_sample_row(sample, index)->count && i < tfev_sample_row(sample, data)->count;
	     i++)
		count += tfev_sample_is_word(sample, &tfev_sample_cells(sample, index)[i]) &&
		         tfev_sample_is_word(sample, &tfev_sample_cells(sample, data)[i]);
	return count;
}

bool tfev_sample_is_like_data(const struct tfev_table_sample *sample, size_t index, size_t data)
{
	return data != TFEV_NO_ROW &&
	       tfev_sample_row(sample, index)->count == tfev_sample_row(sample, data)->count &&
	       tfev_sample_words_above_words(sample, index, data) == tfev_sample_count(sample, index).words;
}
