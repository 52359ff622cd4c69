/* Cuts the text into blocks of whole rows, which threads parse at once, and delivers the rows in order. */
#include "base/limits.h"
#include "base/pipeline.h"
#include "base/utf8.h"
#include "table/columns.h"
#include "table/sideways.h"

struct block {
	struct tfev_buf text;
	uint64_t line;
	struct tfev_rows rows;
	const char *ending_problem; /* What is wrong with the JSON after the block. */
	bool is_cut;                /* The problem is only that the JSON ends too soon. */
};

/* One pass over the rows. */
struct pass {
	struct tfev_table *table;
	tfev_row_fn *each;
	void *context;
	uint64_t bytes_done;
	enum {
		OUTSIDE_LIST,
		AT_FIRST_ELEMENT,
		AFTER_ELEMENT,
		AFTER_COMMA,
		BROKEN
	} place;
};

/* Returns false if the byte is no punctuation of the outermost list. */
static bool skip_punctuation(struct pass *pass, char c)
{
	if (pass->place == OUTSIDE_LIST && c == '[')
		pass->place = AT_FIRST_ELEMENT;
	else if (pass->place != OUTSIDE_LIST && c == ']')
		pass->place = OUTSIDE_LIST;
	else if (pass->place == AFTER_ELEMENT && c == ',')
		pass->place = AFTER_COMMA;
	else
		return tfev_is_space(c) ||
		       (pass->place == OUTSIDE_LIST && (c == ',' || (c == '`' && pass->table->syntax.is_fenced)));
	return true;
}

/* Copies whole values into the block, with spaces in place of the punctuation of a list around them. */
static size_t take_values(struct pass *pass, struct tfev_str text, struct block *block)
{
	size_t at = 0;

	while (at < text.size) {
		char c = text.data[at];

		if (skip_punctuation(pass, c)) {
			tfev_buf_byte(&block->text, c == '\n' ? '\n' : ' ');
			at++;
			continue;
		}
		if (pass->place == AFTER_ELEMENT || (pass->place == OUTSIDE_LIST && c != '{')) {
			block->ending_problem = pass->place == AFTER_ELEMENT
			                            ? "not valid JSON: a comma is missing"
			                            : "not valid JSON: there is text after the end";
			pass->place = BROKEN;
			break;
		}

		size_t size = tfev_json_value_size(tfev_str_skip(text, at));

		if (size == 0)
			break;
		tfev_buf_add(&block->text, (struct tfev_str){text.data + at, size});
		at += size;
		pass->place = pass->place == OUTSIDE_LIST ? OUTSIDE_LIST : AFTER_ELEMENT;
	}
	return at;
}

/* Moves what it can from the text to the block, and returns its size. */
static size_t take_rows(struct pass *pass, struct block *block)
{
	const struct tfev_table *table = pass->table;
	struct tfev_str rest = tfev_text_rest(&table->text);
	bool ended = table->text.ended;

	if (table->syntax.form == TFEV_JSON_VALUES) {
		size_t size = take_values(pass, rest, block);

		if (ended && pass->place != BROKEN && (size < rest.size || pass->place != OUTSIDE_LIST)) {
			block->ending_problem = "the JSON ends too soon";
			block->is_cut = true;
			pass->place = BROKEN;
		}
		return size;
	}

	if (!ended)
		rest.size = table->syntax.form == TFEV_DELIMITED
		                ? tfev_csv_whole_rows(&table->syntax.head.dialect, rest)
		                : tfev_str_whole_lines(rest).size;
	tfev_buf_add(&block->text, rest);
	return rest.size;
}

static enum tfev_status cut_block(void *shared, void *job, struct tfev_error *err)
{
	struct pass *pass = shared;
	struct block *block = job;
	struct tfev_text *text = &pass->table->text;

	block->text.size = 0;
	block->line = text->line;
	block->ending_problem = NULL;
	block->is_cut = false;
	while (pass->place != BROKEN) {
		size_t size = take_rows(pass, block);

		tfev_text_use(text, size);
		if (size || block->ending_problem)
			return tfev_buf_status(&block->text, err);
		if (text->ended)
			break;
		if (tfev_text_rest(text).size >
		    (pass->table->syntax.holds_events ? TFEV_MAX_DOCUMENT : TFEV_MAX_LINE))
			return tfev_text_refuse_long_line(text, err);
		TFEV_TRY(tfev_text_double(text, err));
	}
	return TFEV_END;
}

static enum tfev_status add_json_row(const struct tfev_table *table, struct tfev_rows *rows,
                                     struct tfev_str row_text, uint64_t line, struct tfev_error *err)
{
	TFEV_TRY(tfev_rows_begin(rows, row_text, line, err));
	return table->syntax.holds_events ? TFEV_OK : tfev_json_parse_row(rows, err);
}

/* Lines without a number are no rows. */
static enum tfev_status add_printed_row(const struct tfev_table *table, struct tfev_rows *rows,
                                        struct tfev_str row_text, uint64_t line, bool ends_input,
                                        struct tfev_error *err)
{
	TFEV_TRY(tfev_rows_begin(rows, row_text, line, err));
	TFEV_TRY(table->options->parse_printed_row(rows, err));
	TFEV_LAST(rows->rows).unterminated = ends_input;
	rows->rows.count -= TFEV_LAST(rows->rows).count == 0 && !TFEV_LAST(rows->rows).problem;
	return TFEV_OK;
}

static enum tfev_status parse_lines(const struct tfev_table *table, struct block *block,
                                    struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&block->text);
	struct tfev_str row_text;

	for (uint64_t line = block->line; tfev_str_split(&rest, '\n', &row_text); line++) {
		(void)tfev_str_take(&row_text, TFEV_BYTE_ORDER_MARK);
		row_text = tfev_str_trim(row_text);
		row_text.size -= tfev_str_ends(row_text, ",");
		if (row_text.size == 0 || tfev_json_is_comment(row_text))
			continue;
		if (table->syntax.form == TFEV_PRINTED_LINES) {
			TFEV_TRY(add_printed_row(table, &block->rows, row_text, line, !rest.data, err));
			continue;
		}
		TFEV_TRY(add_json_row(table, &block->rows, row_text, line, err));
		TFEV_LAST(block->rows.rows).unterminated = !rest.data && tfev_json_value_size(row_text) == 0;
	}
	return TFEV_OK;
}

static enum tfev_status parse_values(const struct tfev_table *table, struct block *block,
                                     struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&block->text);
	uint64_t line = block->line;

	while (rest.size) {
		size_t size = tfev_is_space(rest.data[0]) ? 1 : tfev_json_value_size(rest);
		struct tfev_str row_text = tfev_str_head(rest, size ? size : rest.size);

		if (!tfev_is_space(rest.data[0]))
			TFEV_TRY(add_json_row(table, &block->rows, row_text, line, err));
		line += tfev_str_count(row_text, '\n');
		rest = tfev_str_skip(rest, row_text.size);
	}
	if (block->ending_problem) {
		TFEV_TRY(tfev_rows_begin(&block->rows, TFEV_STR(""), line, err));
		TFEV_LAST(block->rows.rows).problem = block->ending_problem;
		TFEV_LAST(block->rows.rows).ends_reading = true;
		TFEV_LAST(block->rows.rows).unterminated = block->is_cut && table->options->may_grow;
	}
	return TFEV_OK;
}

static enum tfev_status parse_delimited(const struct tfev_csv_head *head, struct block *block,
                                        struct tfev_error *err)
{
	TFEV_TRY(
		tfev_csv_parse(&head->dialect, tfev_buf_str(&block->text), block->line, SIZE_MAX, &block->rows, err));
	return head->has_series_in_rows ? tfev_sideways_turn(head, &block->rows, err) : TFEV_OK;
}

/* What struct tfev_rows needs to read the lists within JSON rows; NULL where they are to be left out. */
static const struct tfev_table_options *list_options(const struct tfev_table *table)
{
	return table->options->holds_arrays || table->syntax.form == TFEV_PRINTED_LINES ? NULL : table->options;
}

static enum tfev_status parse_block(void *shared, void *job, struct tfev_error *err)
{
	const struct tfev_table *table = ((struct pass *)shared)->table;
	struct block *block = job;

	tfev_rows_clear(&block->rows);
	block->rows.options = list_options(table);
	if (table->syntax.form == TFEV_DELIMITED)
		return parse_delimited(&table->syntax.head, block, err);
	return table->syntax.form == TFEV_JSON_VALUES ? parse_values(table, block, err)
	                                              : parse_lines(table, block, err);
}

static void read_booleans(struct tfev_rows *rows)
{
	for (size_t i = 0; i < rows->entries.count; i++) {
		struct tfev_entry *entry = &rows->entries.items[i];
		bool is_true = tfev_str_is_caseless(entry->text, "true");

		if (is_true || tfev_str_is_caseless(entry->text, "false")) {
			entry->text = is_true ? TFEV_STR("1") : TFEV_STR("0");
			entry->number = is_true;
			entry->is_number = true;
		}
	}
}

static enum tfev_status deliver_rows(void *shared, struct tfev_rows *rows, struct tfev_error *err)
{
	struct pass *pass = shared;

	if (pass->table->options->has_booleans)
		read_booleans(rows);
	for (size_t i = 0; i < rows->rows.count; i++) {
		struct tfev_row *row = &rows->rows.items[i];
		enum tfev_status status = tfev_columns_bind(pass->table, rows, row, err);

		if (status == TFEV_END)
			continue;
		TFEV_TRY(status);
		TFEV_TRY(pass->each(pass->context, row, tfev_row_entries(rows, row), err));
	}
	return TFEV_OK;
}

static enum tfev_status deliver_block(void *shared, void *job, struct tfev_error *err)
{
	struct pass *pass = shared;
	const struct tfev_stream *input = &pass->table->text.stream;
	struct block *block = job;

	pass->bytes_done += block->text.size;
	tfev_progress(pass->table->env, pass->bytes_done, input->seekable && !input->inflater ? input->size : 0);
	return deliver_rows(shared, &block->rows, err);
}

static void release_block(void *job)
{
	struct block *block = job;

	tfev_buf_free(&block->text);
	tfev_rows_free(&block->rows);
}

/* The text before the data was seen whole when the table was opened. */
static enum tfev_status go_to_first_row(struct tfev_table *table, struct tfev_error *err)
{
	tfev_text_rewind(&table->text);
	while (table->text.buf.size < table->syntax.head.size && !table->text.ended)
		TFEV_TRY(tfev_text_fill(&table->text, err));
	tfev_text_use(&table->text, TFEV_MIN(table->syntax.head.size, table->text.buf.size));
	return TFEV_OK;
}

/* A pipe's rows must not wait behind a read, a small file is done before a thread has started, and each
 * thread would hold its own copies of huge rows. */
static size_t useful_threads(const struct tfev_table *table, size_t threads)
{
	const struct tfev_stream *input = &table->text.stream;

	if (!input->seekable || table->syntax.holds_events || table->text.buf.capacity > 2 * TFEV_MIB)
		return 1;
	return (size_t)TFEV_MIN(TFEV_MIN(threads, 4), input->size / (256 * TFEV_KIB));
}

enum tfev_status tfev_table_each_row(struct tfev_table *table, tfev_row_fn *each, void *context,
                                     size_t threads, struct tfev_error *err)
{
	struct pass pass = {.table = table, .each = each, .context = context};
	struct tfev_pipeline pipeline = {
		.stages = {{cut_block, .ordered = true},
	               {parse_block, .ordered = false},
	               {deliver_block, .ordered = true}},
		.shared = &pass,
		.threads = useful_threads(table, threads),
		.spare_jobs = 1,
		.job_size = sizeof(struct block),
		.release = release_block,
	};

	TFEV_TRY(tfev_columns_start(table, err));
	if (table->syntax.form == TFEV_JSON_DOCUMENT)
		return tfev_document_each_row(&table->syntax.document, list_options(table), deliver_rows, &pass, err);
	TFEV_TRY(go_to_first_row(table, err));
	return tfev_pipeline_run(&pipeline, err);
}
