/* The numbers in one record of a W&B run: a row of its history, or a sample of its system statistics.
 *
 * The Python writer stores a nested value as a JSON object, and wandb-core as an item for each leaf. Both
 * come out the same here. */
#ifndef TFEV_TRACKER_WANDB_ROW_H
#define TFEV_TRACKER_WANDB_ROW_H

#include "array/histogram.h"
#include "base/map.h"
#include "base/optional.h"

struct tfev_wandb_value {
	struct tfev_str tag; /* Nested keys are joined with "/". */
	enum {
		TFEV_WANDB_NUMBER,
		TFEV_WANDB_NULL,
		TFEV_WANDB_HISTOGRAM,
		TFEV_WANDB_BAD_HISTOGRAM, /* Its bins are not finite, or do not fit its counts. */
		TFEV_WANDB_NO_METRIC,     /* Text, a boolean, a list, a picture, or the object around nested keys. */
	} type;
	double number;
	const struct tfev_histogram *histogram;
};

/* Zeroed, it is ready for the first record. */
struct tfev_wandb_row {
	enum {
		TFEV_WANDB_OTHER,
		TFEV_WANDB_HISTORY,
		TFEV_WANDB_STATS,
	} kind;
	struct tfev_optional_integer step;
	struct tfev_optional_number time;

	/* Without the client's own keys, and the numbers that describe a picture or a table. */
	TFEV_VEC(struct tfev_wandb_value) values;

	/* Private. */
	TFEV_VEC(struct tfev_wandb_leaf) leaves;
	struct tfev_map objects;
	struct tfev_buf path, json;
	struct tfev_arena arena;
};

/* Fills the row from a record of any kind. What it gives is valid until the next call, and while the record
 * is. Gives TFEV_INVALID if the record cannot be decoded. */
TFEV_MUST_USE enum tfev_status tfev_wandb_row_decode(struct tfev_wandb_row *row, struct tfev_str record,
                                                     struct tfev_error *err);

/* The same with protobuf-c alone. The function above is tested against it. */
TFEV_MUST_USE enum tfev_status tfev_wandb_row_decode_plainly(struct tfev_wandb_row *row,
                                                             struct tfev_str record, struct tfev_error *err);

void tfev_wandb_row_free(struct tfev_wandb_row *row);

#endif
