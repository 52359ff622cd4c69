/* What the name of a column or an array suggests. Letter case, spaces, "_", "-" and "." do not count. */
#ifndef TFEV_TABLE_NAMES_H
#define TFEV_TABLE_NAMES_H

#include <stdint.h>

#include "base/str.h"

/* 1973. Smaller numbers in a column of times are durations. */
#define TFEV_EARLIEST_TIME 1e8

/* The years from 2001 to 2049. Numbers must lie within them to be taken for times on weak evidence. */
#define TFEV_RECENT_FROM 1e9
#define TFEV_RECENT_TO 2.5e9

/* Ranks: lower is better. */
#define TFEV_NO_RANK 1000

/* The finer counters come first, and names with a path before them ("train/step") after plain ones. */
int tfev_step_rank(struct tfev_str name);

/* Whether the name is hardly ever anything but the step. "steps" may be an episode's length. */
bool tfev_is_surely_step(struct tfev_str name);

/* Whether the name is that of a counter of many steps, such as "epoch". */
bool tfev_is_coarse_step(struct tfev_str name);

/* Whether the last word of the name is something that jobs count, as in "env_frames" or "nUpdates". Such a
 * column is the step only if it behaves as one. */
bool tfev_hints_at_step(struct tfev_str name);

/* Whether the text is something that jobs count and then digits, as "epoch_3" is. Sets *count to the digits.
 */
bool tfev_split_named_count(struct tfev_str text, struct tfev_str *count);

/* Whether a cell such as "Average:" could start a row that sums up others; and whether it says "total". */
bool tfev_is_summary_word(struct tfev_str cell);
bool tfev_is_total_word(struct tfev_str cell);

int tfev_time_rank(struct tfev_str name);

/* Ranks a name as that of the column with the tags of a long table. */
int tfev_tag_rank(struct tfev_str name);

/* Whether the name is that of a long table's values, or of the one series of a file. */
bool tfev_is_value_name(struct tfev_str name);

/* Whether the name is that of what tells whole runs apart, as "seed" or "run_id" is. It is a label too. */
bool tfev_is_run_name(struct tfev_str name);

/* Whether a column of this name could tell apart rows with the same step, as "split" or "seed" can. */
bool tfev_is_label_name(struct tfev_str name);

/* `word` is in lower case, without separators. */
bool tfev_name_is(struct tfev_str name, const char *word);

#endif
