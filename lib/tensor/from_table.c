/* Arrays from the columns of a table. */
#include "console/named_rows.h"
#include "table/metrics.h"
#include "table/plan.h"
#include "tensor/from_text.h"

struct array {
	TFEV_VEC(double) values;
	TFEV_VEC(int64_t) steps;
};

struct loader {
	struct tfev_archive *archive;
	struct tfev_table_options options;
	struct tfev_table table;
	struct tfev_map arrays; /* From tags to struct array. */
	size_t rows_with_values;

	/* For a single array. */
	TFEV_VEC(double) values;
	TFEV_VEC(double) pixels; /* One row of a picture. A column's state points to its pixel. */
};

static enum tfev_status add_to_list(void *context, const struct tfev_metric_row *row, struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < row->values.count; i++)
		TFEV_TRY(TFEV_APPEND(loader->values, row->values.items[i].value, err));
	return TFEV_OK;
}

static enum tfev_status load_list(struct loader *loader, struct tfev_error *err)
{
	TFEV_TRY(tfev_table_read(&loader->table, add_to_list, loader, err));
	return tfev_archive_add_list(loader->archive, TFEV_STR(""), loader->values.items, loader->values.count,
	                             err);
}

/* An empty cell keeps its place, as NaN. */
static enum tfev_status add_to_matrix(void *context, const struct tfev_metric_row *row,
                                      struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < loader->pixels.count; i++)
		loader->pixels.items[i] = NAN;
	for (size_t i = 0; i < row->values.count; i++) {
		double *pixel = row->values.items[i].column->state;

		if (!pixel)
			return tfev_fail(err, TFEV_INVALID, "the table is not a matrix, so this is no picture");
		*pixel = row->values.items[i].value;
	}
	for (size_t i = 0; i < loader->pixels.count; i++)
		TFEV_TRY(TFEV_APPEND(loader->values, loader->pixels.items[i], err));
	return TFEV_OK;
}

static enum tfev_status load_matrix(struct loader *loader, struct tfev_error *err)
{
	struct tfev_table *table = &loader->table;

	TFEV_TRY(TFEV_RESERVE(loader->pixels, table->columns.all.count, err));
	for (size_t i = 0; i < table->columns.all.count; i++)
		if (tfev_column_at(table, i)->role == TFEV_ROLE_SERIES)
			tfev_column_at(table, i)->state = &loader->pixels.items[loader->pixels.count++];
	TFEV_TRY(tfev_table_read(table, add_to_matrix, loader, err));

	size_t width = loader->pixels.count;
	struct tfev_shape shape = {2, {width ? loader->values.count / width : 0, width}};

	return tfev_archive_add(loader->archive, TFEV_STR(""), &shape, loader->values.items, loader->values.count,
	                        err);
}

static enum tfev_status add_to_columns(void *context, const struct tfev_metric_row *row,
                                       struct tfev_error *err)
{
	struct loader *loader = context;
	bool needs_step = tfev_names_column(loader->options.step_column);

	if (needs_step && !row->step.given)
		return tfev_fail(err, TFEV_INVALID, "the row has values but no step");
	loader->rows_with_values += row->values.count > 0;
	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_metric *value = &row->values.items[i];
		struct tfev_str name = tfev_metric_tag(&loader->table, value);
		struct array *array = tfev_map_put(&loader->arrays, name, sizeof *array);

		if (!array)
			return tfev_no_memory(err);
		TFEV_TRY(TFEV_APPEND(array->values, value->value, err));
		if (needs_step)
			TFEV_TRY(TFEV_APPEND(array->steps, row->step.value, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_array(struct tfev_archive *archive, struct tfev_str name,
                                  const struct array *array, struct tfev_error *err)
{
	TFEV_TRY(tfev_archive_add_list(archive, name, array->values.items, array->values.count, err));
	if (array->steps.count == 0)
		return TFEV_OK;

	int64_t *steps = tfev_arena_alloc(&archive->arena, array->steps.count, sizeof *steps);

	if (!steps)
		return tfev_no_memory(err);
	TFEV_LAST(archive->members).steps = memcpy(steps, array->steps.items, array->steps.count * sizeof *steps);
	return TFEV_OK;
}

static enum tfev_status load_columns(struct loader *loader, struct tfev_error *err)
{
	const struct tfev_map *columns = &loader->arrays;

	TFEV_TRY(tfev_table_read(&loader->table, add_to_columns, loader, err));
	for (size_t i = 0; i < columns->count; i++) {
		const struct array *array = columns->items[i].value;

		TFEV_TRY(add_array(loader->archive, columns->items[i].key, array, err));
		TFEV_LAST(loader->archive->members).lacks_rows = array->values.count < loader->rows_with_values;
	}
	return TFEV_OK;
}

/* Without a header, the cells are one array if that has been given a name, or is a single row or column. */
static bool is_one_list(const struct tfev_table *table, const struct tfev_table_options *options)
{
	bool is_one_row = table->text.ended && !tfev_str_has(tfev_str_trim(tfev_buf_str(&table->text.buf)), '\n');

	return table->syntax.form == TFEV_DELIMITED && !table->syntax.head.header.data && !options->columns &&
	       !tfev_names_column(options->step_column) && !options->keys.count &&
	       (options->name || is_one_row || table->syntax.head.width == 1);
}

static enum tfev_status load(struct loader *loader, struct tfev_text *text,
                             const struct tfev_table_options *options, bool as_picture, struct tfev_env *env,
                             struct tfev_error *err)
{
	struct tfev_table *table = &loader->table;

	if (as_picture && tfev_names_column(options->step_column))
		return tfev_fail(err, TFEV_USAGE, "%s: a table is one picture, so --step-col does not apply",
		                 loader->archive->name);
	TFEV_TRY(tfev_table_open(table, text, NULL, &loader->options, env, err));

	bool is_flat = is_one_list(table, options);

	TFEV_TRY(tfev_table_plan(table, err));
	tfev_plan_remark_left_out(table, !options->step_column);

	/* The tag would not show it if a garbled first number were taken for the column's name. */
	if (options->name && table->columns.has_header && table->syntax.form == TFEV_DELIMITED &&
	    table->columns.all.count == 1)
		tfev_note(env, "%s: \"%.*s\" is taken as the header", table->name,
		          TFEV_FMT(tfev_column_at(table, 0)->name));
	if (as_picture)
		return load_matrix(loader, err);
	return is_flat ? load_list(loader, err) : load_columns(loader, err);
}

enum tfev_status tfev_archive_add_table(struct tfev_archive *archive, struct tfev_text *text,
                                        const struct tfev_table_options *options, bool as_picture,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct loader loader = {.archive = archive, .options = *options};

	archive->is_table = true;
	loader.options.name = NULL;
	loader.options.parse_printed_row = tfev_parse_named_row;
	loader.options.holds_arrays = true;
	loader.options.run_column = "none";

	enum tfev_status status = load(&loader, text, options, as_picture, env, err);

	for (size_t i = 0; i < loader.arrays.count; i++) {
		struct array *array = loader.arrays.items[i].value;

		free(array->values.items);
		free(array->steps.items);
	}
	tfev_map_free(&loader.arrays);
	tfev_table_close(&loader.table);
	free(loader.values.items);
	free(loader.pixels.items);
	return status;
}
