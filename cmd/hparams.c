#include "ingest/hparams.h"
#include "cli/groups.h"

struct args {
	struct tfev_write_options write;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	if (status == TFEV_OK)
		status = tfev_write_hparams(&writer, &cli->operands, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_hparams = {
	.name = "hparams",
	.summary = "record a run's hyperparameters, from arguments, JSON or YAML",
	.operands = "KEY=VALUE... | FILE",
	.least_operands = 1,
	.examples = "tfev hparams -o runs/exp1 lr=0.001 optimizer=adam warmup=true\n"
				"tfev hparams -o runs/exp2 config.json seed=2\n"
				"tfev hparams -o runs/exp3 .hydra/config.yaml\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
