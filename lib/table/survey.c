#include "table/survey.h"

#include <math.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/parse.h"

#define ENOUGH_CELLS 50000
#define ENOUGH_WORDS 50 /* After so many without a date, a column is no longer searched for one. */

struct survey {
	struct tfev_table *table;
	uint64_t cells, next_look;
	bool has_numbers;
};

static void note_ambiguity(struct tfev_evidence *evidence, struct tfev_str text, uint64_t line)
{
	if (evidence->ambiguous_line)
		return;
	evidence->ambiguous_line = line;
	(void)snprintf(evidence->ambiguous, sizeof evidence->ambiguous, "%.*s", TFEV_FMT(text));
}

static void see_number(struct tfev_evidence *evidence, const struct tfev_entry *entry,
                       const struct tfev_numeral *numeral, uint64_t line)
{
	char room[TFEV_NUMERAL_ROOM];
	double value = entry->number;

	if (!entry->is_number &&
	    !tfev_parse_double(
			tfev_numeral_plain(numeral, numeral->fits_point ? TFEV_DECIMAL_POINT : TFEV_DECIMAL_COMMA, room),
			&value))
		return;
	evidence->points += !numeral->fits_comma;
	evidence->commas += !numeral->fits_point && !entry->is_number;
	if (numeral->fits_point && numeral->fits_comma && tfev_str_has(numeral->digits, ','))
		note_ambiguity(evidence, entry->text, line);

	/* 1.000 may yet turn out to be a thousand. */
	bool may_be_grouped = numeral->fits_point && numeral->fits_comma;

	evidence->fractions += (value != floor(value) && !may_be_grouped) || numeral->unit;
	evidence->possible_fractions += value != floor(value);
	evidence->falls += evidence->numbers && value < evidence->previous;
	evidence->restarts += value < evidence->previous && value == evidence->lowest;
	evidence->jumps += evidence->numbers && value != evidence->previous + 1 && value != evidence->lowest;
	evidence->changes += evidence->numbers && value != evidence->previous;
	if (evidence->numbers && value > evidence->previous) {
		evidence->uneven_rises +=
			evidence->last_rise > 0 && value - evidence->previous != evidence->last_rise;
		evidence->last_rise = value - evidence->previous;
	}
	evidence->previous = value;
	evidence->highest = evidence->numbers ? fmax(evidence->highest, value) : value;
	evidence->lowest = fmin(evidence->lowest, value);
	evidence->numbers++;
}

static void see_word(struct tfev_evidence *evidence, struct tfev_str text, uint64_t line)
{
	bool searching = evidence->words < ENOUGH_WORDS || evidence->dates || evidence->clocks;
	struct tfev_date date;
	double seconds;

	if (searching && tfev_date_parse(text, &date)) {
		evidence->dates++;
		evidence->dates_have_times |= date.has_time;
		evidence->days_first += date.order == TFEV_DAY_FIRST;
		evidence->months_first += date.order == TFEV_MONTH_FIRST;
		if (date.ambiguous)
			note_ambiguity(evidence, text, line);
	} else if (searching && tfev_parse_time_of_day(text, &seconds)) {
		evidence->clocks++;
	} else {
		evidence->words++;
	}
}

/* Most cells are numbers such as 0.1234, in which the point can only be the decimal mark. */
static bool has_sure_point(const struct tfev_entry *entry)
{
	const char *point = entry->is_number ? memchr(entry->text.data, '.', entry->text.size) : NULL;

	if (!point || entry->text.data + entry->text.size - point <= 4)
		return false;
	return tfev_is_digit(point[4]) && tfev_is_digit(point[3]) && tfev_is_digit(point[2]) &&
	       tfev_is_digit(point[1]);
}

void tfev_survey_entry(const struct tfev_entry *entry, uint64_t line)
{
	struct tfev_numeral numeral =
		has_sure_point(entry) ? (struct tfev_numeral){.fits_point = true} : tfev_numeral_read(entry->text);
	struct tfev_evidence *evidence = &entry->column->evidence;

	if (numeral.is_missing)
		return;

	uint64_t hash = tfev_hash(entry->text, 0);

	evidence->variety |= UINT64_C(1) << (hash % 64);
	evidence->origins |= 1U << entry->origin;
	evidence->starts_with_heading |= evidence->cells == 0 && tfev_str_ends(entry->text, ":");
	if (++evidence->cells == 1)
		evidence->first_hash = hash;
	else if (evidence->cells == 2)
		evidence->starts_steady = evidence->first_hash == hash;

	if (entry->is_number || tfev_numeral_is_number(&numeral))
		see_number(evidence, entry, &numeral, line);
	else
		see_word(evidence, entry->text, line);
}

static bool is_settled(const struct tfev_evidence *evidence)
{
	int kinds = (evidence->numbers > 0) + (evidence->words > 0) + (evidence->dates > 0);

	return kinds <= 1 && (!evidence->ambiguous_line || evidence->points || evidence->commas ||
	                      evidence->days_first || evidence->months_first);
}

static enum tfev_status survey_row(void *context, const struct tfev_row *row,
                                   const struct tfev_entry *entries, struct tfev_error *err)
{
	struct survey *survey = context;
	struct tfev_table *table = survey->table;

	if (!table->surveyed.first_line)
		table->surveyed.first_line = row->line;
	table->surveyed.good += !row->problem;
	table->surveyed.misfits += row->problem != NULL;
	for (size_t i = 0; i < row->count && !row->problem; i++) {
		if (entries[i].column) {
			tfev_survey_entry(&entries[i], row->line);
			survey->has_numbers |= entries[i].column->evidence.numbers > 0;
		}
	}

	survey->cells += row->count + 1;
	if (survey->cells < survey->next_look || table->syntax.form == TFEV_JSON_DOCUMENT)
		return TFEV_OK;
	survey->next_look = 2 * survey->cells;
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (!is_settled(&tfev_column_at(table, i)->evidence))
			return TFEV_OK;
	return TFEV_END;
}

static enum tfev_status stop_if_waited_enough(void *context, struct tfev_stream *stream,
                                              struct tfev_error *err)
{
	struct survey *survey = context;
	struct tfev_table *table = survey->table;

	return (survey->has_numbers || table->text.buf.size > TFEV_MAX_LINE) && tfev_table_waited_enough(table)
	           ? TFEV_END
	           : TFEV_OK;
}

static enum tfev_status look_ahead(struct survey *survey, tfev_row_fn *each, void *context, size_t threads,
                                   struct tfev_error *err)
{
	struct tfev_table *table = survey->table;

	table->text.before_read = stop_if_waited_enough;
	table->text.context = survey;

	enum tfev_status status = tfev_table_each_row(table, each, context, threads, err);

	table->text.before_read = NULL;
	table->text.context = NULL;
	return status;
}

enum tfev_status tfev_survey(struct tfev_table *table, struct tfev_error *err)
{
	struct survey survey = {.table = table, .next_look = ENOUGH_CELLS};

	return look_ahead(&survey, survey_row, &survey, 1, err);
}

enum tfev_status tfev_survey_again(struct tfev_table *table, tfev_row_fn *each, void *context,
                                   struct tfev_error *err)
{
	struct survey survey = {.table = table, .has_numbers = true};

	return look_ahead(&survey, each, context, table->env->threads, err);
}
