/* Each candidate column sorts the rows into groups by its cells. A row "repeats" if it would overwrite
 * earlier points. The column explains the repeats if they are gone once each group is a run. Where no column
 * does so alone, the best is kept and another pass looks for a second, as with "algorithm" and "seed". */
#include "table/runs.h"

#include <math.h>

#include "table/counter.h"
#include "table/names.h"
#include "table/roles.h"
#include "table/survey.h"

#define MOST_CANDIDATES 32
#define MOST_GROUPS 10000

struct group {
	double highest; /* The highest position so far. */
	uint64_t rows;
	bool is_seen; /* The group has had a row, though its series may have counted that. */
};

struct candidate {
	struct tfev_column *column;
	bool is_label;            /* The name suggests runs. */
	struct tfev_map groups;   /* From the cells of the chosen columns and this one to struct group. */
	struct tfev_map series;   /* The same with a long table's tag, or a report's section, added. */
	const struct group *last; /* The group of the row before. */
	uint64_t repeats;         /* Rows that repeat even within their group. */
	uint64_t gaps;            /* Rows that have no cell in the column, though their table has the column. */
	double start;             /* The position at which the first group starts. */
	bool starts_differ;       /* Some group starts at another position. */
	bool starts_early;        /* Some later group starts in the first half of the positions so far. */
	double reached;           /* The highest position before the last group started. */
	bool takes_turns;         /* Some group goes on after rows of another. */
};

struct search {
	struct tfev_table *table;
	struct candidate candidates[MOST_CANDIDATES];
	size_t candidate_count;
	struct tfev_column *chosen[TFEV_MOST_RUN_COLUMNS];
	size_t chosen_count;

	struct candidate none; /* The groups that the chosen columns make by themselves. */
	struct group all;      /* The rows before the current one. */
	struct tfev_map tags;  /* From the tags of a long table to struct group. */
	double position;       /* The current row's step, or what stands in for it. */
	double first_position; /* For rows that are told apart by headers: that of the first header. */
	const struct tfev_column *moments; /* The column of times that stands in for steps, or NULL. */
	uint64_t time_hash;                /* The hash of that column's last cell. */
	struct tfev_buf key;

	/* For a step that starts again in each epoch. */
	double last_epoch;
	double epoch_length; /* 0 until the step has done so. */
};

/* A setting is the same for a stretch of rows, counts round, or has a few values that take turns. */
static bool behaves_as_setting(const struct tfev_evidence *evidence)
{
	return 2 * evidence->changes < evidence->numbers || (evidence->falls && !evidence->jumps) ||
	       tfev_evidence_has_few_values(evidence, 3);
}

static bool is_dump(const struct tfev_table *table)
{
	return table->syntax.head.dialect.is_dump || tfev_is_wide_dump(table);
}

static bool may_name_runs(const struct search *search, const struct tfev_column *column)
{
	const struct tfev_table *table = search->table;
	const struct tfev_evidence *evidence = &column->evidence;

	if (column->role != TFEV_ROLE_OPEN || !evidence->cells || evidence->dates || evidence->clocks ||
	    tfev_evidence_has(evidence, TFEV_ORIGIN_LIST) || tfev_step_rank(column->name) < TFEV_NO_RANK ||
	    tfev_time_rank(column->name) < TFEV_NO_RANK || (tfev_is_index(table, column) && !evidence->words))
		return false;

	/* A table that merely starts like a dump shows that by its text. */
	if (is_dump(table))
		return evidence->words > 0;
	if (evidence->words || (tfev_is_label_name(column->name) && !evidence->possible_fractions))
		return true;
	return (table->plan.step || search->moments) && behaves_as_setting(evidence);
}

static bool is_chosen(const struct search *search, const struct tfev_column *column)
{
	for (size_t i = 0; i < search->chosen_count; i++)
		if (search->chosen[i] == column)
			return true;
	return false;
}

static bool is_label(const struct tfev_column *column)
{
	return tfev_is_label_name(column->name) || column->evidence.starts_with_heading;
}

/* The likelier come first, and so win a tie: labels, then other text, then numbers. */
static void list_candidates(struct search *search)
{
	for (int tier = 0; tier < 3; tier++) {
		for (size_t i = 0; i < search->table->columns.all.count; i++) {
			struct tfev_column *column = tfev_column_at(search->table, i);
			int own_tier = is_label(column) ? 0 : column->evidence.words ? 1 : 2;

			column->highest_step = -INFINITY;
			if (own_tier == tier && search->candidate_count < MOST_CANDIDATES && !is_chosen(search, column) &&
			    may_name_runs(search, column))
				search->candidates[search->candidate_count++] =
					(struct candidate){.column = column, .is_label = tier == 0};
		}
	}
}

static const struct tfev_entry *cell_of(const struct tfev_row *row, const struct tfev_entry *entries,
                                        const struct tfev_column *column)
{
	for (size_t i = 0; i < row->count && column; i++)
		if (entries[i].column == column)
			return entries[i].text.size ? &entries[i] : NULL;
	return NULL;
}

/* The column whose cells tell one moment from the next, if there are no steps. */
static const struct tfev_column *moment_column(const struct tfev_table *table)
{
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (tfev_column_at(table, i)->evidence.clocks > tfev_column_at(table, i)->evidence.words)
			return tfev_column_at(table, i);
	return table->plan.time;
}

/* A step that starts again in each epoch is placed after those of the epochs before. */
static double position_of_step(struct search *search, double step, const struct tfev_entry *epoch)
{
	if (!epoch || !epoch->is_number)
		return step;
	if (search->epoch_length == 0 && search->all.rows && epoch->number == search->last_epoch + 1 &&
	    tfev_starts_again(step, search->all.highest))
		search->epoch_length = fmax(search->all.highest, search->table->plan.step->evidence.highest) + 1;
	search->last_epoch = epoch->number;
	return (epoch->number - epoch->column->evidence.lowest) * search->epoch_length + step;
}

/* Without steps, rows belong together if they share a time, or else stand under the same header. Returns
 * false for a row that has no position. */
static bool find_position(struct search *search, const struct tfev_row *row, const struct tfev_entry *entries)
{
	const struct tfev_table *table = search->table;
	const struct tfev_column *column = table->plan.step ? table->plan.step : search->moments;
	const struct tfev_entry *cell = cell_of(row, entries, column);

	if (!column) {
		search->position = (double)table->columns.header_count;
	} else if (!cell || (table->plan.step && !cell->is_number)) {
		return false;
	} else if (table->plan.step) {
		search->position = position_of_step(search, cell->number, cell_of(row, entries, table->plan.epoch));
	} else {
		uint64_t hash = tfev_hash(cell->text, 0);

		search->position += hash != search->time_hash;
		search->time_hash = hash;
	}
	return true;
}

/* Returns whether the group had reached the position before. */
static bool advance(struct group *group, double position)
{
	bool repeats = group->rows++ && position <= group->highest;

	group->highest = repeats ? group->highest : position;
	return repeats;
}

/* Rows of one step that fill different columns, as those of training and validation may, do not repeat. */
static bool overwrites_most_cells(const struct search *search, const struct tfev_row *row,
                                  const struct tfev_entry *entries)
{
	size_t values = 0;
	size_t overwritten = 0;

	for (size_t i = 0; i < row->count && entries[i].column; i++) {
		struct tfev_column *column = entries[i].column;

		if (!column->holds_measurements || entries[i].text.size == 0)
			continue;
		values++;
		if (search->position <= column->highest_step)
			overwritten++;
		else
			column->highest_step = search->position;
	}
	return 2 * overwritten > values;
}

/* In a report of several tables, each has its own columns. */
static bool is_in_other_table(const struct tfev_table *table, const struct tfev_column *column)
{
	return table->syntax.form == TFEV_DELIMITED && tfev_dialect_is_aligned(&table->syntax.head.dialect) &&
	       column->header_number != table->columns.header_count;
}

/* Notes where the groups start, and whether they take turns. */
static void follow_group(const struct search *search, struct candidate *candidate, struct group *group)
{
	if (!candidate->last)
		candidate->start = search->position;
	candidate->starts_differ |= !group->is_seen && search->position != candidate->start;
	if (!group->is_seen && candidate->last) {
		candidate->reached = search->all.highest;
		candidate->starts_early |= 2 * search->position <= candidate->start + candidate->reached;
	}
	candidate->takes_turns |= group->is_seen && group != candidate->last;
	candidate->last = group;
	group->is_seen = true;
}

/* `series` has no data where the columns alone tell the series. */
static enum tfev_status count_in_group(struct search *search, struct candidate *candidate,
                                       const struct tfev_entry *cell, struct tfev_str series, bool repeats,
                                       struct tfev_error *err)
{
	struct tfev_buf *key = &search->key;
	bool is_in_table = candidate->column && !is_in_other_table(search->table, candidate->column);

	if (cell)
		tfev_buf_add(key, cell->text);
	candidate->gaps += !cell && is_in_table;

	struct group *group = tfev_map_put(&candidate->groups, tfev_buf_str(key), sizeof *group);

	if (!group)
		return tfev_no_memory(err);
	if (is_in_table)
		follow_group(search, candidate, group);
	if (series.data) {
		tfev_buf_byte(key, '\0');
		tfev_buf_add(key, series);
		group = tfev_map_put(&candidate->series, tfev_buf_str(key), sizeof *group);
	}
	if (!group || key->failed)
		return tfev_no_memory(err);
	candidate->repeats += advance(group, search->position) && repeats;
	return TFEV_OK;
}

static bool is_given_up(const struct candidate *candidate)
{
	return candidate->groups.count > MOST_GROUPS || candidate->series.count > 20 * (size_t)MOST_GROUPS;
}

static enum tfev_status count_row(void *context, const struct tfev_row *row, const struct tfev_entry *entries,
                                  struct tfev_error *err)
{
	struct search *search = context;

	/* The rows of a document's several lists repeat their steps under different tags. */
	if (row->problem || row->group.size || !find_position(search, row, entries))
		return TFEV_OK;

	const struct tfev_entry *tag = cell_of(row, entries, search->table->plan.tag);
	struct tfev_str section = search->table->columns.section;
	struct tfev_str series = tag ? tag->text : section.size ? section : (struct tfev_str){0};
	struct group *tag_group = series.data ? tfev_map_put(&search->tags, series, sizeof *tag_group) : NULL;

	if (series.data && !tag_group)
		return tfev_no_memory(err);

	bool repeats =
		tag_group ? advance(tag_group, search->position) : overwrites_most_cells(search, row, entries);

	search->key.size = 0;
	for (size_t i = 0; i < search->chosen_count; i++) {
		const struct tfev_entry *cell = cell_of(row, entries, search->chosen[i]);

		tfev_buf_add(&search->key, cell ? cell->text : TFEV_STR(""));
		tfev_buf_byte(&search->key, '\0');
	}

	size_t lead = search->key.size;

	if (!is_given_up(&search->none))
		TFEV_TRY(count_in_group(search, &search->none, NULL, series, repeats, err));
	for (size_t i = 0; i < search->candidate_count; i++) {
		struct candidate *candidate = &search->candidates[i];

		search->key.size = lead;
		if (!is_given_up(candidate))
			TFEV_TRY(count_in_group(search, candidate, cell_of(row, entries, candidate->column), series,
			                        repeats, err));
	}
	(void)advance(&search->all, search->position);
	return TFEV_OK;
}

/* A job that resumes from a checkpoint repeats steps too, and a column such as its host may change just then.
 * Such a group starts late and gets further, and the group before it never comes back. */
static bool looks_resumed(const struct search *search, const struct candidate *candidate)
{
	return !candidate->takes_turns && !candidate->starts_early && search->all.highest > candidate->reached;
}

static bool is_plausible(const struct search *search, const struct candidate *candidate)
{
	const struct tfev_table *table = search->table;
	bool has_positions = table->plan.step || search->moments;
	bool groups_are_curves = search->all.rows >= 2 * candidate->groups.count;

	if (is_given_up(candidate) || 2 * candidate->gaps > search->all.rows || looks_resumed(search, candidate))
		return false;
	if (candidate->is_label && (has_positions || tfev_dialect_is_aligned(&table->syntax.head.dialect)))
		return groups_are_curves || !table->plan.step || candidate->takes_turns || !candidate->starts_differ;
	if (!groups_are_curves || candidate->gaps ||
	    (!has_positions && search->position == search->first_position))
		return false;
	return !candidate->starts_differ || (table->plan.step && candidate->column->evidence.words);
}

static void forget_pass(struct search *search)
{
	for (size_t i = 0; i < search->candidate_count; i++) {
		tfev_map_free(&search->candidates[i].groups);
		tfev_map_free(&search->candidates[i].series);
	}
	tfev_map_free(&search->none.groups);
	tfev_map_free(&search->none.series);
	search->none = (struct candidate){0};
	tfev_map_free(&search->tags);
	search->candidate_count = 0;
	search->all.rows = search->time_hash = 0;
	search->epoch_length = 0;
}

/* The candidate that leaves the fewest repeats, if it takes away a good part of those that are left. */
static const struct candidate *best_candidate(const struct search *search, uint64_t left)
{
	const struct candidate *best = NULL;

	for (size_t i = 0; i < search->candidate_count; i++) {
		const struct candidate *candidate = &search->candidates[i];

		if (candidate->repeats < (best ? best->repeats : left - left / 50) && is_plausible(search, candidate))
			best = candidate;
	}
	return best;
}

/* Rows that are only counted never repeat a step, so there the column's name has to tell. */
static struct tfev_column *find_named_blocks(const struct search *search)
{
	for (size_t i = 0; i < search->candidate_count && !search->table->plan.step; i++) {
		const struct candidate *candidate = &search->candidates[i];

		if (tfev_is_run_name(candidate->column->name) && !candidate->takes_turns && !candidate->gaps &&
		    !is_given_up(candidate) && candidate->groups.count > 1 &&
		    search->all.rows >= 3 * candidate->groups.count)
			return candidate->column;
	}
	return NULL;
}

/* Afterwards, `chosen` holds the columns that explain the repeats, if any do. */
static enum tfev_status choose_columns(struct search *search, struct tfev_error *err)
{
	uint64_t repeats = 0;
	uint64_t left = UINT64_MAX;
	size_t given = search->chosen_count;
	struct tfev_column *named_blocks = NULL;

	while (left && search->chosen_count < TFEV_MOST_RUN_COLUMNS) {
		forget_pass(search);
		list_candidates(search);
		if (search->candidate_count == 0)
			break;
		search->first_position = (double)search->table->columns.header_count + 1;
		TFEV_TRY(tfev_survey_again(search->table, count_row, search, err));
		if (search->chosen_count == given) {
			left = repeats = search->none.repeats;
			named_blocks = given ? NULL : find_named_blocks(search);
		}

		const struct candidate *best = best_candidate(search, left);

		if (!best)
			break;
		left = best->repeats;
		search->chosen[search->chosen_count++] = best->column;
	}

	/* One of the runs may have been resumed, so a few repeats may stay. */
	if (left > repeats / 5)
		search->chosen_count = given;
	if (search->chosen_count == 0 && named_blocks)
		search->chosen[search->chosen_count++] = named_blocks;
	return TFEV_OK;
}

/* Numbers that could name runs are set aside, unless the table has no others. */
static size_t mark_measurements(const struct search *search)
{
	const struct tfev_table *table = search->table;
	size_t count = 0;

	for (int is_strict = 1; is_strict >= 0 && count == 0; is_strict--) {
		for (size_t i = 0; i < table->columns.all.count; i++) {
			struct tfev_column *column = tfev_column_at(table, i);

			column->holds_measurements =
				column->role == TFEV_ROLE_VALUE ||
				(column->role == TFEV_ROLE_OPEN && !column->evidence.words && !column->evidence.clocks &&
			     tfev_step_rank(column->name) == TFEV_NO_RANK &&
			     !(is_strict && may_name_runs(search, column)));
			count += column->holds_measurements;
		}
	}
	return count;
}

enum tfev_status tfev_runs_find_columns(struct tfev_table *table, struct tfev_error *err)
{
	struct tfev_plan *plan = &table->plan;
	struct search search = {.table = table, .moments = moment_column(table)};

	if (table->options->run_column || table->syntax.form == TFEV_PRINTED_LINES ||
	    mark_measurements(&search) == 0)
		return TFEV_OK;

	/* A column "run" stays, and others may join it. A label that was chosen from the first rows competes with
	 * the others, and stays if none does better. */
	if (plan->run_count && tfev_name_is(plan->runs[0]->name, "run"))
		search.chosen[search.chosen_count++] = plan->runs[0];
	else if (plan->run_count)
		plan->runs[0]->role = TFEV_ROLE_OPEN;

	enum tfev_status status = choose_columns(&search, err);

	if (search.chosen_count)
		plan->run_count = 0;
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (is_chosen(&search, tfev_column_at(table, i)))
			plan->runs[plan->run_count++] = tfev_column_at(table, i);
	for (size_t i = 0; i < plan->run_count; i++)
		plan->runs[i]->role = TFEV_ROLE_RUN;
	forget_pass(&search);
	tfev_buf_free(&search.key);
	return status;
}
