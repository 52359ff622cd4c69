/* The plan in words. */
#include "base/escape.h"
#include "table/names.h"
#include "table/plan.h"

#define MOST_NAMES 8 /* In a note. */

static const char *format_name(const struct tfev_table *table)
{
	if (table->syntax.form == TFEV_PRINTED_LINES)
		return "lines with named numbers";
	if (table->syntax.form != TFEV_DELIMITED)
		return table->syntax.form == TFEV_JSON_LINES ? "JSON Lines" : "JSON";
	switch (table->syntax.head.dialect.delimiter) {
	case ',':
		return "CSV";
	case '\t':
		return "TSV";
	case ';':
		return "CSV with semicolons";
	case TFEV_SPACES:
	case TFEV_GAPS:
		return "aligned columns";
	case TFEV_NO_DELIMITER:
		return "a single column";
	default:
		return "delimited text";
	}
}

static void add_name(struct tfev_buf *out, const char *lead, struct tfev_str name, size_t *count)
{
	if (++*count <= MOST_NAMES)
		tfev_buf_printf(out, "%s\"%.*s\"", *count == 1 ? lead : ", ", (int)TFEV_MIN(name.size, 60),
		                name.data);
}

/* `unused` has a bit for each role that counts as left out, beside the two that always do. */
static void add_left_out(const struct tfev_table *table, unsigned unused, struct tfev_buf *out)
{
	const struct tfev_document *document = &table->syntax.document;
	size_t count = 0;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		if ((column->role >= TFEV_ROLE_TEXT || (unused >> column->role & 1)) &&
		    (table->plan.tag || tfev_table_wants(table->options, tfev_column_tag(table, column))))
			add_name(out, "; left out: ", column->name, &count);
	}
	for (size_t i = 0; i < document->lists.count; i++)
		if (!document->lists.items[i].is_used && document->lists.items[i].node != document->column_names &&
		    document->lists.items[i].node != document->row_names)
			add_name(out, "; left out: ", document->lists.items[i].path, &count);
	if (count > MOST_NAMES)
		tfev_buf_printf(out, " and %zu more", count - MOST_NAMES);
	if (document->loose_numbers)
		tfev_buf_printf(out, "; left out %zu number%s outside the lists", document->loose_numbers,
		                tfev_plural(document->loose_numbers));
	if (table->syntax.is_fenced)
		tfev_buf_text(out, "; skipped the Markdown fence");
	if (table->syntax.head.titles)
		tfev_buf_printf(out, "; skipped %zu row%s before the data", table->syntax.head.titles,
		                tfev_plural(table->syntax.head.titles));
}

static void add_summary(const struct tfev_table *table, struct tfev_buf *out)
{
	if (table->syntax.form == TFEV_PRINTED_LINES)
		tfev_buf_text(out, "read as lines with named numbers; ");
	if (table->syntax.head.has_series_in_rows)
		tfev_buf_printf(out, "each row is a series, %s; ",
		                table->syntax.head.steps.entries.count ? "along the steps in the first row"
		                                                       : "whose values are counted from 0");
	if (table->plan.step)
		tfev_buf_printf(out, "steps from \"%.*s\"", TFEV_FMT(table->plan.step->name));
	else
		tfev_buf_text(out, "steps count the rows");
	for (size_t i = 0; i < table->columns.all.count && !table->plan.step && !table->options->step_column; i++)
		if (tfev_is_surely_step(tfev_column_at(table, i)->name) &&
		    tfev_column_at(table, i)->role == TFEV_ROLE_SERIES)
			tfev_buf_printf(out, " from --step, so \"%.*s\" is a tag",
			                TFEV_FMT(tfev_column_at(table, i)->name));
	if (table->plan.time)
		tfev_buf_printf(out, ", times from \"%.*s\"", TFEV_FMT(table->plan.time->name));
	if (table->plan.counts_days)
		tfev_buf_text(out, " (a spreadsheet's days)");
	if (table->plan.clock && table->plan.time)
		tfev_buf_printf(out, " and \"%.*s\"", TFEV_FMT(table->plan.clock->name));
	if (table->plan.tag)
		tfev_buf_printf(out, ", tags from \"%.*s\"", TFEV_FMT(table->plan.tag->name));
	for (size_t i = 0; i < table->plan.run_count; i++)
		tfev_buf_printf(out, "%s \"%.*s\"", i ? " and" : ", runs from", TFEV_FMT(table->plan.runs[i]->name));
	if (table->plan.names_hold_runs)
		tfev_buf_text(out, ", runs from the names \"RUN - TAG\"");
	if (table->plan.lone && table->plan.lone_tag.data && !table->options->name)
		tfev_buf_printf(out, ", the tag \"%.*s\" from the file's name", TFEV_FMT(table->plan.lone_tag));
	if (table->plan.usual_decimal == TFEV_DECIMAL_COMMA)
		tfev_buf_text(out, "; decimal commas");
	add_left_out(table, 0, out);
}

void tfev_plan_remark(const struct tfev_table *table)
{
	struct tfev_buf summary = {0};

	if (!table->columns.has_header && table->columns.positions.count && !table->plan.lone_tag.data)
		tfev_note(table->env, "%s: there is no header, so the columns are numbered; name them with --columns",
		          table->name);
	add_summary(table, &summary);
	tfev_note(table->env, "%s: %s", table->name, tfev_buf_cstr(&summary));
	tfev_buf_free(&summary);
}

void tfev_plan_remark_left_out(const struct tfev_table *table, bool steps_too)
{
	struct tfev_buf text = {0};

	add_left_out(table, 1U << TFEV_ROLE_TIME | (unsigned)steps_too << TFEV_ROLE_STEP, &text);

	const char *said = tfev_buf_cstr(&text);

	if (*said)
		tfev_note(table->env, "%s:%s", table->name, said + 1);
	tfev_buf_free(&text);
}

void tfev_plan_describe(const struct tfev_table *table, struct tfev_buf *out)
{
	static const char *const roles[TFEV_ROLE_COUNT] = {
		[TFEV_ROLE_OPEN] = "empty",
		[TFEV_ROLE_SERIES] = "scalar",
		[TFEV_ROLE_STEP] = "step",
		[TFEV_ROLE_TIME] = "time",
		[TFEV_ROLE_CLOCK] = "time of day",
		[TFEV_ROLE_RUN] = "run",
		[TFEV_ROLE_TAG] = "tag",
		[TFEV_ROLE_VALUE] = "value",
		[TFEV_ROLE_TEXT] = "left out: text",
		[TFEV_ROLE_UNWANTED] = "left out",
	};

	tfev_escape_terminal(out, tfev_str(table->name));
	tfev_buf_printf(out, ": %s%s\n", format_name(table), table->plan.step ? "" : "; steps count the rows");
	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		tfev_buf_printf(out, "  %-15s ", roles[column->role]);
		tfev_escape_terminal(out, column->name);
		if (column->unit) {
			tfev_buf_text(out, ", in ");
			tfev_text_add_utf8(out, tfev_str(column->unit->name));
		}
		tfev_buf_byte(out, '\n');
	}
	tfev_buf_byte(out, '\n');
}
