#include "table/left_out.h"

#include <inttypes.h>
#include <stdio.h>

struct tally {
	uint64_t kept, left_out;
	uint64_t largest; /* The most numbers that one cause left out. The advice is for that cause. */
	char advice[256];
};

TFEV_PRINTF(3, 4) static void count_cause(struct tally *tally, uint64_t numbers, const char *advice, ...)
{
	va_list args;

	tally->left_out += numbers;
	if (numbers <= tally->largest)
		return;
	tally->largest = numbers;
	va_start(args, advice);
	(void)vsnprintf(tally->advice, sizeof tally->advice, advice, args);
	va_end(args);
}

static void count_column(const struct tfev_table *table, const struct tfev_column *column,
                         struct tally *tally)
{
	int size = (int)TFEV_MIN(column->name.size, 80);

	tally->kept += column->points;
	if (!tfev_table_wants(table->options, column->name))
		return;
	if (table->syntax.form != TFEV_DELIMITED)
		count_cause(tally, column->listed_numbers,
		            "--key \"%.*s/*\" makes a tag of each place in those lists", size, column->name.data);
	else
		count_cause(tally, column->listed_numbers, "give each number in the lists of \"%.*s\" a column", size,
		            column->name.data);
	if (table->plan.tag && column->evidence.possible_fractions)
		count_cause(tally, column->unwanted_numbers,
		            "--key \"%.*s\" reads that column in place of the values", size, column->name.data);
}

static void warn_if_most(const struct tfev_table *table, uint64_t early)
{
	const struct tfev_document *document = &table->syntax.document;
	struct tally tally = {0};

	if (table->options->keys.count || table->options->holds_arrays)
		return;
	count_cause(&tally, early, "--step-col none counts the rows, and so keeps those before the first step");
	if (table->syntax.form == TFEV_JSON_DOCUMENT)
		count_cause(&tally, document->loose_numbers,
		            "--format jsonl reads the object as one row, with the numbers outside its lists");
	for (size_t i = 0; i < table->columns.all.count; i++)
		count_column(table, tfev_column_at(table, i), &tally);
	for (size_t i = 0; i < document->lists.count; i++) {
		const struct tfev_document_list *list = &document->lists.items[i];

		if (!list->is_used && list->shape != TFEV_LIST_OF_BUCKETS && list->node != document->row_names &&
		    tfev_table_wants(table->options, list->path))
			count_cause(&tally, tfev_json_count_numbers(list->node),
			            "to get \"%.*s\", save that list as a file of its own, as jq can, and import that",
			            (int)TFEV_MIN(list->path.size, 80), list->path.data);
	}
	if (tally.left_out > tally.kept)
		tfev_remark(table->env, TFEV_WARNING, "%s: %" PRIu64 " of %" PRIu64 " numbers are left out; %s",
		            table->name, tally.left_out, tally.left_out + tally.kept, tally.advice);
}

/* Text that differs in every row, as a file's name may, would make a run of each point. */
static bool would_make_runs(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;
	bool comes_in_blocks = 2 * column->changes < evidence->cells;

	return column->step_repeats && 3 * column->step_repeats >= column->changes &&
	       (comes_in_blocks || tfev_evidence_has_few_values(evidence, 2) || !table->text.stream.seekable);
}

static void remark_on_columns(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		if (column->guessed_thousands)
			tfev_note(
				table->env,
				"%s: in \"%.*s\", K was read as thousands; it means kelvin in a column named like \"temp\"",
				table->name, TFEV_FMT(column->name));
		if (column->has_spreads && column->points)
			tfev_note(table->env, "%s: in \"%.*s\", the spread after each number is left out", table->name,
			          TFEV_FMT(column->name));
		if (!table->plan.run_count && !table->options->run_column && would_make_runs(table, column))
			tfev_note(table->env,
			          "%s: steps repeat where \"%.*s\" changes; name it with --run-col to give each a run",
			          table->name, TFEV_FMT(column->name));
		if (column->ignored_numbers)
			tfev_remark(table->env, TFEV_WARNING,
			            "%s: column \"%.*s\" is mostly text, so its %" PRIu64
			            " number%s went with it; to keep them, pick it with --key and give --skip-bad",
			            table->name, TFEV_FMT(column->name), column->ignored_numbers,
			            tfev_plural(column->ignored_numbers));
	}
}

static void note_passed(const struct tfev_table *table, const struct tfev_passed_lines *lines,
                        const char *kind)
{
	if (lines->count)
		tfev_note(table->env, "%s: passed over %" PRIu64 " line%s of %s, the first at line %" PRIu64,
		          table->name, lines->count, tfev_plural(lines->count), kind, lines->first);
}

void tfev_remark_on_left_out(const struct tfev_table *table, uint64_t early)
{
	note_passed(table, &table->columns.totals, "totals or averages");
	note_passed(table, &table->columns.titles,
	            table->columns.is_past_fence ? "Markdown around the table" : "titles");
	remark_on_columns(table);
	warn_if_most(table, early);
}
