/* Writes scalars that are given as TAG=VALUE. */
#ifndef TFEV_INGEST_SCALAR_H
#define TFEV_INGEST_SCALAR_H

#include "write/writer.h"

/* The arguments share a step and a time. The one argument "-" reads TAG VALUE or TAG=VALUE lines from stdin
 * instead, where each tag counts its own steps. */
TFEV_MUST_USE enum tfev_status tfev_write_scalars(struct tfev_writer *writer,
                                                  const struct tfev_words *arguments, struct tfev_error *err);

#endif
