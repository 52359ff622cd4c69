#include "view/report.h"
#include "cli/chart_groups.h"
#include "cli/gate_groups.h"

#define ARGS struct tfev_report_options
static const struct cli_option options[] = {
	CLI_VALUE('o', "output", "FILE", cli_text, path, "the HTML file, or - for stdout",
              .completion = CLI_FILES),
	CLI_VALUE(0, "title", "TEXT", cli_text, title, "the page's title (default: the LOG)"),
	CLI_GROUP(cli_chart_options, chart),
	CLI_GROUP(cli_grouping_options, check.query),
	CLI_GROUP(cli_rule_options, check),
	CLI_GROUP(cli_query_options, check.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->check.query.logs = cli->operands;
	cli_warn_of_axis_as_exclude(cli, &args->check.query);
	return tfev_report(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_report = {
	.name = "report",
	.summary = "make one self-contained HTML page of a log",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev report runs -o report.html\n"
				"tfev report runs -o report.html --finite --rules gate.rules --baseline golden.csv\n"
				"tfev report sweep -o sweep.html --by lr --band sem --smooth\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
