#include "judge/check.h"
#include "cli/gate_groups.h"

struct args {
	struct tfev_check_options check;
	struct tfev_sheet_options sheet;
	struct tfev_words saves;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_rule_options, check),
	CLI_SAVE(saves),
	CLI_FORMAT(sheet.format, cli_verdict_formats, "the output format (default text)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, check.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_findings findings;
	struct tfev_saved_verdict saved = {
		.shown = &findings, .query = &args->check.query, .baseline = args->check.baseline};

	args->check.query.logs = cli->operands;
	tfev_findings_start(&findings, TFEV_OF_CHECK, &cli->out, args->sheet);

	enum tfev_status status =
		tfev_saved_verdict_start(&saved, &args->saves, cli_verdict_formats, &args->check.rule_files, err);

	if (status == TFEV_OK)
		status = tfev_check(&args->check, &findings.verdict, &cli->env, err);
	return cli_conclude_and_save(cli, &saved, status, err);
}

const struct cli_command cmd_check = {
	.name = "check",
	.summary = "fail unless every run meets the rules, for CI and cron",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev check runs/exp1 --finite --max-age 10m -e 'mean(loss, last=100) < 0.3'\n"
				"tfev check runs --rules gate.rules --baseline golden.csv -f junit > tests.xml\n"
				"tfev check runs --finite --no-spikes --save junit=gate.xml --save html=gate.html\n",
	.if_missing = "a condition needs -e before it",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
