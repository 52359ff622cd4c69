/* Printed lines as the rows of a table, for a command that wants every named number and no steps:
 *
 *     step=10 loss=0.5                           [10]  train-rmse:0.5  eval-rmse:0.6
 *     {'loss': 0.5, 'epoch': 1.0}                iteration 10/100 | lm loss: 0.5 | time: 35 ms
 *
 * A colon or an equals sign joins name and number. A counter needs neither, nor does what follows one. */
#ifndef TFEV_CONSOLE_NAMED_ROWS_H
#define TFEV_CONSOLE_NAMED_ROWS_H

#include "table/options.h"

/* A JSON object at the end of the line is read in place of the rest. */
TFEV_MUST_USE tfev_printed_row_fn tfev_parse_named_row;

#endif
