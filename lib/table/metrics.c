#include "table/metrics.h"

#include <inttypes.h>
#include <math.h>

#include "table/advice.h"
#include "table/asides.h"
#include "table/cell.h"
#include "table/counter.h"
#include "table/left_out.h"
#include "table/plan.h"

#define DAY 86400.0 /* Seconds. */

/* For a counter that starts again in each epoch. */
struct epoch_counter {
	struct tfev_optional_integer first; /* The counter's value in the first row. */
	int64_t highest;                    /* The counter's highest value in this epoch. */
	double epoch;
	int64_t offset; /* The steps of the epochs before. */
};

/* What each run counts for itself. So does each table in a report of several. */
struct run_counts {
	uint64_t rows;
	struct epoch_counter counter;
};

struct reader {
	struct tfev_table *table;
	tfev_metric_row_fn *each;
	void *context;
	struct tfev_metric_row metrics;

	const struct tfev_entry *cells[TFEV_ROLE_COUNT]; /* For each role, the current row's cell or NULL. */
	const struct tfev_entry *epoch;
	struct tfev_column *changed; /* The steadiest column of text that changed in this row. */

	struct run_counts top;
	struct tfev_map runs;      /* From the names of other runs to struct run_counts. */
	struct run_counts *counts; /* Those of the current row. */
	bool has_added_epochs;
	struct tfev_optional_integer last_step;
	struct tfev_buf run_name, tag_name;
	struct tfev_buf renamed; /* The tag that --name replaces. */
	struct tfev_arena tags;
	uint64_t bad, carried, early;
	uint64_t early_numbers; /* The numbers in the rows before the first step. */
	bool dated, undated;    /* The date above the rows gave a time, or was too ambiguous to give one. */
	const struct tfev_entry *run_cells[TFEV_MOST_RUN_COLUMNS];
	const struct tfev_column
		*at_fault; /* The column of the cell that is being read; NULL for the whole row. */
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
	tfev_advise(reader->table, reader->metrics.line, reader->at_fault, err);
	return status;
}

/* The row's values must have room for one more. */
static TFEV_INLINE enum tfev_status add_value(struct reader *reader, const struct tfev_entry *entry,
                                              struct tfev_error *err)
{
	struct tfev_metric *metric = &reader->metrics.values.items[reader->metrics.values.count];
	enum tfev_status status = tfev_cell_number(entry, &metric->value, err);

	metric->column = entry->column;
	metric->tag = (struct tfev_str){0};
	reader->metrics.values.count += status == TFEV_OK;
	if (status == TFEV_OK || status == TFEV_END)
		return TFEV_OK;
	reader->at_fault = entry->column;
	return tolerate(reader,
	                tfev_table_locate(reader->table, reader->metrics.line, entry->column, status, err), err);
}

static void watch_text(struct reader *reader, const struct tfev_entry *entry)
{
	struct tfev_column *column = entry->column;
	uint64_t hash = entry->text.size ? tfev_hash(entry->text, 0) : column->last_hash;

	column->ignored_numbers += entry->is_number && entry->origin == TFEV_ORIGIN_CELL;
	if (column->last_hash && column->last_hash != hash) {
		column->changes++;
		if (!reader->changed || column->changes < reader->changed->changes)
			reader->changed = column;
	}
	column->last_hash = hash;
}

static enum tfev_status sort_entry(struct reader *reader, const struct tfev_entry *entry,
                                   struct tfev_error *err)
{
	struct tfev_column *column = entry->column;

	if (column->role == TFEV_ROLE_OPEN && entry->text.size)
		TFEV_TRY(tfev_plan_late_column(reader->table, entry, reader->metrics.line, err));
	if (column == reader->table->plan.epoch)
		reader->epoch = entry;
	reader->cells[column->role] = entry;
	if (column->role == TFEV_ROLE_SERIES || column->role == TFEV_ROLE_VALUE)
		return add_value(reader, entry, err);
	if (entry->origin == TFEV_ORIGIN_LIST)
		column->listed_numbers += (uint64_t)entry->number;
	else if (column->role == TFEV_ROLE_TEXT)
		watch_text(reader, entry);
	column->unwanted_numbers +=
		column->role == TFEV_ROLE_UNWANTED && entry->is_number && entry->origin != TFEV_ORIGIN_REPEATED;
	for (size_t i = 0; i < reader->table->plan.run_count; i++)
		if (column == reader->table->plan.runs[i])
			reader->run_cells[i] = entry;
	return TFEV_OK;
}

static enum tfev_status sort_entries(struct reader *reader, const struct tfev_entry *entries, size_t count,
                                     struct tfev_error *err)
{
	const struct tfev_column *epoch = reader->table->plan.epoch;

	TFEV_TRY(TFEV_RESERVE(reader->metrics.values, count, err));
	for (const struct tfev_entry *entry = entries; count-- && entry->column; entry++) {
		bool is_only_value = entry->column->role == TFEV_ROLE_SERIES && entry->column != epoch;

		TFEV_TRY(is_only_value ? add_value(reader, entry, err) : sort_entry(reader, entry, err));
	}
	return TFEV_OK;
}

/* A row without a step belongs to the one before, unless it would overwrite that row's values, as a row of
 * other figures below the table would. If it lacks the very key, it need only bring something new. TFEV_END
 * leaves the row out. */
static enum tfev_status borrow_step(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_metric_row *metrics = &reader->metrics;
	size_t overwritten = 0;

	if (!reader->last_step.given && !reader->cells[TFEV_ROLE_STEP]) {
		reader->early++;
		reader->early_numbers += metrics->values.count;
		return TFEV_END;
	}
	if (reader->table->syntax.form == TFEV_DELIMITED && tfev_pass_bare_totals(reader->table, metrics))
		return TFEV_END;
	for (size_t i = 0; i < metrics->values.count; i++) {
		const struct tfev_column *column = metrics->values.items[i].column;

		overwritten += column->points && column->last_step == reader->last_step.value;
	}
	if (!reader->last_step.given ||
	    overwritten >= (reader->cells[TFEV_ROLE_STEP] ? 1 : metrics->values.count))
		return tfev_fail(err, TFEV_INVALID, "the row has values but no step");
	reader->carried++;
	return TFEV_OK;
}

/* If the counter goes back to its start just as the epoch goes up, the steps go on from where they were. */
static enum tfev_status add_earlier_epochs(struct epoch_counter *counter, double epoch, int64_t *step,
                                           struct tfev_error *err)
{
	bool overflows = false;

	if (!counter->first.given)
		*counter = (struct epoch_counter){.first = {true, *step}, .highest = *step, .epoch = epoch};
	if (epoch > counter->epoch && tfev_starts_again((double)*step, (double)counter->highest) &&
	    *step <= counter->first.value) {
		overflows = __builtin_add_overflow(counter->offset, (uint64_t)counter->highest + (*step == 0),
		                                   &counter->offset);
		counter->highest = 0;
	}
	counter->epoch = isnan(epoch) ? counter->epoch : epoch;
	counter->highest = TFEV_MAX(counter->highest, *step);
	if (overflows || __builtin_add_overflow(*step, counter->offset, step))
		return tfev_fail(err, TFEV_INVALID, "the steps of all epochs together do not fit in 64 bits");
	return TFEV_OK;
}

static enum tfev_status read_step(struct reader *reader, int64_t *step, struct tfev_error *err)
{
	const struct tfev_entry *epoch = reader->epoch;
	const struct tfev_entry *cell = reader->cells[TFEV_ROLE_STEP];

	/* Among steps of the form [EPOCH, STEP], a row with [EPOCH] sums up the rows before it, and one with a
	 * word has the settings. */
	if (cell &&
	    (cell->origin == TFEV_ORIGIN_ONLY_ELEMENT ||
	     (!cell->is_number && cell->text.size && cell->origin == TFEV_ORIGIN_CELL)) &&
	    tfev_evidence_has(&cell->column->evidence, TFEV_ORIGIN_STEP_PAIR))
		cell = reader->cells[TFEV_ROLE_STEP] = NULL;
	TFEV_TRY(cell ? tfev_cell_step(cell, step, err) : TFEV_END);
	if (reader->table->plan.epoch) {
		struct epoch_counter *counter = &reader->counts->counter;

		TFEV_TRY(add_earlier_epochs(counter, epoch && epoch->is_number ? epoch->number : NAN, step, err));
		reader->has_added_epochs |= counter->offset != 0;
	}

	/* The rows of a long table share their steps anyway. */
	if (reader->changed && reader->last_step.given)
		reader->changed->step_repeats +=
			reader->table->plan.tag ? *step < reader->last_step.value : *step <= reader->last_step.value;
	reader->last_step = (struct tfev_optional_integer){true, *step};
	return TFEV_OK;
}

/* For a table without dates of its own: the date that last stood above the rows, with the row's time of day.
 */
static void take_time_from_title(struct reader *reader)
{
	const struct tfev_entry *clock = reader->cells[TFEV_ROLE_CLOCK];
	struct tfev_optional_number *last = &reader->metrics.time;
	struct tfev_date date = reader->table->columns.date.value;
	double time;

	if (clock ? !tfev_parse_time_of_day(clock->text, &date.time_of_day) : !date.has_time)
		return;
	if (!tfev_date_seconds(&date, reader->table->options->date_order, &time)) {
		reader->undated = true;
		return;
	}

	/* The date is not printed again at midnight. */
	if (clock && last->given && time < last->value - DAY / 2)
		time += DAY * round((last->value - time) / DAY);
	*last = (struct tfev_optional_number){true, time};
	reader->dated = true;
}

static enum tfev_status find_step_and_time(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_metric_row *metrics = &reader->metrics;
	int64_t step;
	double time;
	enum tfev_status status = read_step(reader, &step, err);

	if (status == TFEV_INVALID &&
	    tfev_pass_totals_in_step(reader->table, reader->cells[TFEV_ROLE_STEP], metrics->line))
		return TFEV_END;
	reader->at_fault = table->plan.step;
	if (status == TFEV_END)
		status = table->plan.step ? borrow_step(reader, err) : TFEV_OK;
	TFEV_TRY(tfev_table_locate(table, metrics->line, table->plan.step, status, err));
	metrics->step = reader->last_step;

	reader->at_fault = table->plan.time;
	if (table->columns.date.given && !table->plan.time && !table->options->time_column &&
	    !table->options->time_is_given)
		take_time_from_title(reader);

	/* A row without a time keeps that of the row before. */
	status = reader->cells[TFEV_ROLE_TIME] ? tfev_cell_time(table, reader->cells[TFEV_ROLE_TIME],
	                                                        reader->cells[TFEV_ROLE_CLOCK], &time, err)
	                                       : TFEV_END;
	if (status == TFEV_OK)
		metrics->time = (struct tfev_optional_number){true, time};
	return tfev_table_locate(table, metrics->line, table->plan.time, tfev_end_is_ok(status), err);
}

static enum tfev_status apply_name_option(struct reader *reader, struct tfev_str *tag, struct tfev_error *err)
{
	if (reader->renamed.size == 0)
		tfev_buf_add(&reader->renamed, *tag);
	TFEV_TRY(tfev_buf_status(&reader->renamed, err));
	if (!tfev_str_equal(*tag, tfev_buf_str(&reader->renamed)))
		return tfev_refuse_name(err, reader->table->name, "series");
	*tag = tfev_str(reader->table->options->name);
	return TFEV_OK;
}

/* For long tables and the lists of a document, where a column does not settle the tag. */
static enum tfev_status name_values(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_metric_row *metrics = &reader->metrics;
	struct tfev_buf *name = &reader->tag_name;
	size_t kept = 0;

	if (table->plan.tag && (!reader->cells[TFEV_ROLE_TAG] || reader->cells[TFEV_ROLE_TAG]->text.size == 0))
		return tfev_table_locate(table, row->line, table->plan.tag,
		                         tfev_fail(err, TFEV_INVALID, "the row has a value but no tag"), err);

	for (size_t i = 0; i < metrics->values.count; i++) {
		struct tfev_metric value = metrics->values.items[i];
		bool group_is_tag =
			row->group.size && !reader->cells[TFEV_ROLE_TAG] && value.column == table->plan.value;

		name->size = 0;
		tfev_buf_add(name, row->group);
		tfev_buf_text(name, row->group.size && !group_is_tag ? "/" : "");
		if (!group_is_tag)
			tfev_text_add_utf8(name, reader->cells[TFEV_ROLE_TAG] ? reader->cells[TFEV_ROLE_TAG]->text
			                                                      : tfev_column_tag(table, value.column));
		TFEV_TRY(tfev_buf_status(name, err));

		value.tag = tfev_buf_str(name);
		if (metrics->values.count > 1)
			TFEV_TRY(tfev_arena_keep(&reader->tags, &value.tag, err));
		if (!tfev_table_wants(table->options, value.tag))
			continue;
		if (table->options->name)
			TFEV_TRY(apply_name_option(reader, &value.tag, err));
		metrics->values.items[kept++] = value;
	}
	metrics->values.count = kept;
	return TFEV_OK;
}

static enum tfev_status count_row(struct reader *reader, const struct tfev_row *row, struct tfev_error *err)
{
	const struct tfev_table *table = reader->table;
	struct tfev_buf *name = &reader->run_name;
	struct run_counts *counts = &reader->top;

	name->size = 0;
	for (size_t i = 0; i < table->plan.run_count; i++) {
		if (reader->run_cells[i]) {
			struct tfev_str part = reader->run_cells[i]->text;

			part.size -= table->plan.runs[i]->is_nameless && tfev_str_ends(part, ":");
			tfev_buf_text(name, name->size ? "/" : "");
			tfev_text_add_utf8(name, part);
		}
	}

	size_t size = name->size;

	if (table->columns.section.size)
		tfev_buf_add(name, table->columns.section);
	if ((!table->plan.step || table->plan.epoch) &&
	    (reader->cells[TFEV_ROLE_RUN] || table->columns.section.size))
		counts = tfev_map_put(&reader->runs, tfev_buf_str(name), sizeof *counts);
	if (!counts || name->failed)
		return tfev_no_memory(err);
	counts->rows = row->starts_list ? 0 : counts->rows;
	reader->counts = counts;
	reader->metrics.index = counts->rows++;
	reader->metrics.run = tfev_str_head(tfev_buf_str(name), size);
	return TFEV_OK;
}

enum tfev_status tfev_table_refuse_row(const struct tfev_table *table, const struct tfev_row *row,
                                       struct tfev_error *err)
{
	if (row->unterminated && table->unfinished_line) {
		*table->unfinished_line = row->line;
		return TFEV_OK;
	}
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
	size_t *count = &reader->metrics.values.count;
	int64_t step;

	if (*count && (reader->table->plan.tag || reader->table->syntax.form == TFEV_JSON_DOCUMENT))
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
	struct tfev_metric_row *metrics = &reader->metrics;
	const struct tfev_table *table = reader->table;

	metrics->line = row->line;
	reader->at_fault = NULL;
	if (row->problem ||
	    (row->unterminated && row->count && tfev_cell_is_cut_short(table, &entries[row->count - 1]))) {
		enum tfev_status status = tfev_table_refuse_row(table, row, err);

		reader->top.rows++;
		return row->ends_reading ? status : tolerate(reader, status, err);
	}

	memset(reader->cells, 0, sizeof reader->cells);
	reader->epoch = NULL;
	reader->changed = NULL;
	memset(reader->run_cells, 0, sizeof reader->run_cells);
	metrics->values.count = 0;
	if (reader->tags.newest)
		tfev_arena_free(&reader->tags);
	TFEV_TRY(sort_entries(reader, entries, row->count, err));
	TFEV_TRY(count_row(reader, row, err));

	enum tfev_status status = interpret(reader, row, err);

	if (status != TFEV_OK)
		return tolerate(reader, tfev_end_is_ok(status), err);
	for (size_t i = 0; i < metrics->values.count; i++) {
		metrics->values.items[i].column->points++;
		metrics->values.items[i].column->sum += metrics->values.items[i].value;
		metrics->values.items[i].column->last_step = metrics->step.value;
	}
	return tfev_table_locate(table, row->line, NULL, reader->each(reader->context, metrics, err), err);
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
	if (reader->has_added_epochs)
		tfev_note(table->env,
		          "%s: \"%.*s\" starts again in each epoch, so the steps count on from the epoch before; "
		          "name it with --step-col to keep them as they are",
		          table->name, TFEV_FMT(table->plan.step->name));
	if (reader->dated)
		tfev_note(table->env, "%s: times are from the date above the rows", table->name);
	else if (reader->undated)
		tfev_note(table->env,
		          "%s: the date above the rows may have the day or the month first; give --date-order to get "
		          "wall times",
		          table->name);
	tfev_remark_on_left_out(table, reader->early_numbers);
}

struct tfev_str tfev_metric_tag(const struct tfev_table *table, const struct tfev_metric *value)
{
	return value->tag.data ? value->tag : tfev_column_tag(table, value->column);
}

enum tfev_status tfev_table_read(struct tfev_table *table, tfev_metric_row_fn *each, void *context,
                                 struct tfev_error *err)
{
	struct reader reader = {.table = table, .each = each, .context = context};

	table->text.retains = false;

	enum tfev_status status = tfev_table_each_row(table, read_row, &reader, table->env->threads, err);

	if (status == TFEV_OK)
		remark_on_skipped(&reader);
	free(reader.metrics.values.items);
	tfev_map_free(&reader.runs);
	tfev_buf_free(&reader.run_name);
	tfev_buf_free(&reader.tag_name);
	tfev_buf_free(&reader.renamed);
	tfev_arena_free(&reader.tags);
	return status;
}
