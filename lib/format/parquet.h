/* Writes a Parquet file from front to back, so it can go down a pipe. Rows gather in memory, column by
 * column, until they make a row group of some megabytes. Every column can hold nulls, text is in a
 * dictionary, and nothing is compressed.
 *
 * Add the columns. Then, for each row, add one value to every column and end the row. Last, finish. A lack of
 * memory is remembered, and reported before anything wrong is written. */
#ifndef TFEV_FORMAT_PARQUET_H
#define TFEV_FORMAT_PARQUET_H

#include "base/map.h"
#include "base/sink.h"

/* Each can stand for the values of those before it, except that a boolean is no number. */
enum tfev_column_type {
	TFEV_COLUMN_UNKNOWN, /* Not for a Parquet file. */
	TFEV_COLUMN_BOOLEAN,
	TFEV_COLUMN_INTEGER, /* Of 64 bits, as is a real. */
	TFEV_COLUMN_REAL,
	TFEV_COLUMN_TEXT,
};

/* The members are private, and describe the row group that is being filled. */
struct tfev_parquet_column {
	struct tfev_str name;
	enum tfev_column_type type;
	struct tfev_buf values;     /* Without the nulls: 8 bytes for a number, or 4 for an index or a boolean. */
	struct tfev_map dictionary; /* From texts to their indices, as uint32_t. */

	/* Which rows are null, as Parquet's runs of definition levels. The last run is still open. */
	struct tfev_buf levels;
	uint32_t run_length;
	bool run_is_null;
};

/* Set `out`, and zero the rest. */
struct tfev_parquet {
	struct tfev_sink *out;
	TFEV_VEC(struct tfev_parquet_column) columns;

	/* Private. */
	struct tfev_map names;
	uint32_t group_rows;
	size_t group_bytes;
	uint64_t group_count, rows, offset; /* Of what has been written. */
	struct tfev_buf groups;             /* The written groups' part of the footer. */
	struct tfev_buf header, body;       /* Of a page. */
};

/* Remembers where a text is in a column's dictionary, which spares looking it up. Zeroed, it knows nothing.
 */
struct tfev_parquet_entry {
	uint64_t group_number; /* From 1. */
	uint32_t index;
};

#define TFEV_PARQUET_GROUP_ROWS ((uint32_t)1 << 17)
#define TFEV_PARQUET_GROUP_BYTES (8 * TFEV_MIB)

/* Here and in values, bytes that are not UTF-8 are spelled like \xff. A name that is taken gets "~2". */
TFEV_MUST_USE enum tfev_status tfev_parquet_add_column(struct tfev_parquet *parquet, struct tfev_str name,
                                                       enum tfev_column_type type, struct tfev_error *err);

/* The slow paths of the functions below. */
void tfev_parquet_start_run(struct tfev_parquet *parquet, struct tfev_parquet_column *column);
void tfev_parquet_look_up(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                          struct tfev_str text, struct tfev_parquet_entry *entry);
TFEV_MUST_USE enum tfev_status tfev_parquet_write_group(struct tfev_parquet *parquet, struct tfev_error *err);

/* A size of 0 adds a null. */
static TFEV_INLINE void tfev_parquet_add(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                         uint64_t bits, size_t size)
{
	char bytes[sizeof bits];

	if (column->run_is_null != (size == 0))
		tfev_parquet_start_run(parquet, column);
	column->run_length++;
	if (size == 0)
		return;
	tfev_store64(bytes, bits);
	tfev_buf_add(&column->values, (struct tfev_str){bytes, size});
	parquet->group_bytes += size;
}

static inline void tfev_parquet_add_null(struct tfev_parquet *parquet, struct tfev_parquet_column *column)
{
	tfev_parquet_add(parquet, column, 0, 0);
}

static inline void tfev_parquet_add_boolean(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                            bool value)
{
	tfev_parquet_add(parquet, column, value, sizeof(uint32_t));
}

static inline void tfev_parquet_add_integer(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                            int64_t value)
{
	tfev_parquet_add(parquet, column, (uint64_t)value, sizeof value);
}

static inline void tfev_parquet_add_real(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                         double value)
{
	tfev_parquet_add(parquet, column, tfev_double_bits(value), sizeof value);
}

/* Use an entry for only one text in one column. */
static inline void tfev_parquet_add_text(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                         struct tfev_str text, struct tfev_parquet_entry *entry)
{
	if (entry->group_number != parquet->group_count + 1)
		tfev_parquet_look_up(parquet, column, text, entry);
	tfev_parquet_add(parquet, column, entry->index, sizeof entry->index);
}

TFEV_MUST_USE static inline enum tfev_status tfev_parquet_end_row(struct tfev_parquet *parquet,
                                                                  struct tfev_error *err)
{
	bool is_full =
		++parquet->group_rows == TFEV_PARQUET_GROUP_ROWS || parquet->group_bytes >= TFEV_PARQUET_GROUP_BYTES;

	return is_full ? tfev_parquet_write_group(parquet, err) : TFEV_OK;
}

/* Writes the last rows and the footer, without which no program reads the file. */
TFEV_MUST_USE enum tfev_status tfev_parquet_finish(struct tfev_parquet *parquet, struct tfev_error *err);

void tfev_parquet_free(struct tfev_parquet *parquet);

#endif
