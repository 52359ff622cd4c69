/* The numbers of fields and the names in comments are those of parquet.thrift. */
#include "format/parquet.h"

#include "base/escape.h"
#include "base/unique.h"
#include "base/varint.h"
#include "format/thrift.h"

#define MAGIC "PAR1"
#define ENTRY_BYTES 64 /* About what a dictionary's entry takes in memory, besides its text. */

enum encoding {
	PLAIN = 0,
	RLE = 3,
	RLE_DICTIONARY = 8,
};

enum page_type {
	DATA_PAGE = 0,
	DICTIONARY_PAGE = 2,
};

enum {
	OPTIONAL = 1,
	UTF8 = 0,
	UNCOMPRESSED = 0,
};

static const uint32_t physical_types[] = {
	[TFEV_COLUMN_BOOLEAN] = 0,
	[TFEV_COLUMN_INTEGER] = 2,
	[TFEV_COLUMN_REAL] = 5,
	[TFEV_COLUMN_TEXT] = 6,
};

/* Where the pages of one column of a row group lie. The dictionary, if there is one, comes first. */
struct column_chunk {
	uint64_t start, data_start, end;
};

enum tfev_status tfev_parquet_add_column(struct tfev_parquet *parquet, struct tfev_str name,
                                         enum tfev_column_type type, struct tfev_error *err)
{
	parquet->body.size = 0;
	tfev_escape_stray_bytes(&parquet->body, name);
	tfev_make_unique(&parquet->names, &parquet->body);
	TFEV_TRY(tfev_buf_status(&parquet->body, err));

	struct tfev_parquet_column column = {.name = TFEV_LAST(parquet->names).key, .type = type};

	return TFEV_APPEND(parquet->columns, column, err);
}

static void close_run(struct tfev_parquet_column *column)
{
	if (column->run_length) {
		tfev_buf_varint(&column->levels, (uint64_t)column->run_length << 1);
		tfev_buf_byte(&column->levels, (char)!column->run_is_null);
	}
	column->run_length = 0;
}

void tfev_parquet_start_run(struct tfev_parquet *parquet, struct tfev_parquet_column *column)
{
	size_t before = column->levels.size;

	close_run(column);
	column->run_is_null = !column->run_is_null;
	parquet->group_bytes += column->levels.size - before;
}

void tfev_parquet_look_up(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                          struct tfev_str text, struct tfev_parquet_entry *entry)
{
	size_t known = column->dictionary.count;
	uint32_t *index = tfev_map_put(&column->dictionary, text, sizeof *index);

	if (!index) {
		column->values.failed = true;
		return;
	}
	if (column->dictionary.count > known) {
		*index = (uint32_t)known;
		parquet->group_bytes += text.size + ENTRY_BYTES;
	}
	*entry = (struct tfev_parquet_entry){parquet->group_count + 1, *index};
}

static enum tfev_status write_bytes(struct tfev_parquet *parquet, const struct tfev_buf *bytes,
                                    struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(bytes, err));
	parquet->offset += bytes->size;
	return tfev_sink_write(parquet->out, tfev_buf_str(bytes), err);
}

static enum tfev_status start_file(struct tfev_parquet *parquet, struct tfev_error *err)
{
	if (parquet->out->terminal)
		return tfev_fail(err, TFEV_USAGE, "a Parquet file is binary; redirect it to a file");
	if (parquet->offset == 0) {
		tfev_buf_text(&parquet->out->buf, MAGIC);
		parquet->offset = strlen(MAGIC);
	}
	return TFEV_OK;
}

/* The page's content is parquet->body and then `rest`. */
static enum tfev_status write_page(struct tfev_parquet *parquet, enum page_type type, enum encoding encoding,
                                   size_t count, const struct tfev_buf *rest, struct tfev_error *err)
{
	struct tfev_thrift page = {.out = &parquet->header}; /* PageHeader */
	size_t size = parquet->body.size + rest->size;

	if (size > INT32_MAX)
		return tfev_fail(err, TFEV_INVALID, "a cell is larger than the 2 GiB that Parquet allows");
	parquet->header.size = 0;
	tfev_thrift_i32(&page, 1, type);
	tfev_thrift_i32(&page, 2, (uint32_t)size); /* uncompressed_page_size */
	tfev_thrift_i32(&page, 3, (uint32_t)size); /* compressed_page_size */

	/* DataPageHeader or DictionaryPageHeader */
	struct tfev_thrift details = tfev_thrift_struct(&page, type == DATA_PAGE ? 5 : 7);

	tfev_thrift_i32(&details, 1, (uint32_t)count);
	tfev_thrift_i32(&details, 2, encoding);
	if (type == DATA_PAGE) {
		tfev_thrift_i32(&details, 3, RLE); /* definition_level_encoding */
		tfev_thrift_i32(&details, 4, RLE); /* repetition_level_encoding */
	}
	tfev_thrift_end(&details);
	tfev_thrift_end(&page);

	TFEV_TRY(tfev_buf_status(&parquet->body, err));
	TFEV_TRY(write_bytes(parquet, &parquet->header, err));
	TFEV_TRY(write_bytes(parquet, &parquet->body, err));
	return write_bytes(parquet, rest, err);
}

static enum tfev_status write_dictionary(struct tfev_parquet *parquet, const struct tfev_map *dictionary,
                                         struct tfev_error *err)
{
	struct tfev_buf *body = &parquet->body;

	body->size = 0;
	for (size_t i = 0; i < dictionary->count; i++) {
		size_t start = body->size;

		tfev_buf_little_endian(body, 0, sizeof(uint32_t));
		tfev_escape_stray_bytes(body, dictionary->items[i].key);
		TFEV_TRY(tfev_buf_status(body, err));
		tfev_store32(body->data + start, (uint32_t)(body->size - start - sizeof(uint32_t)));
	}
	return write_page(parquet, DICTIONARY_PAGE, PLAIN, dictionary->count, &(struct tfev_buf){0}, err);
}

/* Indices take whole bytes, so packing them is only copying. They come in groups of eight. */
static void pack_indices(struct tfev_buf *out, const struct tfev_parquet_column *column)
{
	size_t count = column->values.size / sizeof(uint32_t);
	size_t groups = (count + 7) / 8;
	size_t width = 1;

	while (column->dictionary.count > (size_t)1 << (8 * width))
		width++;
	tfev_buf_byte(out, (char)(8 * width));
	if (column->dictionary.count <= 1) {
		tfev_buf_varint(out, count << 1); /* One run of the index 0. */
		tfev_buf_byte(out, 0);
		return;
	}
	tfev_buf_varint(out, groups << 1 | 1);

	char *room = tfev_buf_room(out, count * width + sizeof(uint32_t));

	if (!room)
		return;
	for (size_t i = 0; i < count; i++)
		memcpy(room + i * width, column->values.data + i * sizeof(uint32_t), sizeof(uint32_t));
	out->size += count * width;
	tfev_buf_repeat(out, 0, (8 * groups - count) * width);
}

static void pack_booleans(struct tfev_buf *out, const struct tfev_buf *values)
{
	size_t count = values->size / sizeof(uint32_t);

	for (size_t first = 0; first < count; first += 8) {
		uint32_t bits = 0;

		for (size_t i = first; i < TFEV_MIN(count, first + 8); i++)
			bits |= tfev_load32(values->data + i * sizeof(uint32_t)) << (i - first);
		tfev_buf_byte(out, (char)bits);
	}
}

static enum encoding encoding_of(const struct tfev_parquet_column *column)
{
	return column->dictionary.count ? RLE_DICTIONARY : PLAIN;
}

static enum tfev_status write_values(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                     struct tfev_error *err)
{
	struct tfev_buf *body = &parquet->body;
	bool is_numeric = column->type == TFEV_COLUMN_INTEGER || column->type == TFEV_COLUMN_REAL;

	close_run(column);
	body->size = 0;
	tfev_buf_little_endian(body, column->levels.size, sizeof(uint32_t));
	tfev_buf_join(body, &column->levels);
	if (column->dictionary.count)
		pack_indices(body, column);
	else if (column->type == TFEV_COLUMN_BOOLEAN)
		pack_booleans(body, &column->values);
	return write_page(parquet, DATA_PAGE, encoding_of(column), parquet->group_rows,
	                  is_numeric ? &column->values : &(struct tfev_buf){0}, err);
}

static void describe_chunk(struct tfev_parquet *parquet, const struct tfev_parquet_column *column,
                           struct column_chunk chunk)
{
	static const enum encoding encodings[] = {PLAIN, RLE, RLE_DICTIONARY};
	size_t encoding_count = encoding_of(column) == RLE_DICTIONARY ? 3 : 2;
	struct tfev_thrift outer = {.out = &parquet->groups}; /* ColumnChunk */

	tfev_thrift_i64(&outer, 2, 0); /* file_offset, which is required but unused */

	struct tfev_thrift facts = tfev_thrift_struct(&outer, 3); /* ColumnMetaData */

	tfev_thrift_i32(&facts, 1, physical_types[column->type]);
	tfev_thrift_list(&facts, 2, TFEV_THRIFT_I32, encoding_count);
	for (size_t i = 0; i < encoding_count; i++)
		tfev_thrift_add_integer(facts.out, encodings[i]);
	tfev_thrift_list(&facts, 3, TFEV_THRIFT_STRING, 1); /* path_in_schema */
	tfev_thrift_add_string(facts.out, column->name);
	tfev_thrift_i32(&facts, 4, UNCOMPRESSED);
	tfev_thrift_i64(&facts, 5, parquet->group_rows);     /* num_values */
	tfev_thrift_i64(&facts, 6, chunk.end - chunk.start); /* total_uncompressed_size */
	tfev_thrift_i64(&facts, 7, chunk.end - chunk.start); /* total_compressed_size */
	tfev_thrift_i64(&facts, 9, chunk.data_start);        /* data_page_offset */
	if (chunk.data_start > chunk.start)
		tfev_thrift_i64(&facts, 11, chunk.start); /* dictionary_page_offset */
	tfev_thrift_end(&facts);
	tfev_thrift_end(&outer);
}

static void free_column(struct tfev_parquet_column *column)
{
	tfev_buf_free(&column->values);
	tfev_buf_free(&column->levels);
	tfev_map_free(&column->dictionary);
}

/* Fresh memory is slow, so a column keeps its room. But in a wide table, where other columns may be full next
 * time, all that room would add up. */
static void empty_column(const struct tfev_parquet *parquet, struct tfev_parquet_column *column)
{
	if (column->values.capacity * parquet->columns.count > 2 * TFEV_PARQUET_GROUP_BYTES)
		tfev_buf_free(&column->values);
	column->values.size = 0;
	tfev_buf_free(&column->levels);
	tfev_map_free(&column->dictionary);
}

static enum tfev_status write_column(struct tfev_parquet *parquet, struct tfev_parquet_column *column,
                                     struct tfev_error *err)
{
	struct column_chunk chunk = {.start = parquet->offset};

	TFEV_TRY(tfev_buf_status(&column->values, err));
	if (column->dictionary.count)
		TFEV_TRY(write_dictionary(parquet, &column->dictionary, err));
	chunk.data_start = parquet->offset;
	TFEV_TRY(write_values(parquet, column, err));
	chunk.end = parquet->offset;

	describe_chunk(parquet, column, chunk);
	empty_column(parquet, column);
	return TFEV_OK;
}

enum tfev_status tfev_parquet_write_group(struct tfev_parquet *parquet, struct tfev_error *err)
{
	struct tfev_thrift group = {.out = &parquet->groups}; /* RowGroup */

	TFEV_TRY(start_file(parquet, err));

	uint64_t start = parquet->offset;

	tfev_thrift_list(&group, 1, TFEV_THRIFT_STRUCT, parquet->columns.count);
	for (size_t i = 0; i < parquet->columns.count; i++)
		TFEV_TRY(write_column(parquet, &parquet->columns.items[i], err));
	tfev_thrift_i64(&group, 2, parquet->offset - start); /* total_byte_size */
	tfev_thrift_i64(&group, 3, parquet->group_rows);
	tfev_thrift_end(&group);

	parquet->group_count++;
	parquet->rows += parquet->group_rows;
	parquet->group_rows = 0;
	parquet->group_bytes = 0;
	return tfev_buf_status(&parquet->groups, err);
}

static void describe_column(struct tfev_buf *out, const struct tfev_parquet_column *column)
{
	struct tfev_thrift element = {.out = out}; /* SchemaElement */

	tfev_thrift_i32(&element, 1, physical_types[column->type]);
	tfev_thrift_i32(&element, 3, OPTIONAL);
	tfev_thrift_string(&element, 4, column->name);
	if (column->type == TFEV_COLUMN_TEXT) {
		tfev_thrift_i32(&element, 6, UTF8); /* converted_type */

		struct tfev_thrift logical_type = tfev_thrift_struct(&element, 10);
		struct tfev_thrift string_type = tfev_thrift_struct(&logical_type, 1);

		tfev_thrift_end(&string_type);
		tfev_thrift_end(&logical_type);
	}
	tfev_thrift_end(&element);
}

static void describe_file(struct tfev_buf *out, const struct tfev_parquet *parquet)
{
	struct tfev_thrift file = {.out = out}; /* FileMetaData */
	struct tfev_thrift root = {.out = out}; /* SchemaElement */

	tfev_thrift_i32(&file, 1, 1); /* version */
	tfev_thrift_list(&file, 2, TFEV_THRIFT_STRUCT, 1 + parquet->columns.count);
	tfev_thrift_string(&root, 4, TFEV_STR("schema"));
	tfev_thrift_i32(&root, 5, (uint32_t)parquet->columns.count); /* num_children */
	tfev_thrift_end(&root);
	for (size_t i = 0; i < parquet->columns.count; i++)
		describe_column(out, &parquet->columns.items[i]);

	tfev_thrift_i64(&file, 3, parquet->rows);
	tfev_thrift_list(&file, 4, TFEV_THRIFT_STRUCT, parquet->group_count);
	tfev_buf_join(out, &parquet->groups);
	tfev_thrift_string(&file, 6, TFEV_STR("tfev version " TFEV_VERSION)); /* created_by */
	tfev_thrift_end(&file);
}

enum tfev_status tfev_parquet_finish(struct tfev_parquet *parquet, struct tfev_error *err)
{
	struct tfev_buf *footer = &parquet->body;

	if (parquet->group_rows)
		TFEV_TRY(tfev_parquet_write_group(parquet, err));
	TFEV_TRY(start_file(parquet, err));
	footer->size = 0;
	describe_file(footer, parquet);
	if (footer->size > INT32_MAX)
		return tfev_fail(err, TFEV_INVALID, "the table has too many columns and rows for one Parquet file");
	tfev_buf_little_endian(footer, footer->size, sizeof(uint32_t));
	tfev_buf_text(footer, MAGIC);
	return write_bytes(parquet, footer, err);
}

void tfev_parquet_free(struct tfev_parquet *parquet)
{
	for (size_t i = 0; i < parquet->columns.count; i++)
		free_column(&parquet->columns.items[i]);
	free(parquet->columns.items);
	tfev_map_free(&parquet->names);
	tfev_buf_free(&parquet->groups);
	tfev_buf_free(&parquet->header);
	tfev_buf_free(&parquet->body);
}
