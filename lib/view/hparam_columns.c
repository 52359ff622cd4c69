#include "view/hparam_columns.h"

#include "read/inherit.h"
#include "view/details.h"

static enum tfev_status find_hparams(struct tfev_hparam_columns *columns, size_t run, struct tfev_error *err)
{
	TFEV_TRY(tfev_find_hparams(&columns->log->runs.items[run], &columns->of_runs[run], err));

	const struct tfev_map *hparams = columns->of_runs[run];

	for (size_t i = 0; i < hparams->count; i++) {
		enum tfev_column_type *type = tfev_map_put(&columns->types, hparams->items[i].key, sizeof *type);

		if (!type)
			return tfev_no_memory(err);
		*type = tfev_common_type(*type, tfev_cell_type(tfev_hparam_cell(hparams->items[i].value)));
	}
	return TFEV_OK;
}

static void add_column(struct tfev_sheet *sheet, const struct tfev_map_entry *entry, struct tfev_buf *name)
{
	bool is_taken = tfev_sheet_has_column(sheet, entry->key);

	name->size = 0;
	tfev_buf_text(name, is_taken ? "hparam(" : "");
	tfev_buf_add(name, entry->key);
	tfev_buf_text(name, is_taken ? ")" : "");
	sheet->failed |= name->failed;
	tfev_sheet_typed_column(sheet, tfev_buf_str(name), *(const enum tfev_column_type *)entry->value, 0);
}

enum tfev_status tfev_hparam_columns_add(struct tfev_hparam_columns *columns, struct tfev_sheet *sheet,
                                         const struct tfev_log *log, struct tfev_error *err)
{
	struct tfev_buf name = {0};

	columns->log = log;
	columns->first_column = sheet->columns.count;
	columns->of_runs = tfev_calloc(log->runs.count, sizeof *columns->of_runs);
	if (!columns->of_runs)
		return tfev_no_memory(err);
	for (size_t run = 0; run < log->runs.count; run++)
		TFEV_TRY(find_hparams(columns, run, err));

	tfev_map_sort(&columns->types);
	for (size_t i = 0; i < columns->types.count; i++)
		add_column(sheet, &columns->types.items[i], &name);
	tfev_buf_free(&name);
	return sheet->failed ? tfev_no_memory(err) : TFEV_OK;
}

struct tfev_cell tfev_hparam_columns_cell(const struct tfev_hparam_columns *columns,
                                          const struct tfev_run *run, size_t index)
{
	const struct tfev_map *hparams = columns->of_runs[run - columns->log->runs.items];

	return tfev_hparam_cell(tfev_map_find(hparams, columns->types.items[index].key));
}

void tfev_hparam_columns_fill(const struct tfev_hparam_columns *columns, const struct tfev_run *run,
                              struct tfev_sheet *sheet)
{
	for (size_t i = 0; i < columns->types.count; i++)
		tfev_sheet_add(sheet, tfev_hparam_columns_cell(columns, run, i));
}

void tfev_hparam_columns_render(const struct tfev_hparam_columns *columns, const struct tfev_run *run,
                                const struct tfev_sheet *sheet, struct tfev_buf *out)
{
	for (size_t i = 0; i < columns->types.count; i++)
		tfev_sheet_render_cell(sheet, out, columns->first_column + i,
		                       tfev_hparam_columns_cell(columns, run, i));
}

void tfev_hparam_columns_free(struct tfev_hparam_columns *columns)
{
	tfev_map_free(&columns->types);
	free(columns->of_runs);
}
