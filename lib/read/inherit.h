/* Writers often put a trial's hparams in another directory than its curves. So a run without hparams takes
 * those of its one child that has some, as PyTorch's add_hparams needs, or else those of its nearest
 * ancestor, as Keras needs. These relatives count even if --run or --shard leaves them out. */
#ifndef TFEV_READ_INHERIT_H
#define TFEV_READ_INHERIT_H

#include "read/catalog.h"

/* For a caller that has scanned the run. `hparams` has the run's own; if it is empty, it gets a copy of those
 * that the run inherits. Calling this for every run in order spares reading any ancestor again. */
TFEV_MUST_USE enum tfev_status tfev_inherit_hparams(const struct tfev_run *run, struct tfev_map *hparams,
                                                    struct tfev_error *err);

/* For a caller that has not: reads as much of the run as it takes. Sets *hparams to the run's own or
 * inherited ones, which may be none. They live as long as the log. */
TFEV_MUST_USE enum tfev_status tfev_find_hparams(const struct tfev_run *run, const struct tfev_map **hparams,
                                                 struct tfev_error *err);

#endif
