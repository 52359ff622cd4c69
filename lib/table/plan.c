#include "table/plan.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/match.h"
#include "base/parse.h"
#include "table/names.h"
#include "table/survey.h"

#define EARLIEST_TIME 1e8 /* 1973. Smaller numbers in a "time" column are durations. */

typedef int rank_fn(const struct tfev_table *table, const struct tfev_heading *heading);

static bool is_numeric(const struct tfev_evidence *evidence)
{
	return evidence->numbers && evidence->numbers >= evidence->words + evidence->dates + evidence->clocks;
}

static bool holds_dates(const struct tfev_evidence *evidence)
{
	return evidence->dates > evidence->words + evidence->numbers;
}

static bool is_wide_dump(const struct tfev_table *table)
{
	return table->head.dialect.is_dump && !tfev_str_is(tfev_heading_at(table, 1)->name, "tag");
}

/* The column that pandas and R write first, without a name. */
static bool is_index(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	return table->has_header && heading->is_nameless && heading == tfev_heading_at(table, 0) &&
	       !evidence->possible_fractions;
}

static int rank_as_step(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;
	uint64_t fractions =
		table->usual_decimal == TFEV_DECIMAL_COMMA ? evidence->fractions : evidence->possible_fractions;
	int rank = is_index(table, heading) ? TFEV_NO_RANK - 1 : tfev_step_rank(heading->name);

	/* A stray 2.5 under "step" is an error to report, and no reason to look elsewhere. */
	if (tfev_is_surely_step(heading->name))
		return evidence->numbers || !evidence->words ? rank : TFEV_NO_RANK;
	if (!is_numeric(evidence) || fractions || (heading->is_nameless && evidence->falls))
		return TFEV_NO_RANK;
	if (tfev_name_is(heading->name, "epoch"))
		return rank;

	/* Other names must behave like counters: an episode's "steps" go up and down, and "batch" may be a size.
	 */
	bool stands_still = evidence->numbers > 1 && evidence->previous == evidence->lowest && !evidence->falls;

	return 5 * evidence->falls < evidence->numbers && !stands_still ? rank : TFEV_NO_RANK;
}

static int rank_as_time(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;
	int rank = tfev_time_rank(heading->name);

	if (is_wide_dump(table))
		return TFEV_NO_RANK;
	if (holds_dates(evidence))
		return TFEV_MIN(rank, TFEV_NO_RANK - 1);
	if (!is_numeric(evidence))
		return evidence->numbers + evidence->words + evidence->clocks == 0 && rank == 0 ? rank : TFEV_NO_RANK;
	if (table->head.start_time.given && tfev_str_is(heading->name, "t"))
		return 0;
	return evidence->lowest >= EARLIEST_TIME || (rank == 0 && table->value) ? rank : TFEV_NO_RANK;
}

static int rank_as_clock(const struct tfev_table *table, const struct tfev_heading *heading)
{
	return heading->evidence.clocks > heading->evidence.words &&
	               (heading->is_nameless || tfev_time_rank(heading->name) < TFEV_NO_RANK)
	           ? 0
	           : TFEV_NO_RANK;
}

static int rank_as_value(const struct tfev_table *table, const struct tfev_heading *heading)
{
	return tfev_name_is(heading->name, "value") && !is_wide_dump(table) ? 0 : TFEV_NO_RANK;
}

static int rank_as_tag(const struct tfev_table *table, const struct tfev_heading *heading)
{
	int rank = tfev_tag_rank(heading->name);

	return rank == 0 || !is_numeric(&heading->evidence) ? rank : TFEV_NO_RANK;
}

static int rank_as_run(const struct tfev_table *table, const struct tfev_heading *heading)
{
	return tfev_name_is(heading->name, "run") &&
	               (!heading->evidence.possible_fractions || table->tag || table->head.dialect.is_dump)
	           ? 0
	           : TFEV_NO_RANK;
}

static struct tfev_heading *best_for(const struct tfev_table *table, rank_fn *rank_of)
{
	struct tfev_heading *best = NULL;
	int best_rank = TFEV_NO_RANK;

	for (size_t i = 0; i < table->headings.count; i++) {
		struct tfev_heading *heading = tfev_heading_at(table, i);
		int rank = heading->role == TFEV_ROLE_OPEN ? rank_of(table, heading) : TFEV_NO_RANK;

		if (rank < best_rank) {
			best = heading;
			best_rank = rank;
		}
	}
	return best;
}

/* Finds the column that an option names: exactly, or in any letter case, or by its number. */
static enum tfev_status claim_named(struct tfev_table *table, const char *name, const char *option,
                                    enum tfev_role role, struct tfev_heading **found, struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = tfev_str(name)};
	int64_t number;

	if (!name || strcmp(name, "none") == 0 || table->headings.count == 0)
		return TFEV_OK;
	for (size_t i = 0; i < table->headings.count; i++) {
		struct tfev_heading *heading = tfev_heading_at(table, i);

		if (tfev_str_is(heading->name, name) || (!*found && tfev_str_is_caseless(heading->name, name)))
			*found = heading;
		tfev_nearest_offer(&nearest, heading->name);
	}
	if (!*found && tfev_parse_integer(tfev_str(name), &number) && number >= 1 &&
	    (uint64_t)number <= table->headings.count)
		*found = tfev_heading_at(table, (size_t)number - 1);

	if (!*found)
		return tfev_fail(err, TFEV_INVALID, "%s: %s: there is no column \"%s\"%s", table->name, option, name,
		                 nearest.hint);
	if ((*found)->role != TFEV_ROLE_OPEN)
		return tfev_fail(err, TFEV_USAGE, "%s: the column \"%s\" cannot have two roles", option, name);
	(*found)->role = role;
	return TFEV_OK;
}

static struct tfev_heading *claim_best(struct tfev_table *table, rank_fn *rank_of, enum tfev_role role)
{
	struct tfev_heading *best = best_for(table, rank_of);

	if (best)
		best->role = role;
	return best;
}

static enum tfev_status claim_special_columns(struct tfev_table *table, unsigned flags,
                                              struct tfev_error *err)
{
	const struct tfev_table_options *options = table->options;

	TFEV_TRY(claim_named(table, options->step_column, "--step-col", TFEV_ROLE_STEP, &table->step, err));
	TFEV_TRY(claim_named(table, options->time_column, "--time-col", TFEV_ROLE_TIME, &table->time, err));
	TFEV_TRY(claim_named(table, options->run_column, "--run-col", TFEV_ROLE_RUN, &table->run, err));

	table->value = best_for(table, rank_as_value);
	table->tag = table->value ? claim_best(table, rank_as_tag, TFEV_ROLE_TAG) : NULL;
	if (table->tag)
		table->value->role = TFEV_ROLE_VALUE;

	table->seeks_step = !options->step_column && !(flags & TFEV_PLAN_NO_STEP);
	if (table->seeks_step)
		table->step = claim_best(table, rank_as_step, TFEV_ROLE_STEP);
	if (!options->run_column)
		table->run = claim_best(table, rank_as_run, TFEV_ROLE_RUN);
	if (!options->time_column)
		table->time =
			claim_best(table, rank_as_time, flags & TFEV_PLAN_NO_TIME ? TFEV_ROLE_UNWANTED : TFEV_ROLE_TIME);
	if (table->time && table->time->role != TFEV_ROLE_TIME)
		table->time = NULL;
	if (table->time && table->time->evidence.dates && !table->time->evidence.dates_have_times)
		table->clock = claim_best(table, rank_as_clock, TFEV_ROLE_CLOCK);
	return TFEV_OK;
}

/* Unknown if there is no evidence, or if it conflicts. */
static enum tfev_decimal usual_decimal(const struct tfev_table *table)
{
	uint64_t points = 0;
	uint64_t commas = 0;

	for (size_t i = 0; i < table->headings.count; i++) {
		const struct tfev_evidence *evidence = &tfev_heading_at(table, i)->evidence;

		points += is_numeric(evidence) ? evidence->points : 0;
		commas += is_numeric(evidence) ? evidence->commas : 0;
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
	tfev_error_set(
		err,
		evidence->dates
			? "nothing in the column tells whether \"%s\" has the day or the month first; give --date-order"
			: "nothing in the table tells whether the comma in \"%s\" marks decimals or thousands; give "
			  "--decimal",
		evidence->doubt);
	return tfev_table_locate(table, evidence->doubt_line, heading, TFEV_INVALID, err);
}

static enum tfev_status settle(const struct tfev_table *table, struct tfev_heading *heading,
                               struct tfev_error *err)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	if (heading->role == TFEV_ROLE_OPEN &&
	    evidence->numbers + evidence->words + evidence->dates + evidence->clocks) {
		bool is_picked = table->form == TFEV_JSON_DOCUMENT || tfev_table_wants(table->options, heading->name);
		bool is_named = table->options->keys.count && evidence->numbers && is_picked;

		heading->role = is_numeric(evidence) || is_named ? TFEV_ROLE_SERIES : TFEV_ROLE_TEXT;
		if (!is_picked || (heading->role == TFEV_ROLE_SERIES && (table->tag || is_index(table, heading))))
			heading->role = TFEV_ROLE_UNWANTED;
	}
	if (heading->role == TFEV_ROLE_SERIES || heading->role == TFEV_ROLE_VALUE ||
	    heading->role == TFEV_ROLE_STEP || heading->role == TFEV_ROLE_TIME)
		return settle_spelling(table, heading, err);
	return TFEV_OK;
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
	if (table->options->name && count > 1)
		return tfev_fail(
			err, TFEV_USAGE,
			"%s: --name is for one series, but there are %zu; pick one with --key, or use --prefix",
			table->name, count);
	if (table->options->name)
		table->lone_tag = tfev_str(table->options->name);
	else if (count == 1 && lone == table->value && table->form != TFEV_JSON_DOCUMENT &&
	         strcmp(table->text.source.path, "-") != 0)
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
			return tfev_fail(err, TFEV_INVALID,
			                 "%s: \"%.*s\" has %d values but \"%.*s\" has %d, so their steps are unknown; "
			                 "leave it out with --exclude, or count from 0 with --step-col none",
			                 table->name, TFEV_FMT(list->path), cJSON_GetArraySize(list->node),
			                 TFEV_FMT(list->steps->path), cJSON_GetArraySize(list->steps->node));
	}
	return TFEV_OK;
}

enum tfev_status tfev_table_plan(struct tfev_table *table, unsigned flags, struct tfev_error *err)
{
	TFEV_TRY(tfev_survey(table, err));
	table->usual_decimal = usual_decimal(table);
	TFEV_TRY(claim_special_columns(table, flags, err));
	for (size_t i = 0; i < table->headings.count; i++)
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
	if (is_wide_dump(table) && (tfev_str_is(name, "tag:run") || tfev_str_is(name, "tag:step")))
		(void)tfev_str_take(&name, "tag:");
	return name;
}
