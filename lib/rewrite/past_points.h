/* Tells a run's writers what the run held before an edit in place thinned it or dropped its old points. They
 * then go on as if all points were still there: --new-only brings none back, and steps keep counting. */
#ifndef TFEV_REWRITE_PAST_POINTS_H
#define TFEV_REWRITE_PAST_POINTS_H

#include "read/catalog.h"
#include "rewrite/rewrite.h"

/* Start it zeroed. */
struct tfev_past_points {
	struct tfev_map indexes; /* From a run's directory to its struct tfev_run_index before the edit. */
};

/* Call it before the files are replaced. It reads only the runs that tfev has written to, and none if the
 * edit changes tags, steps or times, or cuts off the end: what the runs held then says nothing of the result.
 */
TFEV_MUST_USE enum tfev_status tfev_past_points_read(struct tfev_past_points *past,
                                                     const struct tfev_rewrite_options *options,
                                                     const struct tfev_log *log, struct tfev_env *env,
                                                     struct tfev_error *err);

/* Call it afterwards, with the runs still locked. The edit is made, so a failure is only a warning. */
void tfev_past_points_store(const struct tfev_past_points *past, struct tfev_env *env);

void tfev_past_points_free(struct tfev_past_points *past);

#endif
