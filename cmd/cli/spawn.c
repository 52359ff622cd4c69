#include "cli/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"

#ifndef __GLIBC__
extern char **environ;
#endif

enum tfev_status cli_find_program(const char *name, struct tfev_error *err)
{
	const char *search_path = getenv("PATH");
	struct tfev_str rest = tfev_str(strchr(name, '/') ? "" : search_path ? search_path : "/usr/bin:/bin");
	struct tfev_str directory;
	struct tfev_buf path = {0};
	struct stat info;
	bool found = false;

	while (!found && tfev_str_split(&rest, ':', &directory)) {
		path.size = 0;
		tfev_buf_add(&path, directory);
		tfev_buf_printf(&path, "%s%s", directory.size ? "/" : "", name);
		found = stat(tfev_buf_cstr(&path), &info) == 0 && S_ISREG(info.st_mode) &&
		        access(tfev_buf_cstr(&path), X_OK) == 0;
	}

	enum tfev_status status = tfev_buf_status(&path, err);

	tfev_buf_free(&path);
	return found || status != TFEV_OK
	           ? status
	           : tfev_fail(
					 err, TFEV_INVALID,
					 "%s: there is no such program to run; no shell is involved, so for a pipeline use sh -c",
					 name);
}

/* Returns an error number. SIGXFSZ, which tfev ignores, must not stay ignored in the program. */
static int start(const char *const *words, bool shares_stdin, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int code = posix_spawn_file_actions_init(&actions);

	if (code != 0)
		return code;
	if (!shares_stdin)
		code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	(void)signal(SIGXFSZ, SIG_DFL);
	(void)signal(SIGCHLD, SIG_DFL);
	if (code == 0)
		code = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
	(void)signal(SIGXFSZ, SIG_IGN);
	(void)posix_spawn_file_actions_destroy(&actions);
	return code;
}

enum tfev_status cli_run_program(const char *const *words, bool shares_stdin, struct tfev_error *err)
{
	pid_t child = 0;
	int outcome;

	errno = start(words, shares_stdin, &child);
	if (errno != 0)
		return tfev_fail_errno(err, "%s: cannot run", words[0]);
	while (waitpid(child, &outcome, 0) < 0)
		if (errno != EINTR)
			return tfev_fail_errno(err, "%s: cannot wait for it", words[0]);

	if (WIFSIGNALED(outcome))
		return tfev_fail(err, TFEV_INVALID, "%s was ended by signal %d", words[0], WTERMSIG(outcome));
	return WEXITSTATUS(outcome) == 0
	           ? TFEV_OK
	           : tfev_fail(err, TFEV_INVALID, "%s failed with status %d", words[0], WEXITSTATUS(outcome));
}
