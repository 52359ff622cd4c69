#include "view/get.h"
#include "cli/groups.h"

#define ARGS struct tfev_get_options
static const struct cli_option options[] = {
	CLI_BASELINE(baseline),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS get = *(ARGS *)parsed;

	get.query.logs = (struct tfev_words){.items = cli->operands.items, .count = 1};
	get.expressions = (struct tfev_words){.items = cli->operands.items + 1, .count = cli->operands.count - 1};
	return tfev_get(&get, &cli->out, &cli->answer_is_no, &cli->env, err);
}

const struct cli_command cmd_get = {
	.name = "get",
	.summary = "print the value of an expression, for scripts",
	.operands = "LOG EXPR...",
	.least_operands = 2,
	.examples = "best=$(tfev get runs/a 'max(val/acc)')\n"
				"tfev get runs/a loss 'mean(loss, last=100)' 'argmin(val/loss)'\n",
	.if_missing = "the LOG comes before the expressions",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
