#include "table/cell.h"

#include <math.h>

#include "base/clock.h"
#include "base/parse.h"

#define SPREADSHEET_1970 25569 /* The number of that day. */

/* The cell as a plain number, in its column's spelling. TFEV_END if it is missing. */
static enum tfev_status spell_plainly(const struct tfev_entry *cell, struct tfev_numeral *numeral, char *room,
                                      struct tfev_str *plain, struct tfev_error *err)
{
	const struct tfev_column *column = cell->column;

	*numeral = tfev_numeral_read(cell->text);
	*plain = tfev_numeral_plain(numeral, column->decimal, room);
	if (numeral->is_missing)
		return TFEV_END;
	if (!tfev_numeral_is_number(numeral))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a number", TFEV_FMT(cell->text));
	if (plain->size == 0 || (!column->decimal && tfev_str_has(numeral->digits, ',')))
		return tfev_fail_with_advice(err, "see --decimal",
		                             "\"%.*s\" does not have the decimal mark of the rest of the column",
		                             TFEV_FMT(cell->text));
	return TFEV_OK;
}

static enum tfev_status convert_unit(struct tfev_column *column, const struct tfev_unit *unit, double *value,
                                     struct tfev_error *err)
{
	if (!column->unit && unit)
		column->unit = unit;
	if (!unit || unit == column->unit)
		return TFEV_OK;
	if (!unit->family || unit->family != column->unit->family)
		return tfev_fail(err, TFEV_INVALID, "the value is in %s, but the column began in %s", unit->name,
		                 column->unit->name);
	*value = *value * unit->factor / column->unit->factor;
	return TFEV_OK;
}

enum tfev_status tfev_cell_numeral(const struct tfev_entry *cell, double *value, struct tfev_error *err)
{
	char room[TFEV_NUMERAL_ROOM];
	struct tfev_numeral numeral;
	struct tfev_str plain;

	TFEV_TRY(spell_plainly(cell, &numeral, room, &plain, err));
	if (!tfev_parse_double(plain, value))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a number", TFEV_FMT(cell->text));

	if (numeral.may_be_kelvin && tfev_names_temperature(cell->column->name))
		return convert_unit(cell->column, &tfev_kelvin, value, err);
	cell->column->guessed_thousands |= numeral.may_be_kelvin;

	/* 900 and 1.2k count the same thing. */
	if (numeral.unit && numeral.unit->family == 'k') {
		*value *= numeral.unit->factor;
		return TFEV_OK;
	}
	return convert_unit(cell->column, numeral.unit, value, err);
}

/* Up to 15 digits, a double tells exactly whether a number is whole, so the text needs no second reading. */
static bool is_plain_count(const struct tfev_entry *cell)
{
	return cell->is_number && cell->column->decimal != TFEV_DECIMAL_COMMA && cell->text.size <= 15 &&
	       cell->number >= 1 && cell->number < 1e15 && cell->number == (double)(int64_t)cell->number;
}

enum tfev_status tfev_cell_step(const struct tfev_entry *cell, int64_t *step, struct tfev_error *err)
{
	char room[TFEV_NUMERAL_ROOM];
	struct tfev_numeral numeral = {0};
	struct tfev_str plain = cell->text;

	if (is_plain_count(cell)) {
		*step = (int64_t)cell->number;
		return TFEV_OK;
	}
	if (!cell->is_number || cell->column->decimal == TFEV_DECIMAL_COMMA)
		TFEV_TRY(spell_plainly(cell, &numeral, room, &plain, err));
	if (cell->is_number && isnan(cell->number))
		return TFEV_END;
	if (numeral.unit || !tfev_parse_integer(plain, step))
		return tfev_fail_with_advice(err, "--step-col picks another column",
		                             "the step \"%.*s\" is not a whole number of 64 bits",
		                             TFEV_FMT(cell->text));
	return TFEV_OK;
}

static enum tfev_status read_date(const struct tfev_entry *cell, const struct tfev_entry *clock,
                                  struct tfev_date date, double *time, struct tfev_error *err)
{
	if (!date.has_zone && (tfev_str_is(cell->column->name, "UTC") || tfev_str_is(cell->column->name, "GMT")))
		date.has_zone = true;
	if (clock && clock->text.size && !tfev_parse_time_of_day(clock->text, &date.time_of_day))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a time of day", TFEV_FMT(clock->text));
	if (!tfev_date_seconds(&date, cell->column->date_order, time))
		return tfev_fail_with_advice(err, "give --date-order", "\"%.*s\" may have the day or the month first",
		                             TFEV_FMT(cell->text));
	return TFEV_OK;
}

/* A spreadsheet counts local days, in too few digits for fractions of a second. */
static struct tfev_date spreadsheet_date(double days)
{
	return (struct tfev_date){
		.year = 1970, .month = 1, .day = 1, .time_of_day = round((days - SPREADSHEET_1970) * 86400)};
}

/* 20260131140509. As milliseconds, that would be 600 years away. */
static bool parse_packed_date(struct tfev_str text, struct tfev_date *date)
{
	char spelled[15] = {[8] = 'T'};

	if (text.size != 14 || text.data[0] != '2')
		return false;
	memcpy(spelled, text.data, 8);
	memcpy(spelled + 9, text.data + 8, 6);
	return tfev_date_parse((struct tfev_str){spelled, sizeof spelled}, date);
}

enum tfev_status tfev_cell_time(const struct tfev_table *table, const struct tfev_entry *cell,
                                const struct tfev_entry *clock, double *time, struct tfev_error *err)
{
	struct tfev_date date;

	if (cell->is_number ? parse_packed_date(cell->text, &date) : tfev_date_parse(cell->text, &date))
		return read_date(cell, clock, date, time, err);

	enum tfev_status status = tfev_cell_number(cell, time, err);

	if (status == TFEV_INVALID || (status == TFEV_OK && table->plan.counts_days && fabs(*time) > 1e6))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is neither a date nor a Unix time",
		                 TFEV_FMT(cell->text));
	if (status != TFEV_OK || !isfinite(*time))
		return TFEV_END;
	if (table->plan.counts_days)
		return read_date(cell, NULL, spreadsheet_date(*time), time, err);
	if (table->syntax.head.start_time.given && *time < table->syntax.head.start_time.value / 2)
		*time += table->syntax.head.start_time.value;
	else if (!table->syntax.head.dialect.is_dump || !tfev_str_is(cell->column->name, "wall_time"))
		*time = tfev_unix_seconds(*time);
	return isfinite(*time) ? TFEV_OK : TFEV_END;
}

bool tfev_cell_is_cut_short(const struct tfev_table *table, const struct tfev_entry *cell)
{
	struct tfev_str text = cell->text;
	struct tfev_error ignored;
	double value;

	if (!cell->column || text.size == 0 || !(tfev_is_digit(text.data[0]) || text.data[0] == '-'))
		return false;
	if (cell->column->role == TFEV_ROLE_TIME)
		return tfev_cell_time(table, cell, NULL, &value, &ignored) == TFEV_INVALID;
	return (cell->column->role == TFEV_ROLE_SERIES || cell->column->role == TFEV_ROLE_VALUE) &&
	       tfev_str_has(TFEV_STR("eE+-."), text.data[text.size - 1]) &&
	       tfev_cell_number(cell, &value, &ignored) == TFEV_INVALID;
}
