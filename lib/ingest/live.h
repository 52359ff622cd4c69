/* Keeps a writer that is fed by a pipe in step with it: what has arrived becomes visible at once, and stays
 * if later input is bad. */
#ifndef TFEV_INGEST_LIVE_H
#define TFEV_INGEST_LIVE_H

#include "base/stream.h"
#include "write/writer.h"

/* Set the first two members. For a source that is a file, nothing happens. */
struct tfev_live {
	struct tfev_writer *writer;
	struct tfev_stream *source;
	double published; /* When, by the monotonic clock. */
};

/* Call between whole rows, before reading more: it suits tfev_text.before_read. Publishes if that read would
 * wait, or if it is time to. */
TFEV_MUST_USE enum tfev_status tfev_live_pause(void *live_state, struct tfev_error *err);

/* Call with the outcome of reading. If the input turned out bad, commits the rows before that. Returns
 * status. */
TFEV_MUST_USE enum tfev_status tfev_live_end(struct tfev_live *live, enum tfev_status status);

#endif
