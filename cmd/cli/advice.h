/* What to tell someone who types an option or a command that tfev lacks, for a job that it does another way.
 */
#ifndef TFEV_CMD_CLI_ADVICE_H
#define TFEV_CMD_CLI_ADVICE_H

#include "base/str.h"

/* `command` is "" for a word in the place of the command. Returns NULL if there is no advice. */
const char *cli_advice_for(const char *command, struct tfev_str word);

#endif
