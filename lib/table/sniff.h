/* Works out, from its first lines, how a delimited file is laid out. */
#ifndef TFEV_TABLE_SNIFF_H
#define TFEV_TABLE_SNIFF_H

#include "base/optional.h"
#include "table/csv.h"

struct tfev_csv_head {
	struct tfev_dialect dialect;
	size_t width;                           /* The usual number of cells. */
	struct tfev_str header;                 /* Its text, within the sample; data is NULL if there is none. */
	bool header_lacks_index;                /* As pandas prints a table: the first column has no name. */
	size_t size;                            /* Of all that comes before the data. */
	size_t titles;                          /* Rows in that, other than the header. */
	struct tfev_optional_number start_time; /* From a comment that holds {"t_start": ...}. */
};

/* The sample is whole lines. A delimiter of 0 is found out; so is the header's line, unless given (0 for
 * none). */
TFEV_MUST_USE enum tfev_status tfev_csv_sniff(struct tfev_str sample, char delimiter,
                                              struct tfev_optional_integer header_line,
                                              struct tfev_csv_head *head, struct tfev_error *err);

#endif
