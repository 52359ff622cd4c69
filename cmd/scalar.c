#include <unistd.h>

#include "cli/groups.h"
#include "ingest/scalar.h"

struct args {
	struct tfev_write_options write;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_EMA(write.ema),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	/* What is left of "-o $RUN loss=1" when the variable is empty. */
	if (status == TFEV_OK && args->write.path && strchr(args->write.path, '=') &&
	    !strchr(args->write.path, '/') && access(args->write.path, F_OK) != 0)
		tfev_remark(&cli->env, TFEV_WARNING,
		            "the new run is called \"%s\"; if that was meant as TAG=VALUE, -o lacks its value",
		            args->write.path);
	if (status == TFEV_OK)
		status = tfev_write_scalars(&writer, &cli->operands, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_scalar = {
	.name = "scalar",
	.summary = "add scalars from arguments, or from lines on stdin",
	.operands = "TAG=VALUE... | -",
	.least_operands = 1,
	.examples = "tfev scalar -o runs/disk used_gb=412 inodes=0.31\n"
				"echo 'loss 0.25' | tfev scalar -o runs/exp1 --step 100 -\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
