/* Writes what sources hold: the series in tables, npz files, tfev's own dumps and the runs of trackers. */
#ifndef TFEV_INGEST_IMPORT_H
#define TFEV_INGEST_IMPORT_H

#include "source/source.h"
#include "write/writer.h"

TFEV_MUST_USE enum tfev_status tfev_import(struct tfev_writer *writer, const struct tfev_words *paths,
                                           const struct tfev_source_options *options, struct tfev_error *err);

/* The same for one source that is already open. */
TFEV_MUST_USE enum tfev_status tfev_import_source(struct tfev_writer *writer, struct tfev_source *source,
                                                  struct tfev_error *err);

#endif
