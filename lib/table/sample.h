/* The first rows of a delimited file, split at one delimiter. Private to lib/table. */
#ifndef TFEV_TABLE_SAMPLE_H
#define TFEV_TABLE_SAMPLE_H

#include "table/sniff.h"

#define TFEV_SAMPLE_ROWS 200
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

/* Whether most of a row's words are units. */
bool tfev_sample_holds_units(const struct tfev_table_sample *sample, size_t index);

/* These compare a row with a row of data. One that is like data has words only above words: "train,NA,NA". */
size_t tfev_sample_words_above_words(const struct tfev_table_sample *sample, size_t index, size_t data);
bool tfev_sample_is_like_data(const struct tfev_table_sample *sample, size_t index, size_t data);

/* Sets the head's header, names, size and titles (header.c). The header's line is found out unless given. */
TFEV_MUST_USE enum tfev_status tfev_sample_find_header(struct tfev_table_sample *sample,
                                                       struct tfev_optional_integer line,
                                                       struct tfev_error *err);

/* The same once the header and the first row of data are known (header_names.c). Without data, the header is
 * taken as it stands. */
TFEV_MUST_USE enum tfev_status tfev_sample_take_header(struct tfev_table_sample *sample, size_t header,
                                                       size_t data, struct tfev_error *err);

#endif
