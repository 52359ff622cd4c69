/* The columns of a table of groups: the group, then each column of the runs with its statistics, then n. */
#include "view/details.h"
#include "view/group_table.h"
#include "view/rounded.h"

/* What the rows hold in one column of the grid. */
struct survey {
	bool has_text, has_common_value;
	bool has_own_count; /* In some row, fewer runs than n have a value here. */
};

/* A column of the sheet that comes from a column of the grid. */
struct field {
	const struct tfev_grid_column *source;
	enum {
		COMMON_VALUE,
		STATISTIC,
		ESTIMATE, /* The mean, with `statistic` as its spread. */
	} kind;
	enum tfev_reduction statistic;
};

struct writer {
	struct tfev_group_table *table;
	struct tfev_sheet *sheet;
	struct survey *surveys; /* By the index of the grid's column. */
	TFEV_VEC(struct field) fields;
	struct tfev_buf name;
};

static enum tfev_status survey_rows(struct writer *writer, struct tfev_error *err)
{
	struct tfev_group_table *table = writer->table;

	for (size_t i = 0; i < table->rows.count; i++) {
		TFEV_TRY(tfev_group_table_summarize(table, &table->rows.items[i], err));
		for (size_t j = 0; j < table->grid->columns.count; j++) {
			const struct tfev_column_summary *summary = &table->summary.columns.items[j];

			writer->surveys[j].has_text |= summary->has_text;
			writer->surveys[j].has_common_value |= summary->common.type != TFEV_CELL_EMPTY;
			writer->surveys[j].has_own_count |= summary->count && summary->count < table->summary.count;
		}
	}
	return TFEV_OK;
}

/* The statistic that shares a cell with the mean, or TFEV_REDUCTION_COUNT if none does. */
static enum tfev_reduction find_paired_spread(const struct writer *writer)
{
	const struct tfev_reductions *statistics = &writer->table->statistics;

	if (!tfev_sheet_is_for_people(writer->sheet) || !tfev_reductions_have(statistics, TFEV_REDUCE_MEAN))
		return TFEV_REDUCTION_COUNT;
	for (size_t i = 0; i < statistics->count; i++)
		if (tfev_reduction_is_spread(statistics->items[i]))
			return statistics->items[i];
	return TFEV_REDUCTION_COUNT;
}

static enum tfev_status add_statistic_fields(struct writer *writer, const struct tfev_grid_column *source,
                                             struct tfev_error *err)
{
	const struct tfev_reductions *statistics = &writer->table->statistics;
	enum tfev_reduction spread = find_paired_spread(writer);
	bool is_paired = spread != TFEV_REDUCTION_COUNT;
	struct field own_count = {source, STATISTIC, TFEV_REDUCE_N};

	for (size_t i = 0; i < statistics->count; i++) {
		struct field field = {source, STATISTIC, statistics->items[i]};

		if (field.statistic == TFEV_REDUCE_N || field.statistic == spread)
			continue;
		if (is_paired && field.statistic == TFEV_REDUCE_MEAN)
			field = (struct field){source, ESTIMATE, spread};
		TFEV_TRY(TFEV_APPEND(writer->fields, field, err));
	}
	if (writer->surveys[source->index].has_own_count && !is_paired)
		TFEV_TRY(TFEV_APPEND(writer->fields, own_count, err));
	return TFEV_OK;
}

static enum tfev_status add_fields(struct writer *writer, const struct tfev_grid_column *source,
                                   struct tfev_error *err)
{
	const struct tfev_group_table *table = writer->table;
	const struct survey *survey = &writer->surveys[source->index];
	struct field common = {.source = source, .kind = COMMON_VALUE};
	bool is_hparam = source->section == TFEV_GRID_HPARAMS;

	if (!is_hparam && !survey->has_text)
		return add_statistic_fields(writer, source, err);
	if (is_hparam && (!table->options->all_hparams || !survey->has_common_value ||
	                  tfev_is_grouping_key(&table->options->query, source->name)))
		return TFEV_OK;
	return TFEV_APPEND(writer->fields, common, err);
}

/* Under --by the hparams tell the groups apart, but Prometheus needs one label for that. */
static bool has_group_column(const struct writer *writer)
{
	return writer->table->options->query.group_by || writer->sheet->options.format == TFEV_FORMAT_PROMETHEUS;
}

/* An hparam with the name of another column is called hparam(NAME). */
static void name_hparam(struct writer *writer, struct tfev_str name)
{
	const struct tfev_grid_column *values = tfev_grid_find_values(writer->table->grid, name);
	bool is_taken = tfev_str_is(name, "n") || (tfev_str_is(name, "group") && has_group_column(writer));

	for (size_t i = 0; values && i < writer->fields.count; i++)
		is_taken |= writer->fields.items[i].source->index == values->index &&
		            writer->fields.items[i].kind != STATISTIC;
	tfev_buf_text(&writer->name, is_taken ? "hparam(" : "");
	tfev_buf_add(&writer->name, name);
	tfev_buf_text(&writer->name, is_taken ? ")" : "");
}

static void name_field(struct writer *writer, const struct field *field)
{
	if (field->source->section == TFEV_GRID_HPARAMS)
		name_hparam(writer, field->source->name);
	else
		tfev_buf_add(&writer->name, field->source->name);
	if (field->kind == STATISTIC)
		tfev_buf_printf(&writer->name, "/%s", tfev_reduction_names[field->statistic]);
}

static void add_named_column(struct writer *writer, unsigned dispensable)
{
	tfev_sheet_column(writer->sheet, tfev_buf_str(&writer->name), dispensable);
	writer->name.size = 0;
}

static enum tfev_status write_header(struct writer *writer, struct tfev_error *err)
{
	const struct tfev_group_table *table = writer->table;

	if (has_group_column(writer))
		tfev_sheet_columns(writer->sheet, "group:text");
	for (size_t i = 0; i < table->groups->keys.count; i++) {
		name_hparam(writer, table->groups->keys.items[i]);
		add_named_column(writer, 0);
	}
	for (size_t i = 0; i < writer->fields.count; i++) {
		name_field(writer, &writer->fields.items[i]);
		add_named_column(writer, writer->fields.items[i].source->dispensable);
	}
	tfev_sheet_columns(writer->sheet, "n:integer");
	return tfev_buf_status(&writer->name, err);
}

static void write_field(const struct writer *writer, const struct field *field)
{
	const struct tfev_group_summary *group = &writer->table->summary;
	const struct tfev_column_summary *summary = &group->columns.items[field->source->index];
	size_t digits = writer->table->options->digits;
	struct tfev_estimate estimate = {summary->statistics[TFEV_REDUCE_MEAN],
	                                 summary->statistics[field->statistic],
	                                 summary->count < group->count ? summary->count : 0};

	if (field->kind == COMMON_VALUE)
		tfev_sheet_add(writer->sheet, summary->common);
	else if (field->kind == ESTIMATE && summary->count)
		tfev_sheet_add_estimate(writer->sheet, estimate, digits);
	else
		tfev_sheet_add_rounded(writer->sheet, tfev_summary_cell(summary, field->statistic), digits);
}

static enum tfev_status write_row(const struct writer *writer, const struct tfev_group_row *row,
                                  struct tfev_error *err)
{
	TFEV_TRY(tfev_group_table_summarize(writer->table, row, err));
	if (has_group_column(writer))
		tfev_sheet_add(writer->sheet, tfev_text_cell(row->group->name));
	for (size_t i = 0; i < row->group->values.count; i++)
		tfev_sheet_add(writer->sheet, tfev_hparam_cell(row->group->values.items[i]));
	for (size_t i = 0; i < writer->fields.count; i++)
		write_field(writer, &writer->fields.items[i]);
	tfev_sheet_add(writer->sheet, tfev_count_cell(writer->table->summary.count));
	return tfev_sheet_end_row(writer->sheet, err);
}

static enum tfev_status write_table(struct writer *writer, struct tfev_error *err)
{
	const struct tfev_group_table *table = writer->table;

	TFEV_TRY(survey_rows(writer, err));
	for (size_t i = 0; i < table->grid->shown.count; i++)
		TFEV_TRY(add_fields(writer, &table->grid->shown.items[i], err));
	TFEV_TRY(write_header(writer, err));
	for (size_t i = 0; i < table->rows.count; i++)
		TFEV_TRY(write_row(writer, &table->rows.items[i], err));
	return TFEV_OK;
}

enum tfev_status tfev_group_table_write(struct tfev_group_table *table, struct tfev_sheet *sheet,
                                        struct tfev_error *err)
{
	struct writer writer = {.table = table,
	                        .sheet = sheet,
	                        .surveys = tfev_calloc(table->grid->columns.count, sizeof(struct survey))};
	enum tfev_status status = writer.surveys ? write_table(&writer, err) : tfev_no_memory(err);

	free(writer.surveys);
	free(writer.fields.items);
	tfev_buf_free(&writer.name);
	return status;
}
