/* What the process does about signals. */
#ifndef TFEV_CMD_CLI_SIGNALS_H
#define TFEV_CMD_CLI_SIGNALS_H

/* From now on the signals that are sent to end a process first remove tfev's temporary files, and a
 * file size limit is a failed write. */
void cli_handle_signals(void);

/* Sets a handler, during which all other signals wait. */
void cli_on_signal(int number, void (*handler)(int));

/* The same for SIGHUP, SIGINT and SIGTERM. One that is ignored stays ignored, as nohup and a shell's
 * background jobs need. */
void cli_on_stop_request(void (*handler)(int));

/* These end the process by the signal, so that the parent sees why, and a shell stops its loop at Ctrl-C. The
 * second first removes tfev's temporary files. Both may be handlers. */
void cli_die_by_signal(int number);
void cli_clean_up_and_die(int number);

/* Sets a line for stderr in case a signal ends tfev, or NULL for none. The text is borrowed. */
void cli_warn_on_signal(const char *line);

#endif
