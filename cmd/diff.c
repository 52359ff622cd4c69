#include "judge/diff.h"
#include "cli/chart_groups.h"
#include "cli/gate_groups.h"
#include "judge/array_diff.h"
#include "judge/trend.h"

struct args {
	struct tfev_diff_options diff;
	struct tfev_sheet_options sheet;
	struct tfev_words saves;
};

static const char *const alignments[] = {"exact", "interp", NULL};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_VALUE(0, "rtol", "[GLOB=]X", cli_words, diff.rtol,
              "allow X times the baseline's value (repeatable; default 0)"),
	CLI_VALUE(0, "atol", "[GLOB=]X", cli_words, diff.atol, "and X more (repeatable; default 0)"),
	CLI_VALUE(0, "worse", "[GLOB=]WAY", cli_words, diff.worse, "count only differences this way (repeatable)",
              .choices = tfev_worse_names),
	CLI_VALUE(0, "skip-first", "N", cli_size_or_zero, diff.skip_first,
              "pass over the first N steps of each tag"),
	CLI_X_TAG(diff.x_tag),
	CLI_VALUE(0, "align", "RULE", cli_choice, diff.alignment, "how to pair the points (default exact)",
              .choices = alignments),
	CLI_SMOOTH(diff.smoothing),
	CLI_FLAG(0, "allow-missing", diff.allow_missing, "accept steps that only the baseline has"),
	CLI_FLAG(0, "allow-extra", diff.allow_extra, "accept runs, tags and steps that only the log has"),
	CLI_SAVE(saves),
	CLI_FORMAT(sheet.format, cli_verdict_formats, "the output format (default text)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, diff.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_findings findings;
	struct tfev_saved_verdict saved = {.shown = &findings,
	                                   .query = &args->diff.query,
	                                   .baseline = cli->operands.items[1],
	                                   .chart = {.x_axis = args->diff.x_tag ? TFEV_X_TAG : TFEV_X_STEP,
	                                             .x_tag = args->diff.x_tag,
	                                             .smoothing = args->diff.smoothing}};
	const struct tfev_words no_rule_files = {0};

	args->diff.query.logs = (struct tfev_words){.items = cli->operands.items, .count = 1};
	args->diff.baseline = cli->operands.items[1];
	cli_warn_of_axis_as_exclude(cli, &args->diff.query);
	tfev_findings_start(&findings, TFEV_OF_DIFF, &cli->out, args->sheet);

	enum tfev_status status =
		tfev_saved_verdict_start(&saved, &args->saves, cli_verdict_formats, &no_rule_files, err);

	bool is_of_arrays = false;

	if (status == TFEV_OK)
		status = tfev_diff_is_of_arrays(&args->diff, &is_of_arrays, err);
	if (status == TFEV_OK)
		status = is_of_arrays ? tfev_diff_arrays(&args->diff, &findings.verdict, &cli->env, err)
		                      : tfev_diff(&args->diff, &findings.verdict, &cli->env, err);
	return cli_conclude_and_save(cli, &saved, status, err);
}

const struct cli_command cmd_diff = {
	.name = "diff",
	.summary = "compare a log with a baseline step by step, or two checkpoints",
	.operands = "LOG BASELINE",
	.least_operands = 2,
	.most_operands = 2,
	.examples = "tfev diff runs/new runs/golden --rtol 1e-3\n"
				"tfev diff runs/new golden.csv -t loss --atol 0.01 --worse higher --skip-first 10\n"
				"tfev diff runs/new runs/golden --x tokens --align interp --smooth 0.9 --rtol 0.02\n"
				"tfev diff exported.safetensors last.pt --rtol 1e-2\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
