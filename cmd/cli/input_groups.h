/* The options that say how to read tables and arrays. */
#ifndef TFEV_CMD_CLI_INPUT_GROUPS_H
#define TFEV_CMD_CLI_INPUT_GROUPS_H

#include "cli/groups.h"

/* Both fill a struct tfev_table_options: which series to take and their name, and how a table is written. */
extern const struct cli_option cli_column_options[];
extern const struct cli_option cli_dialect_options[];

/* Fills a struct tfev_array_options, and includes the column and the dialect options. */
extern const struct cli_option cli_array_options[];

#define CLI_STEP_COLUMN(field)                                                                           \
	CLI_VALUE(0, "step-col", "NAME", cli_text, field, "the column or array that has the steps, or none", \
	          .heading = CLI_FOR_ARRAYS)
#define CLI_SLICE(field)                                                                         \
	CLI_VALUE(0, "slice", "SLICE", cli_text, field, "take a part, as NumPy writes it: 0,...,:3", \
	          .heading = CLI_FOR_ARRAYS)
#define CLI_RESCALE(field)                                                                    \
	CLI_VALUE(0, "rescale", "A:B=C:D", cli_text, field, "map one range of values to another", \
	          .heading = CLI_FOR_ARRAYS)
#define CLI_BUCKETS(field)                                                                     \
	CLI_VALUE(0, "buckets", "RULE", cli_text, field,                                           \
	          "tensorflow (the default), a number of equal buckets, or edges such as 0,0.5,1", \
	          .heading = CLI_FOR_ARRAYS)

#endif
