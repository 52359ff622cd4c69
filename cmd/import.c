#include "ingest/import.h"
#include "cli/input_groups.h"
#include "cli/tee.h"

struct args {
	struct tfev_write_options write;
	struct tfev_source_options import;
	struct tfev_words patterns, pattern_files;
	bool tee; /* Acted on before `run`: see cli/tee.h. */
};

static const char *const formats[] = {"csv", "tsv", "json", "jsonl", "events", "npz", "lines", NULL};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_EMA(write.ema),
	CLI_FLAG(0, "tee", tee, "copy stdin to stdout, to its end, whatever fails"),
	CLI_VALUE('f', "format", "FORMAT", cli_choice, import.table.format,
              "the input format (default: from the content)", .choices = formats),
	CLI_VALUE(0, "pattern", "PATTERN", cli_words, patterns,
              "what to take from printed lines: 'step {step} loss {loss}' (repeatable)"),
	CLI_VALUE(0, "patterns", "FILE", cli_words, pattern_files,
              "the patterns in a file, as --dry-run prints them"),
	CLI_GROUP(cli_column_options, import.table),
	CLI_VALUE(0, "time-col", "NAME", cli_text, import.table.time_column,
              "the column or array that has the times, or none"),
	CLI_VALUE(0, "run-col", "NAME", cli_text, import.table.run_column,
              "the column that names sub-runs, or none"),
	CLI_GROUP(cli_dialect_options, import.table),
	CLI_VALUE(0, "from", "KIND", cli_choice, import.from, "in a directory, only this tracker's runs",
              .choices = tfev_from_names),
	CLI_SYSTEM_STATS(import.system_stats),
	{0},
};

static enum tfev_status read_patterns(const ARGS *args, struct tfev_patterns *patterns,
                                      struct tfev_error *err)
{
	for (size_t i = 0; i < args->patterns.count; i++)
		TFEV_TRY(tfev_patterns_add(patterns, tfev_str(args->patterns.items[i]), err));
	for (size_t i = 0; i < args->pattern_files.count; i++)
		TFEV_TRY(tfev_patterns_load(patterns, args->pattern_files.items[i], err));
	return TFEV_OK;
}

static enum tfev_status import(struct cli *cli, ARGS *args, struct tfev_error *err)
{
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

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_patterns patterns = {0};
	enum tfev_status status = read_patterns(args, &patterns, err);

	args->import.patterns = &patterns;
	if (status == TFEV_OK)
		status = import(cli, args, err);
	tfev_patterns_free(&patterns);
	return status;
}

const struct cli_command cmd_import = {
	.name = "import",
	.summary = "add the series in a printed log, or in CSV, TSV, JSON or npz files",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev import metrics.csv -o runs/exp1\n"
				"python -u train.py 2>&1 | tfev import - --tee -o runs/exp1\n"
				"tfev import train.jsonl -o runs/exp1 --new-only\n"
				"tfev import results.csv --dry-run\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
