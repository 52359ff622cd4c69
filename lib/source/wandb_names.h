/* What the names of W&B's files and folders tell. source/source.h declares the tests for them. */
#ifndef TFEV_SOURCE_WANDB_NAMES_H
#define TFEV_SOURCE_WANDB_NAMES_H

#include "source/source.h"

/* For a file that has no run record: it is named run-ID.wandb. */
struct tfev_str tfev_wandb_id_in_name(const char *path);

#endif
