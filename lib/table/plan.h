/* Decides what each column of a table is. */
#ifndef TFEV_TABLE_PLAN_H
#define TFEV_TABLE_PLAN_H

#include "table/table.h"

TFEV_MUST_USE enum tfev_status tfev_table_plan(struct tfev_table *table, struct tfev_error *err);

/* For a column that was empty or absent in the survey, at its first entry that is not missing. */
TFEV_MUST_USE enum tfev_status tfev_plan_late_column(struct tfev_table *table, const struct tfev_entry *entry,
                                                     uint64_t line, struct tfev_error *err);

/* The tag of a series. */
struct tfev_str tfev_column_tag(const struct tfev_table *table, const struct tfev_column *column);

/* Notes what was guessed and what is left out. */
void tfev_plan_remark(const struct tfev_table *table);

/* Notes only what is left out: for a caller that has no use for times, and perhaps none for steps. */
void tfev_plan_remark_left_out(const struct tfev_table *table, bool steps_too);

/* Adds lines that give the format and every column's role, fit for a terminal. */
void tfev_plan_describe(const struct tfev_table *table, struct tfev_buf *out);

#endif
