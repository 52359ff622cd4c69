/* Shell completion, as `tfev __complete WORD...`: the words after "tfev", of which the last is being typed.
 *
 * The first line of output is "files" if the shell should offer file names, and otherwise "words". Each
 * further line is a candidate that starts with the last word, perhaps followed by a tab and a description. */
#ifndef TFEV_CMD_CLI_COMPLETE_H
#define TFEV_CMD_CLI_COMPLETE_H

#include "cli/command.h"

TFEV_MUST_USE enum tfev_status cli_complete(struct cli *cli, char **words, struct tfev_error *err);

#endif
