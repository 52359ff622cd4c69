#include "view/array_table.h"

#include "ingest/against.h"
#include "table/steps.h"

#define NOT_NUMBERS (TFEV_STAT(HISTOGRAM) | TFEV_STAT(MONTAGE))

struct tabulator {
	const struct tfev_array_table_options *options;
	struct tfev_env *env;
	struct tfev_snapshot_reader reader;
	struct tfev_stat_rules rules;
	struct tfev_against against;
	struct tfev_sheet sheet;
	struct tfev_buf text;

	enum tfev_statistic columns[TFEV_STATISTIC_COUNT];
	size_t column_count;
	unsigned shown; /* The columns as a set of statistics. */
	uint64_t snapshots_done;

	/* For one snapshot. */
	struct tfev_number step;
	TFEV_VEC(struct tfev_measure_request) requests;
};

static void add_columns(struct tabulator *table, unsigned statistics)
{
	statistics &= ~(NOT_NUMBERS | table->shown);
	table->shown |= statistics;
	for (enum tfev_statistic statistic = 0; statistic < TFEV_STATISTIC_COUNT; statistic++) {
		if (statistics >> statistic & 1) {
			table->columns[table->column_count++] = statistic;
			tfev_sheet_column(&table->sheet, tfev_str(tfev_statistic_names[statistic]), 0);
		}
	}
}

/* Those of --stats come in the order given, and then the rest. */
static enum tfev_status plan_columns(struct tabulator *table, struct tfev_error *err)
{
	const struct tfev_words *lists = &table->rules.options->statistics;
	struct tfev_str name;

	if (table->rules.statistics & NOT_NUMBERS)
		return tfev_fail(err, TFEV_USAGE,
		                 "a histogram or a montage does not fit in a table; write it to a run with -o");

	tfev_sheet_columns(&table->sheet, "file step name dtype shape");
	for (size_t i = 0; i < lists->count; i++)
		for (struct tfev_str rest = tfev_str(lists->items[i]); tfev_str_split(&rest, ',', &name);)
			add_columns(table, 1U << TFEV_MAX(tfev_str_index(tfev_str_trim(name), tfev_statistic_names), 0));
	add_columns(table, tfev_stat_rules_possible(&table->rules));
	return TFEV_OK;
}

static struct tfev_measure_request request_at(void *context, size_t index)
{
	return ((const struct tabulator *)context)->requests.items[index];
}

static void add_description(struct tabulator *table, const struct tfev_subarray *subarray)
{
	struct tfev_sheet *sheet = &table->sheet;
	struct tfev_buf *text = &table->text;

	tfev_sheet_add(sheet, tfev_text_cell(tfev_str(subarray->member->archive->name)));
	tfev_sheet_add(sheet, tfev_number_cell(table->step));

	text->size = 0;
	tfev_stat_rules_name(&table->rules, subarray, text);
	tfev_sheet_add(sheet, tfev_text_cell(tfev_buf_str(text)));
	tfev_sheet_add(sheet, tfev_text_cell(tfev_str(tfev_dtype_name(subarray->dtype))));

	text->size = 0;
	tfev_buf_shape(text, &subarray->view->shape);
	tfev_sheet_add(sheet, tfev_json_cell(tfev_buf_str(text)));
}

static enum tfev_status add_row(void *context, size_t index, const struct tfev_measures *measures,
                                struct tfev_error *err)
{
	struct tabulator *table = context;
	const struct tfev_summarize_options *options = table->options->summarize;
	const struct tfev_measure_request *request = &table->requests.items[index];

	if (options->inspector)
		TFEV_TRY(options->inspector(options->inspector_context, request->subarray, &measures->stats, err));

	add_description(table, request->subarray);
	for (size_t i = 0; i < table->column_count; i++) {
		enum tfev_statistic statistic = table->columns[i];

		if (!(request->statistics >> statistic & 1))
			tfev_sheet_add(&table->sheet, (struct tfev_cell){0});
		else if (statistic == TFEV_STAT_NONFINITE)
			tfev_sheet_add(&table->sheet, tfev_count_cell(tfev_moments_nonfinite(&measures->stats)));
		else
			tfev_sheet_add(&table->sheet, tfev_number_cell(tfev_double(tfev_measured(measures, statistic))));
	}
	TFEV_TRY(tfev_buf_status(&table->text, err));
	return tfev_sheet_end_row(&table->sheet, err);
}

static enum tfev_status plan_row(struct tabulator *table, const struct tfev_subarray *subarray,
                                 struct tfev_error *err)
{
	bool is_inspected = table->options->summarize->inspector && tfev_view_count(subarray->view);
	struct tfev_stat_choice choice;
	struct tfev_measure_request request;

	TFEV_TRY(tfev_stat_rules_choose(&table->rules, subarray, &choice, err));
	if (!choice.statistics && !is_inspected)
		return TFEV_OK;
	TFEV_TRY(
		tfev_against_request(&table->against, subarray, choice.statistics & table->shown, &request, err));
	return TFEV_APPEND(table->requests, request, err);
}

static enum tfev_status tabulate_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                          struct tfev_error *err)
{
	struct tabulator *table = context;
	struct tfev_optional_integer step = snapshot->step.given ? snapshot->step : table->options->step;

	if (step.given && !snapshot->step.given)
		TFEV_TRY(tfev_step_advance(step.value, table->snapshots_done++, &step.value, err));
	table->step = step.given ? tfev_integer(step.value) : (struct tfev_number){0};

	table->requests.count = 0;
	TFEV_TRY(tfev_against_begin(&table->against, snapshot, err));
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(plan_row(table, &snapshot->subarrays.items[i], err));

	struct tfev_measure_plan plan = {.context = table,
	                                 .count = table->requests.count,
	                                 .request = request_at,
	                                 .receive = add_row,
	                                 .finds_nonfinite = table->options->summarize->inspector != NULL};

	return tfev_measure_all(&plan, table->env, err);
}

static enum tfev_status tabulate(struct tabulator *table, const struct tfev_words *paths,
                                 struct tfev_error *err)
{
	const struct tfev_summarize_options *options = table->options->summarize;

	TFEV_TRY(tfev_selector_start(&table->reader.selector, &options->arrays, table->env, err));
	TFEV_TRY(tfev_stat_rules_start(&table->rules, &options->stats, table->env, err));
	table->rules.fills_table = true;
	TFEV_TRY(plan_columns(table, err));
	TFEV_TRY(tfev_against_open(&table->against, &table->rules, &table->reader, paths, err));
	TFEV_TRY(tfev_snapshots_each(&table->reader, paths, tabulate_snapshot, table, err));
	tfev_stat_rules_remark(&table->rules);
	return TFEV_OK;
}

enum tfev_status tfev_array_table(const struct tfev_words *paths,
                                  const struct tfev_array_table_options *options, struct tfev_sink *out,
                                  struct tfev_env *env, struct tfev_error *err)
{
	struct tabulator table = {.options = options,
	                          .env = env,
	                          .reader = {.step_is_given = options->step.given, .numbers_any_file = true}};

	tfev_sheet_start(&table.sheet, out, options->sheet, TFEV_FORMAT_TABLE);

	enum tfev_status status = tfev_sheet_finish(&table.sheet, tabulate(&table, paths, err), err);

	tfev_against_close(&table.against);
	tfev_stat_rules_free(&table.rules);
	tfev_buf_free(&table.text);
	free(table.requests.items);
	return status;
}
