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

	for (size_t i = 0; i < table->headings.count; i++) {
		const struct tfev_evidence *evidence = &tfev_heading_at(table, i)->evidence;
		bool is_constant = evidence->numbers > 1 && evidence->lowest == evidence->highest;

		/* Between commas, a "0,1" that never changes is more likely a list. */
		if (!tfev_is_numeric(evidence) ||
		    (is_constant && evidence->commas && table->head.dialect.delimiter == ','))
			continue;
		points += evidence->points;
		commas += evidence->commas;
	}
	if (table->options->decimal || (points > 0) == (commas > 0))
		return table->options->decimal;
	return points ? TFEV_DECIMAL_POINT : TFEV_DECIMAL_COMMA;
}

static enum tfev_status settle_spelling(const struct tfev_table *table, struct tfev_heading *heading,
                                        struct tfev_error *err)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	heading->decimal = table->form == TFEV_DELIMITED || evidence->doubt_line ? table->usual_decimal
	                                                                         : table->options->decimal;
	if (!table->options->decimal && evidence->points + evidence->commas)
		heading->decimal = evidence->commas > evidence->points ? TFEV_DECIMAL_COMMA : TFEV_DECIMAL_POINT;
	heading->date_order = table->options->date_order;
	if (!heading->date_order && (evidence->days_first > 0) != (evidence->months_first > 0))
		heading->date_order = evidence->days_first ? TFEV_DAY_FIRST : TFEV_MONTH_FIRST;

	if (!evidence->doubt_line || (evidence->dates ? heading->date_order != TFEV_ORDER_UNKNOWN
	                                              : heading->decimal != TFEV_DECIMAL_UNKNOWN))
		return TFEV_OK;
	if (evidence->dates)
		tfev_error_set(err, "nothing in the column tells whether \"%s\" has the day or the month first",
		               evidence->doubt);
	else
		tfev_error_set(err,
		               "nothing in the table tells whether the comma in \"%s\" marks decimals or thousands",
		               evidence->doubt);
	return tfev_table_locate(
		table, evidence->doubt_line, heading,
		tfev_suggest_option(err, TFEV_INVALID, evidence->dates ? "give --date-order" : "give --decimal"),
		err);
}

static enum tfev_status settle(const struct tfev_table *table, struct tfev_heading *heading,
                               struct tfev_error *err)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	if (heading->role == TFEV_ROLE_OPEN && evidence->cells) {
		bool is_picked = table->form == TFEV_JSON_DOCUMENT || tfev_table_wants(table->options, heading->name);
		bool is_named = table->options->keys.count && evidence->numbers && is_picked;

		heading->role = tfev_is_numeric(evidence) || is_named ? TFEV_ROLE_SERIES : TFEV_ROLE_TEXT;
		if (!is_picked ||
		    (heading->role == TFEV_ROLE_SERIES && (table->tag || tfev_is_index(table, heading))))
			heading->role = TFEV_ROLE_UNWANTED;
	}
	if (heading->role == TFEV_ROLE_SERIES || heading->role == TFEV_ROLE_VALUE ||
	    heading->role == TFEV_ROLE_STEP || heading->role == TFEV_ROLE_TIME)
		return settle_spelling(table, heading, err);
	return TFEV_OK;
}

static bool is_anonymous(const struct tfev_table *table)
{
	if (table->form == TFEV_JSON_DOCUMENT)
		return table->document.lists.items[0].path.size == 0;
	return !tfev_is_wide_dump(table);
}

/* A single series takes its tag from --name; one that is only called "value", from the file's name. */
static enum tfev_status name_lone_series(struct tfev_table *table, struct tfev_error *err)
{
	const struct tfev_heading *lone = NULL;
	size_t count = 0;

	for (size_t i = 0; i < table->headings.count; i++) {
		if (tfev_heading_at(table, i)->role == TFEV_ROLE_SERIES) {
			lone = tfev_heading_at(table, i);
			count++;
		}
	}
	if (table->options->name && (table->tag || table->form == TFEV_JSON_DOCUMENT))
		return TFEV_OK; /* Only the rows tell how many series there are. */
	if (table->options->name && count > 1)
		return tfev_fail(
			err, TFEV_USAGE,
			"%s: --name is for one series, but there are %zu; pick one with --key, or use --prefix",
			table->name, count);
	if (table->options->name)
		table->lone_tag = tfev_str(table->options->name);
	else if (count == 1 && lone == table->value && is_anonymous(table) &&
	         !tfev_is_dash(table->text.stream.path))
		table->lone_tag = tfev_path_stem(tfev_str(table->name));
	table->lone = count == 1 ? lone : NULL;
	return TFEV_OK;
}

/* Values that are fewer than the steps could belong to any of them. */
static enum tfev_status check_list_lengths(const struct tfev_table *table, struct tfev_error *err)
{
	for (size_t i = 0; table->step && i < table->document.lists.count; i++) {
		const struct tfev_document_list *list = &table->document.lists.items[i];

		if (list->steps && tfev_table_wants(table->options, list->path))
			return tfev_suggest_option(
				err,
				tfev_fail(err, TFEV_INVALID,
			              "%s: \"%.*s\" has %d values but \"%.*s\" has %d, so their steps are unknown",
			              table->name, TFEV_FMT(list->path), list->length, TFEV_FMT(list->steps->path),
			              list->steps->length),
				"leave it out with --exclude, or count from 0 with --step-col none");
	}
	return TFEV_OK;
}

/* Its columns describe histograms, pictures and the like, and as series they would mean nothing. */
static bool is_dump_of_other_kinds(const struct tfev_table *table)
{
	static const char *const start[] = {"run", "tag", "step", "wall_time"};
	static const char *const details[] = {"kind", "buckets", "format", "text", "name", "threshold", "plugin"};
	bool has_details = false;

	for (size_t i = 0; i < TFEV_COUNT(start); i++)
		if (i >= table->headings.count || !tfev_str_is(tfev_heading_at(table, i)->name, start[i]))
			return false;
	for (size_t i = 0; i < TFEV_COUNT(details); i++)
		has_details |= tfev_map_find(&table->headings, tfev_str(details[i])) != NULL;
	return has_details &&
	       !(table->headings.count > 4 && tfev_str_is(tfev_heading_at(table, 4)->name, "value"));
}

enum tfev_status tfev_table_plan(struct tfev_table *table, struct tfev_error *err)
{
	TFEV_TRY(tfev_survey(table, err));
	if (is_dump_of_other_kinds(table))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: this is a dump of other kinds than scalars; only `tfev dump --format events` "
		                 "keeps all that those hold",
		                 table->name);
	table->usual_decimal = usual_decimal(table);
	TFEV_TRY(tfev_roles_claim(table, err));
	table->is_premature = table->options->may_grow && table->text.ended && tfev_roles_are_premature(table);
	for (size_t i = 0; i < table->headings.count && !table->is_premature; i++)
		TFEV_TRY(settle(table, tfev_heading_at(table, i), err));
	TFEV_TRY(check_list_lengths(table, err));
	return name_lone_series(table, err);
}

enum tfev_status tfev_plan_late_column(struct tfev_table *table, const struct tfev_entry *entry,
                                       uint64_t line, struct tfev_error *err)
{
	struct tfev_heading *heading = entry->heading;

	tfev_survey_entry(entry, line);
	if (!table->step && table->seeks_step && tfev_is_surely_step(heading->name) &&
	    heading->evidence.numbers) {
		heading->role = TFEV_ROLE_STEP;
		table->step = heading;
	}
	TFEV_TRY(settle(table, heading, err));
	if (heading->role == TFEV_ROLE_STEP || heading->role == TFEV_ROLE_TEXT)
		tfev_note(table->env, "%s: from line %" PRIu64 " on, \"%.*s\" is %s", table->name, line,
		          TFEV_FMT(heading->name),
		          heading == table->step ? "the step" : "left out, as it starts with text");
	return TFEV_OK;
}

struct tfev_str tfev_heading_tag(const struct tfev_table *table, const struct tfev_heading *heading)
{
	struct tfev_str name = heading->name;

	if (heading == table->lone && table->lone_tag.data)
		return table->lone_tag;
	if (tfev_is_wide_dump(table) && (tfev_str_is(name, "tag:run") || tfev_str_is(name, "tag:step")))
		(void)tfev_str_take(&name, "tag:");
	return name;
}
