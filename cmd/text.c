#include "ingest/text.h"
#include "cli/groups.h"

struct args {
	struct tfev_write_options write;
	bool code;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_FLAG(0, "code", code, "show the text as it is, in a code block, and not as Markdown"),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	const char *path = cli->operands.count > 1 ? cli->operands.items[1] : "-";
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	if (status == TFEV_OK)
		status = tfev_write_text(&writer, cli->operands.items[0], path, args->code, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_text = {
	.name = "text",
	.summary = "add Markdown text from a file or stdin",
	.operands = "TAG [FILE]",
	.least_operands = 1,
	.most_operands = 2,
	.examples = "tfev text notes NOTES.md -o runs/exp1\n"
				"git diff | tfev text source/diff --code -o runs/exp1\n",
	.if_missing = "the text comes from a FILE or from stdin",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
