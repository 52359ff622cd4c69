/* Writes the series in tables, npz files and tfev's own dumps. */
#ifndef TFEV_INGEST_IMPORT_H
#define TFEV_INGEST_IMPORT_H

#include "table/table.h"
#include "write/writer.h"

struct tfev_import_options {
	struct tfev_table_options table;
	struct tfev_buf *plan; /* If set, gets a description of each file's columns. */
};

TFEV_MUST_USE enum tfev_status tfev_import(struct tfev_writer *writer, const struct tfev_words *paths,
                                           const struct tfev_import_options *options, struct tfev_error *err);

/* Two of the formats behind that. The first takes over an npz or npy source, and zeroes it; the second reads
 * a table that holds events. */
TFEV_MUST_USE enum tfev_status tfev_import_arrays(struct tfev_writer *writer, struct tfev_stream *source,
                                                  const struct tfev_table_options *options,
                                                  struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_import_events(struct tfev_writer *writer, struct tfev_table *table,
                                                  struct tfev_error *err);

#endif
