#include "cli/signals.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/tempfile.h"

static const char *_Atomic exit_warning;

void cli_warn_on_signal(const char *line)
{
	exit_warning = line;
}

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
	const char *line = exit_warning;

	tfev_tempfiles_remove_all();
	if (line)
		(void)!write(STDERR_FILENO, line, strlen(line));
	cli_die_by_signal(number);
}

void cli_on_signal(int number, void (*handler)(int))
{
	struct sigaction action = {.sa_handler = handler};

	/* A second signal must not interrupt the clean-up of the first. */
	(void)sigfillset(&action.sa_mask);
	(void)sigaction(number, &action, NULL);
}

static void handle_unless_ignored(int number, void (*handler)(int))
{
	struct sigaction inherited;

	if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
		cli_on_signal(number, handler);
}

void cli_on_stop_request(void (*handler)(int))
{
	static const int stop_requests[] = {SIGHUP, SIGINT, SIGTERM};

	for (size_t i = 0; i < TFEV_COUNT(stop_requests); i++)
		handle_unless_ignored(stop_requests[i], handler);
}

void cli_handle_signals(void)
{
	/* Batch schedulers send these before a job's time is up, and a terminal sends SIGQUIT. */
	static const int other_endings[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

	cli_on_stop_request(cli_clean_up_and_die);
	for (size_t i = 0; i < TFEV_COUNT(other_endings); i++)
		handle_unless_ignored(other_endings[i], cli_clean_up_and_die);

	/* A closed pipe ends tfev quietly, whatever its parent ignored. */
	cli_on_signal(SIGPIPE, cli_clean_up_and_die);
	(void)signal(SIGXFSZ, SIG_IGN);
}
