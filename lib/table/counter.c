#include "table/counter.h"

#include "table/names.h"
#include "table/roles.h"

#define FEWEST_ROWS 3

static bool has_other_numbers(const struct tfev_table *table, const struct tfev_column *column,
                              bool with_fractions)
{
	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *other = tfev_column_at(table, i);

		if (other != column && other->role != TFEV_ROLE_TIME && tfev_is_numeric(&other->evidence) &&
		    (!with_fractions || other->evidence.possible_fractions))
			return true;
	}
	return false;
}

static bool holds_counts(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;

	return column->role == TFEV_ROLE_OPEN && tfev_holds_integers(table, evidence) &&
	       evidence->numbers == table->surveyed.good && evidence->lowest >= 0 &&
	       !tfev_is_label_name(column->name) && tfev_time_rank(column->name) == TFEV_NO_RANK &&
	       has_other_numbers(table, column, false);
}

/* A resumed job goes back once in a while, and so does each further run. */
static bool keeps_rising(const struct tfev_evidence *evidence)
{
	uint64_t rises = evidence->changes - evidence->falls;

	return 6 * (evidence->numbers - 1 - rises) < evidence->numbers;
}

/* Runs that follow each other, or take turns, count the same way again. */
static bool rises_evenly(const struct tfev_evidence *evidence)
{
	return !evidence->uneven_rises && evidence->falls == evidence->restarts &&
	       evidence->highest - evidence->lowest > evidence->last_rise;
}

/* As 0 5 10, 1 2 3 and 100 200 300 do. */
static bool starts_as_counter(const struct tfev_evidence *evidence)
{
	return evidence->lowest <= 1 || evidence->numbers == 1 ||
	       (!evidence->uneven_rises && evidence->lowest == evidence->last_rise);
}

/* Whether only labels, such as "model" and "seed", stand before the column. */
static bool follows_labels(const struct tfev_table *table, const struct tfev_column *column)
{
	for (size_t i = 0; tfev_column_at(table, i) != column; i++)
		if (!tfev_is_label_name(tfev_column_at(table, i)->name))
			return false;
	return true;
}

static bool has_text(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (tfev_column_at(table, i)->evidence.words > tfev_column_at(table, i)->evidence.numbers)
			return true;
	return false;
}

static int rank_by_behaviour(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;
	bool is_hinted = tfev_hints_at_step(column->name);
	bool is_first =
		(column == tfev_column_at(table, 0) || (evidence->restarts && follows_labels(table, column))) &&
		evidence->lowest < TFEV_EARLIEST_TIME;

	if (table->options->holds_arrays || table->syntax.form == TFEV_PRINTED_LINES ||
	    !(is_hinted || is_first) || !holds_counts(table, column))
		return TFEV_NO_RANK;
	if (is_hinted)
		return keeps_rising(evidence) || rises_evenly(evidence) ? 0 : TFEV_NO_RANK;

	bool is_beside_fractions = has_other_numbers(table, column, true);

	if (column->is_nameless && !table->columns.has_header) {
		bool rises = keeps_rising(evidence) || (rises_evenly(evidence) && has_text(table));

		return rises && (is_beside_fractions || starts_as_counter(evidence)) ? 1 : TFEV_NO_RANK;
	}

	/* One later row could overturn this guess, and a file that grows must keep its steps. */
	if (table->options->may_grow)
		return TFEV_NO_RANK;
	return is_beside_fractions && keeps_rising(evidence) && !evidence->uneven_rises ? 1 : TFEV_NO_RANK;
}

int tfev_rank_as_counter(const struct tfev_table *table, const struct tfev_column *column)
{
	return column->evidence.numbers < FEWEST_ROWS ? TFEV_NO_RANK : rank_by_behaviour(table, column);
}

int tfev_rank_as_finer_counter(const struct tfev_table *table, const struct tfev_column *column)
{
	const struct tfev_evidence *evidence = &column->evidence;

	if (!tfev_hints_at_step(column->name) || evidence->changes < 2 * table->plan.step->evidence.changes + 1 ||
	    evidence->changes + 1 < evidence->numbers)
		return TFEV_NO_RANK;
	return tfev_rank_as_counter(table, column);
}

bool tfev_counter_may_show(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count && table->surveyed.good < FEWEST_ROWS; i++)
		if (rank_by_behaviour(table, tfev_column_at(table, i)) < TFEV_NO_RANK)
			return true;
	return false;
}
