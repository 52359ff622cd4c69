#include "tensor/from_table.h"

#include "table/observation.h"
#include "table/plan.h"

struct column {
	TFEV_VEC(double) values;
	TFEV_VEC(int64_t) steps;
};

struct loader {
	struct tfev_archive *archive;
	struct tfev_table_options options;
	struct tfev_table table;
	struct tfev_map columns;

	/* For a single array. */
	TFEV_VEC(double) values;
	TFEV_VEC(double) pixels; /* Of one row. A heading's state points to its place here. */
};

static enum tfev_status add_to_pool(void *context, const struct tfev_observation *row, struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < row->values.count; i++)
		TFEV_TRY(TFEV_APPEND(loader->values, row->values.items[i].value, err));
	return TFEV_OK;
}

static enum tfev_status load_pool(struct loader *loader, struct tfev_error *err)
{
	TFEV_TRY(tfev_table_read(&loader->table, add_to_pool, loader, err));
	return tfev_archive_add_list(loader->archive, TFEV_STR(""), loader->values.items, loader->values.count,
	                             err);
}

/* An empty cell keeps its place, as NaN. */
static enum tfev_status add_to_matrix(void *context, const struct tfev_observation *row,
                                      struct tfev_error *err)
{
	struct loader *loader = context;

	for (size_t i = 0; i < loader->pixels.count; i++)
		loader->pixels.items[i] = NAN;
	for (size_t i = 0; i < row->values.count; i++) {
		double *pixel = row->values.items[i].heading->state;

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

	TFEV_TRY(TFEV_RESERVE(loader->pixels, table->headings.count, err));
	for (size_t i = 0; i < table->headings.count; i++)
		if (tfev_heading_at(table, i)->role == TFEV_ROLE_SERIES)
			tfev_heading_at(table, i)->state = &loader->pixels.items[loader->pixels.count++];
	TFEV_TRY(tfev_table_read(table, add_to_matrix, loader, err));

	size_t width = loader->pixels.count;
	struct tfev_shape shape = {2, {width ? loader->values.count / width : 0, width}};

	return tfev_archive_add(loader->archive, TFEV_STR(""), &shape, loader->values.items, loader->values.count,
	                        err);
}

static enum tfev_status add_to_columns(void *context, const struct tfev_observation *row,
                                       struct tfev_error *err)
{
	struct loader *loader = context;
	bool needs_step = tfev_names_column(loader->options.step_column);

	if (needs_step && !row->step.given)
		return tfev_fail(err, TFEV_INVALID, "the row has values but no step");
	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_measurement *value = &row->values.items[i];
		struct tfev_str name = tfev_measurement_tag(&loader->table, value);
		struct column *column = tfev_map_put(&loader->columns, name, sizeof *column);

		if (!column)
			return tfev_no_memory(err);
		TFEV_TRY(TFEV_APPEND(column->values, value->value, err));
		if (needs_step)
			TFEV_TRY(TFEV_APPEND(column->steps, row->step.value, err));
	}
	return TFEV_OK;
}

static enum tfev_status add_column(struct tfev_archive *archive, struct tfev_str name,
                                   const struct column *column, struct tfev_error *err)
{
	TFEV_TRY(tfev_archive_add_list(archive, name, column->values.items, column->values.count, err));
	if (column->steps.count == 0)
		return TFEV_OK;

	int64_t *steps = tfev_arena_alloc(&archive->arena, column->steps.count, sizeof *steps);

	if (!steps)
		return tfev_no_memory(err);
	TFEV_LAST(archive->members).steps =
		memcpy(steps, column->steps.items, column->steps.count * sizeof *steps);
	return TFEV_OK;
}

static enum tfev_status load_columns(struct loader *loader, struct tfev_error *err)
{
	const struct tfev_map *columns = &loader->columns;

	TFEV_TRY(tfev_table_read(&loader->table, add_to_columns, loader, err));
	for (size_t i = 0; i < columns->count; i++)
		TFEV_TRY(add_column(loader->archive, columns->items[i].key, columns->items[i].value, err));
	return TFEV_OK;
}

/* Without a header, the cells are one array if that has been given a name, or is a single row or column. */
static bool is_pool(const struct tfev_table *table, const struct tfev_table_options *options)
{
	bool is_one_row = table->text.ended && !tfev_str_has(tfev_str_trim(tfev_buf_str(&table->text.buf)), '\n');

	return table->form == TFEV_DELIMITED && !table->head.header.data && !options->columns &&
	       !tfev_names_column(options->step_column) && !options->keys.count &&
	       (options->name || is_one_row || table->head.width == 1);
}

static enum tfev_status load(struct loader *loader, struct tfev_text *text,
                             const struct tfev_table_options *options, bool as_picture, struct tfev_env *env,
                             struct tfev_error *err)
{
	struct tfev_table *table = &loader->table;

	if (as_picture && tfev_names_column(options->step_column))
		return tfev_fail(err, TFEV_USAGE, "%s: a table is one picture, so --step-col does not apply",
		                 loader->archive->name);
	TFEV_TRY(tfev_table_open(table, text, &loader->options, env, err));

	bool pooled = is_pool(table, options);

	TFEV_TRY(tfev_table_plan(table, err));
	tfev_plan_remark_left_out(table, !options->step_column);

	/* The tag would not show it if a garbled first number were taken for the column's name. */
	if (options->name && table->has_header && table->form == TFEV_DELIMITED && table->headings.count == 1)
		tfev_note(env, "%s: \"%.*s\" is taken as the header", table->name,
		          TFEV_FMT(tfev_heading_at(table, 0)->name));
	if (as_picture)
		return load_matrix(loader, err);
	return pooled ? load_pool(loader, err) : load_columns(loader, err);
}

enum tfev_status tfev_archive_add_table(struct tfev_archive *archive, struct tfev_text *text,
                                        const struct tfev_table_options *options, bool as_picture,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct loader loader = {.archive = archive, .options = *options};

	archive->is_table = true;
	loader.options.name = NULL;
	loader.options.run_column = "none";

	enum tfev_status status = load(&loader, text, options, as_picture, env, err);

	for (size_t i = 0; i < loader.columns.count; i++) {
		struct column *column = loader.columns.items[i].value;

		free(column->values.items);
		free(column->steps.items);
	}
	tfev_map_free(&loader.columns);
	tfev_table_close(&loader.table);
	free(loader.values.items);
	free(loader.pixels.items);
	return status;
}
