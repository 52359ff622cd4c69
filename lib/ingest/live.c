#include "ingest/live.h"

#include "base/clock.h"

#define LONGEST_DELAY 0.25  /* Seconds. */
#define SHORTEST_PAUSE 0.02 /* A producer that is merely busy should not cost a write for each row. */

enum tfev_status tfev_live_pause(void *live_state, struct tfev_stream *stream, struct tfev_error *err)
{
	struct tfev_live *live = live_state;

	if (stream->seekable ||
	    (tfev_monotonic() < live->published_at + LONGEST_DELAY && tfev_stream_ready(stream, SHORTEST_PAUSE)))
		return TFEV_OK;
	live->published_at = tfev_monotonic();
	return tfev_writer_publish(live->writer, err);
}

enum tfev_status tfev_live_end(struct tfev_writer *writer, enum tfev_status status)
{
	struct tfev_error err;

	if ((status != TFEV_INVALID && status != TFEV_CORRUPT) || writer->points_written == 0 ||
	    writer->options->dry_run)
		return status;
	if (tfev_writer_commit(writer, &err) == TFEV_OK)
		tfev_note(writer->env, "the points from before the error below were written");
	else
		tfev_remark_send(writer->env, TFEV_WARNING, &err);
	return status;
}
