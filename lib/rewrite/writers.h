/* Sorts the files of a run by the process that wrote them, for --split-by writer.
 *
 * A file named events.out.tfevents.TIME.HOST.PID.N was written by HOST.PID. Such files belong to one writer
 * if each was begun after the one before had ended. So do the files that tfev made. Any other file is a
 * writer by itself, since joining two ranks would hide the points of one. */
#ifndef TFEV_REWRITE_WRITERS_H
#define TFEV_REWRITE_WRITERS_H

#include "read/catalog.h"

/* Start it zeroed. */
struct tfev_writers {
	struct tfev_map by_name; /* From each writer's name to its files. */
	struct tfev_buf name;
};

/* Reads the run once, for the wall times of its files. */
TFEV_MUST_USE enum tfev_status tfev_writers_find(struct tfev_writers *writers, const struct tfev_run *run,
                                                 struct tfev_env *env, struct tfev_error *err);

/* The run with only the files of the writer at that index in `by_name`. It lasts as long as `writers`. */
struct tfev_run tfev_writers_part(const struct tfev_writers *writers, size_t index,
                                  const struct tfev_run *run);

/* Leaves the struct ready for the next run. */
void tfev_writers_clear(struct tfev_writers *writers);

#endif
