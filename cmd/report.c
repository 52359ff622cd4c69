#include "view/report.h"
#include "cli/chart_groups.h"

#define ARGS struct tfev_report_options
static const struct cli_option options[] = {
	CLI_VALUE('o', "output", "FILE", cli_text, path, "the HTML file, or - for stdout",
              .completion = CLI_FILES),
	CLI_VALUE(0, "title", "TEXT", cli_text, title, "the page's title (default: the LOG)"),
	CLI_GROUP(cli_chart_options, chart),
	CLI_VALUE('e', "expr", "EXPR", cli_words, expressions, "show whether this condition holds (repeatable)"),
	CLI_VALUE(0, "rules", "FILE", cli_words, rule_files, "the same for conditions, one a line (repeatable)",
              .completion = CLI_FILES),
	CLI_BASELINE(baseline),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	cli_warn_of_axis_as_exclude(cli, &args->query);
	return tfev_report(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_report = {
	.name = "report",
	.summary = "make one self-contained HTML page of a log",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev report runs -o report.html\n"
				"tfev report runs -o report.html --rules gate.rules --smooth\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
