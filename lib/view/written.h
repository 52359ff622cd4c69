/* What a writer has taken, for a dry run. */
#ifndef TFEV_VIEW_WRITTEN_H
#define TFEV_VIEW_WRITTEN_H

#include "write/writer.h"

/* A table with a row for each run and tag. */
TFEV_MUST_USE enum tfev_status tfev_show_written(const struct tfev_writer *writer, struct tfev_sink *out,
                                                 struct tfev_error *err);

#endif
