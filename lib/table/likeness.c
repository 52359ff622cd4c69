#include "table/likeness.h"

#include "base/limits.h"
#include "table/json_rows.h"
#include "table/sample.h"

#define ENOUGH_BYTES (128 * TFEV_KIB)
#define MOST_TITLES 2 /* Above aligned columns. More are the banner of a printed log. */

bool tfev_is_enough_to_judge(struct tfev_str start)
{
	return start.size >= ENOUGH_BYTES;
}

/* Such as "[08:00:06] starting", where more text follows what could be a list. */
static bool is_plain_line(struct tfev_str line)
{
	struct tfev_str trimmed = tfev_str_trim(line);

	if (tfev_str_starts(line, "[")) {
		struct tfev_str after = tfev_str_trim(tfev_str_skip(trimmed, tfev_json_value_size(trimmed)));

		return after.size && after.size < trimmed.size && after.data[0] != ',';
	}
	return line.size && !tfev_str_has(TFEV_STR("{}]\"' \t\r#/,`"), line.data[0]);
}

/* A job may print its settings as JSON, and then go on in plain lines. Python's dicts are printed too. */
static enum tfev_table_likeness judge_json(struct tfev_str text)
{
	struct tfev_str line;
	size_t lines = 0;
	size_t plain_lines = 0;

	/* No JSON has the escape that starts a colour. */
	if (tfev_str_starts(text, "{'") || tfev_str_starts(text, "[\x1b"))
		return TFEV_UNLIKE_TABLE;
	for (; lines < TFEV_SAMPLE_ROWS && tfev_str_split(&text, '\n', &line); lines++) {
		plain_lines += is_plain_line(line);
		if (lines == 0 && plain_lines)
			return tfev_str_starts(line, "[") ? TFEV_NO_TABLE : TFEV_UNLIKE_TABLE;
	}
	return plain_lines > 2 && 4 * plain_lines > lines ? TFEV_UNLIKE_TABLE : TFEV_SURELY_TABLE;
}

/* Such as "Using device: cuda" or "torch.Size([100, 1])" above "60000 10000". */
static bool has_message_as_header(const struct tfev_csv_head *head)
{
	if (head->is_titled || head->is_stamped || !head->header.data)
		return false;
	return memmem(head->header.data, head->header.size, "([", 2) ||
	       (head->names.entries.count != head->width && tfev_str_has(head->header, ':'));
}

static enum tfev_table_likeness judge_rows(const struct tfev_table_sample *sample)
{
	const struct tfev_csv_head *head = sample->head;
	size_t count = sample->rows.rows.count;
	size_t fitting = 0;
	size_t mostly_values = 0;
	size_t sentences = 0;
	size_t words = 0;

	for (size_t i = 0; i < count; i++) {
		struct tfev_cell_counts cells = tfev_sample_count(sample, i);

		fitting +=
			cells.values && (tfev_sample_row(sample, i)->count == head->width || cells.values > cells.words);
		mostly_values += cells.values > cells.words;
		sentences += cells.words > cells.values && tfev_sample_row(sample, i)->count != head->width;
		words += cells.words;
	}
	if (sentences > 2 && 2 * sentences >= count && 3 * mostly_values < count)
		return TFEV_NO_TABLE;

	/* The reader of tables takes a number in colour for a word. */
	if ((tfev_dialect_is_aligned(&head->dialect) || head->dialect.delimiter == '|') &&
	    tfev_str_has(sample->text, '\x1b'))
		return TFEV_NO_TABLE;
	if (fitting == 0 || 3 * fitting < 2 * count)
		return TFEV_UNLIKE_TABLE;
	/* A notebook shows its table of losses with tabs, between the lines that the job printed. */
	if (head->dialect.delimiter == '\t' && head->titles > MOST_TITLES && sentences)
		return TFEV_UNLIKE_TABLE;
	if (head->header.data && tfev_str_has(TFEV_STR(",;\t"), head->dialect.delimiter) &&
	    !tfev_dialect_is_aligned(&head->dialect))
		return TFEV_SURELY_TABLE;

	if (has_message_as_header(head))
		return TFEV_UNLIKE_TABLE;
	if (head->titles > MOST_TITLES || 3 * mostly_values < 2 * count)
		return TFEV_UNLIKE_TABLE;
	return words == 0 && !head->titles ? TFEV_SURELY_TABLE
	       : head->header.data         ? TFEV_LIKE_TABLE
	                                   : TFEV_UNLIKE_TABLE;
}

static enum tfev_status judge_delimited(struct tfev_table_sample *sample,
                                        const struct tfev_table_options *options,
                                        enum tfev_table_likeness *likeness, struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;

	TFEV_TRY(tfev_csv_sniff(sample->text, 0, options, head, err));
	if (head->is_printed || head->dialect.is_dump || head->has_series_in_rows) {
		*likeness = head->is_printed ? TFEV_NO_TABLE : TFEV_SURELY_TABLE;
		return TFEV_OK;
	}
	TFEV_TRY(tfev_csv_parse(&head->dialect, tfev_str_skip(sample->text, head->size), 1, TFEV_SAMPLE_ROWS,
	                        &sample->rows, err));
	*likeness = judge_rows(sample);
	return TFEV_OK;
}

enum tfev_status tfev_judge_likeness(const struct tfev_text *text, const struct tfev_table_options *options,
                                     struct tfev_csv_head *head, enum tfev_table_likeness *likeness,
                                     struct tfev_error *err)
{
	struct tfev_str start = tfev_buf_str(&text->buf);
	struct tfev_str content = tfev_str_skip(start, tfev_json_comments_size(start));
	bool is_whole = text->ended && !options->may_grow;
	struct tfev_table_sample sample = {.text = is_whole ? start : tfev_str_whole_lines(start), .head = head};

	tfev_csv_head_free(head);
	*likeness = TFEV_UNLIKE_TABLE;
	if (tfev_looks_like_json(content)) {
		*likeness = judge_json(content);
		return TFEV_OK;
	}

	enum tfev_status status = judge_delimited(&sample, options, likeness, err);

	tfev_rows_free(&sample.rows);
	head->has_full_sample = status == TFEV_OK && (head->has_full_sample || text->ended);

	/* A text that is no good table may still be a good log. */
	return status == TFEV_INVALID ? TFEV_OK : status;
}
