/* Records that wait to be written in order of step. Those that arrive in rising order are bundled, and full
 * bundles go to a temporary file, so a whole series can wait in little memory. */
#ifndef TFEV_REWRITE_BACKLOG_H
#define TFEV_REWRITE_BACKLOG_H

#include "base/buf.h"
#include "base/vec.h"

/* The temporary file, which backlogs share. Start it zeroed. */
struct tfev_depot {
	bool is_open;
	int fd;
	uint64_t size;
	uint64_t waiting; /* Records in all the backlogs. */
};

struct tfev_bundle {
	int64_t step;            /* Of the next record. */
	struct tfev_buf entries; /* For each record its step, its size and its bytes. Empty while in the depot. */
	size_t taken;
	uint64_t offset; /* In the depot. */
	size_t size;
};

/* Zeroed, it is empty. */
struct tfev_backlog {
	uint64_t count;
	struct tfev_bundle filling;
	int64_t last_step;                   /* In that. */
	TFEV_VEC(struct tfev_bundle) sealed; /* A heap, lowest step first. */
};

TFEV_MUST_USE enum tfev_status tfev_backlog_add(struct tfev_backlog *backlog, struct tfev_depot *depot,
                                                int64_t step, struct tfev_str record, struct tfev_error *err);

/* Moves the record of the lowest step into a buffer, replacing its content. Gives TFEV_END if there is none
 * up to `limit`. */
TFEV_MUST_USE enum tfev_status tfev_backlog_take(struct tfev_backlog *backlog, struct tfev_depot *depot,
                                                 int64_t limit, struct tfev_buf *record,
                                                 struct tfev_error *err);

void tfev_backlog_free(struct tfev_backlog *backlog);
void tfev_depot_close(struct tfev_depot *depot);

#endif
