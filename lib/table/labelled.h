/* Finds the numbers that carry their own names in a line that a program printed:
 *
 *     step=10 loss=0.5                           [10]  train-rmse:0.5  eval-rmse:0.6
 *     {'loss': 0.5, 'epoch': 1.0}                iteration 10/100 | lm loss: 0.5 | time: 35 ms
 *
 * A colon or an equals sign joins name and number. A counter needs neither, nor does what follows one. */
#ifndef TFEV_TABLE_LABELLED_H
#define TFEV_TABLE_LABELLED_H

#include "table/rows.h"

/* Start one as {.rest = line}. */
struct tfev_labels {
	struct tfev_str rest;
	struct tfev_str name, number; /* The last pair found. */
	bool is_counter;              /* The pair is a counter: "[10]", "10:" or "Epoch 1/5". */
	bool has_started, had_counter;
};

TFEV_MUST_USE bool tfev_labels_next(struct tfev_labels *labels);

/* Fills the last row from its text. A JSON object at its end is read in place of the rest. */
TFEV_MUST_USE enum tfev_status tfev_labelled_parse_row(struct tfev_rows *rows, struct tfev_error *err);

#endif
