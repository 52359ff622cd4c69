/* The first rows of a delimited file, split at one delimiter. Private to lib/table. */
#ifndef TFEV_TABLE_SAMPLE_H
#define TFEV_TABLE_SAMPLE_H

#include "table/sniff.h"

#define TFEV_SAMPLE_ROWS 200
#define TFEV_FIRST_ROWS 5 /* Those among which a header may show how the text is laid out. */
#define TFEV_NO_ROW SIZE_MAX

struct tfev_table_sample {
	struct tfev_str text;
	struct tfev_rows rows;
	struct tfev_csv_head *head;
};

struct tfev_cell_counts {
	size_t values, words; /* Values are numbers and dates, and words any other cell that is not missing. */
	size_t value_bytes, word_bytes;
};

static inline const struct tfev_row *tfev_sample_row(const struct tfev_table_sample *sample, size_t index)
{
	return &sample->rows.rows.items[index];
}

static inline const struct tfev_entry *tfev_sample_cells(const struct tfev_table_sample *sample, size_t index)
{
	return tfev_row_entries(&sample->rows, tfev_sample_row(sample, index));
}

struct tfev_cell_counts tfev_sample_count_first(const struct tfev_table_sample *sample, size_t index,
                                                size_t most);

static inline struct tfev_cell_counts tfev_sample_count(const struct tfev_table_sample *sample, size_t index)
{
	return tfev_sample_count_first(sample, index, SIZE_MAX);
}

bool tfev_sample_is_value(const struct tfev_table_sample *sample, const struct tfev_entry *cell);
bool tfev_sample_is_word(const struct tfev_table_sample *sample, const struct tfev_entry *cell);

/* The number of cells, from 0 to 2, that a time of day or a date with one takes at the start of a row. */
size_t tfev_stamp_size(const struct tfev_entry *cells, size_t count);

/* Calls that many cells of a header "time", or "date" and "time". */
void tfev_name_stamp(struct tfev_entry *names, size_t size);

/* Whether the row is such a stamp and then only names, as the header of a monitoring tool may be. */
bool tfev_is_stamped_header(const struct tfev_entry *cells, size_t count);

bool tfev_cells_hold_number(const struct tfev_entry *cells, size_t count);

/* Whether the row is one date, or starts with a word and has a date but no number. */
bool tfev_is_banner(const struct tfev_row *row, const struct tfev_entry *cells);

/* Sets the date if the row is one, or has one in a cell. */
void tfev_find_title_date(const struct tfev_row *row, const struct tfev_entry *cells,
                          struct tfev_title_date *date);

/* Whether most of a row's words are units. */
bool tfev_sample_holds_units(const struct tfev_table_sample *sample, size_t index);

/* These compare a row with a row of data. One that is like data has words only above words: "train,NA,NA". */
size_t tfev_sample_words_above_words(const struct tfev_table_sample *sample, size_t index, size_t data);
bool tfev_sample_is_like_data(const struct tfev_table_sample *sample, size_t index, size_t data);

/* Whether a row of names stands flush right above a row of values in aligned text (header_names.c). */
bool tfev_sample_has_flush_header(const struct tfev_table_sample *sample);

/* Whether one of the first rows is a header such as "avg-cpu:  %user  %idle" (header.c). */
bool tfev_sample_has_titled_header(const struct tfev_table_sample *sample);

/* Sets the head's header, names, size and titles (header.c). The header's line is found out unless given. */
TFEV_MUST_USE enum tfev_status tfev_sample_find_header(struct tfev_table_sample *sample,
                                                       struct tfev_optional_integer line,
                                                       struct tfev_error *err);

/* pandas writes names of several levels in a row each, and below them a row that names only the index:
 *
 *     algo,ppo,ppo
 *     seed,0,1
 *     step,,
 *
 * The first gives the number of levels, or 0 for any other start. The second takes them as the header, with
 * names such as "ppo/0" (header_levels.c). */
size_t tfev_sample_count_levels(const struct tfev_table_sample *sample);
TFEV_MUST_USE enum tfev_status tfev_sample_take_levels(struct tfev_table_sample *sample, size_t levels,
                                                       struct tfev_error *err);

/* Does as tfev_sample_find_header once the header and the first row of data are known (header_names.c).
 * Without data, the header is taken as it stands. */
TFEV_MUST_USE enum tfev_status tfev_sample_take_header(struct tfev_table_sample *sample, size_t header,
                                                       size_t data, struct tfev_error *err);

#endif
