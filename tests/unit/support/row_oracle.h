/* Oracles, as in oracle.h, for the parsers of tables. */
#ifndef TESTS_ROW_ORACLE_H
#define TESTS_ROW_ORACLE_H

#include "table/csv.h"

/* If the quick parser takes a line of JSON, which *taken tells, its row must be that of cJSON. */
const char *json_row_fault(struct tfev_str line, bool *taken);

/* Cutting text after the whole rows among its first `seen` bytes must not change any row. */
const char *csv_cut_fault(const struct tfev_dialect *dialect, struct tfev_str text, size_t seen);

#endif
