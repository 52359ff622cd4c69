#include "cli/rewrite_groups.h"

#define ARGS struct tfev_rewrite_options
static const struct cli_option options[] = {
	CLI_GROUP(cli_output_options, output),
	CLI_FLAG(0, "flatten", flatten, "make one run, with run names before the tags"),
	CLI_FLAG(0, "concat", concat, "shift each input's steps to follow those of the one before"),
	{.group = cli_rename_options},
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	return cli_rewrite(cli, TFEV_MERGE, parsed, err);
}

const struct cli_command cmd_merge = {
	.name = "merge",
	.summary = "join logs, or compact the files of a run into one",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev merge runs/crashed runs/resumed -o runs/whole --overlap resume\n"
				"tfev merge runs/keras --flatten -o runs/flat\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
