/* What the commands that judge by rules or by a baseline share. */
#ifndef TFEV_CMD_CLI_GATE_GROUPS_H
#define TFEV_CMD_CLI_GATE_GROUPS_H

#include "cli/groups.h"
#include "view/saved_verdict.h"

extern const struct cli_option cli_rule_options[]; /* struct tfev_check_options, but for the query */

#define CLI_SAVE(field)                                   \
	CLI_VALUE(0, "save", "FORMAT=FILE", cli_words, field, \
	          "also write the verdict in html or another format (repeatable)", .heading = CLI_FOR_PRINTING)

/* As cli_conclude, but also writes the files of --save, and frees `saved`. */
TFEV_MUST_USE enum tfev_status cli_conclude_and_save(struct cli *cli, struct tfev_saved_verdict *saved,
                                                     enum tfev_status status, struct tfev_error *err);

#endif
