/* The curves that a run is compared with, from a log or from a table that `tfev dump` wrote. */
#ifndef TFEV_EXPR_BASELINE_H
#define TFEV_EXPR_BASELINE_H

#include "expr/expr.h"
#include "read/curve.h"

/* Zeroed, it has no runs. */
struct tfev_baseline {
	struct tfev_map runs; /* To struct tfev_curves, sorted. */
};

/* The query's selectors and overlap rule apply, but not its LOGs or its shard. `kept` is as for
 * tfev_curves_load_some. Free the baseline even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_baseline_load(struct tfev_baseline *baseline, const char *path,
                                                  const struct tfev_query *query,
                                                  const struct tfev_words *kept, struct tfev_env *env,
                                                  struct tfev_error *err);

/* Loads one if a path is given, and fails if the expressions need one and there is none, or the reverse. */
TFEV_MUST_USE enum tfev_status tfev_baseline_load_for(struct tfev_baseline *baseline, const char *path,
                                                      const struct tfev_query *query,
                                                      const struct tfev_exprs *exprs, struct tfev_env *env,
                                                      struct tfev_error *err);

/* The run of the same name; or else the only one, if that is "." or the log has only one run too; or NULL. */
struct tfev_curves *tfev_baseline_for(const struct tfev_baseline *baseline, const struct tfev_log *log,
                                      const struct tfev_run *run);

void tfev_baseline_free(struct tfev_baseline *baseline);

#endif
