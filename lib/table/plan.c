#include "table/plan.h"

#include <inttypes.h>

#include "base/file.h"
#include "table/names.h"
#include "table/roles.h"
#include "table/survey.h"

/* Unknown if there is no evidence, or if it conflicts. */
static enum tfev_decimal usual_decimal(const struct tfev_table *table)
{
	uint64_t points = 0;
	uint64_t commas = 0;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_evidence *evidence = &tfev_column_at(table, i)->evidence;
		bool is_constant = evidence->numbers > 1 && evidence->lowest == evidence->highest;

		/* Between commas, a "0,1" that never changes is more likely a list. */
		if (!tfev_is_numeric(evidence) ||
		    (is_constant && evidence->commas && table->syntax.head.dialect.delimiter == ','))
			continue;
		points += evidence->points;
		commas += evidence->commas;
	}
	if (table->options->decimal || (points > 0) == (commas > 0))
		return table->options->decimal;
	return points ? TFEV_DECIMAL_POINT : TFEV_DECIMAL_COMMA;
}

static enum tfev_status settle_spelling(const struct tfev_table *table, struct tfev_column *column,
                                        struct tfev_error *err)
{
	const struct tfev_evidence *evidence = &column->evidence;

	column->decimal = table->syntax.form == TFEV_DELIMITED || evidence->ambiguous_line
	                      ? table->plan.usual_decimal
	                      : table->options->decimal;
	if (!table->options->decimal && evidence->points + evidence->commas)
		column->decimal = evidence->commas > evidence->points ? TFEV_DECIMAL_COMMA : TFEV_DECIMAL_POINT;
	column->date_order = table->options->date_order;
	if (!column->date_order && (evidence->days_first > 0) != (evidence->months_first > 0))
		column->date_order = evidence->days_first ? TFEV_DAY_FIRST : TFEV_MONTH_FIRST;

	if (!evidence->ambiguous_line || (evidence->dates ? column->date_order != TFEV_ORDER_UNKNOWN
	                                                  : column->decimal != TFEV_DECIMAL_UNKNOWN))
		return TFEV_OK;

	enum tfev_status status =
		evidence->dates
			? tfev_fail_with_advice(
				  err, "give --date-order",
				  "nothing in the column tells whether \"%s\" has the day or the month first",
				  evidence->ambiguous)
			: tfev_fail_with_advice(
				  err, "give --decimal",
				  "nothing in the table tells whether the comma in \"%s\" marks decimals or thousands",
				  evidence->ambiguous);

	return tfev_table_locate(table, evidence->ambiguous_line, column, status, err);
}

static enum tfev_status settle(const struct tfev_table *table, struct tfev_column *column,
                               struct tfev_error *err)
{
	const struct tfev_evidence *evidence = &column->evidence;

	if (column->role == TFEV_ROLE_OPEN && evidence->cells) {
		bool is_picked = table->syntax.form == TFEV_JSON_DOCUMENT ||
		                 tfev_table_wants(table->options, column->tag.data ? column->tag : column->name);
		bool is_named = table->options->keys.count && evidence->numbers && is_picked;

		column->role = tfev_is_numeric(evidence) || is_named ? TFEV_ROLE_SERIES : TFEV_ROLE_TEXT;
		if (!is_picked ||
		    (column->role == TFEV_ROLE_SERIES && (table->plan.tag || tfev_is_index(table, column) ||
		                                          evidence->origins == 1U << TFEV_ORIGIN_REPEATED)))
			column->role = TFEV_ROLE_UNWANTED;
	}
	if (column->role == TFEV_ROLE_SERIES || column->role == TFEV_ROLE_VALUE ||
	    column->role == TFEV_ROLE_STEP || column->role == TFEV_ROLE_TIME)
		return settle_spelling(table, column, err);
	return TFEV_OK;
}

static bool is_anonymous(const struct tfev_table *table)
{
	if (table->syntax.form == TFEV_JSON_DOCUMENT)
		return table->syntax.document.lists.items[0].path.size == 0;
	return !tfev_is_wide_dump(table);
}

/* A single series takes its tag from --name; one that is only called "value", from the file's name. */
static enum tfev_status name_lone_series(struct tfev_table *table, struct tfev_error *err)
{
	const struct tfev_column *lone = NULL;
	size_t count = 0;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		if (tfev_column_at(table, i)->role == TFEV_ROLE_SERIES) {
			lone = tfev_column_at(table, i);
			count++;
		}
	}
	if (table->options->name && (table->plan.tag || table->syntax.form == TFEV_JSON_DOCUMENT))
		return TFEV_OK; /* Only the rows tell how many series there are. */
	if (table->options->name && count > 1)
		return tfev_suggest_option(
			err,
			tfev_fail(err, TFEV_USAGE, "%s: --name is for one series, but there are %zu", table->name, count),
			"pick one with --key, or use --prefix");
	if (table->options->name)
		table->plan.lone_tag = tfev_str(table->options->name);
	else if (count == 1 && lone == table->plan.value && is_anonymous(table) &&
	         !tfev_is_dash(table->text.stream.path))
		table->plan.lone_tag = tfev_path_stem(tfev_str(table->name));
	table->plan.lone = count == 1 ? lone : NULL;
	return TFEV_OK;
}

/* Values that are fewer than the steps could belong to any of them. */
static enum tfev_status check_list_lengths(const struct tfev_table *table, struct tfev_error *err)
{
	for (size_t i = 0; table->plan.step && i < table->syntax.document.lists.count; i++) {
		const struct tfev_document_list *list = &table->syntax.document.lists.items[i];

		if (list->steps && tfev_table_wants(table->options, list->path))
			return tfev_fail_with_advice(
				err, "leave it out with --exclude, or count from 0 with --step-col none",
				"%s: \"%.*s\" has %d values but \"%.*s\" has %d, so their steps are unknown", table->name,
				TFEV_FMT(list->path), list->length, TFEV_FMT(list->steps->path), list->steps->length);
	}
	return TFEV_OK;
}

/* The columns of such a dump describe histograms, pictures and the like, and as series they would mean
 * nothing. */
static bool is_dump_of_other_kinds(const struct tfev_table *table)
{
	static const char *const start[] = {"run", "tag", "step", "wall_time"};
	static const char *const details[] = {"kind", "buckets", "format", "text", "name", "threshold", "plugin"};
	bool has_details = false;

	for (size_t i = 0; i < TFEV_COUNT(start); i++)
		if (i >= table->columns.all.count || !tfev_str_is(tfev_column_at(table, i)->name, start[i]))
			return false;
	for (size_t i = 0; i < TFEV_COUNT(details); i++)
		has_details |= tfev_map_find(&table->columns.all, tfev_str(details[i])) != NULL;
	return has_details &&
	       !(table->columns.all.count > 4 && tfev_str_is(tfev_column_at(table, 4)->name, "value"));
}

enum tfev_status tfev_table_plan(struct tfev_table *table, struct tfev_error *err)
{
	TFEV_TRY(tfev_survey(table, err));
	if (is_dump_of_other_kinds(table))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: this is a dump of other kinds than scalars; only `tfev dump --format events` "
		                 "keeps all that those hold",
		                 table->name);
	table->plan.usual_decimal = usual_decimal(table);
	TFEV_TRY(tfev_roles_assign(table, err));
	table->plan.is_premature =
		table->options->may_grow && table->text.ended && tfev_roles_are_premature(table);
	for (size_t i = 0; i < table->columns.all.count && !table->plan.is_premature; i++)
		TFEV_TRY(settle(table, tfev_column_at(table, i), err));
	TFEV_TRY(check_list_lengths(table, err));
	return name_lone_series(table, err);
}

enum tfev_status tfev_plan_late_column(struct tfev_table *table, const struct tfev_entry *entry,
                                       uint64_t line, struct tfev_error *err)
{
	struct tfev_column *column = entry->column;

	tfev_survey_entry(entry, line);
	if (!table->plan.step && table->plan.seeks_step && tfev_is_surely_step(column->name) &&
	    column->evidence.numbers) {
		column->role = TFEV_ROLE_STEP;
		table->plan.step = column;
	}
	TFEV_TRY(settle(table, column, err));
	if (column->role == TFEV_ROLE_STEP || column->role == TFEV_ROLE_TEXT)
		tfev_note(table->env, "%s: from line %" PRIu64 " on, \"%.*s\" is %s", table->name, line,
		          TFEV_FMT(column->name),
		          column == table->plan.step ? "the step" : "left out, as it starts with text");
	return TFEV_OK;
}

/* Whether `dump --wide` has put "tag:" before a tag with the name of one of its own columns. */
static bool is_moved_aside(const struct tfev_table *table, struct tfev_str name)
{
	bool has_times = table->columns.all.count > 2 && tfev_str_is(tfev_column_at(table, 2)->name, "wall_time");

	return tfev_str_is(name, "tag:run") || tfev_str_is(name, "tag:step") ||
	       (has_times && tfev_str_is(name, "tag:wall_time"));
}

struct tfev_str tfev_column_tag(const struct tfev_table *table, const struct tfev_column *column)
{
	struct tfev_str name = column->tag.data ? column->tag : column->name;

	if (column == table->plan.lone && table->plan.lone_tag.data)
		return table->plan.lone_tag;
	if (tfev_is_wide_dump(table) && is_moved_aside(table, name))
		(void)tfev_str_take(&name, "tag:");
	return name;
}
