#include "view/sheet_parquet.h"

#include "base/scratch.h"

struct tfev_sheet_parquet {
	struct tfev_parquet writer;
	bool streams;

	/* Each waiting row is its size and then its cells. A cell is a byte for its type, and then nothing, a
	 * number's bits and type, or a size and text. */
	struct tfev_scratch waiting;
	struct tfev_buf row;
};

static enum tfev_status add_columns(struct tfev_sheet *sheet, struct tfev_error *err)
{
	for (size_t i = 0; i < sheet->columns.count; i++) {
		const struct tfev_sheet_column *column = &sheet->columns.items[i];

		/* A column without a type has only empty cells, where results would have been. */
		TFEV_TRY(tfev_parquet_add_column(&sheet->parquet->writer, column->name,
		                                 column->type ? column->type : TFEV_COLUMN_REAL, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_sheet_parquet_start(struct tfev_sheet *sheet, struct tfev_error *err)
{
	if (sheet->parquet)
		return TFEV_OK;
	sheet->parquet = calloc(1, sizeof *sheet->parquet);
	if (!sheet->parquet)
		return tfev_no_memory(err);
	sheet->parquet->writer.out = sheet->out;

	for (size_t i = 0; i < sheet->columns.count; i++)
		if (sheet->columns.items[i].type == TFEV_COLUMN_UNKNOWN)
			return TFEV_OK;
	sheet->parquet->streams = true;
	return add_columns(sheet, err);
}

enum tfev_status tfev_sheet_parquet_writer(struct tfev_sheet *sheet, struct tfev_parquet **writer,
                                           struct tfev_error *err)
{
	TFEV_TRY(sheet->failed ? tfev_no_memory(err) : tfev_sheet_parquet_start(sheet, err));
	*writer = &sheet->parquet->writer;
	return TFEV_OK;
}

static void put_text(struct tfev_parquet *writer, struct tfev_parquet_column *column, struct tfev_cell cell)
{
	char digits[TFEV_NUMBER_ROOM];

	if (cell.type >= TFEV_CELL_NUMBER)
		cell.text = tfev_str_between(digits, tfev_print_number(digits, cell.number));
	tfev_parquet_add_text(writer, column, cell.text, &(struct tfev_parquet_entry){0});
}

void tfev_sheet_parquet_put(struct tfev_sheet *sheet, size_t index, struct tfev_cell cell)
{
	struct tfev_parquet *writer = &sheet->parquet->writer;
	struct tfev_parquet_column *column = &writer->columns.items[index];
	enum tfev_column_type type = sheet->columns.items[index].type;

	if (tfev_cell_type(cell) == TFEV_COLUMN_UNKNOWN) {
		tfev_parquet_add_null(writer, column);
	} else if (type == TFEV_COLUMN_TEXT) {
		put_text(writer, column, cell);
	} else if (type == TFEV_COLUMN_BOOLEAN) {
		tfev_parquet_add_boolean(writer, column, tfev_cell_is_true(cell));
	} else if (type == TFEV_COLUMN_INTEGER) {
		tfev_parquet_add_integer(writer, column, cell.number.integer);
	} else {
		sheet->rounded_integers += tfev_is_rounded_as_real(cell.number);
		tfev_parquet_add_real(writer, column, tfev_number_real(cell.number));
	}
}

static void keep_cell(struct tfev_buf *row, struct tfev_cell cell)
{
	tfev_buf_byte(row, (char)cell.type);
	if (cell.type >= TFEV_CELL_NUMBER) {
		tfev_buf_little_endian(row, cell.number.natural, sizeof(uint64_t));
		tfev_buf_byte(row, (char)cell.number.type);
	} else if (cell.type != TFEV_CELL_EMPTY) {
		tfev_buf_little_endian(row, cell.text.size, sizeof(uint64_t));
		tfev_buf_add(row, cell.text);
	}
}

static struct tfev_cell take_cell(struct tfev_str *row)
{
	struct tfev_cell cell = {.type = (uint8_t)row->data[0]};

	*row = tfev_str_skip(*row, 1);
	if (cell.type == TFEV_CELL_EMPTY)
		return cell;

	uint64_t word = tfev_load64(row->data);

	*row = tfev_str_skip(*row, sizeof word);
	if (cell.type >= TFEV_CELL_NUMBER) {
		cell.number = (struct tfev_number){.natural = word, .type = (uint8_t)row->data[0]};
		*row = tfev_str_skip(*row, 1);
	} else {
		cell.text = tfev_str_head(*row, (size_t)word);
		*row = tfev_str_skip(*row, cell.text.size);
	}
	return cell;
}

void tfev_sheet_parquet_add(struct tfev_sheet *sheet, struct tfev_cell cell)
{
	struct tfev_sheet_column *column = &sheet->columns.items[sheet->column];

	if (sheet->parquet->streams) {
		tfev_sheet_parquet_put(sheet, sheet->column, cell);
	} else {
		column->type = tfev_common_type(column->type, tfev_cell_type(cell));
		keep_cell(&sheet->parquet->row, cell);
	}
}

enum tfev_status tfev_sheet_parquet_end_row(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_sheet_parquet *parquet = sheet->parquet;
	char size[sizeof(uint64_t)];

	if (parquet->streams)
		return tfev_parquet_end_row(&parquet->writer, err);
	TFEV_TRY(tfev_buf_status(&parquet->row, err));
	tfev_store64(size, parquet->row.size);
	TFEV_TRY(tfev_scratch_add(&parquet->waiting, (struct tfev_str){size, sizeof size}, err));
	TFEV_TRY(tfev_scratch_add(&parquet->waiting, tfev_buf_str(&parquet->row), err));
	parquet->row.size = 0;
	return TFEV_OK;
}

/* Replaces parquet->row by the next `size` bytes that wait. */
static enum tfev_status read_waiting(struct tfev_sheet_parquet *parquet, uint64_t *offset, size_t size,
                                     struct tfev_error *err)
{
	parquet->row.size = 0;
	TFEV_TRY(tfev_scratch_read(&parquet->waiting, *offset, size, &parquet->row, err));
	*offset += size;
	return TFEV_OK;
}

enum tfev_status tfev_sheet_parquet_complete(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_sheet_parquet *parquet = sheet->parquet;

	if (!parquet->streams)
		TFEV_TRY(add_columns(sheet, err));
	for (uint64_t offset = 0; offset < parquet->waiting.size;) {
		TFEV_TRY(read_waiting(parquet, &offset, sizeof(uint64_t), err));
		TFEV_TRY(read_waiting(parquet, &offset, (size_t)tfev_load64(parquet->row.data), err));

		struct tfev_str row = tfev_buf_str(&parquet->row);

		for (size_t i = 0; row.size; i++)
			tfev_sheet_parquet_put(sheet, i, take_cell(&row));
		TFEV_TRY(tfev_parquet_end_row(&parquet->writer, err));
	}
	return tfev_parquet_finish(&parquet->writer, err);
}

void tfev_sheet_parquet_free(struct tfev_sheet *sheet)
{
	if (!sheet->parquet)
		return;
	tfev_parquet_free(&sheet->parquet->writer);
	tfev_scratch_free(&sheet->parquet->waiting);
	tfev_buf_free(&sheet->parquet->row);
	free(sheet->parquet);
}
