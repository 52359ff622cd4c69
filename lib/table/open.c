/* Finds out what kind of table a text is. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/limits.h"
#include "event/json.h"
#include "table/table.h"

#define SAMPLE_LINES 200
#define SAMPLE_SIZE (256 * TFEV_KIB) /* Bytes that are enough for a sample that has a few lines. */
#define LONGEST_WAIT 0.4             /* Seconds, so that a pipe's first row is visible within one. */
#define MOST_RETAINED (8 * TFEV_MIB)
#define SHORT_LIST 256 /* Bytes. */

bool tfev_table_waited_enough(struct tfev_table *table)
{
	if (table->text.stream.seekable)
		return false;
	if (table->wait_ends == 0)
		table->wait_ends = tfev_monotonic() + LONGEST_WAIT;

	double left = table->wait_ends - tfev_monotonic();

	return table->text.buf.size > MOST_RETAINED || left <= 0 || !tfev_stream_ready(&table->text.stream, left);
}

static struct tfev_str whole_lines(const struct tfev_table *table)
{
	struct tfev_str sample = tfev_buf_str(&table->text.buf);
	bool is_complete = table->text.ended && !table->options->may_grow;

	return is_complete ? sample : tfev_str_whole_lines(sample);
}

/* Whether the last line could be data: it has a number that is not part of a name. */
static bool ends_in_data(struct tfev_str lines)
{
	struct tfev_str last = tfev_str_trim(lines);

	(void)tfev_str_split_last(last, '\n', &lines, &last);
	for (size_t i = 0; i < last.size && last.data[0] != '#'; i++)
		if (tfev_is_digit(last.data[i]) &&
		    (i == 0 || tfev_str_has(TFEV_STR(",;|\t \"[:="), last.data[i - 1])))
			return true;
	return false;
}

static struct tfev_str after_comments(const struct tfev_table *table)
{
	struct tfev_str text = tfev_buf_str(&table->text.buf);

	return tfev_str_skip(text, tfev_json_comments_size(text));
}

static bool is_json(const struct tfev_table *table)
{
	enum tfev_input_format format = table->options->format;

	if (format != TFEV_INPUT_ANY || table->options->delimiter)
		return format >= TFEV_INPUT_JSON;
	return tfev_looks_like_json(after_comments(table));
}

/* The elements of a list need no line ends. */
static bool ends_in_element(const struct tfev_table *table)
{
	struct tfev_str text = tfev_str_trim(after_comments(table));

	text.size -= tfev_str_ends(text, ",");
	return tfev_str_starts(text, "[") && tfev_str_ends(text, "}");
}

static enum tfev_status gather_sample(struct tfev_table *table, struct tfev_error *err)
{
	struct tfev_text *text = &table->text;

	while (!text->ended) {
		struct tfev_str lines = whole_lines(table);
		size_t count = tfev_str_count(lines, '\n');
		size_t fewest = text->buf.size > MOST_RETAINED ? 2 : 4;

		if (count > SAMPLE_LINES || (text->buf.size > SAMPLE_SIZE && (count >= fewest || is_json(table))))
			break;
		if ((ends_in_data(lines) || ends_in_element(table)) && tfev_table_waited_enough(table))
			break;
		if (text->buf.size - lines.size > TFEV_MAX_LINE)
			return tfev_text_refuse_long_line(text, err);
		TFEV_TRY(tfev_text_double(text, err));
	}
	return TFEV_OK;
}

static enum tfev_status given_delimiter(const struct tfev_table_options *options, char *delimiter,
                                        struct tfev_error *err)
{
	struct tfev_str given = tfev_str(options->delimiter);

	*delimiter = options->format == TFEV_INPUT_TSV ? '\t' : 0;
	if (tfev_str_is(given, "tab") || tfev_str_is(given, "\\t"))
		*delimiter = '\t';
	else if (tfev_str_is(given, "space"))
		*delimiter = TFEV_SPACES;
	else if (given.size == 1 && !tfev_is_digit(given.data[0]) &&
	         !tfev_str_has(TFEV_STR("\".+-eE\r\n"), given.data[0]))
		*delimiter = given.data[0];
	else if (options->delimiter)
		return tfev_fail(err, TFEV_USAGE,
		                 "--delimiter is \"tab\", \"space\", or one character that no number has");
	return TFEV_OK;
}

static enum tfev_status open_delimited(struct tfev_table *table, struct tfev_csv_head *sniffed,
                                       struct tfev_error *err)
{
	struct tfev_csv_head *head = &table->syntax.head;
	char delimiter;

	TFEV_TRY(given_delimiter(table->options, &delimiter, err));

	enum tfev_status status = TFEV_OK;

	if (sniffed && sniffed->has_full_sample) {
		*head = *sniffed;
		*sniffed = (struct tfev_csv_head){0};
	} else {
		status = tfev_csv_sniff(whole_lines(table), delimiter, table->options, head, err);
	}
	table->syntax.form = head->is_printed ? TFEV_PRINTED_LINES : TFEV_DELIMITED;
	return tfev_locate(err, status, "%s", table->name);
}

/* Reads on until the value that starts `offset` bytes into the text is whole. Empty if it never is. */
static enum tfev_status gather_value(struct tfev_table *table, size_t offset, struct tfev_str *value,
                                     struct tfev_error *err)
{
	for (struct tfev_text *text = &table->text;;) {
		*value = tfev_str_skip(tfev_buf_str(&text->buf), offset);
		value->size = tfev_json_value_size(*value);
		if (value->size || text->ended)
			return TFEV_OK;
		if (text->buf.size > TFEV_MAX_DOCUMENT)
			return tfev_fail(
				err, TFEV_INVALID,
				"%s: past the limit of %zu MiB for one JSON object; JSON Lines may be of any length",
				table->name, TFEV_MAX_DOCUMENT / TFEV_MIB);
		TFEV_TRY(tfev_text_double(text, err));
	}
}

/* What follows the first value. Unless it must be known, a pipe is not kept waiting for it. */
static enum tfev_status gather_after(struct tfev_table *table, size_t size, bool must_know,
                                     struct tfev_str *after, struct tfev_error *err)
{
	for (;;) {
		*after = tfev_str_skip(tfev_buf_str(&table->text.buf), table->syntax.head.size + size);
		if (tfev_str_trim(*after).size || table->text.ended ||
		    (!must_know && after->size && tfev_table_waited_enough(table)))
			return TFEV_OK;
		TFEV_TRY(tfev_text_fill(&table->text, err));
	}
}

static bool ends_line(struct tfev_str after)
{
	struct tfev_str line;

	(void)tfev_str_split(&after, '\n', &line);
	line = tfev_str_trim(line);
	return line.size == 0 || tfev_str_is(line, ",");
}

/* If the value does not parse, *root is NULL; the error comes when its row is read. */
static enum tfev_status look_at_value(struct tfev_table *table, struct tfev_str value, cJSON **root,
                                      struct tfev_error *err)
{
	enum tfev_status status = tfev_json_parse(value, 1, root, err);

	table->syntax.holds_events |= table->options->format == TFEV_INPUT_ANY && tfev_json_is_event(*root);
	return status == TFEV_INVALID ? TFEV_OK : status;
}

/* An object is the table itself if it has lists and nothing follows it. Otherwise it is the first row. */
static enum tfev_status open_object(struct tfev_table *table, struct tfev_error *err)
{
	bool must_be_lines = table->options->format == TFEV_INPUT_JSONL;
	struct tfev_str value;
	struct tfev_str after;
	cJSON *root;

	TFEV_TRY(gather_value(table, table->syntax.head.size, &value, err));
	TFEV_TRY(look_at_value(table, value, &root, err));
	if (root)
		TFEV_TRY(tfev_document_open(&table->syntax.document, root, err));

	bool is_one_line = !tfev_str_has(value, '\n');
	bool may_be_table = table->syntax.document.used_count && !table->syntax.holds_events && !must_be_lines;

	TFEV_TRY(gather_after(table, value.size, may_be_table, &after, err));
	if (may_be_table && (tfev_str_trim(after).size == 0 || tfev_is_fence(after))) {
		table->syntax.form = TFEV_JSON_DOCUMENT;
		return TFEV_OK;
	}

	bool starts_lines = value.size ? is_one_line && ends_line(after)
	                               : !tfev_str_starts(after, "{\n") && !tfev_str_starts(after, "{\r\n");

	table->syntax.form =
		starts_lines || (must_be_lines && (is_one_line || !root)) ? TFEV_JSON_LINES : TFEV_JSON_VALUES;
	tfev_document_free(&table->syntax.document);
	return TFEV_OK;
}

/* A list is the table itself, unless it is flat and the next line has another. A short one on a pipe that has
 * gone quiet is taken for a row. */
static enum tfev_status open_list(struct tfev_table *table, struct tfev_error *err)
{
	struct tfev_str start = after_comments(table);
	struct tfev_str first = tfev_str_head(start, tfev_json_value_size(start));
	struct tfev_str element = tfev_str_trim(tfev_str_skip(start, start.size > 0));
	struct tfev_str after = {0};
	bool is_flat = first.size && !tfev_str_has(tfev_str_skip(first, 1), '[') && !tfev_str_has(first, '{') &&
	               !tfev_str_has(first, '\n');
	cJSON *root;

	TFEV_TRY(look_at_value(table, tfev_str_head(element, tfev_json_value_size(element)), &root, err));
	cJSON_Delete(root);
	if (is_flat)
		TFEV_TRY(gather_after(table, first.size, first.size > SHORT_LIST, &after, err));

	bool is_line = is_flat && ends_line(after) && (tfev_str_trim(after).size || !table->text.ended);

	table->syntax.form =
		is_line || table->options->format == TFEV_INPUT_JSONL ? TFEV_JSON_LINES : TFEV_JSON_VALUES;
	return TFEV_OK;
}

enum tfev_status tfev_table_open(struct tfev_table *table, struct tfev_text *text,
                                 struct tfev_csv_head *sniffed, const struct tfev_table_options *options,
                                 struct tfev_env *env, struct tfev_error *err)
{
	*table = (struct tfev_table){.options = options,
	                             .env = env,
	                             .name = text->stream.name,
	                             .text = *text,
	                             .syntax.holds_events = options->format == TFEV_INPUT_EVENTS};
	*text = (struct tfev_text){0};
	table->text.retains = !table->text.stream.seekable;

	TFEV_TRY(gather_sample(table, err));
	if (!is_json(table))
		return open_delimited(table, sniffed, err);
	table->syntax.head.size = tfev_json_comments_size(tfev_buf_str(&table->text.buf));
	table->syntax.is_fenced = tfev_is_fence(tfev_buf_str(&table->text.buf));
	return tfev_str_starts(after_comments(table), "{") ? open_object(table, err) : open_list(table, err);
}

enum tfev_status tfev_table_locate(const struct tfev_table *table, uint64_t line,
                                   const struct tfev_column *column, enum tfev_status status,
                                   struct tfev_error *err)
{
	const char *unit = table->syntax.form == TFEV_JSON_DOCUMENT ? "row" : "line";

	if (status != TFEV_INVALID)
		return status;
	if (!column)
		return tfev_locate(err, status, "%s: %s %" PRIu64, table->name, unit, line);
	return tfev_locate(err, status, "%s: %s %" PRIu64 ", column \"%.*s\"", table->name, unit, line,
	                   TFEV_FMT(column->name));
}

void tfev_table_close(struct tfev_table *table)
{
	tfev_text_close(&table->text);
	tfev_csv_head_free(&table->syntax.head);
	tfev_document_free(&table->syntax.document);
	tfev_map_free(&table->columns.all);
	free(table->columns.positions.items);
	tfev_buf_free(&table->columns.title);
	*table = (struct tfev_table){0};
}
