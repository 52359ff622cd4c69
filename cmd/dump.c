#include "view/dump.h"
#include "cli/groups.h"

static const char *const formats[] = {"table", "csv",     "tsv",        "json",   "jsonl", "markdown",
                                      "latex", "parquet", "prometheus", "events", "npz",   NULL};

#define ARGS struct tfev_dump_options
static const struct cli_option options[] = {
	CLI_FLAG('w', "wide", wide, "a row per step and a column per tag"),
	CLI_FLAG(0, "wall-time", wall_time, "with --wide, add a wall_time column"),
	CLI_FLAG(0, "hparams", hparams, "add a column for each hparam"),
	CLI_VALUE(0, "last", "N", cli_size, last, "only the last N points of each tag"),
	CLI_FLAG('F', "follow", follow, "keep printing points as they are written"),
	CLI_VALUE(0, "interval", "TIME", cli_duration, interval, "how often --follow looks (default 0.5s)"),
	CLI_FORMAT(sheet.format, formats, "the output format (default csv)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	args->query.derive.is_written = args->sheet.format == TFEV_FORMAT_EVENTS;
	return tfev_dump(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_dump = {
	.name = "dump",
	.summary = "print the points of a log as CSV, JSON and other formats",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev dump runs --tag 'val/*' --wide > val.csv\n"
				"tfev dump runs/exp1 --tag loss --last 5 --follow\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
