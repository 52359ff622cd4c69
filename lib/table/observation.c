#include "table/observation.h"

#include <inttypes.h>
#include <math.h>

#include "table/cell.h"
#include "table/plan.h"

/* For a counter that starts again in each epoch. */
struct laps {
	struct tfev_optional_integer first; /* The counter, in the first row. */
	int64_t previous, highest;          /* And in this epoch. */
	double epoch;
	int64_t offset; /* The steps of the epochs before. */
};

struct reader {
	struct tfev_table *table;
	tfev_observation_fn *each;
	void *context;
	struct tfev_observation observation;

	/* The cells of the current row that have these roles, or NULL. */
	const struct tfev_entry *step, *time, *clock, *run, *tag, *epoch;
	struct tfev_heading *changed; /* Of its columns of text that differ from the row before, the steadiest. */

	uint64_t row_count;
	struct tfev_map runs; /* To their counts of rows. */
	struct tfev_optional_integer last_step;
	struct laps laps;
	struct tfev_buf run_name, tag_name;
	struct tfev_buf renamed; /* The tag that --name replaces. */
	struct tfev_arena tags;
	uint64_t bad, carried, early;
	struct tfev_error first_bad;
};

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

	char advice[sizeof err->hint];

	memcpy(advice, err->hint, sizeof advice);
	err->code = TFEV_CODE_NEEDS_OPTION;
	tfev_error_hint(err, "%s%s--skip-bad goes on without it", advice, *advice ? "; " : "");
	return status;
}

static enum tfev_status add_value(struct reader *reader, const struct tfev_entry *entry,
                                  struct tfev_error *err)
{
	struct tfev_measurement measurement = {.heading = entry->heading};
	enum tfev_status status = tfev_cell_number(entry, &measurement.value, err);

	if (status == TFEV_OK)
		return TFEV_APPEND(reader->observation.values, measurement, err);
	if (status == TFEV_END)
		return TFEV_OK;
	return tolerate(
		reader, tfev_table_locate(reader->table, reader->observation.line, entry->heading, status, err), err);
}

static void watch_text(struct reader *reader, const struct tfev_entry *entry)
{
	struct tfev_heading *heading = entry->heading;
	uint64_t hash = entry->text.size ? tfev_hash(entry->text, 0) : heading->last_hash;

	heading->ignored_numbers += entry->is_number;
	if (heading->last_hash && heading->last_hash != hash) {
		heading->changes++;
		if (!reader->changed || heading->changes < reader->changed->changes)
			reader->changed = heading;
	}
	heading->last_hash = hash;
}

static enum tfev_status sort_entry(struct reader *reader, const struct tfev_entry *entry,
                                   struct tfev_error *err)
{
	struct tfev_heading *heading = entry->heading;

	if (heading->role == TFEV_ROLE_OPEN && entry->text.size)
		TFEV_TRY(tfev_plan_late_column(reader->table, entry, reader->observation.line, err));
	if (heading == reader->table->epoch)
		reader->epoch = entry;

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
		watch_text(reader, entry);
		break;
	default:
		break;
	}
	return TFEV_OK;
}

/* A row without a step belongs to the one before, unless it would overwrite that row's values, as a row of
 * totals would. If it lacks the very key, it need only bring something new. TFEV_END leaves the row out. */
static enum tfev_status borrow_step(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_observation *observation = &reader->observation;
	size_t overwritten = 0;

	if (!reader->last_step.given && !reader->step) {
		reader->early++;
		return TFEV_END;
	}
	for (size_t i = 0; i < observation->values.count; i++) {
		const struct tfev_heading *heading = observation->values.items[i].heading;

		overwritten += heading->points && heading->last_step == reader->last_step.value;
	}
	if (!reader->last_step.given || overwritten >= (reader->step ? 1 : observation->values.count))
		return tfev_fail(err, TFEV_INVALID, "the row has values but no step");
	reader->carried++;
	return TFEV_OK;
}

/* If the counter goes back to its start just as the epoch goes up, the steps go on from where they were. */
static enum tfev_status add_earlier_epochs(struct laps *laps, double epoch, int64_t *step,
                                           struct tfev_error *err)
{
	bool overflows = false;

	if (!laps->first.given)
		*laps = (struct laps){.first = {true, *step}, .previous = *step, .epoch = epoch};
	if (epoch > laps->epoch && *step < laps->previous && *step <= laps->first.value) {
		overflows =
			__builtin_add_overflow(laps->offset, (uint64_t)laps->highest + (*step == 0), &laps->offset);
		laps->highest = 0;
	}
	laps->epoch = isnan(epoch) ? laps->epoch : epoch;
	laps->previous = *step;
	laps->highest = TFEV_MAX(laps->highest, *step);
	if (overflows || __builtin_add_overflow(*step, laps->offset, step))
		return tfev_fail(err, TFEV_INVALID, "the steps of all epochs together do not fit in 64 bits");
	return TFEV_OK;
}

static enum tfev_status read_step(struct reader *reader, int64_t *step, struct tfev_error *err)
{
	const struct tfev_entry *epoch = reader->epoch;

	TFEV_TRY(reader->step ? tfev_cell_step(reader->step, step, err) : TFEV_END);
	if (reader->table->epoch)
		TFEV_TRY(
			add_earlier_epochs(&reader->laps, epoch && epoch->is_number ? epoch->number : NAN, step, err));

	/* The rows of a long table share their steps anyway. */
	if (reader->changed && reader->last_step.given)
		reader->changed->setbacks +=
			reader->table->tag ? *step < reader->last_step.value : *step <= reader->last_step.value;
	reader->last_step = (struct tfev_optional_integer){true, *step};
	return TFEV_OK;
}

static enum tfev_status find_step_and_time(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_observation *observation = &reader->observation;
	int64_t step;
	double time;
	enum tfev_status status = read_step(reader, &step, err);

	if (status == TFEV_END)
		status = table->step ? borrow_step(reader, err) : TFEV_OK;
	TFEV_TRY(tfev_table_locate(table, observation->line, table->step, status, err));
	observation->step = reader->last_step;

	/* A row without a time keeps that of the row before. */
	status = reader->time ? tfev_cell_time(table, reader->time, reader->clock, &time, err) : TFEV_END;
	if (status == TFEV_OK)
		observation->time = (struct tfev_optional_number){true, time};
	return tfev_table_locate(table, observation->line, table->time, tfev_end_is_ok(status), err);
}

static enum tfev_status apply_name_option(struct reader *reader, struct tfev_str *tag, struct tfev_error *err)
{
	if (reader->renamed.size == 0)
		tfev_buf_add(&reader->renamed, *tag);
	TFEV_TRY(tfev_buf_status(&reader->renamed, err));
	if (!tfev_str_equal(*tag, tfev_buf_str(&reader->renamed)))
		return tfev_fail(
			err, TFEV_USAGE,
			"%s: --name is for one series, but there are more; pick one with --key, or use --prefix",
			reader->table->name);
	*tag = tfev_str(reader->table->options->name);
	return TFEV_OK;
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
			tfev_text_add_utf8(name,
			                   reader->tag ? reader->tag->text : tfev_heading_tag(table, value.heading));
		TFEV_TRY(tfev_buf_status(name, err));

		value.tag = tfev_buf_str(name);
		if (observation->values.count > 1)
			TFEV_TRY(tfev_arena_keep(&reader->tags, &value.tag, err));
		if (!tfev_table_wants(table->options, value.tag))
			continue;
		if (table->options->name)
			TFEV_TRY(apply_name_option(reader, &value.tag, err));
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
	if (row->unterminated) {
		tfev_note(table->env, "%s: line %" PRIu64 ": left out, as %s", table->name, row->line,
		          table->options->may_grow ? "it is unfinished or has no line end yet" : "it is unfinished");
		return TFEV_OK;
	}
	if (row->problem_has_place)
		return tfev_fail(err, TFEV_INVALID, "%s: %s", table->name, row->problem);
	return tfev_table_locate(table, row->line, NULL, tfev_fail(err, TFEV_INVALID, "%s", row->problem), err);
}

static enum tfev_status interpret(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	size_t *count = &reader->observation.values.count;
	int64_t step;

	if (*count && (reader->table->tag || reader->table->form == TFEV_JSON_DOCUMENT))
		TFEV_TRY(name_values(reader, row, err));
	if (*count)
		return find_step_and_time(reader, err);

	/* "Epoch 3" on a line of its own gives the step to the next. A bad one here harms no point. */
	(void)(read_step(reader, &step, err) == TFEV_OK);
	return TFEV_END;
}

static enum tfev_status read_row(void *context, const struct tfev_row *row, const struct tfev_entry *entries,
                                 struct tfev_error *err)
{
	struct reader *reader = context;
	struct tfev_observation *observation = &reader->observation;
	const struct tfev_table *table = reader->table;

	if (row->problem ||
	    (row->unterminated && row->count && tfev_cell_is_cut_short(table, &entries[row->count - 1]))) {
		enum tfev_status status = tfev_table_refuse_row(table, row, err);

		reader->row_count++;
		return row->ends_reading ? status : tolerate(reader, status, err);
	}

	reader->step = reader->time = reader->clock = reader->run = reader->tag = reader->epoch = NULL;
	reader->changed = NULL;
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
	if (reader->laps.offset)
		tfev_note(table->env,
		          "%s: \"%.*s\" starts again in each epoch, so the steps count on from the epoch before; "
		          "name it with --step-col to keep them as they are",
		          table->name, TFEV_FMT(table->step->name));
	for (size_t i = 0; i < table->headings.count; i++) {
		const struct tfev_heading *heading = tfev_heading_at(table, i);

		if (!table->run && !table->options->run_column && heading->setbacks &&
		    3 * heading->setbacks >= heading->changes)
			tfev_note(table->env,
			          "%s: steps repeat where \"%.*s\" changes; name it with --run-col to give each a run",
			          table->name, TFEV_FMT(heading->name));
		if (heading->ignored_numbers)
			tfev_remark(table->env, TFEV_WARNING,
			            "%s: column \"%.*s\" is mostly text, so its %" PRIu64
			            " number%s went with it; to keep them, pick it with --key and give --skip-bad",
			            table->name, TFEV_FMT(heading->name), heading->ignored_numbers,
			            tfev_plural(heading->ignored_numbers));
	}
}

struct tfev_str tfev_measurement_tag(const struct tfev_table *table, const struct tfev_measurement *value)
{
	return value->tag.data ? value->tag : tfev_heading_tag(table, value->heading);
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
	tfev_buf_free(&reader.renamed);
	tfev_arena_free(&reader.tags);
	return status;
}
