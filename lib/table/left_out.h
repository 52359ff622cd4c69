/* Says what was passed over in reading a table. If that is most of its numbers, a warning says how to get
 * them. Private to lib/table. */
#ifndef TFEV_TABLE_LEFT_OUT_H
#define TFEV_TABLE_LEFT_OUT_H

#include "table/table.h"

/* Call when the rows have been read. `early` counts the numbers in rows before the first step. What --key or
 * --exclude leaves out does not count. */
void tfev_remark_on_left_out(const struct tfev_table *table, uint64_t early);

#endif
