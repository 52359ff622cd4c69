#include "view/plot.h"
#include "cli/chart_groups.h"

#define ARGS struct tfev_plot_options
static const struct cli_option options[] = {
	CLI_VALUE('o', "output", "FILE", cli_text, path, "write SVG to this file, or to stdout for -",
              .completion = CLI_FILES),
	CLI_GROUP(cli_chart_options, chart),
	CLI_FLAG(0, "bars", bars, "draw a histogram's last step as bars, not its quantiles over all steps"),
	CLI_VALUE(0, "width", "N", cli_size, width, "columns for a chart (default: the window's, or 80)"),
	CLI_VALUE(0, "height", "N", cli_size, height, "rows for its curves (default: to suit the window, or 13)"),
	CLI_FLAG(0, "ascii", ascii, "use no braille, also in a UTF-8 locale"),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	cli_warn_of_axis_as_exclude(cli, &args->query);
	return tfev_plot(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_plot = {
	.name = "plot",
	.summary = "draw scalars and histograms in the terminal, or as SVG",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev plot runs --tag loss --smooth --log\n"
				"tfev plot runs --tag 'val/*' -o val.svg\n",
	.if_missing = "a tag needs --tag before it",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
