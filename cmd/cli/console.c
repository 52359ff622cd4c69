#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/parse.h"
#include "base/pipeline.h"

#define PROGRESS_DELAY 1.0
#define PROGRESS_INTERVAL 0.1
#define BAR_WIDTH 24

static struct {
	const struct cli *cli;
	double next_drawing;
	bool bar_is_showing, is_closed;
} console;

/* If stderr cannot be written, there is nowhere left to say so. */
static void to_stderr(const char *text)
{
	(void)fputs(text, stderr);
}

static void clear_bar(void)
{
	if (console.bar_is_showing)
		to_stderr("\r\033[K");
	console.bar_is_showing = false;
}

/* Rows that scroll by are progress enough. */
static void yield_to_results(void)
{
	clear_bar();
	console.next_drawing = tfev_monotonic() + PROGRESS_DELAY;
}

static void draw_bar(struct tfev_env *env, uint64_t done, uint64_t total)
{
	double now = tfev_monotonic();
	char bar[BAR_WIDTH + 1] = "";

	if (now < console.next_drawing || console.cli->quiet || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	console.next_drawing = now + PROGRESS_INTERVAL;
	console.bar_is_showing = true;
	if (total == 0 || done > total) {
		(void)fprintf(stderr, "\r%s read\033[K", tfev_show_bytes(done).text);
		return;
	}

	double share = (double)done / (double)total;

	memset(bar, '-', BAR_WIDTH);
	memset(bar, '#', (size_t)(share * BAR_WIDTH));
	(void)fprintf(stderr, "\r[%s] %3.0f%%\033[K", bar, 100 * share);
}

void cli_say(const char *label, const char *message)
{
	struct tfev_buf line = {0};

	tfev_buf_printf(&line, "tfev: %s", label);
	tfev_escape_terminal(&line, tfev_str(message));
	tfev_buf_byte(&line, '\n');

	const char *text = tfev_buf_cstr(&line);

	clear_bar();
	to_stderr(line.failed ? "tfev: out of memory\n" : text);
	tfev_buf_free(&line);
}

static void show_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	static const char *const labels[] = {
		[TFEV_NOTE] = "note: ", [TFEV_WARNING] = "warning: ", [TFEV_REFUSAL] = "", [TFEV_DAMAGE] = ""};

	if (level != TFEV_NOTE || !console.cli->quiet)
		cli_say(labels[level], remark->message);
}

static struct tfev_str variable(const char *name)
{
	return tfev_str(getenv(name));
}

static bool locale_is_utf8(void)
{
	static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};

	for (size_t i = 0; i < TFEV_COUNT(names); i++) {
		struct tfev_str locale = variable(names[i]);

		if (locale.size)
			return strcasestr(locale.data, "utf-8") || strcasestr(locale.data, "utf8");
	}
	return false;
}

static size_t window_extent(const char *name, unsigned short measured)
{
	int64_t given;

	return tfev_parse_integer(variable(name), &given) && given > 0 && given <= UINT16_MAX ? (size_t)given
	                                                                                      : measured;
}

void cli_console_measure(struct tfev_sink *out)
{
	struct winsize window = {0};

	(void)ioctl(out->fd, TIOCGWINSZ, &window);
	out->columns = window_extent("COLUMNS", window.ws_col);
	out->rows = window_extent("LINES", window.ws_row);
}

static bool terminal_is_capable(void)
{
	return !tfev_str_is(variable("TERM"), "dumb");
}

bool cli_console_can_redraw(void)
{
	return console.cli->out.terminal && terminal_is_capable();
}

/* Were a standard descriptor left closed, the next file opened would get its number, and messages would land
 * in a log. These stand-ins fail when used, as a closed one does. */
static void occupy_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void cli_console_open(struct cli *cli)
{
	bool capable = terminal_is_capable();

	occupy_closed_descriptors();
	cli->env = (struct tfev_env){.threads = tfev_usable_cores(),
	                             .remark = show_remark,
	                             .progress = capable && isatty(STDERR_FILENO) ? draw_bar : NULL};
	cli->out = (struct tfev_sink){.fd = STDOUT_FILENO,
	                              .name = "stdout",
	                              .terminal = isatty(STDOUT_FILENO),
	                              .unicode = locale_is_utf8()};
	if (cli->out.terminal) {
		cli_console_measure(&cli->out);
		cli->out.color = capable && variable("NO_COLOR").size == 0;
		cli->out.before_write = yield_to_results;
	}
	console.cli = cli;
	console.next_drawing = tfev_monotonic() + PROGRESS_DELAY;
}

enum tfev_status cli_console_close(struct cli *cli, enum tfev_status status, struct tfev_error *err)
{
	struct tfev_error ignored;

	if (console.is_closed)
		return status;
	console.is_closed = true;
	clear_bar();
	if (status == TFEV_OK)
		status = tfev_sink_flush(&cli->out, err);
	else if (status == TFEV_NOMEM || tfev_sink_flush(&cli->out, &ignored) != TFEV_OK)
		cli->out.buf.size = 0;

	/* An unused stdout must not fail a writer whose points are stored: a retry would double them. */
	if (close(STDOUT_FILENO) != 0 && errno != EINTR && cli->out.is_used && status == TFEV_OK)
		status = tfev_fail_errno(err, "stdout: cannot write");
	tfev_buf_free(&cli->out.buf);
	return status;
}
