/* The options that say how to read tables and arrays. */
#ifndef TFEV_CMD_CLI_INPUT_GROUPS_H
#define TFEV_CMD_CLI_INPUT_GROUPS_H

#include "cli/groups.h"

extern const struct cli_option
	cli_pick_options[]; /* struct tfev_table_options: which series, and their name */
extern const struct cli_option cli_spelling_options[]; /* struct tfev_table_options: how a table is written */
extern const struct cli_option cli_array_options[];    /* struct tfev_array_options, with both of the above */

#define CLI_BUCKETS(field)                           \
	CLI_VALUE(0, "buckets", "RULE", cli_text, field, \
	          "tensorflow (the default), a number of equal buckets, or edges such as 0,0.5,1")

#endif
