#include "rewrite/extract.h"
#include "cli/rewrite_groups.h"

#define ARGS struct tfev_extract_options
static const struct cli_option options[] = {
	CLI_GROUP(cli_output_options, output),
	CLI_VALUE(0, "name-template", "PATH", cli_text, name_template,
              "a path with {run} {tag} {step:03} {index} {kind}; the extension is added"),
	CLI_FLAG(0, "per-step", per_step, "put tensors and histograms in one DumpTensor-STEP.npz a step"),
	CLI_VALUE(0, "last", "N", cli_size, last, "only the last N points of each tag"),
	CLI_FLAG(0, "verbatim", verbatim, "in index.csv, put no ' before text that looks like a formula"),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	return tfev_extract(args, &cli->env, err);
}

const struct cli_command cmd_extract = {
	.name = "extract",
	.summary = "save images, audio, text, graphs and tensors as files",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev extract runs/exp1 -o media\n"
				"tfev extract runs/exp1 -k image -o frames --name-template '{tag}-{step:05}'\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
