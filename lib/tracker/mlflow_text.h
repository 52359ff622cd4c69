/* The two kinds of text in MLflow's file store: a meta.yaml, and a line of a metric's file. */
#ifndef TFEV_TRACKER_MLFLOW_TEXT_H
#define TFEV_TRACKER_MLFLOW_TEXT_H

#include "array/batch.h"
#include "base/buf.h"

/* Replaces *value by the text under a top-level key of a meta.yaml. It is empty if the key is absent or null.
 * This reads what PyYAML writes for a flat dict, so that the file store needs no libyaml. */
void tfev_mlflow_meta_value(struct tfev_str yaml, const char *key, struct tfev_buf *value);

/* Whether a line is "TIME VALUE", or "TIME VALUE STEP" with perhaps a dataset after it. */
TFEV_MUST_USE bool tfev_mlflow_parse_point(struct tfev_str line, struct tfev_sample *point);

#endif
