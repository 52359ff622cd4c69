/* A JSON row that holds whole series, which becomes a row for each of their steps:
 *
 *     {"seed": 1, "steps": [10, 20], "loss": [0.5, 0.25]}
 *     {"tag": "loss", "points": {"steps": [10, 20], "values": [0.5, 0.25]}}
 *     {"name": "baseline", "loss": [0.5, 0.25]}
 *     {"name": "baseline", "history": [{"step": 10, "loss": 0.5}, ...]}
 *     {"tag": "loss", "data": [[10, 0.5], ...]}
 *
 * The row's other members are repeated in each, so that they can name its run or tag. In a row that holds no
 * series, a step such as [2, 100] becomes the epoch 2 and the step 100. Private to lib/table.
 */
#ifndef TFEV_TABLE_JSON_SERIES_H
#define TFEV_TABLE_JSON_SERIES_H

#include "table/json_rows.h"

/* The last row must have been filled from the object. If it holds series, their rows take its place. */
TFEV_MUST_USE enum tfev_status tfev_json_unfold_series(struct tfev_rows *rows, const cJSON *object,
                                                       struct tfev_error *err);

#endif
