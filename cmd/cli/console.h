/* The process's stdout and stderr: remarks, errors and the progress bar. */
#ifndef TFEV_CMD_CLI_CONSOLE_H
#define TFEV_CMD_CLI_CONSOLE_H

#include "cli/command.h"

/* Sets up cli->env and cli->out. There is one console, so call it once. */
void cli_console_open(struct cli *cli);

/* Whether stdout is a terminal whose cursor can be moved. */
bool cli_console_can_redraw(void);

/* Sets the size of the window, for a sink that is a terminal. */
void cli_console_measure(struct tfev_sink *out);

/* Prints "tfev: LABEL" and a message, which may hold anything, on stderr. */
void cli_say(const char *label, const char *message);

/* Writes out and closes stdout. Returns `status`, the outcome so far, or else its own failure. A
 * second call does nothing. */
TFEV_MUST_USE enum tfev_status cli_console_close(struct cli *cli, enum tfev_status status,
                                                 struct tfev_error *err);

#endif
