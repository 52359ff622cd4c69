/* The reader of printed logs, and of text that may yet turn out to be a table. Private to lib/source. */
#ifndef TFEV_SOURCE_PRINTED_H
#define TFEV_SOURCE_PRINTED_H

#include "console/finder.h"
#include "source/printed_points.h"
#include "table/likeness.h"

struct tfev_printed_reader {
	struct tfev_source *source;
	struct tfev_finder finder;
	struct tfev_printed_points points;
	bool finds_patterns; /* The user gave none. */
	bool may_be_table;
	enum tfev_table_likeness likeness;       /* Of the start of the text, if it may be a table. */
	struct tfev_table_options table_options; /* The source's, with a reader of printed rows. */
	struct tfev_csv_head head;               /* The text's layout, should it be a table. */
	uint64_t bytes_done;
	uint64_t mark_as_table; /* For a file. In the decisions, it says that the text was taken for a table. */
	bool is_table;          /* The result of reading: no point was given, and the text can be rewound. */
};

/* In source/printed_file.c and source/printed_pipe.c. */
TFEV_MUST_USE enum tfev_status tfev_read_printed_file(struct tfev_printed_reader *reader,
                                                      struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_read_printed_pipe(struct tfev_printed_reader *reader,
                                                      struct tfev_error *err);

/* In source/table.c. Reads the text from its start. */
TFEV_MUST_USE enum tfev_status tfev_read_table(struct tfev_source *source,
                                               const struct tfev_table_options *options,
                                               struct tfev_csv_head *sniffed,
                                               const struct tfev_consumer *consumer, struct tfev_error *err);

/* The whole lines among the text that has been read and not used. The last line of a growing file is not
 * whole without its line end. A line that is past the limit is given as it is, for console/screen.h to pass
 * over. */
struct tfev_str tfev_printed_lines_at_hand(const struct tfev_printed_reader *reader);

/* Says what was read and left out, or fails if there was no point. In source/printed_remarks.c. */
TFEV_MUST_USE enum tfev_status tfev_printed_conclude(const struct tfev_printed_reader *reader,
                                                     struct tfev_error *err);

#endif
