#include "judge/verify.h"
#include "cli/groups.h"
#include "view/findings.h"

struct args {
	struct tfev_verify_options verify;
	struct tfev_sheet_options sheet;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_FLAG('l', "live", verify.live, "accept an unfinished last record"),
	CLI_FLAG(0, "lint", verify.lint, "also find what makes TensorBoard hide or garble points"),
	CLI_FORMAT(sheet.format, cli_verdict_formats, "the output format (default text)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_selector_options, verify.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_findings findings;

	args->verify.query.logs = cli->operands;
	tfev_findings_start(&findings, TFEV_OF_VERIFY, &cli->out, args->sheet);

	return cli_conclude(cli, &findings, tfev_verify(&args->verify, &findings.verdict, &cli->env, err), err);
}

const struct cli_command cmd_verify = {
	.name = "verify",
	.summary = "check every record of a log, and find why a dashboard is wrong",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev verify runs --live\n"
				"tfev verify runs/exp1 --lint\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
