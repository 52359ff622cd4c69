/* Works out, from its first lines, how a delimited file is laid out. */
#ifndef TFEV_TABLE_SNIFF_H
#define TFEV_TABLE_SNIFF_H

#include "base/date.h"
#include "base/optional.h"
#include "table/csv.h"
#include "table/options.h"

/* The date in a banner or a title, which holds for the rows below it. */
struct tfev_title_date {
	bool given;
	struct tfev_date value;
};

struct tfev_csv_head {
	struct tfev_dialect dialect;
	bool is_printed;         /* The text is no table, but lines with named numbers. */
	bool has_full_sample;    /* More text would not have changed anything. */
	bool has_series_in_rows; /* For table/sideways.h. */
	bool is_stamped; /* The header starts with the time of day, and so differs each time it is repeated. */
	bool
		is_titled; /* The header starts with a title, such as "avg-cpu:", as in a report of several tables. */
	size_t width;  /* The usual number of cells. */
	struct tfev_str header; /* The header's text; the data is NULL if there is none. */
	struct tfev_rows names; /* An entry for each column that the header names. Holds the header's text too. */
	struct tfev_rows
		steps;     /* For table/sideways.h, the cells of the row of steps; no entries if there is none. */
	size_t size;   /* The bytes before the first row of data. */
	size_t titles; /* The rows before the data, other than the header. */
	struct tfev_title_date date;
	struct tfev_optional_number start_time; /* From a comment that holds {"t_start": ...}. */
};

/* The text is whole lines. A delimiter of 0 is found out. Free the head even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_csv_sniff(struct tfev_str text, char delimiter,
                                              const struct tfev_table_options *options,
                                              struct tfev_csv_head *head, struct tfev_error *err);

/* Leaves it zeroed. */
void tfev_csv_head_free(struct tfev_csv_head *head);

#endif
