/* Learns what a large record holds while reading very little of it. */
#ifndef TFEV_EVENT_OUTLINE_H
#define TFEV_EVENT_OUTLINE_H

#include "base/stream.h"

/* Replaces the content of `outline` by a record with the same event, in which each large picture, tensor or
 * graph is empty. The original lies whole at `offset` of a seekable stream, and begins with the bytes of
 * `start`, which hold at least its header. Gives TFEV_END if anything else in it is large or malformed. */
TFEV_MUST_USE enum tfev_status tfev_outline_record(const struct tfev_stream *stream, uint64_t offset,
                                                   struct tfev_str start, struct tfev_buf *outline,
                                                   struct tfev_error *err);

#endif
