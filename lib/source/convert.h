/* Turns any source into event records in a scratch file, so that it can be read as event files are. Scalars
 * become float64 tensors, which lose no digit, and a point without a time gets NaN. */
#ifndef TFEV_SOURCE_CONVERT_H
#define TFEV_SOURCE_CONVERT_H

#include "source/source.h"

struct tfev_extent {
	uint64_t start, size;
};

/* Called for each run, with the bytes of the scratch file that hold its records. The top run is ".". */
typedef enum tfev_status tfev_converted_run_fn(void *context, struct tfev_str name, struct tfev_extent extent,
                                               struct tfev_error *err);

/* Reads the whole source into the empty file `scratch`. Memory grows with the series, not with the points.
 * Refuses what only `import` takes: arrays, dumps of events, and points without steps. */
TFEV_MUST_USE enum tfev_status tfev_source_convert(struct tfev_source *source, int scratch,
                                                   tfev_converted_run_fn *each, void *context,
                                                   struct tfev_error *err);

#endif
