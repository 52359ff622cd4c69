#include "table/roles.h"

#include <math.h>

#include "base/match.h"
#include "base/parse.h"
#include "table/names.h"
#include "table/steps.h"

/* The years from 2001 to 2049, as Unix times and as a spreadsheet's days. Numbers must lie within them to be
 * taken for times on weak evidence. */
#define RECENT_SECONDS_FROM 1e9
#define RECENT_SECONDS_TO 2.5e9
#define RECENT_DAYS_FROM 36892
#define RECENT_DAYS_TO 54789

typedef int rank_fn(const struct tfev_table *table, const struct tfev_heading *heading);

static bool holds_dates(const struct tfev_evidence *evidence)
{
	return evidence->dates > evidence->words + evidence->numbers;
}

bool tfev_is_wide_dump(const struct tfev_table *table)
{
	return (table->head.dialect.is_dump || table->form != TFEV_DELIMITED) && table->headings.count > 1 &&
	       tfev_str_is(tfev_heading_at(table, 0)->name, "run") &&
	       tfev_str_is(tfev_heading_at(table, 1)->name, "step");
}

/* A Markdown table has an empty column before it. */
bool tfev_is_index(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_heading *first = tfev_heading_at(table, 0);

	if (table->head.dialect.delimiter == '|' && first->evidence.cells == 0 && table->headings.count > 1)
		first = tfev_heading_at(table, 1);
	return table->has_header && heading->is_nameless && heading == first &&
	       !heading->evidence.possible_fractions;
}

static bool holds_integers(const struct tfev_table *table, const struct tfev_evidence *evidence)
{
	return tfev_is_numeric(evidence) &&
	       !(table->usual_decimal == TFEV_DECIMAL_COMMA ? evidence->fractions : evidence->possible_fractions);
}

/* Beside a column of epochs, a counter may start again and again. */
static struct tfev_step_candidate as_step_candidate(const struct tfev_table *table,
                                                    const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	return (struct tfev_step_candidate){
		.name = heading->name,
		.is_whole = holds_integers(table, evidence),
		.count = evidence->numbers,
		.falls = evidence->falls - (table->epoch ? evidence->restarts : 0),
		.all_equal = evidence->lowest == evidence->highest,
	};
}

static bool is_about_gpus(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->headings.count; i++)
		if (strcasestr(tfev_heading_at(table, i)->key.data, "gpu"))
			return true;
	return false;
}

/* Whether the name is that of the number of a device, which comes up in turn. */
static bool names_device(const struct tfev_table *table, const struct tfev_heading *heading)
{
	return tfev_name_is(heading->name, "gpu") || tfev_name_is(heading->name, "device") ||
	       (tfev_str_is(heading->name, "index") && is_about_gpus(table));
}

static int rank_as_step(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;
	struct tfev_step_candidate candidate = as_step_candidate(table, heading);

	candidate.is_row_index =
		!evidence->falls &&
		(tfev_is_index(table, heading) ||
	     (tfev_str_is(heading->name, "index") && evidence->numbers > 1 && !names_device(table, heading)));
	return evidence->numbers || !evidence->words ? tfev_rank_as_step(&candidate) : TFEV_NO_RANK;
}

static bool lies_within(const struct tfev_evidence *evidence, double from, double to)
{
	return tfev_is_numeric(evidence) && evidence->lowest >= from && evidence->highest < to;
}

static bool holds_milliseconds(const struct tfev_evidence *evidence)
{
	return lies_within(evidence, 1000 * RECENT_SECONDS_FROM, 1000 * RECENT_SECONDS_TO);
}

static bool counts_days(const struct tfev_heading *heading)
{
	return (tfev_name_is(heading->name, "date") || tfev_name_is(heading->name, "datetime")) &&
	       lies_within(&heading->evidence, RECENT_DAYS_FROM, RECENT_DAYS_TO);
}

static int rank_as_time(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;
	int rank = tfev_time_rank(heading->name);

	if (holds_dates(evidence))
		return TFEV_MIN(rank, TFEV_NO_RANK - 1);
	if (!tfev_is_numeric(evidence))
		return evidence->cells == 0 && rank == 0 ? rank : TFEV_NO_RANK;
	if (tfev_is_wide_dump(table) && tfev_str_has(heading->name, '/'))
		return TFEV_NO_RANK;
	if (table->head.start_time.given && tfev_str_is(heading->name, "t"))
		return 0;

	/* Without a name, it must also be the first column, or count milliseconds. */
	if (!table->has_header && heading->is_nameless && !evidence->falls &&
	    (holds_milliseconds(evidence) || (heading == tfev_heading_at(table, 0) &&
	                                      lies_within(evidence, RECENT_SECONDS_FROM, RECENT_SECONDS_TO))))
		return table->headings.count > 1 ? TFEV_NO_RANK - 1 : TFEV_NO_RANK;
	if (evidence->lowest >= (evidence->falls ? RECENT_SECONDS_FROM : TFEV_EARLIEST_TIME) ||
	    counts_days(heading))
		return rank;
	return rank == 0 && table->value && !tfev_is_wide_dump(table) ? rank : TFEV_NO_RANK;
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
	return tfev_is_value_name(heading->name) ? 0 : TFEV_NO_RANK;
}

static int rank_as_tag(const struct tfev_table *table, const struct tfev_heading *heading)
{
	int rank = tfev_tag_rank(heading->name);

	if (tfev_is_wide_dump(table))
		return heading->evidence.words ? rank : TFEV_NO_RANK;
	return rank == 0 || !tfev_is_numeric(&heading->evidence) ? rank : TFEV_NO_RANK;
}

static int rank_as_run(const struct tfev_table *table, const struct tfev_heading *heading)
{
	return tfev_name_is(heading->name, "run") &&
	               (!heading->evidence.possible_fractions || table->tag || tfev_is_wide_dump(table))
	           ? 0
	           : TFEV_NO_RANK;
}

/* Series that take turns: devices that are numbered round and round, or a label that differs between two rows
 * of one step. The first two rows decide, so that a growing file keeps its plan. */
static int rank_as_label(const struct tfev_table *table, const struct tfev_heading *heading)
{
	const struct tfev_evidence *evidence = &heading->evidence;

	if (evidence->cells < 2 || evidence->starts_steady || evidence->possible_fractions)
		return TFEV_NO_RANK;
	if (names_device(table, heading) && evidence->numbers == evidence->cells && !evidence->jumps &&
	    (evidence->lowest == 0 || evidence->falls))
		return 0;
	if (!table->step || !table->step->evidence.starts_steady || evidence->cells < table->step->evidence.cells)
		return TFEV_NO_RANK;
	return tfev_is_label_name(heading->name) ? 1 : TFEV_NO_RANK;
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

	if (!tfev_names_column(name) || table->headings.count == 0)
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

/* Three columns without names, one of them milliseconds, are the time, step and value of one series. */
static void claim_bare_point(struct tfev_table *table)
{
	struct tfev_heading *step = NULL;
	struct tfev_heading *value = NULL;

	if (table->has_header || table->headings.count != 3 || !table->time ||
	    !holds_milliseconds(&table->time->evidence))
		return;
	for (size_t i = 0; i < table->headings.count; i++) {
		struct tfev_heading *heading = tfev_heading_at(table, i);
		struct tfev_step_candidate candidate = as_step_candidate(table, heading);

		if (heading->role == TFEV_ROLE_OPEN && heading->is_nameless)
			*(tfev_is_counter(&candidate) ? &step : &value) = heading;
	}
	if (step && value) {
		step->role = TFEV_ROLE_STEP;
		table->step = step;
		table->value = value;
	}
}

static const struct tfev_heading *find_epoch(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->headings.count; i++)
		if (tfev_name_is(tfev_heading_at(table, i)->name, "epoch"))
			return tfev_heading_at(table, i);
	return NULL;
}

enum tfev_status tfev_roles_claim(struct tfev_table *table, struct tfev_error *err)
{
	const struct tfev_table_options *options = table->options;

	TFEV_TRY(claim_named(table, options->step_column, "--step-col", TFEV_ROLE_STEP, &table->step, err));
	TFEV_TRY(claim_named(table, options->time_column, "--time-col", TFEV_ROLE_TIME, &table->time, err));
	TFEV_TRY(claim_named(table, options->run_column, "--run-col", TFEV_ROLE_RUN, &table->run, err));

	table->value = best_for(table, rank_as_value);
	table->tag = table->value ? claim_best(table, rank_as_tag, TFEV_ROLE_TAG) : NULL;
	if (table->tag)
		table->value->role = TFEV_ROLE_VALUE;

	table->epoch = find_epoch(table);
	table->seeks_step = !options->step_column && !options->step_is_given;
	if (table->seeks_step)
		table->step = claim_best(table, rank_as_step, TFEV_ROLE_STEP);
	if (!options->run_column)
		table->run = claim_best(table, rank_as_run, TFEV_ROLE_RUN);
	if (!options->run_column && !table->run)
		table->run = claim_best(table, rank_as_label, TFEV_ROLE_RUN);
	if (!options->time_column)
		table->time =
			claim_best(table, rank_as_time, options->time_is_given ? TFEV_ROLE_UNWANTED : TFEV_ROLE_TIME);
	if (table->time && table->time->role != TFEV_ROLE_TIME)
		table->time = NULL;
	if (table->time && table->time->evidence.dates && !table->time->evidence.dates_have_times)
		table->clock = claim_best(table, rank_as_clock, TFEV_ROLE_CLOCK);
	table->counts_days = table->time && counts_days(table->time);

	if (table->seeks_step && !table->step)
		claim_bare_point(table);
	if (!table->seeks_step || table->step == table->epoch || table->run || table->form == TFEV_JSON_DOCUMENT)
		table->epoch = NULL;
	return TFEV_OK;
}

bool tfev_roles_are_premature(const struct tfev_table *table)
{
	const struct tfev_heading *step = table->step;
	uint64_t rows = 0;
	uint64_t numbers = 0;
	uint64_t words = 0;
	bool may_take_turns = false;

	for (size_t i = 0; i < table->headings.count; i++) {
		const struct tfev_heading *heading = tfev_heading_at(table, i);

		rows = TFEV_MAX(rows, heading->evidence.cells);
		numbers += heading->evidence.numbers;
		words += heading->evidence.words;
		may_take_turns |= heading->role == TFEV_ROLE_OPEN && !heading->evidence.possible_fractions &&
		                  (names_device(table, heading) || (step && tfev_is_label_name(heading->name)));
	}
	if (table->form == TFEV_JSON_DOCUMENT || (step ? step->evidence.cells : rows) != 1)
		return false;
	if (may_take_turns && !table->run && !table->options->run_column)
		return true;
	if (!table->seeks_step)
		return false;
	if (step)
		return !tfev_is_surely_step(step->name) && !tfev_name_is(step->name, "epoch") &&
		       !tfev_is_index(table, step);

	/* A first line that is mostly text may be a preamble. */
	return table->form != TFEV_DELIMITED ? words > numbers
	                                     : !table->has_header && table->headings.count == 3 && table->time;
}
