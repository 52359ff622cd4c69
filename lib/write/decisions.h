/* A run's file ".tfev-printed": what imports under new_only have decided about printed logs. Without it, the
 * next import might read the same lines under other tags and steps. console/finder.h says what is in it. */
#ifndef TFEV_WRITE_DECISIONS_H
#define TFEV_WRITE_DECISIONS_H

#include "base/buf.h"

/* Zeroed, it has nothing to store. Free `bytes`. */
struct tfev_decisions {
	struct tfev_buf bytes; /* They are only ever added to. */
	size_t stored_size;    /* How many of them the file has. */
	bool is_loaded;
};

/* Does nothing the second time. */
TFEV_MUST_USE enum tfev_status tfev_decisions_load(struct tfev_decisions *decisions, const char *directory,
                                                   struct tfev_error *err);

/* Call before the points are stored that follow from the decisions, since a crash between the two then does
 * no harm. Afterwards, even after a failure, call tfev_decisions_settle. */
TFEV_MUST_USE enum tfev_status tfev_decisions_store(const struct tfev_decisions *decisions,
                                                    const char *directory, struct tfev_error *err);

/* Keeps the new decisions if the points were stored, and otherwise takes them back. */
void tfev_decisions_settle(struct tfev_decisions *decisions, const char *directory, bool points_are_stored);

#endif
