#include "cli/chart_groups.h"
#include "cli/rewrite_groups.h"
#include "view/reduced.h"

struct args {
	struct tfev_reduce_options reduce;
	struct tfev_words operations;
	struct tfev_output_options output;
	struct tfev_sheet_options sheet;
	size_t digits;
};

static const char *const alignments[] = {"exact", "union", "interp", NULL};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_output_options, output),
	CLI_VALUE(0, "op", "LIST", cli_words, operations, "what to compute (default mean,std)",
              .choices = tfev_reduction_names),
	CLI_VALUE(0, "align", "RULE", cli_choice, reduce.alignment, "which steps to use (default exact)",
              .choices = alignments),
	CLI_X_TAG(reduce.x_tag),
	CLI_GROUP(cli_grouping_options, reduce.query),
	CLI_VALUE(0, "min-runs", "N", cli_size, reduce.min_runs, "drop the steps that fewer runs have"),
	CLI_FORMAT(sheet.format, cli_sheet_formats, "print a table in place of -o"),
	CLI_DIGITS(digits),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, reduce.query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->reduce.query.logs = cli->operands;
	cli_warn_of_axis_as_exclude(cli, &args->reduce.query);
	args->output.stream = &cli->out;
	TFEV_TRY(tfev_reductions_parse(&args->operations, "mean,std", &args->reduce.reductions, err));
	if (args->sheet.format ? args->output.path != NULL : !args->output.path && !args->output.dry_run)
		return tfev_fail(err, TFEV_USAGE, "give either -o for runs or --format for a table");
	if (args->digits && !args->sheet.format)
		return tfev_fail(err, TFEV_USAGE, "--digits rounds what is printed, so it needs --format");
	if (args->sheet.format)
		return tfev_show_reduced(&args->reduce, args->sheet, args->digits, &cli->out, &cli->env, err);
	TFEV_TRY(cli_check_binary_output(cli, args->output.path, err));
	return tfev_reduce_to_log(&args->reduce, &args->output, &cli->env, err);
}

const struct cli_command cmd_reduce = {
	.name = "reduce",
	.summary = "average scalars across runs, such as seeds",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev reduce runs/seeds -o runs/average --op mean,std\n"
				"tfev reduce sweep --by lr --op mean,sem,n -f csv\n"
				"tfev reduce sweep --group-by '(.*)/seed' --align interp -f csv\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
