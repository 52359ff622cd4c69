/* What the process does about signals. */
#ifndef TFEV_CMD_CLI_SIGNALS_H
#define TFEV_CMD_CLI_SIGNALS_H

/* From now on SIGHUP, SIGINT, SIGPIPE and SIGTERM remove tfev's temporary files before they end it, and a
 * file size limit is a failed write. */
void cli_handle_signals(void);

#endif
