#include "cli/input_groups.h"
#include "ingest/summarize.h"

struct args {
	struct tfev_write_options write;
	struct tfev_summarize_options summarize;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_BUCKETS(summarize.buckets),
	CLI_GROUP(cli_array_options, summarize.arrays),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	const char *statistic = "histogram";
	struct tfev_summarize_options summarize = args->summarize;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	summarize.stats.statistics = (struct tfev_words){.items = &statistic, .count = 1};
	if (status == TFEV_OK)
		status = tfev_summarize(&writer, &cli->operands, &summarize, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_histogram = {
	.name = "histogram",
	.summary = "add a histogram of each array or column",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev histogram weights.npz -o runs/exp1 --step 100\n"
				"awk '{print $NF}' access.log | tfev histogram - --name latency -o runs/web\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
