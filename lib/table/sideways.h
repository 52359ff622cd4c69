/* A delimited table that has the steps in its first row, and a series in each row below:
 *
 *     metric,10,20,30
 *     loss,0.5,0.25,0.125
 *
 * The steps may be named, as "epoch_10" is, and several labels may come before them, as in "model,metric,10".
 * The first row may be missing if the others are named like metrics; the values are then counted from 0.
 * It is read as a long table, with a row for each of its cells. Private to lib/table. */
#ifndef TFEV_TABLE_SIDEWAYS_H
#define TFEV_TABLE_SIDEWAYS_H

#include "table/sniff.h"

/* If the text, which is whole lines, starts such a table, sets `has_series_in_rows` and `steps` in the head.
 */
TFEV_MUST_USE enum tfev_status tfev_sideways_detect(struct tfev_str text, struct tfev_csv_head *head,
                                                    struct tfev_error *err);

/* Replaces rows as they were parsed with those of the long table. */
TFEV_MUST_USE enum tfev_status tfev_sideways_turn(const struct tfev_csv_head *head, struct tfev_rows *rows,
                                                  struct tfev_error *err);

#endif
