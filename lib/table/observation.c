#include "table/observation.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/parse.h"
#include "table/plan.h"

struct reader {
	struct tfev_table *table;
	tfev_observation_fn *each;
	void *context;
	struct tfev_observation observation;

	/* The cells of the current row that have these roles, or NULL. */
	const struct tfev_entry *step, *time, *clock, *run, *tag;

	uint64_t row_count;
	struct tfev_map runs; /* To their counts of rows. */
	struct tfev_optional_integer last_step;
	struct tfev_buf run_name, tag_name;
	struct tfev_arena tags;
	uint64_t bad, carried, early;
	struct tfev_error first_bad;
};

/* The cell as a plain number, in its column's spelling. TFEV_END if it is missing. */
static enum tfev_status spell_plainly(const struct tfev_entry *entry, struct tfev_figure *figure, char *room,
                                      struct tfev_str *plain, struct tfev_error *err)
{
	const struct tfev_heading *heading = entry->heading;

	*figure = tfev_figure_read(entry->text);
	*plain = tfev_figure_plain(figure, heading->decimal, room);
	if (figure->is_missing)
		return TFEV_END;
	if (!tfev_figure_is_number(figure))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a number", TFEV_FMT(entry->text));
	if (plain->size == 0 || (!heading->decimal && tfev_str_has(figure->digits, ',')))
		return tfev_fail(err, TFEV_INVALID,
		                 "\"%.*s\" does not have the decimal mark of the rest of the column (see --decimal)",
		                 TFEV_FMT(entry->text));
	return TFEV_OK;
}

static enum tfev_status convert_unit(struct tfev_heading *heading, const struct tfev_unit *unit,
                                     double *value, struct tfev_error *err)
{
	if (!heading->unit && unit)
		heading->unit = unit;
	if (!unit || unit == heading->unit)
		return TFEV_OK;
	if (!unit->family || unit->family != heading->unit->family)
		return tfev_fail(err, TFEV_INVALID, "the value is in %s, but the column began in %s", unit->name,
		                 heading->unit->name);
	*value = *value * unit->factor / heading->unit->factor;
	return TFEV_OK;
}

static enum tfev_status read_figure(const struct tfev_entry *entry, double *value, struct tfev_error *err)
{
	char room[TFEV_FIGURE_ROOM];
	struct tfev_figure figure;
	struct tfev_str plain;

	TFEV_TRY(spell_plainly(entry, &figure, room, &plain, err));
	if (!tfev_parse_double(plain, value))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a number", TFEV_FMT(entry->text));

	/* 900 and 1.2k count the same thing. */
	if (figure.unit && figure.unit->family == 'k') {
		*value *= figure.unit->factor;
		return TFEV_OK;
	}
	return convert_unit(entry->heading, figure.unit, value, err);
}

static TFEV_INLINE enum tfev_status read_number(const struct tfev_entry *entry, double *value,
                                                struct tfev_error *err)
{
	*value = entry->number;
	return entry->is_number && entry->heading->decimal != TFEV_DECIMAL_COMMA ? TFEV_OK
	                                                                         : read_figure(entry, value, err);
}

static enum tfev_status read_step(const struct tfev_entry *entry, int64_t *step, struct tfev_error *err)
{
	char room[TFEV_FIGURE_ROOM];
	struct tfev_figure figure = {0};
	struct tfev_str plain = entry->text;

	if (!entry->is_number || entry->heading->decimal == TFEV_DECIMAL_COMMA)
		TFEV_TRY(spell_plainly(entry, &figure, room, &plain, err));
	if (entry->is_number && isnan(entry->number))
		return TFEV_END;
	if (figure.unit || !tfev_parse_integer(plain, step))
		return tfev_fail(
			err, TFEV_INVALID,
			"the step \"%.*s\" is not a whole number of 64 bits (--step-col picks another column)",
			TFEV_FMT(entry->text));
	return TFEV_OK;
}

static enum tfev_status read_date(const struct reader *reader, struct tfev_date date, double *time,
                                  struct tfev_error *err)
{
	if (reader->clock && reader->clock->text.size &&
	    !tfev_parse_time_of_day(reader->clock->text, &date.time_of_day))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is not a time of day", TFEV_FMT(reader->clock->text));
	if (!tfev_date_seconds(&date, reader->time->heading->date_order, time))
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" may have the day or the month first; give --date-order",
		                 TFEV_FMT(reader->time->text));
	return TFEV_OK;
}

static enum tfev_status read_time(const struct reader *reader, double *time, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_date date;

	if (!reader->time->is_number && tfev_date_parse(reader->time->text, &date))
		return read_date(reader, date, time, err);

	enum tfev_status status = read_number(reader->time, time, err);

	if (status == TFEV_INVALID)
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is neither a date nor a Unix time",
		                 TFEV_FMT(reader->time->text));
	if (status != TFEV_OK || !isfinite(*time))
		return TFEV_END;
	if (table->head.start_time.given && *time < table->head.start_time.value / 2)
		*time += table->head.start_time.value;
	else if (!table->head.dialect.is_dump)
		*time = tfev_unix_seconds(*time);
	return TFEV_OK;
}

/* Under skip_bad, counts a located TFEV_INVALID and lets the caller go on. */
static enum tfev_status tolerate(struct reader *reader, enum tfev_status status, struct tfev_error *err)
{
	if (status != TFEV_INVALID)
		return status;
	if (reader->table->options->skip_bad) {
		if (reader->bad++ == 0)
			reader->first_bad = *err;
		return TFEV_OK;
	}

	struct tfev_error cause = *err;

	return tfev_fail(err, status, "%s; --skip-bad goes on without it", cause.message);
}

static enum tfev_status add_value(struct reader *reader, const struct tfev_entry *entry,
                                  struct tfev_error *err)
{
	struct tfev_measurement measurement = {.heading = entry->heading};
	enum tfev_status status = read_number(entry, &measurement.value, err);

	if (status == TFEV_OK)
		return TFEV_APPEND(reader->observation.values, measurement, err);
	if (status == TFEV_END)
		return TFEV_OK;
	return tolerate(
		reader, tfev_table_locate(reader->table, reader->observation.line, entry->heading, status, err), err);
}

static enum tfev_status sort_entry(struct reader *reader, const struct tfev_entry *entry,
                                   struct tfev_error *err)
{
	struct tfev_heading *heading = entry->heading;

	if (heading->role == TFEV_ROLE_OPEN && entry->text.size)
		TFEV_TRY(tfev_plan_late_column(reader->table, entry, reader->observation.line, err));

	switch (heading->role) {
	case TFEV_ROLE_SERIES:
	case TFEV_ROLE_VALUE:
		return add_value(reader, entry, err);
	case TFEV_ROLE_STEP:
		reader->step = entry;
		break;
	case TFEV_ROLE_TIME:
		reader->time = entry;
		break;
	case TFEV_ROLE_CLOCK:
		reader->clock = entry;
		break;
	case TFEV_ROLE_RUN:
		reader->run = entry;
		break;
	case TFEV_ROLE_TAG:
		reader->tag = entry;
		break;
	case TFEV_ROLE_TEXT:
		heading->ignored_numbers += entry->is_number;
		break;
	default:
		break;
	}
	return TFEV_OK;
}

/* A row without a step belongs to the one before, unless it would overwrite that row's values, as a row of
 * totals would. TFEV_END means to leave the row out. */
static enum tfev_status borrow_step(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_observation *observation = &reader->observation;

	if (!reader->last_step.given && !reader->step) {
		reader->early++;
		return TFEV_END;
	}
	for (size_t i = 0; i < observation->values.count; i++) {
		const struct tfev_heading *heading = observation->values.items[i].heading;

		if (!reader->last_step.given || (heading->points && heading->last_step == reader->last_step.value))
			return tfev_fail(err, TFEV_INVALID, "the row has values but no step");
	}
	reader->carried++;
	return TFEV_OK;
}

static enum tfev_status find_step_and_time(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_observation *observation = &reader->observation;
	enum tfev_status status =
		reader->step ? read_step(reader->step, &observation->step.value, err) : TFEV_END;
	double time;

	observation->step.given = table->step != NULL;
	if (status == TFEV_END) {
		observation->step = reader->last_step;
		status = table->step ? borrow_step(reader, err) : TFEV_OK;
	}
	TFEV_TRY(tfev_table_locate(table, observation->line, table->step, status, err));
	reader->last_step = observation->step;

	/* A row without a time keeps that of the row before. */
	status = reader->time ? read_time(reader, &time, err) : TFEV_END;
	if (status == TFEV_OK)
		observation->time = (struct tfev_optional_number){true, time};
	return tfev_table_locate(table, observation->line, table->time, tfev_end_is_ok(status), err);
}

/* For long tables and the lists of a document, where a column does not settle the tag. */
static enum tfev_status name_values(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_observation *observation = &reader->observation;
	struct tfev_buf *name = &reader->tag_name;
	size_t kept = 0;

	if (table->tag && (!reader->tag || reader->tag->text.size == 0))
		return tfev_table_locate(table, row->line, table->tag,
		                         tfev_fail(err, TFEV_INVALID, "the row has a value but no tag"), err);

	for (size_t i = 0; i < observation->values.count; i++) {
		struct tfev_measurement value = observation->values.items[i];
		bool group_is_tag = row->group.size && !reader->tag && value.heading == table->value;

		name->size = 0;
		tfev_buf_add(name, row->group);
		tfev_buf_text(name, row->group.size && !group_is_tag ? "/" : "");
		if (!group_is_tag)
			tfev_text_add_utf8(name, reader->tag ? reader->tag->text : value.heading->name);
		TFEV_TRY(tfev_buf_status(name, err));

		value.tag = tfev_buf_str(name);
		if (observation->values.count > 1)
			TFEV_TRY(tfev_arena_keep(&reader->tags, &value.tag, err));
		if (tfev_table_wants(table->options, value.tag))
			observation->values.items[kept++] = value;
	}
	observation->values.count = kept;
	return TFEV_OK;
}

static enum tfev_status count_row(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	uint64_t *count = &reader->row_count;

	reader->run_name.size = 0;
	if (reader->run) {
		tfev_text_add_utf8(&reader->run_name, reader->run->text);
		count = reader->table->step ? count : tfev_map_put(&reader->runs, reader->run->text, sizeof *count);
	}
	if (!count || reader->run_name.failed)
		return tfev_no_memory(err);
	*count = row->starts_list ? 0 : *count;
	reader->observation.index = (*count)++;
	reader->observation.run = tfev_buf_str(&reader->run_name);
	return TFEV_OK;
}

enum tfev_status tfev_table_refuse_row(const struct tfev_table *table, const struct tfev_row *row,
                                       struct tfev_error *err)
{
	if (row->unterminated || (row->ends_reading && table->options->may_grow && table->text.ended)) {
		tfev_note(table->env, "%s: line %" PRIu64 ": left out, as %s", table->name, row->line,
		          row->problem ? "it is unfinished"
		                       : "it has no line end yet; without --new-only it is taken as it is");
		return TFEV_OK;
	}
	if (row->problem_has_place)
		return tfev_fail(err, TFEV_INVALID, "%s: %s", table->name, row->problem);
	return tfev_table_locate(table, row->line, NULL, tfev_fail(err, TFEV_INVALID, "%s", row->problem), err);
}

/* A last line that stops within a number, as in "1e-", is unfinished and not wrong. */
static bool is_cut_short(const struct tfev_row *row, const struct tfev_entry *entries)
{
	const struct tfev_entry *last = row->count ? &entries[row->count - 1] : NULL;
	struct tfev_error ignored;
	double value;

	return last && last->heading &&
	       (last->heading->role == TFEV_ROLE_SERIES || last->heading->role == TFEV_ROLE_VALUE) &&
	       last->text.size && tfev_str_has(TFEV_STR("eE+-."), last->text.data[last->text.size - 1]) &&
	       (tfev_is_digit(last->text.data[0]) || last->text.data[0] == '-') &&
	       read_number(last, &value, &ignored) == TFEV_INVALID;
}

static enum tfev_status interpret(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	if (reader->table->tag || reader->table->form == TFEV_JSON_DOCUMENT)
		TFEV_TRY(reader->observation.values.count ? name_values(reader, row, err) : TFEV_END);
	return reader->observation.values.count ? find_step_and_time(reader, err) : TFEV_END;
}

static enum tfev_status read_row(void *context, const struct tfev_row *row, const struct tfev_entry *entries,
                                 struct tfev_error *err)
{
	struct reader *reader = context;
	struct tfev_observation *observation = &reader->observation;
	const struct tfev_table *table = reader->table;

	if (row->problem || (row->unterminated && (table->options->may_grow || is_cut_short(row, entries)))) {
		enum tfev_status status = tfev_table_refuse_row(table, row, err);

		reader->row_count++;
		return row->ends_reading ? status : tolerate(reader, status, err);
	}

	reader->step = reader->time = reader->clock = reader->run = reader->tag = NULL;
	observation->line = row->line;
	observation->values.count = 0;
	if (reader->tags.newest)
		tfev_arena_free(&reader->tags);
	for (size_t i = 0; i < row->count && entries[i].heading; i++)
		TFEV_TRY(sort_entry(reader, &entries[i], err));
	TFEV_TRY(count_row(reader, row, err));

	enum tfev_status status = interpret(reader, row, err);

	if (status != TFEV_OK)
		return tolerate(reader, tfev_end_is_ok(status), err);
	for (size_t i = 0; i < observation->values.count; i++) {
		observation->values.items[i].heading->points++;
		observation->values.items[i].heading->last_step = observation->step.value;
	}
	return tfev_table_locate(table, row->line, NULL, reader->each(reader->context, observation, err), err);
}

static void remark_on_skipped(const struct reader *reader)
{
	const struct tfev_table *table = reader->table;

	if (reader->bad)
		tfev_remark(table->env, TFEV_WARNING, "skipped %" PRIu64 " bad cell%s or row%s, the first at %s",
		            reader->bad, tfev_plural(reader->bad), tfev_plural(reader->bad),
		            reader->first_bad.message);
	if (reader->early)
		tfev_note(table->env, "%s: left out %" PRIu64 " row%s before the first that has a step", table->name,
		          reader->early, tfev_plural(reader->early));
	if (reader->carried)
		tfev_note(table->env, "%s: %" PRIu64 " row%s without a step got that of the row before", table->name,
		          reader->carried, tfev_plural(reader->carried));
	for (size_t i = 0; i < table->headings.count; i++) {
		const struct tfev_heading *heading = tfev_heading_at(table, i);

		if (heading->ignored_numbers)
			tfev_remark(table->env, TFEV_WARNING,
			            "%s: column \"%.*s\" is mostly text, so its %" PRIu64
			            " number%s went with it; to keep them, pick it with --key and give --skip-bad",
			            table->name, TFEV_FMT(heading->name), heading->ignored_numbers,
			            tfev_plural(heading->ignored_numbers));
	}
}

enum tfev_status tfev_table_read(struct tfev_table *table, tfev_observation_fn *each, void *context,
                                 struct tfev_error *err)
{
	struct reader reader = {.table = table, .each = each, .context = context};

	table->text.retains = false;

	enum tfev_status status = tfev_table_each_row(table, read_row, &reader, table->env->threads, err);

	if (status == TFEV_OK)
		remark_on_skipped(&reader);
	free(reader.observation.values.items);
	tfev_map_free(&reader.runs);
	tfev_buf_free(&reader.run_name);
	tfev_buf_free(&reader.tag_name);
	tfev_arena_free(&reader.tags);
	return status;
}
