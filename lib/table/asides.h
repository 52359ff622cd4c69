/* The lines among a delimited table's rows that are no data: totals, titles, banners, dates and Markdown
 * fences. Also the rows of aligned text whose cells do not match the header one to one. Private to lib/table.
 */
#ifndef TFEV_TABLE_ASIDES_H
#define TFEV_TABLE_ASIDES_H

#include "table/metrics.h"

/* Whether the row sums up others, as one that starts with "Total" or "Average:" does. It is then counted. */
bool tfev_pass_totals(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries);

/* For a cell that should be a step: whether it is a word such as "Total". Its row is then counted. */
bool tfev_pass_totals_in_step(struct tfev_table *table, const struct tfev_entry *cell, uint64_t line);

/* For a row without a step: whether each of its values is the sum or the mean of its column so far. */
bool tfev_pass_bare_totals(struct tfev_table *table, const struct tfev_metric_row *row);

/* For a row that does not fit: whether it is text around a table in Markdown. It is then counted. */
bool tfev_pass_prose(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries);

/* For a row that may be no data: whether it is a banner, whose date is kept for the rows below, or has no
 * number, and is counted as a title. */
bool tfev_pass_title(struct tfev_table *table, const struct tfev_row *row, const struct tfev_entry *entries);

/* For a row of aligned text with too many cells: joins a date to its time of day, and the words of a first or
 * last column of text, such as a command line. */
void tfev_join_split_cells(const struct tfev_table *table, struct tfev_row *row, struct tfev_entry *entries);

/* For a row of aligned text with too few cells: whether it only stops early, under the name of its last. */
bool tfev_row_stops_early(const struct tfev_table *table, const struct tfev_row *row);

#endif
