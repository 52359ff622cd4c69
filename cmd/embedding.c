#include "ingest/embedding.h"
#include "cli/input_groups.h"
#include "view/written.h"

struct args {
	struct tfev_write_options write;
	struct tfev_embedding_options embedding;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_VALUE(0, "metadata", "FILE", cli_text, embedding.metadata,
              "a label for each row: lines, TSV, CSV or an array", .completion = CLI_FILES),
	CLI_GROUP(cli_column_options, embedding.arrays.table),
	CLI_SLICE(embedding.arrays.slice),
	CLI_GROUP(cli_dialect_options, embedding.arrays.table),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_sheet sheet;

	TFEV_TRY(cli_settle_output(cli, &args->write, err));
	if (!args->write.dry_run)
		return tfev_write_embeddings(&args->write, &cli->operands, &args->embedding, &cli->env, err);

	tfev_written_start(&sheet, &cli->out);
	args->embedding.adding = tfev_written_add_embedding;
	args->embedding.context = &sheet;
	return tfev_sheet_finish(
		&sheet, tfev_write_embeddings(&args->write, &cli->operands, &args->embedding, &cli->env, err), err);
}

const struct cli_command cmd_embedding = {
	.name = "embedding",
	.summary = "add the rows of a matrix as points for the Projector",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev embedding model.safetensors --key head.weight --metadata classes.txt -o runs/exp1\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
