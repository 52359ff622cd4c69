#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/tempfile.h"

/* Dies by the same signal, so that the parent sees why, and a shell stops its loop at Ctrl-C. */
static void clean_up_and_die(int number)
{
	sigset_t only_this;

	tfev_tempfiles_remove_all();
	(void)signal(number, SIG_DFL);
	(void)sigemptyset(&only_this);
	(void)sigaddset(&only_this, number);
	(void)pthread_sigmask(SIG_UNBLOCK, &only_this, NULL);
	(void)raise(number);
	_exit(128 + number); /* A container's first process is spared a signal that it does not handle. */
}

void cli_handle_signals(void)
{
	static const int stop_requests[] = {SIGHUP, SIGINT, SIGTERM};
	struct sigaction action = {.sa_handler = clean_up_and_die};
	struct sigaction inherited;

	/* A second signal must not interrupt the clean-up of the first. */
	(void)sigfillset(&action.sa_mask);

	/* What the parent ignored stays ignored, as nohup and a shell's background jobs need. */
	for (size_t i = 0; i < TFEV_COUNT(stop_requests); i++)
		if (sigaction(stop_requests[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
			(void)sigaction(stop_requests[i], &action, NULL);

	/* But a closed pipe ends tfev quietly, whatever its parent ignored. */
	(void)sigaction(SIGPIPE, &action, NULL);
	(void)signal(SIGXFSZ, SIG_IGN);
}
