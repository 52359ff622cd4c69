#include "table/sample.h"

#include "base/date.h"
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
