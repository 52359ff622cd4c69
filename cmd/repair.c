#include "cli/rewrite_groups.h"

#define ARGS struct tfev_rewrite_options
static const struct cli_option options[] = {
	CLI_GROUP(cli_output_options, output),
	CLI_IN_PLACE(in_place),
	CLI_NO_BACKUP(no_backup),
	CLI_GROUP(cli_selector_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	return cli_rewrite(cli, TFEV_REPAIR, parsed, err);
}

const struct cli_command cmd_repair = {
	.name = "repair",
	.summary = "keep every intact record of a damaged log",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev repair runs/crashed -o runs/repaired\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
