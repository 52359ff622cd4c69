/* What MLflow's two stores share. Private to lib/source. */
#ifndef TFEV_SOURCE_MLFLOW_H
#define TFEV_SOURCE_MLFLOW_H

#include "source/tracker.h"

#define TFEV_MLFLOW_META "meta.yaml"
#define TFEV_MLFLOW_NAME_TAG "mlflow.runName"
#define TFEV_MLFLOW_DELETED "deleted" /* The lifecycle stage of a run or an experiment that is left out. */

struct tfev_mlflow {
	const struct tfev_source *source;
	const struct tfev_consumer *consumer;
	struct tfev_map ids, names; /* The sets of those that the runs so far have. */
	size_t repeated;            /* How many runs were passed over, since their ID had been read. */
};

/* What a store says about a run. */
struct tfev_mlflow_about {
	struct tfev_str id, experiment;
	struct tfev_str name; /* May be empty. */
	double start_time;    /* May be NaN. */
	struct tfev_map hparams;
};

TFEV_MUST_USE enum tfev_status tfev_mlflow_add_param(struct tfev_mlflow_about *about, struct tfev_str key,
                                                     struct tfev_str value, struct tfev_error *err);

/* Opens a run. It is not wanted if another store or directory has given a run with its ID. Free the run even
 * after a failure. */
TFEV_MUST_USE enum tfev_status tfev_mlflow_open_run(struct tfev_mlflow *mlflow,
                                                    const struct tfev_mlflow_about *about,
                                                    struct tfev_tracker_run *run, struct tfev_error *err);

/* Whether a meta.yaml lies in what looks like the directory of a run. */
bool tfev_mlflow_is_in_run(const struct tfev_tracker_file *meta);

/* These read the run whose directory has this entry, if it is a run, and all runs of a database. */
TFEV_MUST_USE enum tfev_status tfev_mlflow_read_directory(struct tfev_mlflow *mlflow,
                                                          const struct tfev_tracker_file *entry,
                                                          struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_mlflow_read_database(struct tfev_mlflow *mlflow,
                                                         const struct tfev_tracker_file *file,
                                                         struct tfev_error *err);

#endif
