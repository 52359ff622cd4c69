#include "view/plot.h"
#include "cli/chart_groups.h"
#include "cli/console.h"

struct args {
	struct tfev_plot_options plot;
	bool follow;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_VALUE('o', "output", "FILE", cli_text, plot.path, "write SVG to this file, or to stdout for -",
              .completion = CLI_FILES),
	CLI_VALUE(0, "title", "TEXT", cli_text, plot.title, "a title above the charts"),
	CLI_GROUP(cli_chart_options, plot.chart),
	CLI_GROUP(cli_grouping_options, plot.query),
	CLI_VALUE(0, "where", "EXPR", cli_words, plot.conditions,
              "only the runs or groups for which this holds (repeatable)"),
	CLI_VALUE(0, "top", "N", cli_size, plot.top,
              "only the first N runs or groups by --sort; of checkpoints, N tensors"),
	CLI_VALUE(0, "sort", "EXPR", cli_text, plot.sort, "the order for --top, lowest first"),
	CLI_FLAG(0, "reverse", plot.reverse, "highest first"),
	CLI_FLAG(0, "bars", plot.bars, "draw a histogram's last step as bars, not its quantiles over all steps"),
	CLI_VALUE(0, "width", "N", cli_size, plot.width,
              "columns for a chart (default: the window's), or pixels in SVG"),
	CLI_VALUE(0, "height", "N", cli_size, plot.height,
              "rows for its curves (default: to suit the window), or pixels in SVG"),
	CLI_FLAG(0, "ascii", plot.ascii, "use no braille, also in a UTF-8 locale"),
	CLI_FLAG(0, "follow", follow, "draw again whenever the log changes"),
	CLI_GROUP(cli_query_options, plot.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->plot.query.logs = cli->operands;
	cli_warn_of_axis_as_exclude(cli, &args->plot.query);
	if (!args->follow)
		return tfev_plot(&args->plot, &cli->out, &cli->env, err);
	return tfev_plot_follow(&args->plot, &cli->out, cli_console_can_redraw() ? cli_console_measure : NULL,
	                        &cli->env, err);
}

const struct cli_command cmd_plot = {
	.name = "plot",
	.summary = "draw scalars and histograms in the terminal, or as SVG",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev plot runs --tag loss --smooth --log\n"
				"tfev plot runs --tag '*loss' --overlay -o loss.svg\n"
				"tfev plot sweep --by lr --tag val/acc --band sem -o figure.svg\n"
				"tfev plot sweep --tag loss --sort 'max(val/acc)' --reverse --top 3\n"
				"tfev plot checkpoint-*/\n",
	.if_missing = "a tag needs --tag before it",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
