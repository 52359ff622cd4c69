/* Reads the rows of a planned table as steps, times and values. */
#ifndef TFEV_TABLE_OBSERVATION_H
#define TFEV_TABLE_OBSERVATION_H

#include "table/table.h"

struct tfev_measurement {
	struct tfev_heading *heading;
	struct tfev_str tag; /* Its data is NULL where the heading's tag applies, which is in every wide table. */
	double value;
};

struct tfev_str tfev_measurement_tag(const struct tfev_table *table, const struct tfev_measurement *value);

/* One row, all of which is valid. It lasts until the call that receives it returns. */
struct tfev_observation {
	uint64_t line;
	struct tfev_str run; /* Empty if there is no column for it. */
	struct tfev_optional_integer step;
	uint64_t index; /* Of the row within its run or list. */
	struct tfev_optional_number time;
	TFEV_VEC(struct tfev_measurement) values;
};

typedef enum tfev_status tfev_observation_fn(void *context, const struct tfev_observation *observation,
                                             struct tfev_error *err);

/* Calls a function for each row that has a value, and then remarks on what was skipped. The function's
 * TFEV_INVALID gets the row as its place. */
TFEV_MUST_USE enum tfev_status tfev_table_read(struct tfev_table *table, tfev_observation_fn *each,
                                               void *context, struct tfev_error *err);

/* For a row that cannot be used. Gives TFEV_OK, after a note, if it is unterminated, and so may still be
 * being written; otherwise its problem as an error. */
TFEV_MUST_USE enum tfev_status tfev_table_refuse_row(const struct tfev_table *table,
                                                     const struct tfev_row *row, struct tfev_error *err);

#endif
