#include "view/inspect.h"
#include "cli/groups.h"

static const char *const groupings[] = {"run", "kind", "file", NULL};

#define ARGS struct tfev_inspect_options
static const struct cli_option options[] = {
	CLI_VALUE(0, "by", "WHAT", cli_choice, by, "show totals instead of tags", .choices = groupings),
	CLI_VALUE(0, "sort", "COLUMN", cli_text, sort, "sort by a column: names upwards, numbers downwards"),
	CLI_FLAG(0, "reverse", reverse, "sort the other way"),
	CLI_FORMAT(sheet.format, cli_sheet_formats, "the output format (default table)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	return tfev_inspect(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_inspect = {
	.name = "inspect",
	.summary = "list the runs and tags of a log, with counts and ranges",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev inspect runs\n"
				"tfev inspect runs --by run --sort bytes\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
