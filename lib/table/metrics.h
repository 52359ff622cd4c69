/* Reads the rows of a planned table as steps, times and values. */
#ifndef TFEV_TABLE_METRICS_H
#define TFEV_TABLE_METRICS_H

#include "table/table.h"

struct tfev_metric {
	struct tfev_column *column;
	struct tfev_str tag; /* The data is NULL where the column's tag applies, as in every wide table. */
	double value;
};

struct tfev_str tfev_metric_tag(const struct tfev_table *table, const struct tfev_metric *value);

/* One row, all of which is valid. It lasts until the call that receives it returns. */
struct tfev_metric_row {
	uint64_t line;
	struct tfev_str run; /* Empty if no column names runs. */
	struct tfev_optional_integer step;
	uint64_t index; /* The row's number within its run or list, from 0. */
	struct tfev_optional_number time;
	TFEV_VEC(struct tfev_metric) values;
};

typedef enum tfev_status tfev_metric_row_fn(void *context, const struct tfev_metric_row *metrics,
                                            struct tfev_error *err);

/* Calls a function for each row that has a value, and then remarks on what was skipped. The function's
 * TFEV_INVALID gets the row as its place. */
TFEV_MUST_USE enum tfev_status tfev_table_read(struct tfev_table *table, tfev_metric_row_fn *each,
                                               void *context, struct tfev_error *err);

/* For a row that cannot be used. Gives TFEV_OK, after a note, if it is unterminated, and so may still be
 * being written; otherwise its problem as an error. */
TFEV_MUST_USE enum tfev_status tfev_table_refuse_row(const struct tfev_table *table,
                                                     const struct tfev_row *row, struct tfev_error *err);

#endif
