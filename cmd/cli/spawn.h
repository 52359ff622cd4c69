/* Runs another program, without a shell. */
#ifndef TFEV_CMD_CLI_SPAWN_H
#define TFEV_CMD_CLI_SPAWN_H

#include <stdbool.h>

#include "base/error.h"

/* Fails unless the program can be found now, so that a typing error does not wait for the moment of need. */
TFEV_MUST_USE enum tfev_status cli_find_program(const char *name, struct tfev_error *err);

/* Runs the program and waits for it. `words` ends with NULL. A program that fails gives TFEV_INVALID, and one
 * that cannot start TFEV_IO. */
TFEV_MUST_USE enum tfev_status cli_run_program(const char *const *words, bool shares_stdin,
                                               struct tfev_error *err);

#endif
