#include "ingest/audio.h"
#include "cli/input_groups.h"

struct args {
	struct tfev_write_options write;
	struct tfev_audio_options audio;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_VALUE(0, "rate", "HZ", cli_size, audio.rate, "the sample rate of arrays, such as 16000"),
	CLI_GROUP(cli_column_options, audio.arrays.table),
	CLI_SLICE(audio.arrays.slice),
	CLI_RESCALE(audio.arrays.rescale),
	CLI_GROUP(cli_dialect_options, audio.arrays.table),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	if (status == TFEV_OK)
		status = tfev_write_audio(&writer, &cli->operands, &args->audio, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_audio = {
	.name = "audio",
	.summary = "add sounds from WAV files or arrays",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev audio speech.wav -o runs/exp1 --step 100\n"
				"tfev audio waves.npy --rate 16000 -o runs/exp1\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
