#include "ingest/import.h"
#include "cli/input_groups.h"
#include "cli/tee.h"

struct args {
	struct tfev_write_options write;
	struct tfev_source_options import;
	bool tee; /* Acted on before `run`: see cli/tee.h. */
};

static const char *const formats[] = {"csv", "tsv", "json", "jsonl", "events", "npz", NULL};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_EMA(write.ema),
	CLI_DRY_RUN(write.dry_run),
	CLI_FLAG(0, "tee", tee, "copy stdin to stdout, to its end, whatever fails"),
	CLI_VALUE('f', "format", "FORMAT", cli_choice, import.table.format,
              "the input format (default: from the content)", .choices = formats),
	CLI_GROUP(cli_column_options, import.table),
	CLI_VALUE(0, "time-col", "NAME", cli_text, import.table.time_column,
              "the column or array that has the times, or none"),
	CLI_VALUE(0, "run-col", "NAME", cli_text, import.table.run_column,
              "the column that names sub-runs, or none"),
	CLI_GROUP(cli_dialect_options, import.table),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	args->import.table.may_grow = args->write.new_only;
	args->import.table.step_is_given = args->write.step.given;
	args->import.table.time_is_given = args->write.time.given;
	args->import.plan = args->write.dry_run ? &cli->out.buf : NULL;
	if (status == TFEV_OK && args->tee)
		status = cli_tee_check(cli, args->write.path, err);
	if (status == TFEV_OK)
		status = tfev_import(&writer, &cli->operands, &args->import, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_import = {
	.name = "import",
	.summary = "add the series in CSV, TSV, JSON, JSON Lines or npz files",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev import metrics.csv -o runs/exp1\n"
				"tfev import train.jsonl -o runs/exp1 --new-only\n"
				"tfev import results.csv --dry-run\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
