/* Writes a run's hyperparameters. */
#ifndef TFEV_INGEST_HPARAMS_H
#define TFEV_INGEST_HPARAMS_H

#include "write/writer.h"

/* Each argument is KEY=VALUE, a JSON object, or a file that holds one; later ones override earlier ones. The
 * writer's prefix goes before the keys. TensorBoard reads only a run's first set, so a second is an error
 * unless it is the same. */
TFEV_MUST_USE enum tfev_status tfev_write_hparams(struct tfev_writer *writer,
                                                  const struct tfev_words *arguments, struct tfev_error *err);

/* The same for a map from names to struct tfev_hparam, and any run. Under new_only a second set
 * is left out with a note. */
TFEV_MUST_USE enum tfev_status tfev_run_writer_add_hparams(struct tfev_run_writer *run_writer,
                                                           const struct tfev_map *hparams, double time,
                                                           struct tfev_error *err);

#endif
