/* Reads a log and then keeps reading what is added to it, by polling, since NFS has no notifications. */
#ifndef TFEV_READ_FOLLOW_H
#define TFEV_READ_FOLLOW_H

#include "read/scan.h"

#define TFEV_FOLLOW_INTERVAL 0.5 /* Seconds between looks, for an interval of 0. */

/* Called with the scan's context after each look at the log, whether or not it found anything. */
typedef enum tfev_status tfev_idle_fn(void *context, struct tfev_error *err);

/* Runs until a callback gives TFEV_END, something fails, or a pipe that is the only input ends.
 *
 * The LOGs need not exist yet. New runs and files are picked up, an unfinished record is awaited, and a file
 * that is replaced or shrinks is read again from its start, unless it still begins with what was read before.
 * Series last as long as the call, and end_run and end_file are not called. scan->last applies to the first
 * look. */
TFEV_MUST_USE enum tfev_status tfev_follow(struct tfev_scan *scan, double interval, tfev_idle_fn *idle,
                                           struct tfev_error *err);

#endif
