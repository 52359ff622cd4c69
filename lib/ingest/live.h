/* Keeps a writer that is fed by a pipe in step with it: what has arrived becomes visible at once, and stays
 * if later input is bad. */
#ifndef TFEV_INGEST_LIVE_H
#define TFEV_INGEST_LIVE_H

#include "base/stream.h"
#include "write/writer.h"

/* Set the writer; the rest starts zeroed. */
struct tfev_live {
	struct tfev_writer *writer;
	double published_at; /* By the monotonic clock. */
};

/* Call between whole rows, before reading more, as tfev_text.before_read does. If the stream is a pipe,
 * publishes when that read would wait, or when it is time to. */
TFEV_MUST_USE enum tfev_status tfev_live_pause(void *live_state, struct tfev_stream *stream,
                                               struct tfev_error *err);

/* Call with the outcome of reading a pipe. If the input turned out bad, commits the rows before that. Returns
 * status. */
TFEV_MUST_USE enum tfev_status tfev_live_end(struct tfev_writer *writer, enum tfev_status status);

#endif
