#include "table/roles.h"

#include <math.h>

#include "base/match.h"
#include "base/parse.h"
#include "table/counter.h"
#include "table/names.h"
#include "table/runs.h"
#include "table/steps.h"

/* TFEV_RECENT_FROM and TFEV_RECENT_TO as a spreadsheet's days. */
#define RECENT_DAYS_FROM 36892
#define RECENT_DAYS_TO 54789

typedef int rank_fn(const struct tfev_table *table, const struct tfev_column *column);

static bool holds_dates(const struct tfev_evidence *evidence)
{
	return evidence->dates > evidence->words + evidence->numbers;
}

bool tfev_is_wide_dump(const struct tfev_table *table)
{
	return (table->syntax.head.dialect.is_dump || table->syntax.form != TFEV_DELIMITED) &&
	       table->columns.all.count > 1 && tfev_str_is(tfev_column_at(table, 0)->name, "run") &&
	       tfev_str_is(tfev_column_at(table, 1)->name, "step");
}

/* A Markdown table has an empty column before it. */
bool tfev_is_index(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_column *first = tfev_column_at(table, 0);

	if (table->syntax.head.dialect.delimiter == '|' && first->evidence.cells == 0 &&
	    table->columns.all.count > 1)
		first = tfev_column_at(table, 1);
	return table->columns.has_header && column->is_nameless && column == first &&
	       !column->evidence.possible_fractions;
}

bool tfev_holds_integers(const struct tfev_table *table, const struct tfev_evidence *evidence)
{
	return tfev_is_numeric(evidence) &&
	       !(table->plan.usual_decimal == TFEV_DECIMAL_COMMA ? evidence->fractions
	                                                         : evidence->possible_fractions);
}

/* Beside a column of epochs or of labels, a counter may start again and again. */
static struct tfev_step_candidate as_step_candidate(const struct tfev_table *table,
                                                    const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;

	return (struct tfev_step_candidate){
		.name = column->name,
		.is_whole = tfev_holds_integers(table, evidence),
		.count = evidence->numbers,
		.falls = evidence->falls - (table->plan.epoch || table->plan.has_labels ? evidence->restarts : 0),
		.all_equal = evidence->lowest == evidence->highest,
	};
}

static bool is_about_gpus(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (strcasestr(tfev_column_at(table, i)->key.data, "gpu"))
			return true;
	return false;
}

/* Whether the name is that of the number of a device, which comes up in turn. */
static bool names_device(const struct tfev_table *table, const struct tfev_column *column)
{
	return tfev_name_is(column->name, "gpu") || tfev_name_is(column->name, "device") ||
	       (tfev_str_is(column->name, "index") && is_about_gpus(table));
}

static int rank_as_step(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;
	struct tfev_step_candidate candidate = as_step_candidate(table, column);

	if (tfev_evidence_has(evidence, TFEV_ORIGIN_STEP_LIST))
		return 0;
	if (tfev_evidence_has(evidence, TFEV_ORIGIN_REPEATED))
		return TFEV_NO_RANK;
	candidate.is_row_index =
		!evidence->falls &&
		(tfev_is_index(table, column) ||
	     (tfev_str_is(column->name, "index") && evidence->numbers > 1 && !names_device(table, column)));
	return evidence->numbers || !evidence->words ? tfev_rank_as_step(&candidate) : TFEV_NO_RANK;
}

static bool lies_within(const struct tfev_evidence *evidence, double from, double to)
{
	return tfev_is_numeric(evidence) && evidence->lowest >= from && evidence->highest < to;
}

static bool holds_milliseconds(const struct tfev_evidence *evidence)
{
	return lies_within(evidence, 1000 * TFEV_RECENT_FROM, 1000 * TFEV_RECENT_TO);
}

static bool counts_days(const struct tfev_column *column)
{
	return (tfev_name_is(column->name, "date") || tfev_name_is(column->name, "datetime")) &&
	       lies_within(&column->evidence, RECENT_DAYS_FROM, RECENT_DAYS_TO);
}

static int rank_as_time(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;
	int rank = tfev_time_rank(column->name);

	if (holds_dates(evidence))
		return TFEV_MIN(rank, TFEV_NO_RANK - 1);
	if (!tfev_is_numeric(evidence))
		return evidence->cells == 0 && rank == 0 ? rank : TFEV_NO_RANK;
	if (tfev_is_wide_dump(table) && tfev_str_has(column->name, '/'))
		return TFEV_NO_RANK;
	if (table->syntax.head.start_time.given && tfev_str_is(column->name, "t"))
		return 0;

	/* Without a name, it must also be the first column, or count milliseconds. */
	if (!table->columns.has_header && column->is_nameless && !evidence->falls &&
	    (holds_milliseconds(evidence) ||
	     (column == tfev_column_at(table, 0) && lies_within(evidence, TFEV_RECENT_FROM, TFEV_RECENT_TO))))
		return table->columns.all.count > 1 ? TFEV_NO_RANK - 1 : TFEV_NO_RANK;
	if (evidence->lowest >= (evidence->falls ? TFEV_RECENT_FROM : TFEV_EARLIEST_TIME) || counts_days(column))
		return rank;
	return rank == 0 && table->plan.value && !tfev_is_wide_dump(table) ? rank : TFEV_NO_RANK;
}

static int rank_as_clock(const struct tfev_table *table, const struct tfev_column *column)
{
	return column->evidence.clocks > column->evidence.words &&
	               (column->is_nameless || tfev_time_rank(column->name) < TFEV_NO_RANK)
	           ? 0
	           : TFEV_NO_RANK;
}

static int rank_as_value(const struct tfev_table *table, const struct tfev_column *column)
{
	return tfev_is_value_name(column->name) ? 0 : TFEV_NO_RANK;
}

static int rank_as_tag(const struct tfev_table *table, const struct tfev_column *column)
{
	int rank = tfev_tag_rank(column->name);

	if (tfev_is_wide_dump(table))
		return column->evidence.words ? rank : TFEV_NO_RANK;
	return rank == 0 || !tfev_is_numeric(&column->evidence) ? rank : TFEV_NO_RANK;
}

static int rank_as_run(const struct tfev_table *table, const struct tfev_column *column)
{
	return tfev_name_is(column->name, "run") &&
	               (!column->evidence.possible_fractions || table->plan.tag || tfev_is_wide_dump(table))
	           ? 0
	           : TFEV_NO_RANK;
}

/* Series that take turns: devices that are numbered round and round, or a label that differs between two rows
 * of one step. The first two rows decide, so that a growing file keeps its plan. */
static int rank_as_label(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;

	if (evidence->cells < 2 || evidence->starts_steady || evidence->possible_fractions)
		return TFEV_NO_RANK;
	if (names_device(table, column) && evidence->numbers == evidence->cells && !evidence->jumps &&
	    (evidence->lowest == 0 || evidence->falls))
		return 0;
	if (!table->plan.step || !table->plan.step->evidence.starts_steady ||
	    evidence->cells < table->plan.step->evidence.cells)
		return TFEV_NO_RANK;
	return tfev_is_label_name(column->name) ? 1 : TFEV_NO_RANK;
}

static struct tfev_column *best_for(const struct tfev_table *table, rank_fn *rank_of)
{
	struct tfev_column *best = NULL;
	int best_rank = TFEV_NO_RANK;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		struct tfev_column *column = tfev_column_at(table, i);
		int rank = column->role == TFEV_ROLE_OPEN ? rank_of(table, column) : TFEV_NO_RANK;

		if (rank < best_rank) {
			best = column;
			best_rank = rank;
		}
	}
	return best;
}

/* Finds the column that an option names: exactly, or in any letter case, or by its number. */
static enum tfev_status assign_named(struct tfev_table *table, const char *name, const char *option,
                                     enum tfev_role role, struct tfev_column **found, struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = tfev_str(name)};
	int64_t number;

	if (!tfev_names_column(name) || table->columns.all.count == 0)
		return TFEV_OK;
	for (size_t i = 0; i < table->columns.all.count; i++) {
		struct tfev_column *column = tfev_column_at(table, i);

		if (tfev_str_is(column->name, name) || (!*found && tfev_str_is_caseless(column->name, name)))
			*found = column;
		tfev_nearest_offer(&nearest, column->name);
	}
	if (!*found && tfev_parse_integer(tfev_str(name), &number) && number >= 1 &&
	    (uint64_t)number <= table->columns.all.count)
		*found = tfev_column_at(table, (size_t)number - 1);

	if (!*found)
		return tfev_fail(err, TFEV_INVALID, "%s: %s: there is no column \"%s\"%s", table->name, option, name,
		                 nearest.hint);
	if ((*found)->role != TFEV_ROLE_OPEN)
		return tfev_fail(err, TFEV_USAGE, "%s: the column \"%s\" cannot have two roles", option, name);
	(*found)->role = role;
	return TFEV_OK;
}

static struct tfev_column *assign_best(struct tfev_table *table, rank_fn *rank_of, enum tfev_role role)
{
	struct tfev_column *best = best_for(table, rank_of);

	if (best)
		best->role = role;
	return best;
}

/* Three columns without names, one of them milliseconds, are the time, step and value of one series. */
static void assign_bare_point(struct tfev_table *table)
{
	struct tfev_column *step = NULL;
	struct tfev_column *value = NULL;

	if (table->columns.has_header || table->columns.all.count != 3 || !table->plan.time ||
	    !holds_milliseconds(&table->plan.time->evidence))
		return;
	for (size_t i = 0; i < table->columns.all.count; i++) {
		struct tfev_column *column = tfev_column_at(table, i);
		struct tfev_step_candidate candidate = as_step_candidate(table, column);

		if (column->role == TFEV_ROLE_OPEN && column->is_nameless)
			*(tfev_is_counter(&candidate) ? &step : &value) = column;
	}
	if (step && value) {
		step->role = TFEV_ROLE_STEP;
		table->plan.step = step;
		table->plan.value = value;
	}
}

static bool has_labels(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (tfev_is_label_name(tfev_column_at(table, i)->name) && tfev_column_at(table, i)->evidence.cells)
			return true;
	return false;
}

/* Episodes and rounds serve as epochs if each has several rows. */
static const struct tfev_column *find_other_epoch(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		if ((tfev_name_is(column->name, "episode") || tfev_name_is(column->name, "round")) &&
		    2 * column->evidence.changes < column->evidence.numbers)
			return column;
	}
	return NULL;
}

/* A long table is read as a wide one if --key names another of its columns of measurements. */
static bool keys_name_column(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->options->keys.count; i++) {
		const struct tfev_column *column =
			tfev_map_find(&table->columns.all, tfev_str(table->options->keys.items[i]));

		if (column && column != table->plan.value && column->evidence.possible_fractions &&
		    tfev_step_rank(column->name) == TFEV_NO_RANK && tfev_time_rank(column->name) == TFEV_NO_RANK)
			return true;
	}
	return false;
}

static const struct tfev_column *find_epoch(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (tfev_name_is(tfev_column_at(table, i)->name, "epoch"))
			return tfev_column_at(table, i);
	return NULL;
}

/* An epoch that has many rows is a poor step. A file that grows must keep the steps of its first rows. */
static void prefer_finer_counter(struct tfev_table *table)
{
	struct tfev_column *finer =
		table->options->may_grow ? NULL : assign_best(table, tfev_rank_as_finer_counter, TFEV_ROLE_STEP);

	if (finer) {
		table->plan.step->role = TFEV_ROLE_OPEN;
		table->plan.step = finer;
	}
}

enum tfev_status tfev_roles_assign(struct tfev_table *table, struct tfev_error *err)
{
	const struct tfev_table_options *options = table->options;
	struct tfev_column **run = &table->plan.runs[0];

	TFEV_TRY(assign_named(table, options->step_column, "--step-col", TFEV_ROLE_STEP, &table->plan.step, err));
	TFEV_TRY(assign_named(table, options->time_column, "--time-col", TFEV_ROLE_TIME, &table->plan.time, err));
	TFEV_TRY(assign_named(table, options->run_column, "--run-col", TFEV_ROLE_RUN, run, err));

	table->plan.value = best_for(table, rank_as_value);
	table->plan.tag =
		table->plan.value && !keys_name_column(table) ? assign_best(table, rank_as_tag, TFEV_ROLE_TAG) : NULL;
	if (table->plan.tag)
		table->plan.value->role = TFEV_ROLE_VALUE;

	table->plan.epoch = find_epoch(table);
	table->plan.has_labels = has_labels(table);
	table->plan.seeks_step = !options->step_column && !options->step_is_given;
	if (table->plan.seeks_step)
		table->plan.step = assign_best(table, rank_as_step, TFEV_ROLE_STEP);
	if (table->plan.seeks_step && table->plan.step && table->plan.step == table->plan.epoch)
		prefer_finer_counter(table);
	if (!options->run_column)
		*run = assign_best(table, rank_as_run, TFEV_ROLE_RUN);
	if (!options->run_column && !*run)
		*run = assign_best(table, rank_as_label, TFEV_ROLE_RUN);
	table->plan.run_count = *run != NULL;
	if (!options->time_column)
		table->plan.time =
			assign_best(table, rank_as_time, options->time_is_given ? TFEV_ROLE_UNWANTED : TFEV_ROLE_TIME);
	if (table->plan.time && table->plan.time->role != TFEV_ROLE_TIME)
		table->plan.time = NULL;
	if (table->plan.time && table->plan.time->evidence.dates && !table->plan.time->evidence.dates_have_times)
		table->plan.clock = assign_best(table, rank_as_clock, TFEV_ROLE_CLOCK);
	table->plan.counts_days = table->plan.time && counts_days(table->plan.time);

	if (table->plan.seeks_step && !table->plan.step)
		assign_bare_point(table);
	if (table->plan.seeks_step && !table->plan.step)
		table->plan.step = assign_best(table, tfev_rank_as_counter, TFEV_ROLE_STEP);
	if (!table->plan.epoch && table->plan.step)
		table->plan.epoch = find_other_epoch(table);
	if (!table->plan.seeks_step || table->plan.step == table->plan.epoch ||
	    table->syntax.form == TFEV_JSON_DOCUMENT || table->syntax.head.dialect.is_dump ||
	    tfev_is_wide_dump(table))
		table->plan.epoch = NULL;
	TFEV_TRY(tfev_runs_find_columns(table, err));
	TFEV_TRY(tfev_runs_split_names(table, err));

	/* A banner may give the date for a column that has only the time of day. */
	if (!table->plan.time && !options->time_column && !options->time_is_given &&
	    table->syntax.head.date.given)
		table->plan.clock = assign_best(table, rank_as_clock, TFEV_ROLE_CLOCK);
	return TFEV_OK;
}

bool tfev_roles_are_premature(const struct tfev_table *table)
{
	const struct tfev_column *step = table->plan.step;
	uint64_t rows = 0;
	uint64_t numbers = 0;
	uint64_t words = 0;
	bool may_take_turns = false;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		rows = TFEV_MAX(rows, column->evidence.cells);
		numbers += column->evidence.numbers;
		words += column->evidence.words;
		may_take_turns |= column->role == TFEV_ROLE_OPEN && !column->evidence.possible_fractions &&
		                  (names_device(table, column) || (step && tfev_is_label_name(column->name)));
	}
	if (!step && table->plan.seeks_step && tfev_counter_may_show(table) &&
	    table->syntax.form != TFEV_JSON_DOCUMENT)
		return true;
	if (table->syntax.form == TFEV_JSON_DOCUMENT || (step ? step->evidence.cells : rows) != 1)
		return false;
	if (may_take_turns && !table->plan.run_count && !table->options->run_column)
		return true;
	if (!table->plan.seeks_step)
		return false;
	if (step)
		return !tfev_is_surely_step(step->name) && !tfev_name_is(step->name, "epoch") &&
		       !tfev_is_index(table, step);

	/* A first line that is mostly text may be a preamble. */
	return table->syntax.form != TFEV_DELIMITED
	           ? words > numbers
	           : !table->columns.has_header && table->columns.all.count == 3 && table->plan.time;
}
