/* What a W&B run's records say about the run itself: its ID, its name and its config. */
#ifndef TFEV_TRACKER_WANDB_SETUP_H
#define TFEV_TRACKER_WANDB_SETUP_H

#include "base/map.h"
#include "base/optional.h"
#include "format/json.h"

/* Zeroed, it has seen no record. */
struct tfev_wandb_setup {
	struct tfev_buf id, name;               /* The latest that were given, as UTF-8, or empty. */
	struct tfev_optional_number start_time; /* The first that was given. */
	cJSON *config;
};

/* Whether a record could change the setup. Few can. */
bool tfev_wandb_is_about_setup(struct tfev_str record);

/* Takes in a record of any kind. Gives TFEV_INVALID if it cannot be decoded. */
TFEV_MUST_USE enum tfev_status tfev_wandb_setup_see(struct tfev_wandb_setup *setup, struct tfev_str record,
                                                    struct tfev_error *err);

/* Adds the config to a map from names to struct tfev_hparam. */
TFEV_MUST_USE enum tfev_status tfev_wandb_setup_hparams(const struct tfev_wandb_setup *setup,
                                                        struct tfev_map *hparams, struct tfev_error *err);

void tfev_wandb_setup_free(struct tfev_wandb_setup *setup);

#endif
