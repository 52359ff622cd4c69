/* The columns that `dump --hparams` adds at the end of a sheet: one for each hparam that any run has. */
#ifndef TFEV_VIEW_HPARAM_COLUMNS_H
#define TFEV_VIEW_HPARAM_COLUMNS_H

#include "read/catalog.h"
#include "view/sheet.h"

/* Zeroed, there are none. */
struct tfev_hparam_columns {
	struct tfev_map types; /* From names, sorted, to enum tfev_column_type. */
	size_t first_column;   /* In the sheet. */
	const struct tfev_log *log;
	const struct tfev_map **of_runs; /* In the order of the log's runs. */
};

/* Finds each run's own or inherited hparams, and adds the columns. An hparam with the name of another column
 * is called hparam(NAME). Open the log with TFEV_LOG_REREAD. */
TFEV_MUST_USE enum tfev_status tfev_hparam_columns_add(struct tfev_hparam_columns *columns,
                                                       struct tfev_sheet *sheet, const struct tfev_log *log,
                                                       struct tfev_error *err);

/* For one of the log's runs. The index is less than columns->types.count. */
struct tfev_cell tfev_hparam_columns_cell(const struct tfev_hparam_columns *columns,
                                          const struct tfev_run *run, size_t index);

/* These give all of a run's cells to the sheet, or render them as tfev_sheet_render_cell does. */
void tfev_hparam_columns_fill(const struct tfev_hparam_columns *columns, const struct tfev_run *run,
                              struct tfev_sheet *sheet);
void tfev_hparam_columns_render(const struct tfev_hparam_columns *columns, const struct tfev_run *run,
                                const struct tfev_sheet *sheet, struct tfev_buf *out);

void tfev_hparam_columns_free(struct tfev_hparam_columns *columns);

#endif
