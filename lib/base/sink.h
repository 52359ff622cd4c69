/* Buffered output to a descriptor that the caller chose. Writers add to sink->buf and drain it now and then,
 * which is also where they learn of a failed allocation or write. */
#ifndef TFEV_BASE_SINK_H
#define TFEV_BASE_SINK_H

#include "base/buf.h"
#include "base/limits.h"

struct tfev_sink {
	struct tfev_buf buf;
	int fd;           /* Or -1, to keep all the output in `buf`. */
	const char *name; /* What messages call the output. */
	bool is_used;     /* Some bytes have been sent to the descriptor. */

	bool terminal; /* A person is reading: no binary data, and no control characters from a log. */
	bool color;
	bool unicode;
	size_t columns, rows;       /* The size of the terminal's window, or 0. */
	void (*before_write)(void); /* Called before the buffer is written out, unless NULL. */
};

/* Writes out everything. */
TFEV_MUST_USE enum tfev_status tfev_sink_flush(struct tfev_sink *sink, struct tfev_error *err);

/* Writes out the buffer if it is worth a system call. */
TFEV_MUST_USE static inline enum tfev_status tfev_sink_drain(struct tfev_sink *sink, struct tfev_error *err)
{
	return sink->buf.size < 128 * TFEV_KIB && !sink->buf.failed ? TFEV_OK : tfev_sink_flush(sink, err);
}

/* Adds and drains. Large blocks are written without being copied. */
TFEV_MUST_USE enum tfev_status tfev_sink_write(struct tfev_sink *sink, struct tfev_str bytes,
                                               struct tfev_error *err);

#endif
