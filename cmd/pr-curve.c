#include "cli/input_groups.h"
#include "ingest/pr_curve.h"

struct args {
	struct tfev_write_options write;
	struct tfev_pr_curve_options curve;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_VALUE(0, "labels", "NAME", cli_text, curve.labels, "the column or array with the truth, 0 or 1"),
	CLI_VALUE(0, "scores", "NAME", cli_text, curve.scores, "the one with the predictions, from 0 to 1"),
	CLI_VALUE(0, "thresholds", "N", cli_size, curve.thresholds, "the points of the curve (default 127)"),
	CLI_VALUE(0, "name", "TAG", cli_text, curve.tag, "the tag (default: the name of the scores)"),
	CLI_STEP_COLUMN(curve.arrays.table.step_column),
	CLI_SLICE(curve.arrays.slice),
	CLI_GROUP(cli_dialect_options, curve.arrays.table),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	if (status == TFEV_OK)
		status = tfev_write_pr_curves(&writer, &cli->operands, &args->curve, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_pr_curve = {
	.name = "pr-curve",
	.summary = "add a precision-recall curve from labels and scores",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev pr-curve predictions.csv --labels label --scores score -o runs/exp1 --name val/pr\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
