/* Text as a source: tells a printed log from a table, and reads the log. */
#include "source/printed.h"

#include "base/limits.h"
#include "console/named_rows.h"

struct tfev_str tfev_printed_lines_at_hand(const struct tfev_printed_reader *reader)
{
	const struct tfev_text *text = &reader->source->text;
	struct tfev_str rest = tfev_text_rest(text);
	struct tfev_str lines = tfev_screen_whole_lines(rest);

	if (text->ended && !reader->source->options->table.may_grow)
		return rest;
	return rest.size - lines.size > TFEV_MAX_LINE ? rest : lines;
}

static enum tfev_status read_printed(struct tfev_printed_reader *reader, struct tfev_error *err)
{
	TFEV_TRY(reader->source->is_live ? tfev_read_printed_pipe(reader, err)
	                                 : tfev_read_printed_file(reader, err));
	if (reader->is_table)
		return TFEV_OK;
	TFEV_TRY(tfev_printed_points_end(&reader->points, err));
	return tfev_printed_conclude(reader, err);
}

static bool options_describe_table(const struct tfev_table_options *options)
{
	return (options->format != TFEV_INPUT_ANY && options->format != TFEV_INPUT_LINES) || options->delimiter ||
	       options->header_line.given || options->columns;
}

/* A banner can look just like a table. Its points cannot be taken back when the log goes on, so the decisions
 * get a mark, by which the first reading as a log knows to warn of them. */
static enum tfev_status settle_decisions(const struct tfev_printed_reader *reader, size_t earlier_size,
                                         struct tfev_error *err)
{
	struct tfev_buf *decisions = reader->source->decisions;
	uint64_t mark = reader->mark_as_table;
	bool was_table =
		earlier_size >= sizeof mark && tfev_load64(decisions->data + earlier_size - sizeof mark) == mark;

	if (reader->is_table) {
		decisions->size = earlier_size;
		if (mark && earlier_size == 0 && reader->likeness < TFEV_SURELY_TABLE)
			tfev_buf_little_endian(decisions, mark, sizeof mark);
	} else if (was_table && reader->points.store.points) {
		tfev_remark(reader->source->env, TFEV_WARNING,
		            "%s: an earlier import took the start of this log for a table, and those points stay; "
		            "-f lines prevents that in a new run",
		            reader->source->name);
	}
	return tfev_buf_status(decisions, err);
}

/* Some texts are taken for a table only because no line with metrics was found, and may be neither. */
static enum tfev_status read_as_table(struct tfev_printed_reader *reader,
                                      const struct tfev_consumer *consumer, struct tfev_error *err)
{
	tfev_text_rewind(&reader->source->text);

	enum tfev_status status =
		tfev_read_table(reader->source, &reader->table_options, &reader->head, consumer, err);

	if (status == TFEV_INVALID && err->code == TFEV_CODE_NEEDS_OPTION &&
	    reader->likeness < TFEV_SURELY_TABLE) {
		char advice[sizeof err->hint];

		memcpy(advice, err->hint, sizeof advice);
		tfev_error_hint(err, "%s; if this is a printed log, give -f lines or --pattern", advice);
	}
	return status;
}

enum tfev_status tfev_read_text(struct tfev_source *source, const struct tfev_consumer *consumer,
                                struct tfev_error *err)
{
	const struct tfev_source_options *options = source->options;
	bool has_patterns = options->patterns && options->patterns->count;
	struct tfev_printed_reader reader = {
		.source = source,
		.points.store = {.source = source, .consumer = consumer},
		.table_options = options->table,
		.finds_patterns = !has_patterns,
		.may_be_table = !has_patterns && options->table.format != TFEV_INPUT_LINES,
	};

	reader.table_options.parse_printed_row = tfev_parse_named_row;
	if (options_describe_table(&options->table))
		return reader.may_be_table
		           ? tfev_read_table(source, &reader.table_options, NULL, consumer, err)
		           : tfev_fail(err, TFEV_USAGE,
		                       "printed lines have no delimiter, header, columns or other format; "
		                       "give either those options, or --pattern or -f lines");
	tfev_finder_init(&reader.finder, &options->table, source->decisions);
	reader.points.patterns = has_patterns ? options->patterns : &reader.finder.patterns;

	size_t size_of_earlier_decisions = source->decisions ? source->decisions->size : 0;
	enum tfev_status status = read_printed(&reader, err);

	tfev_printed_points_free(&reader.points);
	tfev_finder_free(&reader.finder);
	if (status == TFEV_OK && source->decisions)
		status = settle_decisions(&reader, size_of_earlier_decisions, err);
	if (status == TFEV_OK && reader.is_table)
		status = read_as_table(&reader, consumer, err);
	tfev_csv_head_free(&reader.head);
	return status;
}
