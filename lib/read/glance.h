/* A look into a run without a scan, to learn its place in a trial. Damage and files that cannot be opened are
 * passed over in silence, since reporting them is the scan's job. Private to lib/read. */
#ifndef TFEV_READ_GLANCE_H
#define TFEV_READ_GLANCE_H

#include "base/map.h"
#include "read/catalog.h"

/* What the first records of each of a run's files hold. Zeroed, it is empty. */
struct tfev_glance {
	struct tfev_map hparams;   /* The first set. */
	bool has_values;           /* There are values other than hparams. */
	struct tfev_buf first_tag; /* The tag of the first of those values. */
	bool has_other_tags;       /* Some of those values have another tag. */
	bool is_partial;           /* The files have more than was read, or are damaged. */
};

TFEV_MUST_USE enum tfev_status tfev_glance_at(struct tfev_glance *glance, const struct tfev_run *run,
                                              struct tfev_error *err);

/* Reads on until the glance has hparams or the run has ended. */
TFEV_MUST_USE enum tfev_status tfev_glance_seek_hparams(struct tfev_glance *glance,
                                                        const struct tfev_run *run, struct tfev_error *err);

void tfev_glance_free(struct tfev_glance *glance);

#endif
