/* Hands text on to a pipe whose reader may be slow, stuck or gone, without holding up the caller. What the
 * reader has not yet taken waits in memory, and then in a temporary file. A thread of the queue's own does
 * all the writing, so not even a file system that hangs can stop the caller. */
#ifndef TFEV_BASE_WRITE_QUEUE_H
#define TFEV_BASE_WRITE_QUEUE_H

#include "base/error.h"
#include "base/str.h"

struct tfev_write_queue;

/* Takes over `pipe_fd`, the writing end of a pipe, and closes it even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_write_queue_open(struct tfev_write_queue **queue, int pipe_fd,
                                                     struct tfev_error *err);

/* Adds up to a megabyte, and allocates nothing. If the memory is full, waits up to a second for half of it to
 * be emptied. Failing that, drops these bytes and all later ones: the reader gets the whole lines before
 * them, and tfev_write_queue_close fails. */
void tfev_write_queue_add(struct tfev_write_queue *queue, struct tfev_str bytes);

/* Says that nothing more will be added. The pipe is closed once all is written. Does not wait. */
void tfev_write_queue_end(struct tfev_write_queue *queue);

/* After tfev_write_queue_end: waits until all is written or the reader has gone, and frees the queue. Fails
 * if bytes were dropped, unless that was because the reader had gone. */
TFEV_MUST_USE enum tfev_status tfev_write_queue_close(struct tfev_write_queue *queue, struct tfev_error *err);

#endif
