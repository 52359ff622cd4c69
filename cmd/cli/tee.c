#include "cli/tee.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/clock.h"
#include "base/limits.h"
#include "base/write_queue.h"
#include "cli/console.h"
#include "cli/signals.h"

/* The importer ignores the usual requests to stop, so the copier ends it with this signal. */
#define STOP_IMPORTER SIGALRM

#define GRACE_SECONDS 2.0 /* What a signal after the end of stdin leaves the importer to finish in. */
#define WAIT_INTERVAL 0.005

struct copier {
	pid_t importer;                 /* 0 if none could be started. */
	struct tfev_write_queue *queue; /* NULL if none could be made. */
	enum tfev_status status;        /* The first failure, which is told only at the end: stderr may block. */
	struct tfev_error error;
};

static volatile sig_atomic_t stop_signal, stop_is_new;

bool cli_tee_is_wanted(const struct cli_parser *parser, char **words, enum tfev_status parsed)
{
	const struct cli_slot *slot = cli_parser_find(parser, tfev_str("--tee"));

	if (parsed == TFEV_OK)
		return slot && *(const bool *)slot->field && !parser->cli->help;

	/* Parsing may have stopped before --tee, or, for lack of memory, before it knew the options. */
	for (; *words && (slot || parsed == TFEV_NOMEM); words++)
		if (strcmp(*words, "--tee") == 0)
			return true;
	return false;
}

enum tfev_status cli_tee_check(const struct cli *cli, const char *output, struct tfev_error *err)
{
	if (output && tfev_is_dash(output))
		return tfev_fail(err, TFEV_USAGE, "--tee copies stdin to stdout, so -o must name a directory, not -");
	for (size_t i = 0; i < cli->operands.count; i++)
		if (tfev_is_dash(cli->operands.items[i]))
			return TFEV_OK;
	return tfev_fail(err, TFEV_USAGE, "--tee copies stdin, so give - as the FILE");
}

static void note_stop_request(int number)
{
	stop_signal = number;
	stop_is_new = true;
}

/* A terminal or a scheduler signals the job and tfev alike, and the job may go on printing. Schedulers use
 * SIGUSR1 and SIGUSR2 to ask for a checkpoint. */
static void outlast_signals(void)
{
	cli_on_stop_request(note_stop_request);
	(void)signal(SIGUSR1, SIG_IGN);
	(void)signal(SIGUSR2, SIG_IGN);
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGCHLD, SIG_DFL); /* Were it ignored, the importer's status would be lost. */
}

/* If the machine runs out of memory, Linux should end the importer and not the job. */
static void offer_to_oom_killer(void)
{
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;

	ssize_t ignored = pwrite(fd, "1000", 4, 0);

	(void)ignored;
	(void)close(fd);
}

static enum tfev_status become_importer(struct cli *cli, const int pipe_fds[2], struct tfev_error *err)
{
	cli_on_stop_request(SIG_IGN);
	cli_on_signal(STOP_IMPORTER, cli_clean_up_and_die);
#ifdef __linux__
	/* A copier that is killed may leave half a line in the pipe, which must not be read as a whole one. */
	(void)prctl(PR_SET_PDEATHSIG, STOP_IMPORTER);
#endif
	offer_to_oom_killer();

	if (dup2(pipe_fds[0], STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return tfev_fail_errno(err, "cannot start the import");
	(void)close(pipe_fds[0]);
	(void)close(pipe_fds[1]);
	cli->out = (struct tfev_sink){.fd = STDOUT_FILENO, .name = "stderr", .unicode = cli->out.unicode};
	cli->env.progress = NULL; /* A bar would draw over the job's output. */
	return TFEV_OK;
}

/* Keeps errno as the copier's failure, unless there was an earlier one. */
static void note_failure(struct copier *copier, const char *what)
{
	if (copier->status == TFEV_OK)
		copier->status = tfev_fail_errno(&copier->error, "%s", what);
}

/* After a call on `fd` has failed. Whoever shares the descriptor may have made it non-blocking. */
static bool should_retry(int fd, short event)
{
	struct pollfd wanted = {.fd = fd, .events = event};

	if (errno != EAGAIN)
		return errno == EINTR;
	(void)poll(&wanted, 1, -1);
	return true;
}

/* Every block is tried, since a full disk may get room again. A reader that has left is no failure. */
static void write_block(struct copier *copier, struct tfev_str block)
{
	while (block.size) {
		ssize_t count = write(STDOUT_FILENO, block.data, block.size);

		if (count >= 0) {
			block = tfev_str_skip(block, (size_t)count);
		} else if (!should_retry(STDOUT_FILENO, POLLOUT)) {
			if (errno != EPIPE)
				note_failure(copier, "stdout");
			return;
		}
	}
}

static bool stdin_may_be_a_job(void)
{
	struct stat info;

	return fstat(STDIN_FILENO, &info) != 0 || S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode);
}

static void copy_to_end(struct copier *copier)
{
	char block[64 * TFEV_KIB];
	ssize_t count;

	while ((count = read(STDIN_FILENO, block, sizeof block)) != 0) {
		if (count > 0) {
			write_block(copier, (struct tfev_str){block, (size_t)count});
			if (copier->queue)
				tfev_write_queue_add(copier->queue, (struct tfev_str){block, (size_t)count});
		} else if (!should_retry(STDIN_FILENO, POLLIN)) {
			note_failure(copier, "stdin");
			break;
		}

		/* No job stands behind a file or a keyboard, so Ctrl-C need not wait for their end. */
		if (stop_signal && !stdin_may_be_a_job()) {
			if (copier->importer)
				(void)kill(copier->importer, STOP_IMPORTER);
			cli_die_by_signal(stop_signal);
		}
	}

	/* The next command in the pipeline should not wait for the importer either. */
	if (close(STDOUT_FILENO) != 0)
		note_failure(copier, "stdout");
}

/* Gives the status as waitpid does. The signal that ended the job may reach tfev just after the end of stdin,
 * so even now a signal leaves the importer a moment to finish. */
static int wait_for_importer(pid_t importer)
{
	double deadline = INFINITY;
	int outcome = 0;

	stop_is_new = false;
	while (waitpid(importer, &outcome, WNOHANG) == 0) {
		if (stop_is_new && isinf(deadline))
			deadline = tfev_monotonic() + GRACE_SECONDS;
		if (tfev_monotonic() > deadline) {
			(void)kill(importer, STOP_IMPORTER);
			cli_say("", "stopped before the import had finished");
			cli_die_by_signal(stop_signal);
		}
		tfev_sleep(WAIT_INTERVAL);
	}
	return outcome;
}

static void say_if_failed(enum tfev_status status, const struct tfev_error *err)
{
	if (status != TFEV_OK)
		cli_say("", err->message);
}

/* Of several failures, the last is returned and the others are told here. */
static enum tfev_status finish(struct cli *cli, struct copier *copier, struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	if (copier->queue)
		tfev_write_queue_end(copier->queue);

	int outcome = copier->importer ? wait_for_importer(copier->importer) : 0;

	cli_on_stop_request(cli_die_by_signal);
	if (copier->queue) {
		status = tfev_write_queue_close(copier->queue, err);
		tfev_error_locate(err, status, "the rest of stdin could not be kept for the import");
	}
	if (WIFSIGNALED(outcome)) {
		say_if_failed(status, err);
		status =
			tfev_fail(err, TFEV_IO, "the import was ended by signal %d (%s), so later points are missing",
		              WTERMSIG(outcome), strsignal(WTERMSIG(outcome)));
	}
	if (copier->status != TFEV_OK) {
		say_if_failed(status, err);
		status = copier->status;
		*err = copier->error;
	}
	if (stop_signal) {
		say_if_failed(status, err);
		cli_die_by_signal(stop_signal);
	}
	cli->importer_status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 0;
	return status;
}

enum tfev_status cli_tee_start(struct cli *cli, enum tfev_status parsed, struct tfev_error *err)
{
	struct copier copier = {0};
	int pipe_fds[2] = {-1, -1};

	if (parsed != TFEV_OK && isatty(STDIN_FILENO))
		return parsed;
	outlast_signals();

	pid_t child = pipe(pipe_fds) == 0 ? fork() : -1;

	if (child == 0) {
		TFEV_TRY(become_importer(cli, pipe_fds, err));
		return parsed;
	}
	if (child > 0) {
		copier.importer = child;
		copier.status = tfev_write_queue_open(&copier.queue, pipe_fds[1], &copier.error);
	} else {
		note_failure(&copier, "cannot start the import");
		(void)close(pipe_fds[1]);
	}
	(void)close(pipe_fds[0]);

	cli->is_copier = true;
	copy_to_end(&copier);
	return finish(cli, &copier, err);
}
