/* The one rule by which a column of a table, or an array of a file, is chosen as the step. */
#ifndef TFEV_TABLE_STEPS_H
#define TFEV_TABLE_STEPS_H

#include "base/error.h"
#include "table/names.h"

struct tfev_step_candidate {
	struct tfev_str name;
	uint64_t count; /* How many numbers the candidate has. */
	uint64_t falls; /* Numbers that are lower than the one before. */
	bool is_whole;  /* All the numbers are integers. */
	bool all_equal;
	bool is_row_index; /* The candidate numbers the rows, as the first column from pandas does. */
	bool has_rival;    /* The step is also known from elsewhere, such as the file's name. */
};

/* The candidate with the lowest rank is the step. TFEV_NO_RANK for one that cannot be. */
int tfev_rank_as_step(const struct tfev_step_candidate *candidate);

/* Whether the numbers could be steps, whatever the name: an episode's "steps" go up and down, and "batch" may
 * be a size that never changes. */
bool tfev_is_counter(const struct tfev_step_candidate *candidate);

/* The step `count` after the first, unless that overflows. */
TFEV_MUST_USE enum tfev_status tfev_step_advance(int64_t first, uint64_t count, int64_t *step,
                                                 struct tfev_error *err);

#endif
