/* Finds the header among the first rows of a delimited file. */
#include <inttypes.h>

#include "format/json.h"
#include "table/names.h"
#include "table/sample.h"

static bool is_banner(const struct tfev_table_sample *sample, size_t index)
{
	return tfev_dialect_is_aligned(&sample->head->dialect) &&
	       tfev_is_banner(tfev_sample_row(sample, index), tfev_sample_cells(sample, index));
}

/* The first row from this one on that has a value. */
static size_t next_data(const struct tfev_table_sample *sample, size_t index)
{
	while (index < sample->rows.rows.count &&
	       (tfev_sample_count(sample, index).values == 0 || is_banner(sample, index)))
		index++;
	return index < sample->rows.rows.count ? index : TFEV_NO_ROW;
}

/* Whether the row names a step, time or value column, and the data has a value under that name. */
static bool names_known_column(const struct tfev_table_sample *sample, size_t index, size_t data)
{
	for (size_t i = 0; i < tfev_sample_row(sample, index)->count && i < tfev_sample_row(sample, data)->count;
	     i++) {
		struct tfev_str name = tfev_sample_cells(sample, index)[i].text;
		bool known = tfev_step_rank(name) < TFEV_NO_RANK || tfev_time_rank(name) < TFEV_NO_RANK ||
		             tfev_is_value_name(name);

		if (known && tfev_sample_is_value(sample, &tfev_sample_cells(sample, data)[i]))
			return true;
	}
	return false;
}

/* The header that pandas writes for a table without names: ",0,1,2". */
static bool counts_columns(const struct tfev_table_sample *sample)
{
	const struct tfev_entry *cells = tfev_sample_cells(sample, 0);
	size_t count = tfev_sample_row(sample, 0)->count;

	for (size_t i = 1; i < count; i++)
		if (!cells[i].is_number || cells[i].number != (double)(i - 1))
			return false;
	return count > 1 && cells[0].text.size == 0;
}

/* Whether the row fills too little of the table's width to be its header, as a title does. */
static bool is_thin(const struct tfev_table_sample *sample, size_t index, struct tfev_cell_counts counts)
{
	size_t width = sample->head->width;
	size_t filled = counts.values + counts.words;

	return width > 1 &&
	       (2 * filled < width || (filled == 1 && tfev_sample_row(sample, index)->count < width));
}

/* How well a row of words would do as the header; 0 if it cannot be one. */
static size_t score_of(const struct tfev_table_sample *sample, size_t index, struct tfev_cell_counts counts)
{
	size_t width = sample->head->width;
	size_t count = tfev_sample_row(sample, index)->count;

	if (count < width && is_thin(sample, index, counts))
		return 0;
	return width > 1 && count > width + 1 ? 1 : TFEV_MIN(counts.words, width);
}

/* Of two rows of equal score, the upper is the header. But a title splits at spaces as well as a header does,
 * and fills a single column. */
static bool may_be_title(const struct tfev_table_sample *sample, size_t index)
{
	struct tfev_str text = tfev_str_trim(tfev_sample_row(sample, index)->text);

	return tfev_dialect_is_aligned(&sample->head->dialect) ||
	       (sample->head->width == 1 && tfev_str_has(text, ' '));
}

/* A header that names a known column may have numbers among its names, if it has the table's width. */
static bool is_sure_header(const struct tfev_table_sample *sample, size_t index, size_t data,
                           struct tfev_cell_counts counts)
{
	size_t count = tfev_sample_row(sample, index)->count;
	size_t width = sample->head->width;

	if (data == TFEV_NO_ROW || counts.words + counts.values < 2 || (count > width + 1 && data > index + 1))
		return false;
	if (tfev_dialect_is_aligned(&sample->head->dialect) && 2 * count < width)
		return false; /* A title over groups of columns. */
	return (counts.values == 0 || (count >= width && !is_thin(sample, index, counts))) &&
	       names_known_column(sample, index, data);
}

/* The row below must have values under most of the names, or the row is a message in a log. */
static bool is_stamped_header(const struct tfev_table_sample *sample, size_t index)
{
	size_t count = tfev_sample_row(sample, index)->count;
	const struct tfev_entry *cells = tfev_sample_cells(sample, index);
	double time;

	if (!tfev_dialect_is_aligned(&sample->head->dialect) || index + 1 == sample->rows.rows.count ||
	    !tfev_is_stamped_header(cells, count) || tfev_sample_row(sample, index + 1)->count < count)
		return false;

	size_t values = tfev_sample_count_first(sample, index + 1, count).values;

	/* Most logs have a date on each line, so that takes more proof. */
	if (!tfev_parse_time_of_day(cells->text, &time))
		return values == tfev_sample_row(sample, index + 1)->count;
	return 2 * values > count;
}

/* As "avg-cpu:  %user  %idle" is: a title, and then a name for each value in the row below. Such a table
 * heads a report, though the next one may be wider and longer. */
static bool is_titled_header(const struct tfev_table_sample *sample, size_t index)
{
	size_t count = tfev_sample_row(sample, index)->count;

	return tfev_dialect_is_aligned(&sample->head->dialect) && index + 1 < sample->rows.rows.count &&
	       count > 3 && tfev_str_ends(tfev_sample_cells(sample, index)->text, ":") &&
	       tfev_sample_count(sample, index).values == 0 &&
	       tfev_sample_row(sample, index + 1)->count == count - 1 &&
	       tfev_sample_count(sample, index + 1).values == count - 1;
}

bool tfev_sample_has_titled_header(const struct tfev_table_sample *sample)
{
	for (size_t i = 0; i < sample->rows.rows.count && i < TFEV_FIRST_ROWS; i++)
		if (is_titled_header(sample, i))
			return true;
	return false;
}

/* The fullest row of names before the first full row of data; first of all, one that names a known column. */
static size_t find_header(const struct tfev_table_sample *sample)
{
	size_t header = TFEV_NO_ROW;
	size_t best = 0;
	size_t data = 0;

	if (sample->rows.rows.count && counts_columns(sample))
		return 0;
	for (size_t i = 0; i < sample->rows.rows.count; i++) {
		struct tfev_cell_counts counts = tfev_sample_count(sample, i);
		size_t score = counts.values ? 0 : score_of(sample, i, counts);

		if (is_stamped_header(sample, i) || is_titled_header(sample, i))
			return i;
		if (i + 1 < sample->rows.rows.count && is_stamped_header(sample, i + 1))
			continue; /* A title, whose stamp is no data. */
		if (is_banner(sample, i) || tfev_is_fence(tfev_sample_row(sample, i)->text))
			continue;
		data = data > i ? data : next_data(sample, i + 1);
		if (is_sure_header(sample, i, data, counts)) {
			if (counts.values)
				return i;
			score += sample->head->width + 1;
		}
		if ((score > best ||
		     (score && score == best && data != TFEV_NO_ROW && may_be_title(sample, header))) &&
		    !tfev_sample_is_like_data(sample, i, data) &&
		    (header == TFEV_NO_ROW || !tfev_sample_holds_units(sample, i))) {
			header = i;
			best = score;
		}
		if (counts.values && !is_thin(sample, i, counts) &&
		    (counts.words == 0 || header != TFEV_NO_ROW || tfev_sample_row(sample, i)->count > 2))
			break;
	}
	return header;
}

/* As numpy.savetxt writes it: a comment, just above the data, with a name for each column. A comment with
 * units may come between. */
static enum tfev_status try_commented_header(struct tfev_table_sample *sample, struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;
	struct tfev_str above = tfev_str_trim(tfev_str_head(sample->text, head->size));
	struct tfev_str line;

	do {
		line = above;
		if (!tfev_str_split_last(line, '\n', &above, &line))
			above.size = 0;
		if (!tfev_str_take(&line, "#") || tfev_looks_like_json(line))
			return TFEV_OK;
		tfev_rows_clear(&sample->rows);
		TFEV_TRY(tfev_csv_parse(&head->dialect, line, 1, 1, &sample->rows, err));
	} while (sample->rows.rows.count && above.size && tfev_sample_holds_units(sample, 0));

	if (sample->rows.rows.count == 0 || tfev_sample_row(sample, 0)->count != head->width ||
	    tfev_sample_count(sample, 0).values || (head->width == 1 && tfev_str_has(tfev_str_trim(line), ' ')))
		return TFEV_OK;

	struct tfev_csv_head below = *head;

	TFEV_TRY(tfev_sample_take_header(sample, 0, TFEV_NO_ROW, err));
	head->size = below.size;
	head->titles = below.titles;
	return TFEV_OK;
}

static enum tfev_status take_no_header(struct tfev_table_sample *sample, struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;
	size_t data = next_data(sample, 0);

	if (sample->rows.rows.count == 0)
		return TFEV_OK;
	while (head->titles + 1 < sample->rows.rows.count && head->titles < data &&
	       (is_banner(sample, head->titles) || (tfev_sample_count(sample, head->titles).words &&
	                                            !tfev_sample_is_like_data(sample, head->titles, data)))) {
		if (is_banner(sample, head->titles))
			tfev_find_title_date(tfev_sample_row(sample, head->titles),
			                     tfev_sample_cells(sample, head->titles), &head->date);
		head->titles++;
	}
	head->size = (size_t)(tfev_sample_row(sample, head->titles)->text.data - sample->text.data);
	return try_commented_header(sample, err);
}

static enum tfev_status take_given_header(struct tfev_table_sample *sample, int64_t line,
                                          struct tfev_error *err)
{
	for (size_t i = 0; i < sample->rows.rows.count; i++)
		if (tfev_sample_row(sample, i)->line == (uint64_t)line)
			return tfev_sample_take_header(sample, i, TFEV_NO_ROW, err);
	return tfev_fail(err, TFEV_INVALID, "--header: no row starts on line %" PRId64 ", among the first %d",
	                 line, TFEV_SAMPLE_ROWS);
}

enum tfev_status tfev_sample_find_header(struct tfev_table_sample *sample, struct tfev_optional_integer line,
                                         struct tfev_error *err)
{
	if (line.given)
		return line.value && sample->rows.rows.count ? take_given_header(sample, line.value, err) : TFEV_OK;

	size_t levels = tfev_sample_count_levels(sample);

	if (levels)
		return tfev_sample_take_levels(sample, levels, err);

	size_t header = find_header(sample);

	return header == TFEV_NO_ROW
	           ? take_no_header(sample, err)
	           : tfev_sample_take_header(sample, header, next_data(sample, header + 1), err);
}
