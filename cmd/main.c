/* Picks the command, runs it, and turns its outcome into a message and an exit status. lib/README.md has the
 * map of everything below. */
#include <errno.h>
#include <stdio.h>

#include "base/libraries.h"
#include "cli/complete.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/signals.h"
#include "cli/tee.h"

enum exit_status {
	EXIT_DONE,
	EXIT_ANSWER_IS_NO,
	EXIT_USAGE,
	EXIT_FAILED,
	EXIT_DAMAGED,
};

static bool is(const char *word, const char *name)
{
	return strcmp(word, name) == 0;
}

/* An operand that names no file may have been meant as something else: a later one, or an expression. */
static void add_hint_if_missing(const struct cli *cli, const struct cli_command *command,
                                struct tfev_error *err)
{
	if (err->errno_value != ENOENT || !command->if_missing)
		return;
	for (size_t i = 0; i < cli->operands.count; i++)
		if (is(err->place, cli->operands.items[i]) && (i > 0 || strpbrk(err->place, "(<>")))
			tfev_error_hint(err, "%s", command->if_missing);
}

static enum tfev_status run_command(struct cli *cli, const struct cli_command *command, char **words,
                                    struct tfev_error *err)
{
	struct cli_parser parser;
	enum tfev_status status = cli_parser_start(&parser, command, cli, err);

	if (status == TFEV_OK)
		status = cli_parse(&parser, words, err);
	cli->env.threads = TFEV_MIN(cli->env.threads, TFEV_MAX_THREADS);
	if (cli_tee_is_wanted(&parser, words, status))
		status = cli_tee_start(cli, status, err);

	if (status == TFEV_OK && cli->help)
		cli_help_command(&cli->out.buf, &parser);
	else if (status == TFEV_OK && !cli->is_copier)
		status = command->run(cli, parser.args, err);
	if (status == TFEV_IO)
		add_hint_if_missing(cli, command, err);
	cli_parser_free(&parser);
	return status;
}

/* Options that every command has may come before its name. Moves the name to the front. */
static void bring_command_forward(char **words)
{
	size_t at = 0;

	while (words[at] && words[at + 1] && words[at][0] == '-')
		at += is(words[at], "-j") || is(words[at], "--threads") ? 2 : 1;
	for (; at > 0 && words[at]; at--) {
		char *name = words[at];

		words[at] = words[at - 1];
		words[at - 1] = name;
	}
}

static enum tfev_status dispatch(struct cli *cli, char **words, const struct cli_command **command,
                                 struct tfev_error *err)
{
	if (!words[0])
		return tfev_fail(err, TFEV_USAGE, "name a command");
	if (is(words[0], "__complete"))
		return cli_complete(cli, words + 1, err);
	if (is(words[0], "--version") || is(words[0], "version")) {
		tfev_buf_text(&cli->out.buf, "tfev " TFEV_VERSION "\n");
		tfev_libraries_list(&cli->out.buf);
		return TFEV_OK;
	}

	cli->help = is(words[0], "help") || is(words[0], "--help") || is(words[0], "-h");
	words += cli->help;
	if (cli->help && (!words[0] || words[0][0] == '-' || is(words[0], "help"))) {
		cli_help_overview(&cli->out.buf);
		return TFEV_OK;
	}

	bring_command_forward(words);
	TFEV_TRY(cli_find_command(words[0], command, err));
	return run_command(cli, *command, words + 1, err);
}

int main(int argc, char **argv)
{
	static struct cli cli;
	const struct cli_command *command = NULL;
	struct tfev_error err;

	cli_handle_signals();
	cli_console_open(&cli);

	enum tfev_status status =
		cli_console_close(&cli, dispatch(&cli, argv + (argc > 0), &command, &err), &err);

	if (status == TFEV_OK && cli.is_copier)
		return cli.importer_status;
	if (status == TFEV_OK && cli.answer_is_no)
		return EXIT_ANSWER_IS_NO;
	if (status == TFEV_OK)
		return cli.env.damaged ? EXIT_DAMAGED : EXIT_DONE;

	cli_say("", err.message);
	if (status != TFEV_USAGE)
		return EXIT_FAILED;
	if (err.excerpt[0])
		(void)fprintf(stderr, "    %s\n    %*s^\n", err.excerpt, err.caret, "");
	(void)fprintf(stderr, "See `tfev help%s%s`.\n", command ? " " : "", command ? command->name : "");
	return EXIT_USAGE;
}
