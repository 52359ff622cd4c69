/* Reads a file from one record to the next on one thread. This copes with everything: damage, gzip, pipes,
 * huge records and --skim. Private to lib/read. */
#ifndef TFEV_READ_FILE_SCAN_H
#define TFEV_READ_FILE_SCAN_H

#include "read/run_scan.h"

/* Under --skim, records of this size or more are passed over if they hold nothing selected. */
#define TFEV_SKIM_SIZE (16 * TFEV_KIB)

/* Zeroed, it is closed. */
struct tfev_file_scan {
	struct tfev_run_scan *run_scan;
	const struct tfev_file *file; /* NULL while it is closed. */
	struct tfev_stream stream;
	struct tfev_reader reader;
	struct tfev_buf outline; /* Of the record that was passed over last. */
	struct tfev_items outline_items;
};

/* `block` is how much to read at a time. Gives TFEV_END, after a remark, if the file has vanished. */
TFEV_MUST_USE enum tfev_status tfev_file_scan_open(struct tfev_file_scan *file_scan,
                                                   struct tfev_run_scan *run_scan,
                                                   const struct tfev_file *file, size_t block,
                                                   struct tfev_error *err);

/* As tfev_reader_next, but it decodes the span into the chunk, which is left without rows for any other
 * status. */
TFEV_MUST_USE enum tfev_status tfev_file_scan_read(struct tfev_file_scan *file_scan, uint64_t limit,
                                                   struct tfev_chunk *chunk, struct tfev_error *err);

/* The same, but it reports damage itself, and then gives TFEV_OK. Sets *ended at the end of the file. */
TFEV_MUST_USE enum tfev_status tfev_file_scan_next(struct tfev_file_scan *file_scan, uint64_t limit,
                                                   struct tfev_chunk *chunk, bool *ended,
                                                   struct tfev_error *err);

void tfev_file_scan_close(struct tfev_file_scan *file_scan);

#endif
