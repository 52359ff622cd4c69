/* A run's hyperparameters, as the HParams plugin stores them. */
#ifndef TFEV_EVENT_HPARAMS_H
#define TFEV_EVENT_HPARAMS_H

#include "base/buf.h"
#include "base/map.h"

#define TFEV_HPARAMS_PLUGIN "hparams"
#define TFEV_HPARAMS_TAG "_hparams_/session_start_info"

struct tfev_hparam {
	enum {
		TFEV_HPARAM_NUMBER,
		TFEV_HPARAM_BOOL,
		TFEV_HPARAM_TEXT, /* A string; or null, a list or a struct, written as JSON. */
	} type;
	double number; /* The value of a number, or 0 or 1 for a bool. */
	struct tfev_str text;
};

/* Adds the hparams in a value's plugin content, if it has any, to a map from names to struct tfev_hparam. */
TFEV_MUST_USE enum tfev_status tfev_hparams_unpack(struct tfev_str content, struct tfev_map *hparams,
                                                   struct tfev_error *err);

/* Adds the plugin content for a map from names to struct tfev_hparam to a buffer. */
TFEV_MUST_USE enum tfev_status tfev_hparams_pack(const struct tfev_map *hparams, double start_time,
                                                 struct tfev_buf *content, struct tfev_error *err);

bool tfev_hparam_equal(const struct tfev_hparam *a, const struct tfev_hparam *b);

/* These take maps from names to struct tfev_hparam. The copy is added to `to`. */
bool tfev_hparams_equal(const struct tfev_map *a, const struct tfev_map *b);
TFEV_MUST_USE enum tfev_status tfev_hparams_copy(struct tfev_map *to, const struct tfev_map *from,
                                                 struct tfev_error *err);

#endif
