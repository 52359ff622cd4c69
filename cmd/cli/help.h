/* The text of --help, made from the command and option tables. */
#ifndef TFEV_CMD_CLI_HELP_H
#define TFEV_CMD_CLI_HELP_H

#include "cli/parser.h"

void cli_help_overview(struct tfev_buf *out);
void cli_help_command(struct tfev_buf *out, const struct cli_parser *parser);

#endif
