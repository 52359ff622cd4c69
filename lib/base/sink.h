/* Buffered output to a descriptor that the caller chose. Writers add to sink->buf and drain it now and then,
 * which is also where they learn of a failed allocation or write. */
#ifndef TFEV_BASE_SINK_H
#define TFEV_BASE_SINK_H

#include "base/buf.h"
#include "base/limits.h"

struct tfev_sink {
	struct tfev_buf buf;
	int fd;
	const char *name; /* For messages. */

	bool terminal; /* A person is reading: no binary data, and no control characters from a log. */
	bool color;
	bool unicode;
	size_t columns, rows;       /* Of the window, or 0. */
	void (*before_write)(void); /* May be NULL. */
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

/* Starts a sink on a new file, which must not exist. The path is borrowed. */
TFEV_MUST_USE enum tfev_status tfev_sink_create(struct tfev_sink *sink, const char *path,
                                                struct tfev_error *err);

/* Flushes, closes and frees such a sink. `status` and `sync` are as for tfev_finish_file. */
TFEV_MUST_USE enum tfev_status tfev_sink_finish(struct tfev_sink *sink, enum tfev_status status, bool sync,
                                                struct tfev_error *err);

#endif
