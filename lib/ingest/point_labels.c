#include "ingest/point_labels.h"

#include <inttypes.h>

#include "format/text.h"
#include "source/array_file.h"
#include "table/sniff.h"
#include "tensor/elements.h"

struct reader {
	struct tfev_point_labels *labels;
	size_t columns; /* Of the first line; 0 until that is read. */
};

/* The Projector passes over a blank line, which would give every later point its neighbour's label. */
static enum tfev_status add_line(struct reader *reader, struct tfev_str line, struct tfev_error *err)
{
	struct tfev_point_labels *labels = reader->labels;
	size_t columns = 1 + tfev_str_count(line, '\t');
	bool is_header = reader->columns == 0 && columns > 1;

	if (tfev_str_trim(line).size == 0)
		return tfev_fail(err, TFEV_INVALID, "the label is blank, which the Projector cannot show");
	if (tfev_str_has(line, '\0'))
		return tfev_fail(err, TFEV_INVALID, "this is binary data, and no labels");
	if (reader->columns && columns != reader->columns)
		return tfev_fail(err, TFEV_INVALID, "there %s %zu column%s, but %zu in the first line",
		                 columns == 1 ? "is" : "are", columns, tfev_plural(columns), reader->columns);

	reader->columns = columns;
	labels->has_header |= is_header;
	labels->count += !is_header;
	tfev_text_add_utf8(&labels->text, line);
	tfev_buf_byte(&labels->text, '\n');
	return tfev_buf_status(&labels->text, err);
}

static enum tfev_status add_lines(struct reader *reader, struct tfev_str rest, struct tfev_error *err)
{
	struct tfev_str line;

	while (tfev_str_ends(rest, "\n") || tfev_str_ends(rest, "\r") || tfev_str_ends(rest, " "))
		rest.size--;
	for (uint64_t number = 1; tfev_str_split(&rest, '\n', &line); number++) {
		line.size -= tfev_str_ends(line, "\r");

		enum tfev_status status = add_line(reader, line, err);

		TFEV_TRY(tfev_locate(err, status, "line %" PRIu64, number));
	}
	return TFEV_OK;
}

static enum tfev_status add_row(struct reader *reader, const struct tfev_rows *rows,
                                const struct tfev_row *row, struct tfev_buf *line, struct tfev_error *err)
{
	if (row->problem)
		return tfev_fail(err, TFEV_INVALID, "%s", row->problem);

	line->size = 0;
	for (size_t i = 0; i < row->count; i++) {
		struct tfev_str cell = tfev_row_entries(rows, row)[i].text;

		tfev_buf_repeat(line, '\t', i > 0);
		for (size_t j = 0; j < cell.size; j++)
			tfev_buf_byte(line, (char)(tfev_is_space(cell.data[j]) ? ' ' : cell.data[j]));
	}
	TFEV_TRY(tfev_buf_status(line, err));
	return add_line(reader, tfev_buf_str(line), err);
}

/* Spreadsheets may save CSV with semicolons or tabs. A space is part of a label. */
static enum tfev_status find_delimiter(struct tfev_str text, char *delimiter, struct tfev_error *err)
{
	struct tfev_csv_head head = {0};
	enum tfev_status status = tfev_csv_sniff(tfev_str_whole_lines(text), 0,
	                                         &(struct tfev_table_options){.holds_arrays = true}, &head, err);

	*delimiter =
		(char)(head.dialect.delimiter == ';' || head.dialect.delimiter == '\t' ? head.dialect.delimiter
	                                                                           : ',');
	tfev_csv_head_free(&head);
	return status == TFEV_NOMEM ? status : TFEV_OK;
}

static enum tfev_status add_csv(struct reader *reader, struct tfev_str text, struct tfev_error *err)
{
	struct tfev_rows rows = {0};
	struct tfev_buf line = {0};
	struct tfev_dialect dialect = {0};

	TFEV_TRY(find_delimiter(text, &dialect.delimiter, err));

	enum tfev_status status = tfev_csv_parse(&dialect, text, 1, SIZE_MAX, &rows, err);

	for (size_t i = 0; status == TFEV_OK && i < rows.rows.count; i++) {
		status = add_row(reader, &rows, &rows.rows.items[i], &line, err);
		tfev_error_locate(err, status, "line %" PRIu64, rows.rows.items[i].line);
	}
	tfev_rows_free(&rows);
	tfev_buf_free(&line);
	return status;
}

static enum tfev_status read_text(struct tfev_point_labels *labels, const char *path, struct tfev_error *err)
{
	struct reader reader = {.labels = labels};
	struct tfev_str stem;
	struct tfev_str ending;
	struct tfev_text text;

	labels->is_csv =
		tfev_str_split_last(tfev_str(path), '.', &stem, &ending) && tfev_str_is_caseless(ending, "csv");

	enum tfev_status status = tfev_text_open(&text, path, err);

	if (status == TFEV_OK)
		status = tfev_text_fill_all(&text, err);
	if (status == TFEV_OK) {
		status = labels->is_csv ? add_csv(&reader, tfev_text_rest(&text), err)
		                        : add_lines(&reader, tfev_text_rest(&text), err);
		tfev_error_locate(err, status, "%s", text.stream.name);
	}
	tfev_text_close(&text);
	return status;
}

static enum tfev_status add_numbers(struct tfev_point_labels *labels, struct tfev_elements *elements,
                                    struct tfev_error *err)
{
	char element[sizeof(double)];

	for (labels->count = elements->left; elements->left;) {
		TFEV_TRY(tfev_elements_copy(elements, element, 1, err));
		tfev_buf_number(&labels->text, tfev_dtype_read(elements->subarray->dtype, element));
		tfev_buf_byte(&labels->text, '\n');
	}
	return tfev_buf_status(&labels->text, err);
}

static enum tfev_status add_array(struct tfev_point_labels *labels, const struct tfev_archive *archive,
                                  struct tfev_error *err)
{
	const struct tfev_member *member = archive->members.items;

	if (archive->members.count != 1 || member->type.holds || member->view->shape.rank != 1)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: labels must be text, or a file with just one 1-d array of numbers",
		                 archive->name);

	struct tfev_subarray subarray = tfev_subarray_of(member);
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, &subarray, subarray.view, err);

	if (status == TFEV_OK)
		status = add_numbers(labels, &elements, err);
	tfev_elements_close(&elements);
	return status;
}

enum tfev_status tfev_point_labels_read(struct tfev_point_labels *labels, const char *path,
                                        struct tfev_env *env, struct tfev_error *err)
{
	bool is_arrays;

	TFEV_TRY(tfev_detect_array_file(path, &is_arrays, err));
	if (!is_arrays)
		return read_text(labels, path, err);

	struct tfev_archive archive = {0};
	enum tfev_status status = tfev_array_file_open(&archive, path, env, err);

	if (status == TFEV_OK)
		status = add_array(labels, &archive, err);
	tfev_archive_close(&archive);
	return status;
}

bool tfev_point_labels_for(const struct tfev_point_labels *labels, uint64_t points, struct tfev_str *text)
{
	struct tfev_str header;

	*text = tfev_buf_str(&labels->text);
	if (labels->is_csv && !labels->has_header && labels->count == points + 1)
		return tfev_str_split(text, '\n', &header);
	return labels->count == points;
}
