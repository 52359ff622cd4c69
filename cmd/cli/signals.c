#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/tempfile.h"

void cli_die_by_signal(int number)
{
	sigset_t only_this;

	(void)signal(number, SIG_DFL);
	(void)sigemptyset(&only_this);
	(void)sigaddset(&only_this, number);
	(void)pthread_sigmask(SIG_UNBLOCK, &only_this, NULL);
	(void)raise(number);
	_exit(128 + number); /* A container's first process is spared a signal that it does not handle. */
}

void cli_clean_up_and_die(int number)
{
	tfev_tempfiles_remove_all();
	cli_die_by_signal(number);
}

void cli_on_signal(int number, void (*handler)(int))
{
	struct sigaction action = {.sa_handler = handler};

	/* A second signal must not interrupt the clean-up of the first. */
	(void)sigfillset(&action.sa_mask);
	(void)sigaction(number, &action, NULL);
}

void cli_on_stop_request(void (*handler)(int))
{
	static const int stop_requests[] = {SIGHUP, SIGINT, SIGTERM};
	struct sigaction inherited;

	for (size_t i = 0; i < TFEV_COUNT(stop_requests); i++)
		if (sigaction(stop_requests[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
			cli_on_signal(stop_requests[i], handler);
}

void cli_handle_signals(void)
{
	cli_on_stop_request(cli_clean_up_and_die);

	/* A closed pipe ends tfev quietly, whatever its parent ignored. */
	cli_on_signal(SIGPIPE, cli_clean_up_and_die);
	(void)signal(SIGXFSZ, SIG_IGN);
}
