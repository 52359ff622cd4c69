/* Chooses the option to advise for a row or a cell that cannot be read. --skip-bad is advised only for a
 * stray fault, and never where another option would keep what it drops. Private to lib/table. */
#ifndef TFEV_TABLE_ADVICE_H
#define TFEV_TABLE_ADVICE_H

#include "table/table.h"

/* Completes the hint of a failure. `column` is NULL if the fault is the whole row's. */
void tfev_advise(const struct tfev_table *table, uint64_t line, const struct tfev_column *column,
                 struct tfev_error *err);

#endif
