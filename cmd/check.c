#include "judge/check.h"
#include "cli/groups.h"
#include "view/findings.h"

struct args {
	struct tfev_check_options check;
	struct tfev_sheet_options sheet;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_VALUE('e', "expr", "EXPR", cli_words, check.expressions, "a condition that must hold (repeatable)"),
	CLI_VALUE(0, "rules", "FILE", cli_words, check.rule_files, "conditions, one a line (repeatable)",
              .completion = CLI_FILES),
	CLI_BASELINE(check.baseline),
	CLI_FLAG(0, "finite", check.finite,
             "no NaN or infinity anywhere (the default if there is no other rule)"),
	CLI_VALUE(0, "require", "TAG", cli_words, check.required, "the tag must have a point (repeatable)",
              .completion = CLI_TAGS),
	CLI_VALUE(0, "max-age", "TIME", cli_duration, check.max_age,
              "the newest point must be no older, such as 10m"),
	CLI_FLAG(0, "strict", check.strict, "an unfinished last record is a failure"),
	CLI_FLAG(0, "no-spikes", check.trend.no_spikes, "no point may be far worse than those before it"),
	CLI_FLAG(0, "no-plateau", check.trend.no_plateau, "the last points must still improve"),
	CLI_VALUE(0, "curve", "GLOB", cli_words, check.trend.curves,
              "the tags for those two (repeatable; default: --tag, or else the losses)",
              .completion = CLI_TAGS),
	CLI_VALUE(0, "worse", "WAY", cli_choice, check.trend.worse,
              "which way is worse for them (default higher)", .choices = tfev_worse_names),
	CLI_VALUE(0, "spike-window", "N", cli_size, check.trend.spike_window,
              "the points before a spike (default 50)"),
	CLI_VALUE(0, "spike-factor", "X", cli_number, check.trend.spike_factor,
              "how many times their spread makes a spike (default 10)"),
	CLI_VALUE(0, "plateau-window", "N", cli_size, check.trend.plateau_window,
              "the points in each of two windows (default: a fifth of all)"),
	CLI_VALUE(0, "plateau-gain", "X", cli_number, check.trend.plateau_gain,
              "the share by which their mean must improve (default 0.01)"),
	CLI_FORMAT(sheet.format, cli_verdict_formats, "the output format (default text)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, check.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_findings findings;

	args->check.query.logs = cli->operands;
	tfev_findings_start(&findings, TFEV_OF_CHECK, &cli->out, args->sheet);
	return cli_conclude(cli, &findings, tfev_check(&args->check, &findings.verdict, &cli->env, err), err);
}

const struct cli_command cmd_check = {
	.name = "check",
	.summary = "fail unless every run meets the rules, for CI and cron",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev check runs/exp1 --finite --max-age 10m -e 'mean(loss, last=100) < 0.3'\n"
				"tfev check runs --rules gate.rules --baseline golden.csv -f junit > tests.xml\n",
	.if_missing = "a condition needs -e before it",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
