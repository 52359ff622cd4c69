#include <unistd.h>

#include "cli/input_groups.h"
#include "judge/numerics.h"
#include "view/array_table.h"
#include "view/findings.h"

struct args {
	struct tfev_write_options write;
	struct tfev_summarize_options summarize;
	struct tfev_sheet_options sheet;
	bool check_numerics;
};

static const char *const presets[] = {"weights", "activations", "gradients", "losses", NULL};
static const char *const styles[] = {"plain", "tensorpack", NULL};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_EMA(write.ema),
	CLI_VALUE(0, "stats", "LIST", cli_words, summarize.stats.statistics, "statistics for every array",
              .choices = tfev_statistic_names),
	CLI_VALUE(0, "rule", "REGEX=LIST", cli_words, summarize.stats.rules,
              "statistics for the arrays whose whole name matches (repeatable)"),
	CLI_VALUE(0, "rules", "FILE", cli_words, summarize.stats.rule_files,
              "such rules, one a line (repeatable)", .completion = CLI_FILES),
	CLI_VALUE(0, "preset", "NAME", cli_choice, summarize.stats.preset, "the usual statistics for",
              .choices = presets),
	CLI_VALUE(0, "against", "FILE", cli_text, summarize.stats.against,
              "the file, or previous, for delta_norm, delta_max, update_ratio and cosine",
              .completion = CLI_FILES),
	CLI_VALUE(0, "style", "NAME", cli_choice, summarize.stats.style, "how tags are named", .choices = styles),
	CLI_FLAG(0, "strip-tower", summarize.stats.strip_tower, "drop towerN/ and tower_N/ from names"),
	CLI_VALUE(0, "name-depth", "N", cli_size, summarize.stats.name_depth,
              "keep the first N parts of each name"),
	CLI_FLAG(0, "across-files", summarize.across_files, "take the files as samples of the same tensors"),
	CLI_FLAG(0, "check-numerics", check_numerics,
             "if any array has NaN or infinity, list those, write nothing and exit 1"),
	CLI_FORMAT(sheet.format, cli_sheet_formats, "print a row for each array, in place of -o"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_BUCKETS(summarize.buckets),
	CLI_GROUP(cli_array_options, summarize.arrays),
	{0},
};

static enum tfev_status print_table(struct cli *cli, const ARGS *args, struct tfev_error *err)
{
	static const char *const for_runs[] = {"output",  "time",  "prefix",       "no-sync", "new-only", "ema",
	                                       "dry-run", "style", "across-files", "buckets", NULL};
	struct tfev_array_table_options table = {&args->summarize, args->write.step, args->sheet};

	for (size_t i = 0; i < cli->given.count; i++)
		if (tfev_str_index(tfev_str(cli->given.items[i]), for_runs) >= 0)
			return tfev_fail(err, TFEV_USAGE, "--%s is for writing to a run, so it cannot go with --format",
			                 cli->given.items[i]);
	return tfev_array_table(&cli->operands, &table, &cli->out, &cli->env, err);
}

static enum tfev_status summarize(struct cli *cli, ARGS *args, struct tfev_writer *writer,
                                  struct tfev_error *err)
{
	if (args->sheet.format)
		return print_table(cli, args, err);

	enum tfev_status status = cli_open_writer(cli, &args->write, writer, err);

	if (status == TFEV_USAGE && !args->write.path)
		tfev_error_hint(err, "to print the statistics instead, give -f table");
	TFEV_TRY(status);
	if (args->sheet.no_header || args->sheet.verbatim)
		return tfev_fail(err, TFEV_USAGE, "--no-header and --verbatim need --format");
	return tfev_summarize(writer, &cli->operands, &args->summarize, err);
}

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_sink messages = {.fd = STDERR_FILENO, .name = "stderr"};
	struct tfev_findings findings;
	struct tfev_writer writer;
	bool prints = args->sheet.format != TFEV_FORMAT_UNSET;
	bool stdout_is_taken = prints || tfev_is_dash(args->write.path ? args->write.path : getenv("TFEV_RUN"));

	tfev_findings_start(&findings, TFEV_OF_CHECK, stdout_is_taken ? &messages : &cli->out,
	                    (struct tfev_sheet_options){0});
	args->summarize.numbers_any_file = true;
	args->summarize.inspector = args->check_numerics ? tfev_judge_numerics : NULL;
	args->summarize.inspector_context = &findings.verdict;

	enum tfev_status status = tfev_findings_finish(&findings, summarize(cli, args, &writer, err), err);

	if (status == TFEV_OK)
		status = tfev_sink_flush(&messages, err);
	tfev_buf_free(&messages.buf);

	cli->answer_is_no = findings.verdict.failed > 0;
	if (prints)
		return status;
	if (!cli->answer_is_no)
		return cli_close_writer(&writer, status, err);
	tfev_writer_close(&writer);
	tfev_remark(&cli->env, TFEV_WARNING, "--check-numerics found NaN or infinity, so nothing was written");
	return status;
}

const struct cli_command cmd_summarize = {
	.name = "summarize",
	.summary = "add statistics and histograms of tensors",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev summarize DumpTensor-*.npz -o runs/exp1 --rule '.*/W=histogram,rms'\n"
				"tfev summarize grads.npz -o runs/exp1 --preset gradients --check-numerics\n"
				"tfev summarize model.safetensors --stats norm,sparsity,nonfinite -f table\n"
				"tfev summarize checkpoint-*/ --stats update_ratio --against previous -o runs/exp1\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
