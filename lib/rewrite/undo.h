/* edit --undo: puts back the backups of the last edit in place. */
#ifndef TFEV_REWRITE_UNDO_H
#define TFEV_REWRITE_UNDO_H

#include "rewrite/rewrite.h"

/* Of the options, only the LOGs, the selectors of runs, `dry_run` and `no_sync` count. If the last edit was
 * interrupted, it is the one that is undone. Changes no file unless it can put back all. */
TFEV_MUST_USE enum tfev_status tfev_undo(const struct tfev_rewrite_options *options, struct tfev_env *env,
                                         struct tfev_error *err);

#endif
