/* Reads a log and then keeps reading what is added to it, by polling, since NFS has no notifications. */
#ifndef TFEV_READ_FOLLOW_H
#define TFEV_READ_FOLLOW_H

#include "read/scan.h"

#define TFEV_FOLLOW_INTERVAL 0.5 /* Seconds between looks, for an interval of 0. */

/* Called with the scan's context after each look at the log, whether or not it found anything. */
typedef enum tfev_status tfev_idle_fn(void *context, struct tfev_error *err);

struct tfev_follow_options {
	double interval;
	tfev_idle_fn *idle;

	/* Unless NULL, called when a file that was read earlier can no longer be read, so that its run may have
	 * points that are not seen; and again when all of the run's files can be read. */
	void (*sight_changed)(void *context, struct tfev_str run, bool is_in_sight);

	/* Unless NULL, called in each look when a run has been read. The run has its place in the log's tree, and
	 * is valid only during the call. */
	enum tfev_status (*run_was_read)(void *context, const struct tfev_run *run, struct tfev_error *err);
};

/* Runs until a callback gives TFEV_END, something fails, or a pipe that is the only input ends. Only the last
 * gives TFEV_OK.
 *
 * The LOGs need not exist yet. New runs and files are picked up, an unfinished record is awaited, and what
 * cannot be read gets a warning and is tried again. A copy of a run's file, under any name, gives only the
 * points that are new; a file that is replaced by another is read from its start.
 * A LOG in another format gives its new points too (source/news.h).
 * Series last as long as the call, and end_run and end_file are not called. scan->last applies to the first
 * look. */
TFEV_MUST_USE enum tfev_status tfev_follow(struct tfev_scan *scan, const struct tfev_follow_options *options,
                                           struct tfev_error *err);

#endif
