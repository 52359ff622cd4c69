/* Text as a source: a table of metrics, or the events that `dump --format events` wrote. */
#include "event/json.h"
#include "source/printed.h"
#include "table/metrics.h"
#include "table/plan.h"
#include "table/steps.h"

struct run {
	struct tfev_str name;
	void *handle;
	struct tfev_optional_integer first_step; /* From which rows without a step are counted. */
};

struct reader {
	const struct tfev_consumer *consumer;
	struct tfev_table table;
	struct tfev_map runs; /* From names to struct run. */
	struct run *run;      /* The run of the current row; NULL before the first. */

	TFEV_VEC(void *) series; /* The series of the current row. */
	TFEV_VEC(struct tfev_number) values;
	struct tfev_buf run_name, record; /* The current event's run name and record. */
};

static enum tfev_status enter_run(struct reader *reader, struct tfev_str name, struct tfev_error *err)
{
	if (reader->run && tfev_str_equal(name, reader->run->name))
		return TFEV_OK;
	reader->run = tfev_map_put(&reader->runs, name, sizeof *reader->run);
	if (!reader->run)
		return tfev_no_memory(err);
	if (!reader->run->name.data)
		reader->run->name = TFEV_LAST(reader->runs).key;
	return reader->consumer->open_run(reader->consumer->context, name, &reader->run->handle, err);
}

static enum tfev_status open_series(struct reader *reader, struct tfev_str tag, void **series,
                                    struct tfev_error *err)
{
	const struct tfev_consumer *consumer = reader->consumer;

	return consumer->open_series(consumer->context, reader->run->handle, tag, TFEV_SCALAR, series, err);
}

/* A column remembers its series for as long as the rows stay in one run. */
static TFEV_INLINE enum tfev_status series_of_column(struct reader *reader, struct tfev_column *column,
                                                     void **series, struct tfev_error *err)
{
	if (column->state_owner != reader->run) {
		TFEV_TRY(open_series(reader, tfev_column_tag(&reader->table, column), &column->state, err));
		column->state_owner = reader->run;
	}
	*series = column->state;
	return TFEV_OK;
}

/* Rows count on from the last step of any of the table's tags, also of those that the first row lacks. */
static enum tfev_status find_first_step(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_table *table = &reader->table;
	void *series;

	for (size_t i = 0; i < table->columns.all.count && table->syntax.form != TFEV_JSON_DOCUMENT; i++) {
		if (tfev_column_at(table, i)->role == TFEV_ROLE_SERIES &&
		    (!table->plan.names_hold_runs ||
		     tfev_str_equal(tfev_column_at(table, i)->run, reader->run->name))) {
			TFEV_TRY(series_of_column(reader, tfev_column_at(table, i), &series, err));
			TFEV_TRY(TFEV_APPEND(reader->series, series, err));
		}
	}
	reader->run->first_step.given = true;
	return reader->consumer->next_step(reader->consumer->context, reader->series.items, reader->series.count,
	                                   &reader->run->first_step.value, err);
}

/* In a long table each tag counts its own points; in a wide one the rows are counted. */
static enum tfev_status count_step(struct reader *reader, const struct tfev_metric_row *row, int64_t *step,
                                   struct tfev_error *err)
{
	if (reader->table.plan.tag)
		return reader->consumer->next_step(reader->consumer->context, reader->series.items, 1, step, err);
	if (!reader->run->first_step.given)
		TFEV_TRY(find_first_step(reader, err));
	return tfev_step_advance(reader->run->first_step.value, row->index, step, err);
}

/* All series are opened before any gets its point, so that a pipe leaves no half of a bad row. */
static enum tfev_status give_to_run(struct reader *reader, const struct tfev_metric_row *row,
                                    struct tfev_error *err)
{
	size_t count = row->values.count;
	int64_t step = row->step.value;
	double time = tfev_number_or(row->time, NAN);

	TFEV_TRY(enter_run(reader, row->run, err));
	TFEV_TRY(TFEV_RESERVE(reader->series, count, err));
	TFEV_TRY(TFEV_RESERVE(reader->values, count, err));
	reader->series.count = count;

	const struct tfev_metric *metrics = row->values.items;
	struct tfev_number *values = reader->values.items;
	void **series = reader->series.items;

	for (size_t i = 0; i < count; i++) {
		values[i] = tfev_double(metrics[i].value);
		TFEV_TRY(metrics[i].tag.data ? open_series(reader, metrics[i].tag, &series[i], err)
		                             : series_of_column(reader, metrics[i].column, &series[i], err));
	}
	if (!row->step.given)
		TFEV_TRY(count_step(reader, row, &step, err));

	struct tfev_block block = {reader->series.items, count, {1, &step, &time, reader->values.items}};

	return reader->consumer->add_block(reader->consumer->context, &block, err);
}

/* Where the columns' names hold runs, each stretch of values of one run is a row of its own. */
static enum tfev_status give_row(void *context, const struct tfev_metric_row *row, struct tfev_error *err)
{
	struct reader *reader = context;

	if (!reader->table.plan.names_hold_runs)
		return give_to_run(reader, row, err);

	struct tfev_metric_row part = *row;

	for (size_t done = 0; done < row->values.count; done += part.values.count) {
		part.values.items = &row->values.items[done];
		part.values.count = 1;
		part.run = part.values.items->column->run.data ? part.values.items->column->run : row->run;
		while (done + part.values.count < row->values.count &&
		       tfev_str_equal(part.values.items[part.values.count].column->run, part.run))
			part.values.count++;
		TFEV_TRY(give_to_run(reader, &part, err));
	}
	return TFEV_OK;
}

static enum tfev_status give_event(struct reader *reader, const cJSON *event, struct tfev_error *err)
{
	const cJSON *run = cJSON_GetObjectItemCaseSensitive(event, "run");

	reader->run_name.size = reader->record.size = 0;
	if (tfev_json_is_string(run))
		tfev_json_add_string(&reader->run_name, run->valuestring);
	TFEV_TRY(tfev_buf_status(&reader->run_name, err));
	TFEV_TRY(tfev_event_from_json(&reader->record, event, err));
	TFEV_TRY(enter_run(reader, tfev_buf_str(&reader->run_name), err));
	return reader->consumer->add_record(reader->consumer->context, reader->run->handle,
	                                    tfev_buf_str(&reader->record), err);
}

static enum tfev_status give_event_row(void *context, const struct tfev_row *row,
                                       const struct tfev_entry *entries, struct tfev_error *err)
{
	struct reader *reader = context;
	cJSON *event;

	if (row->problem || row->unterminated)
		return tfev_table_refuse_row(&reader->table, row, err);

	enum tfev_status status = tfev_json_parse(row->text, row->line, &event, err);

	TFEV_TRY(tfev_locate(err, status, "%s", reader->table.name));
	status = tfev_table_locate(&reader->table, row->line, NULL, give_event(reader, event, err), err);
	cJSON_Delete(event);
	return status;
}

static enum tfev_status refuse_no_numbers(const struct tfev_table *table, struct tfev_error *err)
{
	const struct tfev_words *keys = &table->options->keys;
	struct tfev_nearest nearest = {.typed = tfev_str(keys->count ? keys->items[0] : "")};
	bool has_numbers = false;

	for (size_t i = 0; i < table->columns.all.count; i++)
		has_numbers |= tfev_column_at(table, i)->evidence.numbers > 0;
	if (table->options->may_grow && !(keys->count && has_numbers)) {
		tfev_note(table->env, "%s: there are no numbers yet", table->name);
		return TFEV_OK;
	}
	for (size_t i = 0; i < table->columns.all.count && keys->count; i++)
		if (tfev_column_at(table, i)->evidence.numbers)
			tfev_nearest_offer(&nearest, tfev_column_tag(table, tfev_column_at(table, i)));
	return tfev_fail(err, TFEV_INVALID, "%s: there are no numbers to import%s%s", table->name,
	                 keys->count                ? " that --key selects"
	                 : table->columns.all.count ? "; --dry-run shows how the columns were read"
	                                            : "",
	                 nearest.hint);
}

static void show_columns(const void *input, struct tfev_tag_hints *hints)
{
	const struct tfev_table *table = input;

	for (size_t i = 0; i < table->columns.all.count; i++) {
		const struct tfev_column *column = tfev_column_at(table, i);

		tfev_tag_hints_see(hints, column->tag.data ? column->tag : column->name, TFEV_SCALAR, true);
	}
}

/* For the last pass, after which no text is needed again. */
static void stream_rows(struct reader *reader)
{
	reader->table.text.before_read = reader->consumer->before_read;
	reader->table.text.context = reader->consumer->context;
	reader->table.text.retains = false;
}

static enum tfev_status read_metrics(struct reader *reader, const struct tfev_source_options *options,
                                     struct tfev_error *err)
{
	struct tfev_table *table = &reader->table;

	TFEV_TRY(tfev_table_plan(table, err));
	if (table->plan.is_premature) {
		tfev_note(table->env, "%s: %s", table->name,
		          table->surveyed.good > 1
		              ? "two rows do not yet show what the columns are; they wait for a third"
		              : "one row does not yet show what the columns are; it waits for a second");
		return TFEV_OK;
	}
	if (!options->plan && !options->is_log && table->columns.all.count)
		tfev_plan_remark(table);
	stream_rows(reader);

	enum tfev_status status = tfev_table_read(table, give_row, reader, err);

	if (options->plan)
		tfev_plan_describe(table, options->plan);
	if (status != TFEV_OK || options->is_log)
		return status;
	if (!reader->run)
		return refuse_no_numbers(table, err);

	bool columns_are_tags = !table->plan.tag && table->syntax.form != TFEV_JSON_DOCUMENT;

	return columns_are_tags
	           ? tfev_warn_of_unmatched_keys(table->options, show_columns, table, table->env, err)
	           : TFEV_OK;
}

enum tfev_status tfev_read_table(struct tfev_source *source, const struct tfev_table_options *options,
                                 struct tfev_csv_head *sniffed, const struct tfev_consumer *consumer,
                                 struct tfev_error *err)
{
	struct reader reader = {.consumer = consumer};
	struct tfev_source_damage cut = {source->name, {.cause = "unfinished last line", .unfinished = true}};
	enum tfev_status status =
		tfev_table_open(&reader.table, &source->text, sniffed, options, source->env, err);

	/* A judge takes such a line as it takes an unfinished record. */
	if (source->options->is_log)
		reader.table.unfinished_line = &cut.damage.line;
	if (status == TFEV_OK && reader.table.syntax.holds_events) {
		stream_rows(&reader);
		status = tfev_table_each_row(&reader.table, give_event_row, &reader, 1, err);
	} else if (status == TFEV_OK) {
		status = read_metrics(&reader, source->options, err);
	}
	if (status == TFEV_OK && cut.damage.line && reader.run)
		status = consumer->add_damage(consumer->context, reader.run->handle, &cut, err);
	tfev_table_close(&reader.table);
	tfev_map_free(&reader.runs);
	tfev_buf_free(&reader.run_name);
	tfev_buf_free(&reader.record);
	free(reader.series.items);
	free(reader.values.items);
	return status;
}
