/* Hands text on to a pipe whose reader may be slow, stuck or gone, without holding up the caller. What the
 * reader has not yet taken waits in memory, and then in a temporary file. A thread of the backlog's own does
 * all the writing, so not even a file system that hangs can stop the caller. */
#ifndef TFEV_BASE_BACKLOG_H
#define TFEV_BASE_BACKLOG_H

#include "base/error.h"
#include "base/str.h"

struct tfev_backlog;

/* Takes over `pipe_fd`, the writing end of a pipe, and closes it even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_backlog_open(struct tfev_backlog **backlog, int pipe_fd,
                                                 struct tfev_error *err);

/* Adds up to a megabyte, and allocates nothing. If the memory is full, waits up to a second for half of it to
 * be emptied. Failing that, drops these bytes and all later ones: the reader gets the whole lines before
 * them, and tfev_backlog_close fails. */
void tfev_backlog_add(struct tfev_backlog *backlog, struct tfev_str bytes);

/* Says that nothing more will be added. The pipe is closed once all is written. Does not wait. */
void tfev_backlog_end(struct tfev_backlog *backlog);

/* After tfev_backlog_end: waits until all is written or the reader has gone, and frees the backlog. Fails if
 * bytes were dropped, unless that was because the reader had gone. */
TFEV_MUST_USE enum tfev_status tfev_backlog_close(struct tfev_backlog *backlog, struct tfev_error *err);

#endif
